"""A model that is defined without code: by a TOML file, or by the same keys in one Python call."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from netsbi._utils.validation import read_toml, validate_model
from netsbi.errors import InputError, wrap_input_errors
from netsbi.plugins.registry import find_entry, resolve_model
from netsbi.priors.distributions import Distribution
from netsbi.priors.prior import DistributionsByName
from netsbi.protocols import Model
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.engine.mixture import compose
from netsbi.simulators.engine.mixture_options import LinkDistribution, MixtureOptions
from netsbi.simulators.mechanisms.observed_attributes import find_attribute_mechanism
from netsbi.simulators.observation.steps import ObservationSettings
from netsbi.simulators.overrides import apply_overrides, variant


class _CommonKeys(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    name: str
    priors: dict[str, str | Distribution] = {}
    observe: dict[str, object] = {}


class _MixtureKeys(_CommonKeys, MixtureOptions):
    growth: list[object]
    evolution: list[object] = []
    each_node: list[object] = []
    optional: list[object] = []
    dissolution: list[object] = []


class _VariantKeys(_CommonKeys):
    model: str


def mixture(
    name: str,
    growth: Sequence[str | Mechanism],
    *,
    evolution: Sequence[str | Mechanism] = (),
    each_node: Sequence[str | Mechanism] = (),
    optional: Sequence[str | Mechanism] = (),
    dissolution: Sequence[str | Mechanism] = (),
    draw: Literal["edge", "node"] = "edge",
    links: LinkDistribution = "poisson",
    unit: Literal["event", "edge"] = "event",
    late: bool = False,
    founders: bool = False,
    initial_nodes: int = 4,
    priors: DistributionsByName | None = None,
    observe: ObservationSettings | None = None,
) -> Model:
    """Build a model of mechanisms, each given as an object, a name or `FILE.py:NAME`.

    Args:
        name: The model's name.
        growth: The mechanisms of which each of a node's Poisson(`growth_rate`) events draws one.
        evolution: The same for the Poisson(`evolution_rate`) events that follow.
        each_node: The mechanisms that run once per node, before its events.
        optional: The mechanisms that then run with the probability `NAME_probability`.
        dissolution: The mechanisms that remove edges. They run once per node, before all others.
        draw: "node" draws one growth mechanism for all of a node's events.
        links: The distribution of a node's number of growth events: "poisson", "overdispersed",
            "at_least_one", "fixed" or "flexible".
        unit: With "edge", rates and weights count edges: a mechanism whose event made several
            edges skips as many of its next events.
        late: Whether the fraction `late_fraction` of growth events start at a uniform node.
        founders: Whether the fraction `founder_fraction` of the nodes arrive before any event.
        initial_nodes: The size of the complete graph that growth starts from.
        priors: Replacements for the default priors, by parameter name.
        observe: Observation steps by name, as `netsbi.observed` takes them.

    Raises:
        InputError: If a mechanism is unknown, does not compile or is in the wrong stage, or if a
            prior or an observation step is invalid.
    """
    values = {
        "name": name,
        "growth": growth,
        "evolution": evolution,
        "each_node": each_node,
        "optional": optional,
        "dissolution": dissolution,
        "draw": draw,
        "links": links,
        "unit": unit,
        "late": late,
        "founders": founders,
        "initial_nodes": initial_nodes,
        "priors": priors or {},
        "observe": observe or {},
    }
    return build_mixture(values, base_directory=Path())


def read_mixture(path: Path) -> Model:
    """Read a mixture from a TOML file, or a variant if the file has the key `model`.

    Raises:
        InputError: If the file is invalid. The message names it.
    """
    values = {"name": path.stem, **read_toml(path)}
    with wrap_input_errors(path, RecursionError):  # Variant files can name each other.
        if "model" not in values:
            return build_mixture(values, base_directory=path.parent)
        keys = validate_model(_VariantKeys, values, "variant key")
        model = resolve_model(find_entry("model", keys.model, base=path.parent))
        return variant(keys.name, apply_overrides(model, keys.priors, keys.observe))


def build_mixture(values: Mapping[str, object], base_directory: Path) -> Model:
    """Build a mixture from the keys of a file. `FILE.py:NAME` is relative to `base_directory`."""
    keys = validate_model(_MixtureKeys, values, "mixture key")
    model = compose(
        keys.name,
        growth=resolve_mechanisms(keys.growth, base_directory),
        evolution=resolve_mechanisms(keys.evolution, base_directory),
        each_node=resolve_mechanisms(keys.each_node, base_directory),
        optional=resolve_mechanisms(keys.optional, base_directory),
        dissolution=resolve_mechanisms(keys.dissolution, base_directory),
        options=MixtureOptions(**keys.model_dump(include=set(MixtureOptions.model_fields))),
    )
    return apply_overrides(model, keys.priors, keys.observe)


def resolve_mechanisms(references: Sequence[object], base_directory: Path) -> list[Mechanism]:
    """Load the mechanisms and compile them, so that an error is reported before any work."""
    mechanisms = []
    for reference in references:
        mechanism = reference
        if isinstance(reference, str):
            mechanism = (
                find_attribute_mechanism(reference)
                or find_entry("mechanism", reference, base=base_directory).load()
            )
        if not isinstance(mechanism, Mechanism):
            raise InputError(
                f"{reference} is not a mechanism. Decorate it with @netsbi.mechanism(name)."
            )
        mechanism.compile()
        if mechanism.state:
            mechanism.state.compile()
        mechanisms.append(mechanism)
    return mechanisms
