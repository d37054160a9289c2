"""A model as JSON values, from which a saved result rebuilds it without running a user's file.

A spec has the keys `name`, `priors` and `observation`, and either `model`, a registered name, or
`mixture`, the keys of a mixture file with registered mechanisms.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, JsonValue

from netsbi._utils.validation import validate_model
from netsbi.errors import InputError, make_unknown_name_error
from netsbi.plugins.parsing import PluginKind
from netsbi.plugins.registry import RegistryEntry, list_entries, resolve_model
from netsbi.priors.parsing import format_distribution
from netsbi.protocols import Model
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.engine.mixture import Mixture
from netsbi.simulators.engine.mixture_options import MixtureOptions
from netsbi.simulators.mechanisms.observed_attributes import find_attribute_mechanism
from netsbi.simulators.mixture_file import build_mixture
from netsbi.simulators.observation.steps import ALL_STEPS, parse_steps
from netsbi.simulators.variant import ModelVariant


class _MixtureSpec(MixtureOptions):
    growth: list[str]
    evolution: list[str]
    each_node: list[str]
    optional: list[str] = Field(default_factory=list)
    dissolution: list[str] = Field(default_factory=list)


class _ModelSpec(BaseModel):
    name: str
    model: str | None = None
    mixture: _MixtureSpec | None = None
    priors: dict[str, str]
    observation: dict[str, JsonValue]


def get_model_spec(model: Model) -> dict[str, JsonValue] | None:
    """Return the spec of `model`, or None if it has code that is not in the registry."""
    variant = ModelVariant.from_model(model)
    base_model = variant.base_model
    spec = _ModelSpec(
        name=model.name,
        priors={
            key: format_distribution(distribution)
            for key, distribution in variant.base_distributions.items()
        },
        observation=dict(model.observation),
    )
    if isinstance(base_model, Mixture):
        spec.mixture = _describe_mixture(base_model)
    elif _is_registered("model", base_model):
        spec.model = base_model.name
    return spec.model_dump(exclude_none=True) if spec.model or spec.mixture else None


def build_model(spec: Mapping[str, object]) -> Model:
    """Rebuild the model that `get_model_spec` described. This never imports a file by its path.

    Raises:
        InputError: If `spec` is invalid, or names a model or mechanism that is not registered.
    """
    keys = validate_model(_ModelSpec, spec, "model spec key")
    if keys.mixture:
        stages = keys.mixture
        per_node_names = [*stages.each_node, *stages.optional, *stages.dissolution]
        for name in [*stages.growth, *stages.evolution, *per_node_names]:
            if not find_attribute_mechanism(name):
                _get_entry("mechanism", name)  # A registered name is no file reference.
        base_model = build_mixture({"name": keys.name, **dict(stages)}, base_directory=Path())
    elif keys.model:
        base_model = resolve_model(_get_entry("model", keys.model))
    else:
        raise InputError("A model spec needs the key 'model' or 'mixture'.")
    variant = replace(ModelVariant.from_model(base_model), name=keys.name)
    steps = parse_steps(keys.observation, allowed_steps=ALL_STEPS)
    return variant.with_distributions(keys.priors).with_steps(steps)


def _describe_mixture(model: Mixture) -> _MixtureSpec | None:
    for mechanism in [*model.mechanisms, *model.stages["dissolution"]]:
        attribute_mechanism = find_attribute_mechanism(mechanism.name)
        if attribute_mechanism and attribute_mechanism.event is mechanism.event:
            continue
        if not _is_registered("mechanism", mechanism):
            return None
    return _MixtureSpec.model_validate(model.to_keys())


def _is_registered(kind: PluginKind, definition: Model | Mechanism) -> bool:
    """Return whether the registry has `definition`, and not another object with its name."""
    entry = list_entries(kind).get(definition.name)
    if entry is None:
        return False
    registered = entry.load()
    # A model that was sent to a worker process is a copy.
    return isinstance(registered, type(definition)) and (
        registered is definition or registered.fingerprint() == definition.fingerprint()
    )


def _get_entry(kind: PluginKind, name: str) -> RegistryEntry:
    entries = list_entries(kind)
    if name not in entries:
        raise make_unknown_name_error(kind, name, entries)
    return entries[name]
