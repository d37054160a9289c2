"""Adapting a model to a network's direction, node attributes and times."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from netsbi.errors import InputError
from netsbi.graphs.node_attribute import NodeAttribute
from netsbi.priors.distributions import Dirichlet, Distribution
from netsbi.protocols import Model
from netsbi.simulators.columns import ObservedColumns, format_category
from netsbi.simulators.engine.mechanism import Mechanism
from netsbi.simulators.engine.mixture import Mixture, compose
from netsbi.simulators.mechanisms import direction, dissolution
from netsbi.simulators.mechanisms.observed_attributes import create_attractiveness, create_homophily
from netsbi.simulators.variant import ModelVariant

_MAX_ATTRACTIVENESS_CATEGORIES = 8
_DIRECTED_MECHANISMS = (
    direction.transitive_closure,
    direction.attachment_by_in_degree,
    direction.attachment_by_out_degree,
    direction.reciprocity,
    direction.cyclic_closure,
)


def list_column_mechanisms(
    columns: ObservedColumns, homophily: Sequence[str], attractiveness: Sequence[str]
) -> list[Mechanism]:
    """Return the mechanisms that a network's columns and the two attribute options give.

    Raises:
        InputError: An attribute in `attractiveness` has over 8 categories.
    """
    attributes = {attribute.name: attribute for attribute in columns.attributes}
    mechanisms = list(_DIRECTED_MECHANISMS) if columns.directed else []
    mechanisms += map(create_homophily, homophily)
    for name in attractiveness:
        mechanisms += _list_attractiveness_mechanisms(attributes[name])
    if columns.wave_count:
        mechanisms += [dissolution.decay, dissolution.open_decay]
        mechanisms += [dissolution.one_way_decay] * columns.directed
    return mechanisms


def _list_attractiveness_mechanisms(attribute: NodeAttribute) -> list[Mechanism]:
    """Return one mechanism for a number, or one per category other than the most frequent."""
    categories = attribute.categories
    if not categories:
        return [create_attractiveness(attribute.name)]
    if len(categories) > _MAX_ATTRACTIVENESS_CATEGORIES:
        raise InputError(
            f"--attractiveness takes at most {_MAX_ATTRACTIVENESS_CATEGORIES} categories, but "
            f"{attribute.name!r} has {len(categories):,}. Merge some."
        )
    reference = max(categories, key=lambda label: np.sum(attribute.values == categories[label]))
    return [
        create_attractiveness(attribute.name, format_category(label))
        for label in categories
        if label != reference
    ]


def get_mixture(model: Model) -> Mixture | None:
    """Return the mixture that `model` is or is a variant of, or None."""
    base_model = ModelVariant.from_model(model).base_model
    return base_model if isinstance(base_model, Mixture) else None


def list_attribute_names(models: Iterable[Model]) -> list[str]:
    """Return the names of the node attributes that the mechanisms of `models` read."""
    mixtures = filter(None, map(get_mixture, models))
    return list(dict.fromkeys(item.name for model in mixtures for item in model.attribute_inputs))


def _get_family(mechanism: Mechanism) -> str:
    """Return the key that the mechanisms of one option, or of one of its attributes, share."""
    if mechanism.stage == "dissolution":
        return "dissolution"
    return "direction" if mechanism in _DIRECTED_MECHANISMS else mechanism.name.partition("[")[0]


def select_unlisted_mechanisms(
    mechanisms: Sequence[Mechanism], models: Iterable[Model]
) -> list[Mechanism]:
    """Return those of `mechanisms` of whose family none of `models` lists a member.

    A model that lists one states which to use, and so does a comparison with and without it.
    """
    listed_families = set()
    for mixture in filter(None, map(get_mixture, models)):
        for stage, listed in mixture.stages.items():
            for mechanism in listed:
                is_directed = mechanism.directed and stage != "dissolution"
                family = "dissolution" if stage == "dissolution" else _get_family(mechanism)
                listed_families.add("direction" if is_directed else family)
    return [item for item in mechanisms if _get_family(item) not in listed_families]


def add_mechanisms(model: Model, mechanisms: Sequence[Mechanism]) -> Model:
    """Return a mixture with `mechanisms` added, each in its own stage. Other models are unchanged.

    The model's name, priors and observation steps are kept. An added weight has concentration ½.
    """
    mixture = get_mixture(model)
    if mixture is None or not mechanisms:
        return model
    variant = ModelVariant.from_model(model)
    stages = {
        stage: [*listed, *(item for item in mechanisms if item.stage == stage)]
        for stage, listed in mixture.stages.items()
    }
    extended = compose(
        mixture.name,
        growth=stages["growth"],
        evolution=stages["evolution"],
        each_node=stages["each_node"],
        optional=stages["optional"],
        dissolution=stages["dissolution"],
        options=mixture.options,
    )
    distributions: dict[str, Distribution] = {}
    for key, distribution in variant.base_distributions.items():
        first_name, *other_names = key.split(",")
        added_count = len(extended.prior.get_component(first_name).names) - 1 - len(other_names)
        if isinstance(distribution, Dirichlet) and added_count:
            distribution = Dirichlet(*distribution.concentrations, *[0.5] * added_count)
        distributions[first_name] = distribution
    extended_variant = ModelVariant.from_model(
        replace(extended, records_origins=mixture.records_origins)
    )
    renamed = replace(extended_variant, name=variant.name, columns=variant.columns)
    return renamed.with_distributions(distributions).with_steps(variant.steps)


def observe_columns(model: Model, columns: ObservedColumns) -> ModelVariant:
    """Return `model`, simulated with `columns` and observed with exactly those.

    Raises:
        InputError: There are waves, and `model` is not a mixture.
    """
    if columns.wave_count and get_mixture(model) is None:
        raise InputError(
            f"The model {model.name!r} cannot start from a first wave. Use a mixture, or pass "
            "--time-form dates."
        )
    return replace(ModelVariant.from_model(model), columns=columns)
