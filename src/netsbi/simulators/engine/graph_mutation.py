"""Changing a growing graph. These functions do not check their arguments.

`add_edge` and `remove_edge` keep all of `GraphState` up to date. The faster `add_untracked_edge`
and `remove_untracked_edge` do not update `wedge_centers`, the snapshot or `open_edge_candidates`,
so they are for models that read none of these.
"""

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.graphs.bit_rows import get_bit_mask
from netsbi.simulators.engine.graph_queries import (
    find_arc,
    find_edge,
    get_endpoints,
    get_word_index,
    has_common_neighbor,
    has_edge,
)
from netsbi.simulators.engine.graph_struct import (
    ADJACENCY_ENTRIES_PER_EDGE,
    ADJACENCY_ENTRIES_PER_NODE,
    GraphState,
)

MAX_OPERATIONS_PER_NODE = 200_000_000


@jit_inline
def _append_arc(g: GraphState, tail: int, head: int, arc: int) -> None:
    degree = g.degree[tail]
    offset = g.list_offset[tail]
    if degree == g.list_capacity[tail]:
        new_offset = g.adjacency_size
        for index in range(degree):
            g.adjacency_arcs[new_offset + index] = g.adjacency_arcs[offset + index]
            g.adjacency_nodes[new_offset + index] = g.adjacency_nodes[offset + index]
        offset = new_offset
        g.list_offset[tail] = offset
        g.list_capacity[tail] = 2 * degree
        g.adjacency_size = offset + 2 * degree
    g.adjacency_arcs[offset + degree] = arc
    g.adjacency_nodes[offset + degree] = head
    g.head[arc] = head
    g.arc_position[arc] = degree
    g.degree[tail] = degree + 1
    g.bitset[get_word_index(g, tail, head)] |= get_bit_mask(head)


@jit_inline
def _remove_arc(g: GraphState, tail: int, head: int, arc: int) -> None:
    """Remove `arc` from the adjacency list of `tail`. The list's last arc takes its position."""
    new_degree = g.degree[tail] - 1
    offset = g.list_offset[tail]
    position = g.arc_position[arc]
    last_arc = g.adjacency_arcs[offset + new_degree]
    last_node = g.adjacency_nodes[offset + new_degree]
    g.adjacency_arcs[offset + position] = last_arc
    g.adjacency_nodes[offset + position] = last_node
    g.arc_position[last_arc] = position
    g.degree[tail] = new_degree
    g.head[arc] = -1
    if not g.bitset_is_hashed:  # Another neighbor may share a hashed bit.
        g.bitset[get_word_index(g, tail, head)] &= ~get_bit_mask(head)


@jit_inline
def add_untracked_edge(g: GraphState, u: int, v: int) -> int:
    """Add an edge between two distinct nodes that have none, and return its slot.

    Raises:
        MemoryError: If the arrays are full. `g.overflowed` is then set.
    """
    adjacency_capacity = (
        ADJACENCY_ENTRIES_PER_NODE * g.node_count + ADJACENCY_ENTRIES_PER_EDGE * g.slot_capacity
    )
    max_adjacency_size = g.adjacency_size + 2 * (g.degree[u] + g.degree[v])
    if g.edge_count == g.slot_capacity or max_adjacency_size > adjacency_capacity:
        g.overflowed = 1
        raise MemoryError
    if g.free_slot_count:
        g.free_slot_count -= 1
        edge = int64(g.free_slots[g.free_slot_count])
    else:
        edge = g.slot_count
        g.slot_count += 1
    g.edge_count += 1
    _append_arc(g, u, v, 2 * edge)
    _append_arc(g, v, u, 2 * edge + 1)
    if g.tracks_arcs:
        g.arc_origin[2 * edge] = g.origin
        g.arc_origin[2 * edge + 1] = -1 if g.is_directed else g.origin
        g.arc_time[2 * edge] = g.step
        g.arc_time[2 * edge + 1] = g.step
    return edge


@jit_inline
def remove_untracked_edge(g: GraphState, edge: int) -> None:
    u, v = get_endpoints(g, edge)
    _remove_arc(g, u, v, 2 * edge)
    _remove_arc(g, v, u, 2 * edge + 1)
    g.free_slots[g.free_slot_count] = edge
    g.free_slot_count += 1
    g.edge_count -= 1


@jit_inline
def mark_open_edge_candidate(g: GraphState, edge: int) -> None:
    """Add `edge` to `open_edge_candidates`, unless it is listed already."""
    g.open_edge_candidates[g.open_edge_candidate_count] = edge
    g.open_edge_candidate_count += 1 - g.is_open_edge_candidate[edge]
    g.is_open_edge_candidate[edge] = 1


@jit_inline
def pop_open_edge_candidate(g: GraphState, index: int) -> int:
    """Remove and return `open_edge_candidates[index]`. The last candidate takes its position."""
    edge = g.open_edge_candidates[index]
    g.open_edge_candidate_count -= 1
    g.open_edge_candidates[index] = g.open_edge_candidates[g.open_edge_candidate_count]
    g.is_open_edge_candidate[edge] = 0
    return edge


@jit_inline
def _mark_changed(g: GraphState, edge: int) -> None:
    g.changed_edges[g.changed_edge_count] = edge
    g.changed_edge_count += 1 - g.is_changed[edge]
    g.is_changed[edge] = 1


@jit_inline
def _on_degree_increase(g: GraphState, node: int) -> None:
    # The stores are unconditional, because a branch on the degree is hard to predict.
    g.wedge_centers[g.wedge_center_count] = node
    g.wedge_center_index[node] = (
        g.wedge_center_count if g.degree[node] == 2 else g.wedge_center_index[node]
    )
    g.wedge_center_count += g.degree[node] == 2


@jit_inline
def _on_degree_decrease(g: GraphState, node: int) -> None:
    if g.degree[node] == 1:
        g.wedge_center_count -= 1
        last_center = g.wedge_centers[g.wedge_center_count]
        index = g.wedge_center_index[node]
        g.wedge_centers[index] = last_center
        g.wedge_center_index[last_center] = index


@jit_inline
def add_edge(g: GraphState, u: int, v: int) -> None:
    """Add an edge between two distinct nodes that have none."""
    if not g.free_slot_count and g.slot_count < g.slot_capacity:
        g.snapshot_head[2 * g.slot_count] = -1
        g.snapshot_head[2 * g.slot_count + 1] = -1
    edge = add_untracked_edge(g, u, v)
    g.edge_origin[edge] = g.origin
    _on_degree_increase(g, u)
    _on_degree_increase(g, v)
    _mark_changed(g, edge)
    if g.tracks_open_edges:
        mark_open_edge_candidate(g, edge)


@jit_inline
def remove_open_edge(g: GraphState, edge: int) -> None:
    """Remove an edge that is in no triangle."""
    u, v = get_endpoints(g, edge)
    remove_untracked_edge(g, edge)
    _on_degree_decrease(g, u)
    _on_degree_decrease(g, v)
    _mark_changed(g, edge)


@jit_inline
def remove_edge(g: GraphState, edge: int) -> None:
    """Remove any edge, and mark the edges that thereby lose their last triangle."""
    u, v = get_endpoints(g, edge)
    remove_open_edge(g, edge)
    if not g.tracks_open_edges or not has_common_neighbor(g, u, v):
        return
    if g.degree[u] > g.degree[v]:
        u, v = v, u
    for position in range(g.list_offset[u], g.list_offset[u] + g.degree[u]):
        neighbor = int64(g.adjacency_nodes[position])
        if has_edge(g, v, neighbor):
            if not has_common_neighbor(g, u, neighbor):
                mark_open_edge_candidate(g, g.adjacency_arcs[position] >> 1)
            if not has_common_neighbor(g, v, neighbor):
                mark_open_edge_candidate(g, find_edge(g, v, neighbor))


@jit_inline
def add_link(g: GraphState, u: int, v: int) -> bool:
    """Add an edge, or if directed, the arc from `u` to `v`. Return whether the graph changed."""
    if not has_edge(g, u, v):
        if u == v:
            return False
        add_edge(g, u, v)
        return True
    if not g.is_directed:
        return False
    arc = find_arc(g, u, v)
    if g.arc_origin[arc] >= 0:
        return False
    g.arc_origin[arc] = g.origin
    return True


@jit_inline
def remove_link(g: GraphState, u: int, v: int) -> bool:
    """Remove an edge, or if directed, the arc from `u` to `v`. Return whether there was one."""
    if not has_edge(g, u, v):
        return False
    arc = find_arc(g, u, v)
    if g.is_directed:
        if g.arc_origin[arc] < 0:
            return False
        g.arc_origin[arc] = -1
        if g.arc_origin[arc ^ 1] >= 0:
            return True
    remove_edge(g, arc >> 1)
    return True


@jit_inline
def _snapshot_degree(g: GraphState, node: int) -> None:
    g.snapshot_degree[node] = g.degree[node]
    if g.degree[node] == 0 and not g.is_listed_isolated[node]:
        g.isolated_nodes[g.isolated_count] = node
        g.is_listed_isolated[node] = 1
        g.isolated_count += 1


@jit_inline
def _update_snapshot(g: GraphState) -> None:
    """Bring the snapshot up to date, in time proportional to the changes since the last one."""
    for index in range(g.changed_edge_count):
        edge = g.changed_edges[index]
        g.is_changed[edge] = 0
        for arc in (2 * edge, 2 * edge + 1):
            if g.snapshot_head[arc] >= 0:
                _snapshot_degree(g, g.snapshot_head[arc])
            head = g.head[arc]
            g.snapshot_head[arc] = head
            if head >= 0:
                g.snapshot_degree[head] = g.degree[head]
                g.max_snapshot_degree = max(g.max_snapshot_degree, g.degree[head])
    if g.node_count:
        _snapshot_degree(g, g.node_count - 1)
    g.changed_edge_count = 0
    g.snapshot_slot_count = g.slot_count
    g.snapshot_edge_count = g.edge_count


@jit_inline
def set_actor(g: GraphState, node: int) -> None:
    """Take the snapshot that the events of `node` read, and make it the actor."""
    _update_snapshot(g)
    g.unlinked_isolated_count = g.isolated_count
    g.remaining_operations = MAX_OPERATIONS_PER_NODE
    g.actor = node


@jit_inline
def add_node(g: GraphState) -> None:
    """Add a node, which becomes the actor."""
    node = g.node_count
    set_actor(g, node)
    g.household_head[node] = node
    g.position_x[node] = -1
    g.group[node] = -1
    g.degree[node] = 0
    g.snapshot_degree[node] = 0
    g.is_listed_isolated[node] = 0
    g.list_offset[node] = g.adjacency_size
    g.list_capacity[node] = ADJACENCY_ENTRIES_PER_NODE
    g.adjacency_size += ADJACENCY_ENTRIES_PER_NODE
    g.node_count += 1
