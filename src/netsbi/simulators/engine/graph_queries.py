"""Reading a growing graph. These functions do not check their arguments."""

from numba import int64

from netsbi._utils.jit import jit_inline
from netsbi.graphs.bit_rows import get_bit_mask, has_common_bit
from netsbi.graphs.columns import INCOMING, OUTGOING
from netsbi.simulators.engine.graph_struct import GraphState


@jit_inline
def get_word_index(g: GraphState, u: int, v: int) -> int:
    """Return the index of the word of `g.bitset` that has the bit for `v` in the row of `u`."""
    return u * g.words_per_row + ((v >> 6) & (g.words_per_row - 1))


@jit_inline
def get_neighbor(g: GraphState, node: int, index: int) -> int:
    return int64(g.adjacency_nodes[g.list_offset[node] + index])


@jit_inline
def get_incident_edge(g: GraphState, node: int, index: int) -> int:
    """Return the edge between `node` and `get_neighbor(g, node, index)`."""
    return g.adjacency_arcs[g.list_offset[node] + index] >> 1


@jit_inline
def get_endpoints(g: GraphState, edge: int) -> tuple[int, int]:
    """Return the two nodes of `edge`, or −1 twice for a free slot."""
    return int64(g.head[2 * edge + 1]), int64(g.head[2 * edge])


@jit_inline
def find_edge(g: GraphState, u: int, v: int) -> int:
    """Return the edge between `u` and `v`, or −1, by searching the shorter adjacency list."""
    if g.degree[u] > g.degree[v]:
        u, v = v, u
    for position in range(g.list_offset[u], g.list_offset[u] + g.degree[u]):
        if g.adjacency_nodes[position] == v:
            return g.adjacency_arcs[position] >> 1
    return -1


@jit_inline
def _is_bit_set(g: GraphState, u: int, v: int) -> bool:
    return g.bitset[get_word_index(g, u, v)] & get_bit_mask(v) != 0


@jit_inline
def has_edge(g: GraphState, u: int, v: int) -> bool:
    is_set = _is_bit_set(g, u, v)
    if not g.bitset_is_hashed:
        return is_set
    return is_set and _is_bit_set(g, v, u) and find_edge(g, u, v) >= 0


@jit_inline
def has_common_neighbor(g: GraphState, u: int, v: int) -> bool:
    rows_intersect = has_common_bit(g.bitset, g.words_per_row, u, v)
    if not rows_intersect or not g.bitset_is_hashed:
        return rows_intersect
    if g.degree[u] > g.degree[v]:
        u, v = v, u
    for index in range(g.degree[u]):  # noqa: SIM110 (numba cannot compile the generator)
        if has_edge(g, v, get_neighbor(g, u, index)):
            return True
    return False


@jit_inline
def find_arc(g: GraphState, u: int, v: int) -> int:
    """Return the stored arc from `u` to `v`, two nodes that have an edge."""
    edge = find_edge(g, u, v)
    return 2 * edge + (g.head[2 * edge] != v)


@jit_inline
def is_arc_present(g: GraphState, arc: int) -> bool:
    """Return whether a stored arc exists. Both arcs of an undirected edge do."""
    return not g.is_directed or g.arc_origin[arc] >= 0


@jit_inline
def get_direction_code(g: GraphState, arc: int) -> int:
    return OUTGOING * is_arc_present(g, arc) + INCOMING * is_arc_present(g, arc ^ 1)


@jit_inline
def has_link(g: GraphState, u: int, v: int) -> bool:
    """Return whether there is an edge between `u` and `v`, or if directed, the arc from `u`."""
    return has_edge(g, u, v) and (not g.is_directed or g.arc_origin[find_arc(g, u, v)] >= 0)


@jit_inline
def is_neighbor_arc_present(g: GraphState, node: int, index: int, is_incoming: bool) -> bool:
    """Return whether the arc to, or from, `get_neighbor(g, node, index)` exists."""
    return is_arc_present(g, g.adjacency_arcs[g.list_offset[node] + index] ^ is_incoming)


@jit_inline
def count_arcs(g: GraphState, node: int, is_incoming: bool) -> int:
    """Return the in-degree or the out-degree of `node`, in time proportional to its degree."""
    count = 0
    for index in range(g.degree[node]):
        count += is_neighbor_arc_present(g, node, index, is_incoming)
    return count
