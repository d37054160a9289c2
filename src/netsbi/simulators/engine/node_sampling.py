"""Sampling a node by rejection, with the weights of the mechanisms paper.

A node's weight depends on its snapshot degree d. With `unlinked`, the actor and the nodes that it
links to have weight 0. Each function returns `NONE` if no node has weight.
"""

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.simulators.engine import rng
from netsbi.simulators.engine.graph_queries import (
    count_arcs,
    get_neighbor,
    has_link,
    is_neighbor_arc_present,
)
from netsbi.simulators.engine.graph_struct import GraphState

NONE = -1
_EPSILON = 1e-4  # In the paper's weight 1 / (d + ε).
_MAX_REJECTIONS = 32  # Before a linear search takes over.
_MAX_NEIGHBOR_REJECTIONS = 8


@jit_inline
def _is_eligible(g: GraphState, node: int, unlinked: bool) -> bool:
    return not unlinked or (node != g.actor and not has_link(g, g.actor, node))


@jit_inline
def _skip_actor(g: GraphState, index: int) -> int:
    """Return the node at `index` among all nodes but the actor."""
    return index + (index >= g.actor)


@jit_inline
def _has_eligible_node(g: GraphState, unlinked: bool) -> bool:
    other_count = g.node_count - 1
    if other_count != (g.degree[g.actor] if unlinked else 0):
        return True
    return g.is_directed != 0 and count_arcs(g, g.actor, False) < other_count


@jit_inline
def _sample_unlinked_by_search(g: GraphState, by_degree: bool) -> int:
    """Sample a node that is not linked to the actor, by weighted reservoir sampling."""
    selected = NONE
    total_weight = 0
    for node in range(g.node_count):
        weight = g.snapshot_degree[node] if by_degree else 1
        if weight and _is_eligible(g, node, True):
            total_weight += weight
            if rng.sample_integer(g, total_weight) < weight:
                selected = node
    return selected


@jit_inline
def sample_uniformly(g: GraphState, unlinked: bool) -> int:
    if not _has_eligible_node(g, unlinked):
        return NONE
    for _ in range(_MAX_REJECTIONS):
        node = _skip_actor(g, rng.sample_integer(g, g.node_count - 1))
        if _is_eligible(g, node, unlinked):
            return node
    return _sample_unlinked_by_search(g, False)


@jit_inline
def sample_by_degree(g: GraphState, unlinked: bool) -> int:
    """Sample with weight d, as the head of a uniform arc of the snapshot."""
    if g.snapshot_edge_count == 0 or not _has_eligible_node(g, unlinked):
        return NONE
    rejection_count = 0
    while not unlinked or rejection_count < _MAX_REJECTIONS:
        node = int64(g.snapshot_head[rng.sample_integer(g, 2 * g.snapshot_slot_count)])
        if node >= 0 and _is_eligible(g, node, unlinked):
            return node
        rejection_count += 1
    return _sample_unlinked_by_search(g, True)


@jit_inline
def sample_by_inverse_degree(g: GraphState, unlinked: bool) -> int:
    """Sample with weight 1 / (d + ε).

    Isolated nodes are proposed from `isolated_nodes`, and the others with the weight of d = 1.
    """
    if not _has_eligible_node(g, unlinked):
        return NONE
    other_count = g.node_count - 1
    while True:
        isolated_count = g.unlinked_isolated_count if unlinked else g.isolated_count
        isolated_weight = isolated_count / _EPSILON
        total_weight = isolated_weight + other_count / (1 + _EPSILON)
        if isolated_count and rng.sample_uniform(g) * total_weight < isolated_weight:
            index = rng.sample_integer(g, isolated_count)
            node = int64(g.isolated_nodes[index])
            if g.snapshot_degree[node] == 0 and _is_eligible(g, node, unlinked):
                return node
            _remove_isolated_candidate(g, index)
        else:
            index, uniform = rng.sample_integer_and_uniform(g, other_count)
            node = _skip_actor(g, index)
            degree = g.snapshot_degree[node]
            accepted = (degree > 0) & (uniform * (degree + _EPSILON) < 1 + _EPSILON)
            if accepted and _is_eligible(g, node, unlinked):
                return node


@jit_inline
def _remove_isolated_candidate(g: GraphState, index: int) -> None:
    """Move `isolated_nodes[index]` out of the unlinked prefix, and out of the list if d > 0."""
    node = g.isolated_nodes[index]
    if index < g.unlinked_isolated_count:
        g.unlinked_isolated_count -= 1
        g.isolated_nodes[index] = g.isolated_nodes[g.unlinked_isolated_count]
        index = g.unlinked_isolated_count
        g.isolated_nodes[index] = node
    if g.snapshot_degree[node]:
        g.isolated_count -= 1
        g.isolated_nodes[index] = g.isolated_nodes[g.isolated_count]
        g.is_listed_isolated[node] = 0


@jit_inline
def sample_directed_neighbor(g: GraphState, node: int, is_incoming: bool) -> int:
    """Sample uniformly among the predecessors of `node`, or among its successors."""
    degree = g.degree[node]
    for _ in range(min(degree, _MAX_NEIGHBOR_REJECTIONS)):
        index = rng.sample_integer(g, degree)
        if is_neighbor_arc_present(g, node, index, is_incoming):
            return get_neighbor(g, node, index)
    remaining_count = rng.sample_integer(g, count_arcs(g, node, is_incoming))
    for index in range(degree):
        remaining_count -= is_neighbor_arc_present(g, node, index, is_incoming)
        if remaining_count < 0:
            return get_neighbor(g, node, index)
    return NONE
