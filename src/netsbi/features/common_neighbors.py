"""Statistics of the neighbors that each node has in common with other nodes."""

from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_inline, jit_internal
from netsbi.features.kernel_utils import find_max
from netsbi.graphs.adjacency import Adjacency, get_arcs, get_degree, get_node_count
from netsbi.graphs.array_types import FloatArray, IntArray
from netsbi.graphs.bit_rows import BLOCK_BITS, build_bit_rows, count_common_bits

# A common neighbor of higher degree is ignored. Otherwise a star would cost quadratic time.
MAX_HUB_DEGREE = 512
# Break-even ratios, measured with AVX2. They affect the time only.
_PATHS_PER_BIT_BLOCK = 6  # Counting paths, against intersecting one block of two bit rows.
_ROW_ENTRIES_PER_PATH = 4  # Scanning a whole row of counts, against listing its nonzero entries.


class CommonNeighborStats(NamedTuple):
    """One value per node.

    Attributes:
        four_cycles: The number of 4-cycles through the node.
        max_common_neighbors: The most neighbors that it has in common with one other node.
        max_jaccard: The largest Jaccard similarity of its neighborhood to another node's.
    """

    four_cycles: IntArray
    max_common_neighbors: IntArray
    max_jaccard: FloatArray


@jit_internal
def compute_common_neighbor_stats(graph: Adjacency) -> CommonNeighborStats:
    """Compute the statistics by whichever of two equivalent algorithms is faster for `graph`."""
    node_count = get_node_count(graph)
    stats = CommonNeighborStats(
        four_cycles=np.zeros(node_count, np.int64),
        max_common_neighbors=np.zeros(node_count, np.int32),
        max_jaccard=np.zeros(node_count, np.float32),
    )
    degrees = np.empty(node_count, np.int32)
    path_count = 0
    for u in range(node_count):
        degrees[u] = get_degree(graph, u)
        path_count += get_degree(graph, u) ** 2
    block_count = node_count * node_count * (1 + node_count // BLOCK_BITS)
    if find_max(degrees) <= MAX_HUB_DEGREE and path_count // _PATHS_PER_BIT_BLOCK > block_count:
        _compare_all_pairs(graph, degrees, stats)
    else:
        _enumerate_two_paths(graph, degrees, stats)
    return stats


@jit_inline
def _record_pair(stats: CommonNeighborStats, u: int, common_count: int, jaccard: float) -> None:
    stats.four_cycles[u] += common_count * (common_count - 1) // 2
    stats.max_common_neighbors[u] = max(stats.max_common_neighbors[u], common_count)
    stats.max_jaccard[u] = max(stats.max_jaccard[u], jaccard)


@jit_internal
def _record_row(
    stats: CommonNeighborStats, degrees: IntArray, u: int, common_counts: IntArray
) -> None:
    """Record the pairs of u and every v < u, and reset `common_counts`.

    One loop over all five arrays would need more aliasing checks than LLVM vectorizes with.
    """
    four_cycles, max_common_neighbors, max_jaccard = stats
    # Non-negative floats have the order of their bit patterns, and an integer maximum vectorizes.
    max_jaccard_bits = max_jaccard.view(np.int32)
    degree = degrees[u]
    row_max_jaccard_bits = np.int32(0)
    for v in range(u):
        union_size = max(np.int32(degree + degrees[v] - common_counts[v]), np.int32(1))
        jaccard = np.float32(np.float32(common_counts[v]) / np.float32(union_size))
        max_jaccard_bits[v] = max(max_jaccard_bits[v], jaccard.view(np.int32))
        row_max_jaccard_bits = max(row_max_jaccard_bits, jaccard.view(np.int32))
    row_cycles = np.int64(0)
    row_max_common = np.int32(0)
    for v in range(u):
        common_count = common_counts[v]
        common_counts[v] = 0
        cycle_count = common_count * np.int32(common_count - 1) >> 1
        four_cycles[v] += cycle_count
        max_common_neighbors[v] = max(max_common_neighbors[v], common_count)
        row_cycles += cycle_count
        row_max_common = max(row_max_common, common_count)
    four_cycles[u] = row_cycles
    max_common_neighbors[u] = row_max_common
    max_jaccard_bits[u] = row_max_jaccard_bits


@jit_internal
def _enumerate_two_paths(graph: Adjacency, degrees: IntArray, stats: CommonNeighborStats) -> None:
    """Fill `stats` from the paths u - middle - v with v < u."""
    node_count = len(degrees)
    common_counts = np.zeros(node_count, np.int32)
    endpoints = np.empty(node_count + 1, np.uint32)
    # Lists are sorted, so the arcs before these lead to nodes below u. A hub's does not advance.
    arcs_to_u = graph.offsets.copy()
    for u in range(node_count):
        path_count = np.int64(0)
        for arc in get_arcs(graph, u):
            middle = graph.neighbors[arc]
            path_count += np.int64(arcs_to_u[middle] - graph.offsets[middle])
        is_dense = path_count * _ROW_ENTRIES_PER_PATH > u
        endpoint_count = np.uint64(0)
        for arc in get_arcs(graph, u):
            middle = graph.neighbors[arc]
            second_arcs = range(graph.offsets[middle], arcs_to_u[middle])
            arcs_to_u[middle] += degrees[middle] <= MAX_HUB_DEGREE
            if is_dense:
                for second_arc in second_arcs:
                    common_counts[graph.neighbors[second_arc]] += 1
            else:
                for second_arc in second_arcs:
                    v = graph.neighbors[second_arc]
                    endpoints[endpoint_count] = v
                    endpoint_count += np.uint64(common_counts[v] == 0)
                    common_counts[v] += 1
        if is_dense:
            _record_row(stats, degrees, u, common_counts)
        for index in range(endpoint_count):
            v = endpoints[index]
            common_count = common_counts[v]
            common_counts[v] = 0
            jaccard = np.float32(common_count) / np.float32(degrees[u] + degrees[v] - common_count)
            _record_pair(stats, np.uint32(u), common_count, jaccard)
            _record_pair(stats, v, common_count, jaccard)


@jit_internal
def _compare_all_pairs(graph: Adjacency, degrees: IntArray, stats: CommonNeighborStats) -> None:
    """Fill `stats` from the intersections of bit rows. No node may be a hub."""
    bits, row_words = build_bit_rows(graph)
    common_counts = np.zeros(len(degrees), np.int32)
    for u in range(len(degrees)):
        for v in range(u):
            common_counts[v] = count_common_bits(bits, row_words, u, v)
        _record_row(stats, degrees, u, common_counts)
