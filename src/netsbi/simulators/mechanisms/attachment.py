"""Attachment by degree and by age. The first three mechanisms are those of the mechanisms paper."""

from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism

_MAX_ATTEMPTS = 32


@mechanism(name="ra", stage="growth", description="random attachment")
def random_attachment(g: GraphState) -> None:
    """Random attachment: link to an older node drawn uniformly."""
    ops.link(g, ops.new_node(g), ops.random_node(g, True))


@mechanism(name="pa", stage="growth", description="preferential attachment")
def preferential_attachment(g: GraphState) -> None:
    """Preferential attachment: link to a node in proportion to its degree d."""
    ops.link(g, ops.new_node(g), ops.node_by_degree(g, True))


@mechanism(name="npa", stage="growth", description="negative preferential attachment")
def negative_preferential_attachment(g: GraphState) -> None:
    """Negative preferential attachment: link to a node in proportion to 1 / its degree."""
    ops.link(g, ops.new_node(g), ops.node_by_inverse_degree(g, True))


@mechanism(
    name="ageing",
    prior={"ageing_exponent": "uniform(0.6, 2)"},
    stage="growth",
    parameters=[
        Parameter(
            "ageing_exponent",
            low=0,
            high=10,
            description="the exponent with which a node's attractiveness falls with its age",
            label="ageing exponent",
        )
    ],
)
def ageing(g: GraphState) -> None:
    """Ageing (Dorogovtsev and Mendes 2000): link to a node that arrived shortly before."""
    new_node = ops.new_node(g)
    power = 1 - ops.parameter(g)
    power = power if abs(power) > 1e-6 else 1e-6
    scale = (new_node + 1.0) ** power - 1
    for _ in range(_MAX_ATTEMPTS):
        age = int((1 + scale * ops.uniform(g)) ** (1 / power))  # A truncated Pareto variate.
        if ops.link(g, new_node, max(new_node - age, 0)):
            return


@mechanism(name="rich_club", stage="evolution", description="the rich club")
def rich_club(g: GraphState) -> None:
    """Rich club: link two nodes, each drawn in proportion to its degree."""
    for _ in range(_MAX_ATTEMPTS):
        if ops.link(g, ops.node_by_degree(g), ops.node_by_degree(g)):
            return
