"""Mechanisms of directed graphs. A mixture that lists one of them is directed."""

from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism

_MAX_ATTEMPTS = 32


@mechanism(name="reciprocity", stage="evolution", directed=True)
def reciprocity(g: GraphState) -> None:
    """Reciprocity: the target of a uniformly drawn one-way arc returns it."""
    for _ in range(_MAX_ATTEMPTS):
        u, v = ops.sample_edge(g)
        if ops.link(g, u, v):
            return


@mechanism(name="transitive", stage="growth", description="transitive closure", directed=True)
def transitive_closure(g: GraphState) -> None:
    """Transitive closure: a node with a path a → b → c adds the arc a → c."""
    actor = ops.new_node(g)
    for _ in range(_MAX_ATTEMPTS):
        if ops.link(g, actor, ops.sample_successor(g, ops.sample_successor(g, actor))):
            return


@mechanism(name="cyclic", stage="evolution", description="cyclic closure", directed=True)
def cyclic_closure(g: GraphState) -> None:
    """Cyclic closure: a uniformly drawn node at the end of a path c → b → a adds the arc a → c."""
    for _ in range(_MAX_ATTEMPTS):
        node = ops.random_node(g)
        if ops.link(g, node, ops.sample_predecessor(g, ops.sample_predecessor(g, node))):
            return


@mechanism(name="in_pa", stage="growth", description="attachment by in-degree", directed=True)
def attachment_by_in_degree(g: GraphState) -> None:
    """Attachment by in-degree: link to a node in proportion to the arcs that it receives."""
    for _ in range(_MAX_ATTEMPTS):
        target = ops.sample_arc(g)[1]
        if ops.link(g, ops.new_node(g), target):
            return


@mechanism(name="out_pa", stage="growth", description="attachment by out-degree", directed=True)
def attachment_by_out_degree(g: GraphState) -> None:
    """Attachment by out-degree: link to a node in proportion to the arcs that it sends."""
    for _ in range(_MAX_ATTEMPTS):
        source = ops.sample_arc(g)[0]
        if ops.link(g, ops.new_node(g), source):
            return
