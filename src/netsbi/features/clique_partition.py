"""A greedy partition of the nodes into cliques, which recovers households and teams.

Cliques grow from the nodes of lowest degree, whose neighbors are mostly their own group. Ties are
broken in Weisfeiler-Lehman order, so node labels matter only among nodes of the same color.
"""

import numpy as np
from numba import int64

from netsbi._utils.jit import jit_cached, jit_internal
from netsbi.features.coloring import sort_nodes_by_color
from netsbi.features.cycles import count_edge_triangles
from netsbi.graphs.adjacency import Adjacency, get_arcs, get_node_count, unpack_graph
from netsbi.graphs.array_types import IntArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch

_COLOR_ROUNDS = 3


@jit_internal
def _write_clique_sizes(graph: Adjacency, sizes: IntArray) -> None:
    """Write the size of each node's clique.

    A clique repeatedly takes the free node that is linked to all its members and shares the most
    neighbors with the first.
    """
    node_count = get_node_count(graph)
    arc_triangles = count_edge_triangles(graph)
    order = sort_nodes_by_color(graph, _COLOR_ROUNDS)
    ranks = np.empty(node_count, np.int64)
    for rank in range(node_count):
        ranks[order[rank]] = rank
    members = np.empty(node_count, np.int64)
    linked_counts = np.zeros(node_count, np.int64)  # The members that each node is linked to.
    for first in order:
        size = 0
        member = -1 if sizes[first] else int(first)
        while member >= 0:
            members[size] = member
            size += 1
            for arc in get_arcs(graph, member):
                linked_counts[graph.neighbors[arc]] += 1
            member = -1
            max_score = -1
            for arc in get_arcs(graph, first):
                v = int64(graph.neighbors[arc])
                score = (int64(arc_triangles[arc]) + 1) * node_count - ranks[v]
                if linked_counts[v] == size and not sizes[v] and score > max_score:
                    member = v
                    max_score = score
        for index in range(size):
            sizes[members[index]] = size
            for arc in get_arcs(graph, members[index]):
                linked_counts[graph.neighbors[arc]] = 0


@jit_cached
def _write_batch(batch: CsrArrays, sizes: IntArray) -> None:
    for index in range(len(batch.node_offsets) - 1):
        graph_sizes = sizes[batch.node_offsets[index] : batch.node_offsets[index + 1]]
        _write_clique_sizes(unpack_graph(batch, index), graph_sizes)


def compute_clique_sizes(batch: CsrGraphBatch) -> np.ndarray:
    """Return the size of each node's clique in the partition, aligned with `batch.degrees`."""
    sizes = np.zeros(len(batch.degrees), np.int64)
    _write_batch(batch.arrays, sizes)
    return sizes
