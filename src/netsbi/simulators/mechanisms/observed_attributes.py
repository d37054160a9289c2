"""The mechanisms `homophily:NAME` and `attractiveness:NAME`, one per observed node attribute."""

import math
import re
from dataclasses import replace
from functools import cache

from netsbi._utils.jit import jit_inline
from netsbi.errors import InputError
from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.columns import AttributeInput
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import Mechanism, mechanism

_MAX_REJECTIONS = 32  # Before a linear search takes over.
_NUMERIC_CANDIDATE_COUNT = 10


@jit_inline
def _sample_same_category(g: GraphState, actor: int) -> int:
    """Sample uniformly among the nodes of the actor's category that it does not link to."""
    category = ops.get_attribute(g, actor)
    for _ in range(_MAX_REJECTIONS):
        node = ops.random_node(g, True)
        if node == ops.NONE or ops.get_attribute(g, node) == category:
            return node
    selected = ops.NONE
    eligible_count = 0
    for node in range(ops.get_node_count(g)):
        if (
            ops.get_attribute(g, node) == category
            and node != actor
            and not ops.linked(g, actor, node)
        ):
            eligible_count += 1
            if ops.uniform(g) * eligible_count < 1:
                selected = node
    return selected


@jit_inline
def _sample_similar_number(g: GraphState, actor: int) -> int:
    """Return the nearest in value of 10 uniformly drawn nodes that the actor does not link to."""
    nearest = ops.NONE
    min_distance = math.inf
    for _ in range(_NUMERIC_CANDIDATE_COUNT):
        node = ops.random_node(g, True)
        if node != ops.NONE:
            distance = abs(ops.get_attribute(g, node) - ops.get_attribute(g, actor))
            nearest = node if distance < min_distance else nearest
            min_distance = min(distance, min_distance)
    return nearest


def _link_by_homophily(g: GraphState) -> None:
    """Homophily by an observed attribute: link to a node with the same or a similar value."""
    actor = ops.new_node(g)
    if ops.is_categorical(g):
        node = _sample_same_category(g, actor)
    else:
        node = _sample_similar_number(g, actor)
    ops.link(g, actor, node)


def _link_by_attractiveness(g: GraphState) -> None:
    """Attractiveness by an observed attribute: link to a node with a weight that its value sets."""
    log_ratio = ops.parameter(g)
    while True:
        node = ops.random_node(g, True)
        if node == ops.NONE:
            return
        if ops.uniform(g) < math.exp(log_ratio * ops.get_attribute(g, node) - max(log_ratio, 0)):
            break
    ops.link(g, ops.new_node(g), node)


@cache
def create_homophily(name: str) -> Mechanism:
    """Return the mechanism `homophily:NAME`."""
    _require_valid_name(name)
    decorate = mechanism(
        f"homophily:{name}", stage="growth", description=f"homophily by {name}", attributes=[name]
    )
    return decorate(_link_by_homophily)


@cache
def create_attractiveness(name: str, category: str = "") -> Mechanism:
    """Return `attractiveness:NAME` of a number, or `attractiveness:NAME[CATEGORY]`."""
    _require_valid_name(name)
    reference = f"{name}[{category}]" if category else name
    contrast = (
        f"{name} {category} to the others" if category else f"the highest {name} to the lowest"
    )
    parameter = Parameter(
        f"{reference}_attractiveness",
        low=-8,
        high=8,
        description=f"the log ratio of the attractiveness of {contrast}",
        label=f"attractiveness of {reference}",
    )
    decorate = mechanism(
        f"attractiveness:{reference}",
        prior={parameter.name: "uniform(-4, 4)"},
        stage="growth",
        parameters=[parameter],
        description=f"attractiveness by {reference}",
    )
    attribute = AttributeInput(name, "indicator" if category else "quantile", category)
    return replace(decorate(_link_by_attractiveness), attributes=(attribute,))


def find_attribute_mechanism(mechanism_name: str) -> Mechanism | None:
    """Return the mechanism of an attribute that has this name, or None if it is another name."""
    family, _, reference = mechanism_name.partition(":")
    if not reference or family not in ("homophily", "attractiveness"):
        return None
    if family == "homophily":
        return create_homophily(reference)
    match = re.fullmatch(r"(.*?\S)\[(.+)\]", reference)
    return create_attractiveness(*match.groups()) if match else create_attractiveness(reference)


def _require_valid_name(name: str) -> None:
    if "," in name or name != name.strip():
        raise InputError(
            f"The attribute name {name!r} cannot be part of a parameter's name. Rename it, without "
            "commas and outer spaces."
        )
