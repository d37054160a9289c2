"""Duplication and divergence as a mechanism of mixtures."""

from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism

_MAX_ATTEMPTS = 32


@mechanism(
    name="duplication",
    prior={"duplication_retention": "uniform(0.2, 1)", "duplication_link": "beta(0.4, 0.8)"},
    stage="optional",
    parameters=[
        Parameter(
            "duplication_retention",
            low=0,
            high=1,
            description="the probability that a duplicate keeps an edge of its source",
            label="retention",
        ),
        Parameter(
            "duplication_link",
            low=0,
            high=1,
            description="the probability that a duplicate links to its source",
            label="link to the source",
        ),
    ],
)
def duplication(g: GraphState) -> None:
    """Duplication: the new node copies some edges of a uniform source, and may link to it.

    An attempt that makes no edge is repeated with another source (Ispolatov et al. 2005).
    """
    new_node = ops.new_node(g)
    initial_degree = ops.degree(g, new_node)
    for _ in range(_MAX_ATTEMPTS):
        source = int(ops.uniform(g) * new_node)
        for index in range(ops.degree(g, source)):
            if ops.uniform(g) < ops.parameter(g, 0):
                ops.link(g, new_node, ops.neighbour(g, source, index))
        if ops.uniform(g) < ops.parameter(g, 1):
            ops.link(g, new_node, source)
        if ops.degree(g, new_node) > initial_degree:
            return
