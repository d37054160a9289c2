"""Mechanisms that link through a node's neighbors, and so close triangles."""

from netsbi.simulators import ops
from netsbi.simulators.engine.graph_struct import GraphState
from netsbi.simulators.engine.mechanism import mechanism

_MAX_TRIAD_ATTEMPTS = 8
_MAX_CLOSURE_ATTEMPTS = 16


@mechanism(name="triad", stage="growth", description="triad closure")
def triad_closure(g: GraphState) -> None:
    """Triad closure (Holme and Kim 2002): link to a neighbor's neighbor, or else by degree."""
    new_node = ops.new_node(g)
    for _ in range(_MAX_TRIAD_ATTEMPTS):
        neighbor = ops.random_neighbour(g, new_node)
        if ops.link(g, new_node, ops.random_neighbour(g, neighbor)):
            return
    ops.link(g, new_node, ops.node_by_degree(g, True))


@mechanism(name="copy", stage="growth", description="copying")
def copying(g: GraphState) -> None:
    """Copying: link to a neighbor of the first neighbor, or else to a uniformly drawn node."""
    new_node = ops.new_node(g)
    if ops.degree(g, new_node):
        prototype = ops.neighbour(g, new_node, 0)
        degree = ops.degree(g, prototype)
        start = int(ops.uniform(g) * degree)
        for offset in range(degree):
            if ops.link(g, new_node, ops.neighbour(g, prototype, (start + offset) % degree)):
                return
    ops.link(g, new_node, ops.random_node(g, True))


@mechanism(name="closure", stage="evolution", description="closure between older nodes")
def closure(g: GraphState) -> None:
    """Closure: an older node, drawn uniformly, links to a neighbor's neighbor."""
    for _ in range(_MAX_CLOSURE_ATTEMPTS):
        node = ops.random_node(g)
        if ops.link(g, node, ops.random_neighbour(g, ops.random_neighbour(g, node))):
            return
