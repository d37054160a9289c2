"""Adjacency lists in the sliced ELLPACK format, for repeated matrix-vector products.

The lists of `SLICE_SIZE` nodes of similar degree are interleaved and padded to one length. A
traversal then has predictable branches, and `SLICE_SIZE` independent dependency chains.
"""

from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_inline, jit_internal
from netsbi.features.degrees import sort_nodes_by_degree
from netsbi.graphs.adjacency import Adjacency, get_degree, get_node_count
from netsbi.graphs.array_types import FloatArray, IntArray

SLICE_SIZE = 4  # `sum_neighbor_values` is unrolled for this value.


class SlicedAdjacency(NamedTuple):
    """A union of components, with one row per node and at least one empty row at the end.

    Attributes:
        nodes: The node of each row, in order of degree.
        offsets: The start of each slice in `neighbors`, and the end of the last.
        neighbors: Neighbor k of a slice's row j is at its offset + k * SLICE_SIZE + j. The values
            are rows, and the padding is the empty row `len(nodes)`.
    """

    nodes: IntArray
    offsets: IntArray
    neighbors: IntArray


@jit_internal
def build_sliced_adjacency(graph: Adjacency, nodes: IntArray) -> SlicedAdjacency:
    """Convert the subgraph of `nodes`, which must include all of their neighbors."""
    nodes = sort_nodes_by_degree(graph, nodes)
    rows = np.empty(get_node_count(graph), np.uint32)
    offsets = np.zeros(len(nodes) // SLICE_SIZE + 2, np.uint32)
    for row in range(len(nodes)):
        rows[nodes[row]] = row
        offsets[row // SLICE_SIZE + 1] = SLICE_SIZE * get_degree(graph, nodes[row])
    for slice_index in range(len(offsets) - 1):
        offsets[slice_index + 1] += offsets[slice_index]
    neighbors = np.empty(np.int64(offsets[-1]), np.uint32)
    for index in range(len(neighbors)):
        neighbors[index] = len(nodes)
    for row in range(len(nodes)):
        index = offsets[row // SLICE_SIZE] + row % SLICE_SIZE
        for arc in range(graph.offsets[nodes[row]], graph.offsets[nodes[row] + 1]):
            neighbors[np.uint64(index)] = rows[graph.neighbors[arc]]
            index += SLICE_SIZE
    return SlicedAdjacency(nodes, offsets, neighbors)


@jit_inline
def sum_neighbor_values(graph: SlicedAdjacency, values: FloatArray, sums: FloatArray) -> None:
    """Write the product of the adjacency matrix and `values` to `sums`.

    Both have an element per row, up to the end of the last slice. Empty rows have the value 0.
    """
    index = 0
    for slice_index in range(len(graph.offsets) - 1):
        sum_0 = 0.0
        sum_1 = 0.0
        sum_2 = 0.0
        sum_3 = 0.0
        while index < graph.offsets[slice_index + 1]:
            sum_0 += values[graph.neighbors[np.uint64(index)]]
            sum_1 += values[graph.neighbors[np.uint64(index + 1)]]
            sum_2 += values[graph.neighbors[np.uint64(index + 2)]]
            sum_3 += values[graph.neighbors[np.uint64(index + 3)]]
            index += SLICE_SIZE
        sums[SLICE_SIZE * slice_index] = sum_0
        sums[SLICE_SIZE * slice_index + 1] = sum_1
        sums[SLICE_SIZE * slice_index + 2] = sum_2
        sums[SLICE_SIZE * slice_index + 3] = sum_3
