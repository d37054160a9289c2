"""The subgraph of the edges that are in a triangle."""

import numpy as np

from netsbi._utils.jit import jit_cached
from netsbi.features.cycles import count_edge_triangles
from netsbi.graphs.adjacency import get_arcs, get_node_count, unpack_graph
from netsbi.graphs.array_types import BoolArray, IntArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch, compute_offsets
from netsbi.graphs.transforms import extract_induced_subgraphs


@jit_cached
def _mark_triangle_arcs(batch: CsrArrays, arc_mask: BoolArray, degrees: IntArray) -> None:
    for graph_index in range(len(batch.node_offsets) - 1):
        graph = unpack_graph(batch, graph_index)
        arc_triangles = count_edge_triangles(graph)
        for u in range(get_node_count(graph)):
            for arc in get_arcs(graph, u):
                is_closed = arc_triangles[arc] > 0
                arc_mask[batch.arc_offsets[graph_index] + np.int64(arc)] = is_closed
                degrees[batch.node_offsets[graph_index] + u] += is_closed


def extract_triangle_subgraphs(batch: CsrGraphBatch) -> CsrGraphBatch:
    """Return the nodes and edges that are in triangles. A graph without any keeps one node."""
    arc_mask = np.empty(len(batch.neighbors), bool)
    degrees = np.zeros_like(batch.degrees)
    _mark_triangle_arcs(batch.arrays, arc_mask, degrees)
    subgraphs = CsrGraphBatch(
        node_offsets=batch.node_offsets,
        arc_offsets=compute_offsets(degrees)[batch.node_offsets],
        degrees=degrees,
        neighbors=batch.neighbors[arc_mask],
    )
    return extract_induced_subgraphs(subgraphs, degrees > 0)
