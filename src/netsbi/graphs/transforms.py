"""Subgraphs and components of every graph in a batch."""

from dataclasses import replace

import numpy as np

from netsbi._utils.jit import jit_cached
from netsbi.graphs.adjacency import unpack_graph
from netsbi.graphs.array_types import BoolArray, IntArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch, compute_offsets, select_rows
from netsbi.graphs.components import label_components


@jit_cached
def _write_induced_subgraphs(batch: CsrArrays, node_mask: BoolArray, out: CsrArrays) -> None:
    node_count = 0
    arc_count = 0
    for graph_index in range(len(batch.node_offsets) - 1):
        first_node = batch.node_offsets[graph_index]
        is_kept = node_mask[first_node : batch.node_offsets[graph_index + 1]]
        new_indices = np.cumsum(is_kept) - 1
        start = batch.arc_offsets[graph_index]
        for u in range(len(is_kept)):
            stop = start + batch.degrees[first_node + u]
            if is_kept[u]:
                first_arc = arc_count
                for v in batch.neighbors[start:stop]:
                    out.neighbors[arc_count] = new_indices[v]
                    arc_count += is_kept[v]
                out.degrees[node_count] = arc_count - first_arc
                node_count += 1
            start = stop
        out.node_offsets[graph_index + 1] = node_count
        out.arc_offsets[graph_index + 1] = arc_count


def extract_induced_subgraphs(batch: CsrGraphBatch, node_mask: np.ndarray) -> CsrGraphBatch:
    """Return the subgraph of each graph on a subset of its nodes, in their order.

    Args:
        batch: The graphs.
        node_mask: True for each node to keep, aligned with `batch.degrees`. A graph that would
            lose all its nodes keeps its first.
    """
    node_mask = node_mask.copy()
    kept_counts = np.diff(compute_offsets(node_mask)[batch.node_offsets])
    node_mask[batch.node_offsets[:-1][(kept_counts == 0) & (batch.node_counts > 0)]] = True
    out = CsrArrays(
        node_offsets=np.zeros_like(batch.node_offsets),
        arc_offsets=np.zeros_like(batch.arc_offsets),
        degrees=np.empty_like(batch.degrees),
        # The kernel writes each arc before it tests it, which needs one extra element.
        neighbors=np.empty(len(batch.neighbors) + 1, batch.neighbors.dtype),
    )
    _write_induced_subgraphs(batch.arrays, node_mask, out)
    subgraphs = CsrGraphBatch.from_counts(
        node_counts=np.diff(out.node_offsets),
        arc_counts=np.diff(out.arc_offsets),
        degrees=out.degrees[: out.node_offsets[-1]],
        neighbors=out.neighbors[: out.arc_offsets[-1]],
    )
    arc_columns = batch.arc_columns
    if arc_columns:
        sources, targets = batch.to_edge_index()
        arc_columns = select_rows(arc_columns, node_mask[sources] & node_mask[targets])
    node_columns = select_rows(batch.node_columns, node_mask)
    return replace(subgraphs, node_columns=node_columns, arc_columns=arc_columns)


@jit_cached
def _find_components(batch: CsrArrays) -> tuple[IntArray, BoolArray]:
    """Return each graph's component count, and a mask of the nodes in its largest component."""
    component_counts = np.zeros(len(batch.node_offsets) - 1, np.int64)
    node_mask = np.zeros(len(batch.degrees), np.bool_)
    for graph_index in range(len(component_counts)):
        components = label_components(unpack_graph(batch, graph_index))
        component_counts[graph_index] = len(components.sizes)
        largest = 0
        for component in range(len(components.sizes)):
            if components.sizes[component] > components.sizes[largest]:
                largest = component
        for u in range(len(components.labels)):
            node_mask[batch.node_offsets[graph_index] + u] = components.labels[u] == largest
    return component_counts, node_mask


def count_components(batch: CsrGraphBatch) -> np.ndarray:
    """Return each graph's number of connected components, isolated nodes included."""
    component_counts, _ = _find_components(batch.arrays)
    return component_counts


def extract_largest_components(batch: CsrGraphBatch) -> CsrGraphBatch:
    """Return the connected component of each graph that has the most nodes.

    A tie goes to the component with the lowest node index. Simulated graphs have shuffled labels,
    so for them this is a uniformly random choice.
    """
    _, node_mask = _find_components(batch.arrays)
    return extract_induced_subgraphs(batch, node_mask)
