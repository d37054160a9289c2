"""Mechanisms that remove edges, or arcs in a directed graph. Their hazards add up.

A rate is the hazard per edge over as many steps as there are nodes, which is one wave.
"""

from netsbi._utils.jit import jit_inline
from netsbi.priors.parameter import Parameter
from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism

_RATE_PRIOR = "loguniform(0, 3, 0.03)"


def _declare_rate(mechanism_name: str, subject: str) -> Parameter:
    return Parameter(
        f"{mechanism_name}_rate",
        low=0,
        high=20,
        description=f"the rate per wave at which {subject} dissolves",
        label=f"{mechanism_name.replace('_', ' ')} rate",
    )


@jit_inline
def _sample_trial_count(g: GraphState) -> int:
    """Sample the number of calls of `sample_edge` that draws each edge or arc at the given rate."""
    orientation_count = 2 if ops.is_directed(g) else 1
    candidate_count = orientation_count * ops.get_edge_count(g)
    return ops.poisson(g, ops.parameter(g) * candidate_count / ops.get_node_count(g))


@mechanism(
    name="decay",
    prior={"decay_rate": _RATE_PRIOR},
    stage="dissolution",
    parameters=[_declare_rate("decay", "any edge")],
)
def decay(g: GraphState) -> None:
    """Decay: every edge dissolves at the same rate."""
    for _ in range(_sample_trial_count(g)):
        u, v = ops.sample_edge(g)
        ops.unlink(g, u, v)


@mechanism(
    name="open_decay",
    prior={"open_decay_rate": _RATE_PRIOR},
    stage="dissolution",
    description="decay outside triangles",
    parameters=[_declare_rate("open_decay", "an edge that is in no triangle also")],
)
def open_decay(g: GraphState) -> None:
    """Decay outside triangles: an edge whose ends have no common neighbor dissolves."""
    for _ in range(_sample_trial_count(g)):
        u, v = ops.sample_edge(g)
        if u != ops.NONE and not ops.has_common_neighbor(g, u, v):
            ops.unlink(g, u, v)


@mechanism(
    name="one_way_decay",
    prior={"one_way_decay_rate": _RATE_PRIOR},
    stage="dissolution",
    description="decay of one-way arcs",
    parameters=[_declare_rate("one_way_decay", "an arc that is not returned also")],
    directed=True,
)
def one_way_decay(g: GraphState) -> None:
    """Decay of one-way arcs: an arc that is not returned dissolves."""
    for _ in range(_sample_trial_count(g)):
        u, v = ops.sample_edge(g)
        if u != ops.NONE and not ops.linked(g, v, u):
            ops.unlink(g, u, v)
