"""Mechanisms that link by the nodes' hidden positions in the unit square."""

import math

from netsbi._utils.jit import jit_inline
from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism, node_state


@node_state("position")
def position(g: GraphState) -> None:
    """Give each household a uniform position, which its members share."""
    head = ops.get_household_head(g, ops.new_node(g))
    is_head = head == ops.new_node(g)
    x, y = (ops.uniform(g), ops.uniform(g)) if is_head else ops.get_position(g, head)
    ops.set_position(g, x, y)


@jit_inline
def _reflect(coordinate: float) -> float:
    """Fold the real line onto [0, 1]."""
    return abs(coordinate - 2 * math.floor(coordinate / 2 + 0.5))


@jit_inline
def _sample_target(g: GraphState, source: int, x: float, y: float) -> int:
    """Return the node nearest to a normal point around (x, y) that `source` has no edge to.

    The SD is the mechanism's first parameter, in units of the spacing between nodes.
    """
    sd = ops.parameter(g, 0) / math.sqrt(ops.get_node_count(g))
    point_x = _reflect(x + sd * ops.normal(g))
    point_y = _reflect(y + sd * ops.normal(g))
    return ops.find_nearest_unlinked(g, source, point_x, point_y)


def _declare_spread(mechanism_name: str) -> Parameter:
    return Parameter(
        f"{mechanism_name}_spread",
        low=0,
        high=1e6,
        description=f"the SD of a {mechanism_name} link's random offset, in node spacings",
        label=f"{mechanism_name} spread",
    )


@mechanism(
    name="spatial",
    prior={"spatial_spread": "loguniform(0.05, 2)", "spatial_rivals": "beta(0.3, 0.8, 0, 6)"},
    stage="growth",
    description="spatial proximity",
    state=position,
    parameters=[
        _declare_spread("spatial"),
        Parameter(
            "spatial_rivals",
            low=0,
            high=1000,
            description="the mean number of other nodes that compete for a spatial link",
            label="spatial rivals",
            high_is_limit=True,
        ),
    ],
)
def spatial(g: GraphState) -> None:
    """Spatial proximity: link to a node that is near in a hidden plane.

    Uniformly drawn rivals propose links too, and only the shortest is made. With many rivals, the
    result approaches a random geometric graph.
    """
    best_source = ops.NONE
    best_target = ops.NONE
    min_squared_length = math.inf
    for proposal in range(1 + int(ops.parameter(g, 1) + ops.uniform(g))):
        source = ops.random_node(g) if proposal else ops.new_node(g)
        x, y = ops.get_position(g, source)
        target = _sample_target(g, source, x, y)
        if target != ops.NONE:
            target_x, target_y = ops.get_position(g, target)
            squared_length = (target_x - x) ** 2 + (target_y - y) ** 2
            if squared_length < min_squared_length:
                best_source = source
                best_target = target
                min_squared_length = squared_length
    ops.link(g, best_source, best_target)


def _assign_niche(g: GraphState) -> None:
    ops.set_trait(g, ops.new_node(g), ops.uniform(g), 0)
    ops.set_trait(g, ops.new_node(g), ops.uniform(g), 1)


@mechanism(
    name="niche",
    prior={"niche_spread": "loguniform(0.05, 1)"},
    on_arrival=_assign_niche,
    stage="growth",
    description="niches",
    state=position,
    parameters=[_declare_spread("niche")],
)
def niche(g: GraphState) -> None:
    """Niches: link to nodes that resemble each other but not the new node, as predators do."""
    new_node = ops.new_node(g)
    x = ops.trait(g, new_node, 0)
    y = ops.trait(g, new_node, 1)
    ops.link(g, new_node, _sample_target(g, new_node, x, y))
