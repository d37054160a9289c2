"""Mechanisms that link by a log-normal weight per node, whatever its degree."""

import math

from netsbi._utils.jit import jit_inline
from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism, node_state

_MAX_ATTEMPTS = 64


@node_state(
    "weight",
    prior={"popularity_sd": "uniform(0.7, 2.6)"},
    parameters=[
        Parameter(
            "popularity_sd",
            low=0,
            high=10,
            description="the SD of the logarithm of the nodes' popularity",
            label="popularity SD",
        )
    ],
)
def cumulative_weight(g: GraphState) -> None:
    """Store the sum of the weights of all nodes up to the new one."""
    new_node = ops.new_node(g)
    previous_sum = ops.trait(g, new_node - 1) if new_node else 0.0
    ops.set_trait(g, new_node, previous_sum + math.exp(ops.parameter(g) * ops.normal(g)))


@jit_inline
def _sample_by_weight(g: GraphState) -> int:
    """Sample a node in proportion to its weight, by bisection."""
    candidate_count = ops.get_node_count(g)
    threshold = ops.uniform(g) * ops.get_state(g, candidate_count - 1)
    first = 0
    while candidate_count > 1:
        half = candidate_count // 2
        first += half * (ops.get_state(g, first + half - 1) <= threshold)
        candidate_count -= half
    return first


@mechanism(name="popularity", stage="growth", state=cumulative_weight)
def popularity(g: GraphState) -> None:
    """Popularity: link to a node in proportion to a fixed hidden weight, not to its degree."""
    for _ in range(_MAX_ATTEMPTS):
        if ops.link(g, ops.new_node(g), _sample_by_weight(g)):
            return


@mechanism(
    name="core_periphery",
    stage="evolution",
    description="a core and a periphery",
    state=cumulative_weight,
)
def core_periphery(g: GraphState) -> None:
    """Core and periphery: link two nodes, each drawn in proportion to a fixed hidden weight."""
    for _ in range(_MAX_ATTEMPTS):
        if ops.link(g, _sample_by_weight(g), _sample_by_weight(g)):
            return
