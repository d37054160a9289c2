"""The observation step that deletes each edge independently."""

import numpy as np
from numba import int64

from netsbi._utils.jit import jit_cached
from netsbi.graphs.array_types import BoolArray, FloatArray, WordArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch, select_rows
from netsbi.simulators.engine import rng

_STREAM = 1


@jit_cached
def _write_kept_edges(
    batch: CsrArrays,
    probabilities: FloatArray,
    seeds: WordArray,
    out: CsrArrays,
    arc_mask: BoolArray,
) -> None:
    one = np.uint64(1)  # Unsigned indices spare numba its test for negative ones.
    arc = np.uint64(0)
    kept_count = np.uint64(0)
    for graph_index in range(len(seeds)):
        key = rng.derive_key(seeds[graph_index], _STREAM)
        probability = probabilities[graph_index]
        first_node = batch.node_offsets[graph_index]
        for u in range(batch.node_offsets[graph_index + 1] - first_node):
            first_kept = kept_count
            for _ in range(batch.degrees[first_node + u]):
                v = int64(batch.neighbors[arc])
                # Both arcs of an edge read the same position of the random stream.
                position = (min(u, v) << 32) | max(u, v)
                out.neighbors[kept_count] = v
                is_kept = rng.get_uniform_at(key, position) >= probability
                arc_mask[arc] = is_kept
                kept_count += np.uint64(is_kept)
                arc += one
            out.degrees[first_node + u] = kept_count - first_kept
        out.arc_offsets[graph_index + 1] = kept_count


def remove_missed_edges(
    batch: CsrGraphBatch, probabilities: np.ndarray, seeds: np.ndarray
) -> CsrGraphBatch:
    """Delete each edge of graph i with `probabilities[i]`, using the random stream `seeds[i]`."""
    out = CsrArrays(
        node_offsets=batch.node_offsets,
        arc_offsets=np.zeros_like(batch.arc_offsets),
        degrees=np.empty_like(batch.degrees),
        neighbors=np.empty_like(batch.neighbors),
    )
    arc_mask = np.empty(len(batch.neighbors), bool)
    _write_kept_edges(batch.arrays, probabilities, seeds, out, arc_mask)
    return CsrGraphBatch(
        node_offsets=out.node_offsets,
        arc_offsets=out.arc_offsets,
        degrees=out.degrees,
        neighbors=out.neighbors[: out.arc_offsets[-1]].copy(),
        node_columns=batch.node_columns,
        arc_columns=select_rows(batch.arc_columns, arc_mask),
    )
