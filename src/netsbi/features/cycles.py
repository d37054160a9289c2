"""Exact counts of triangles and 4-cycles."""

import numpy as np

from netsbi._utils.jit import jit_inline, jit_internal
from netsbi.features.degrees import sort_nodes_by_degree
from netsbi.graphs.adjacency import Adjacency, get_arcs, get_degree, get_node_count
from netsbi.graphs.array_types import IntArray
from netsbi.graphs.bit_rows import build_bit_rows, count_common_bits

_MAX_BIT_ROW_NODES = 2048


@jit_inline
def _precedes(graph: Adjacency, u: int, v: int) -> bool:
    """Return whether u is before v in the order of degree, then index."""
    return (get_degree(graph, u), np.int64(u)) < (get_degree(graph, v), np.int64(v))


@jit_internal
def count_edge_triangles(graph: Adjacency) -> IntArray:
    """Return, for each arc, the number of triangles that contain its edge."""
    node_count = get_node_count(graph)
    arc_triangles = np.zeros(len(graph.neighbors), np.int32)
    if node_count <= _MAX_BIT_ROW_NODES:
        bits, row_words = build_bit_rows(graph)
        for u in range(node_count):
            for arc in get_arcs(graph, u):
                arc_triangles[arc] = count_common_bits(bits, row_words, u, graph.neighbors[arc])
        return arc_triangles
    # Mark the neighbors of the endpoint of higher degree, and scan those of the other endpoint.
    marked_by = np.full(node_count, -1, np.int32)
    reverse_arcs = graph.offsets.copy()  # Lists are sorted, so each is traversed in order.
    for u in range(node_count):
        for arc in get_arcs(graph, u):
            marked_by[graph.neighbors[arc]] = u
        for arc in get_arcs(graph, u):
            v = graph.neighbors[arc]
            if _precedes(graph, v, u):
                triangle_count = 0
                for second_arc in get_arcs(graph, v):
                    triangle_count += marked_by[graph.neighbors[second_arc]] == u
                arc_triangles[arc] = triangle_count
                arc_triangles[reverse_arcs[v]] = triangle_count
            reverse_arcs[v] += 1
    return arc_triangles


@jit_inline
def sum_arc_values(graph: Adjacency, arc_values: IntArray, u: int) -> int:
    """Return the sum over the arcs that leave u. For triangle counts, it is twice u's triangles."""
    total = 0
    for arc in get_arcs(graph, u):
        total += arc_values[arc]
    return total


@jit_internal
def count_four_cycles(graph: Adjacency) -> int:
    """Count the 4-cycles, with or without chords (Chiba and Nishizeki 1985).

    Each cycle is found from its last node u in the order of degree, as two paths u - middle - v.
    The time is proportional to the sum, over all edges, of the smaller endpoint degree.
    """
    node_count = get_node_count(graph)
    # For each node, the ranks of the neighbors that precede u. Its list has the same offset as in
    # `graph`, and grows as u advances.
    earlier_ranks = np.empty(len(graph.neighbors), np.uint32)
    list_ends = graph.offsets.copy()
    is_earlier = np.zeros(node_count, np.int32)
    # A count is relative to `base`, so raising `base` resets all counts.
    path_counts = np.zeros(node_count, np.int64)
    base = 0
    cycle_count = 0
    for rank, u in enumerate(sort_nodes_by_degree(graph, np.arange(node_count))):
        for arc in get_arcs(graph, u):
            middle = graph.neighbors[arc]
            if is_earlier[middle]:
                for index in range(graph.offsets[middle], list_ends[middle]):
                    path_count = max(path_counts[earlier_ranks[index]], base)
                    cycle_count += path_count - base
                    path_counts[earlier_ranks[index]] = path_count + 1
            earlier_ranks[list_ends[middle]] = rank
            list_ends[middle] += 1
        is_earlier[u] = 1
        base += get_degree(graph, u)
    return cycle_count
