"""The observation step that adds edges between uniformly drawn pairs of nodes.

Linking Poisson(λ) uniform ordered pairs of n nodes links each unordered pair independently with
probability 1 − exp(−2λ / n²). Those pairs are enumerated in sorted order by geometric skips
(Batagelj and Brandes 2005), so they can be merged into the sorted neighbor lists.
"""

import math
from dataclasses import replace

import numpy as np

from netsbi._utils.jit import jit_cached, jit_internal
from netsbi.graphs.array_types import FloatArray, IntArray, WordArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, INCOMING, OUTGOING, TIME
from netsbi.simulators.engine import rng

_STREAM = 2


@jit_internal
def _sample_pairs(node_count: int, mean_count: float, key: np.uint64, pairs: IntArray) -> int:
    """Write the sampled pairs (u, v), v < u, into `pairs` in sorted order. Return their count."""
    if mean_count == 0:
        return 0
    mean_skip = node_count**2 / (2 * mean_count)
    u = 1
    v = -1
    for index in range(len(pairs)):
        skip = -mean_skip * math.log(1 - rng.get_uniform_at(key, index))
        v += 1 + int(min(skip, node_count**2))
        while v >= u and u < node_count:
            v -= u
            u += 1
        if u == node_count:
            return index
        pairs[index, 0] = u
        pairs[index, 1] = v
    return len(pairs)


@jit_internal
def _build_neighbor_lists(node_count: int, pairs: IntArray) -> tuple[IntArray, IntArray]:
    """Return the CSR offsets and the sorted neighbors of the sorted `pairs`, by counting sort."""
    offsets = np.zeros(node_count + 2, np.int64)
    for index in range(len(pairs)):
        offsets[pairs[index, 0] + 2] += 1
        offsets[pairs[index, 1] + 2] += 1
    for node in range(node_count):
        offsets[node + 2] += offsets[node + 1]
    # `offsets[u + 1]` is the write position of u's list, and ends as the start of the next list.
    neighbors = np.empty(2 * len(pairs), np.uint32)
    for index in range(len(pairs)):
        for side in range(2):
            tail = pairs[index, side]
            neighbors[offsets[tail + 1]] = pairs[index, 1 - side]
            offsets[tail + 1] += 1
    return offsets, neighbors


@jit_cached
def _write_merged_edges(
    batch: CsrArrays,
    mean_counts: FloatArray,
    max_counts: IntArray,
    seeds: WordArray,
    out: CsrArrays,
) -> None:
    one = np.uint64(1)  # Unsigned indices spare numba its test for negative ones.
    arc = np.uint64(0)
    arc_count = np.uint64(0)
    for graph_index in range(len(seeds)):
        first_node = batch.node_offsets[graph_index]
        node_count = batch.node_offsets[graph_index + 1] - first_node
        key = rng.derive_key(seeds[graph_index], _STREAM)
        pairs = np.empty((max_counts[graph_index], 2), np.uint32)
        pair_count = _sample_pairs(node_count, mean_counts[graph_index], key, pairs)
        offsets, added_neighbors = _build_neighbor_lists(node_count, pairs[:pair_count])
        for u in range(node_count):
            first_arc = arc_count
            stop = arc + np.uint64(batch.degrees[first_node + u])
            for index in range(offsets[u], offsets[u + 1]):
                v = added_neighbors[index]
                while arc < stop and batch.neighbors[arc] <= v:
                    out.neighbors[arc_count] = batch.neighbors[arc]
                    arc_count += np.uint64(batch.neighbors[arc] != v)
                    arc += one
                out.neighbors[arc_count] = v
                arc_count += one
            while arc < stop:
                out.neighbors[arc_count] = batch.neighbors[arc]
                arc_count += one
                arc += one
            out.degrees[first_node + u] = arc_count - first_arc
        out.arc_offsets[graph_index + 1] = arc_count


def add_spurious_edges(batch: CsrGraphBatch, rates: np.ndarray, seeds: np.ndarray) -> CsrGraphBatch:
    """Link Poisson(`rates[i]` × edges) uniform pairs in graph i, using the stream `seeds[i]`.

    A pair of equal nodes, or of nodes that are linked already, adds nothing. An added edge is one
    arc in a random direction, and has the time of a uniformly drawn edge. Other columns are 0.
    """
    mean_counts = rates * batch.edge_counts
    # A Poisson count exceeds this buffer size with a probability below 1e-20.
    max_counts = np.minimum(mean_counts + 10 * np.sqrt(mean_counts) + 50, batch.node_counts**2 // 2)
    max_counts = max_counts.astype(np.int64)
    out = CsrArrays(
        node_offsets=batch.node_offsets,
        arc_offsets=np.zeros_like(batch.arc_offsets),
        degrees=np.empty_like(batch.degrees),
        neighbors=np.empty(len(batch.neighbors) + 2 * max_counts.sum(), batch.neighbors.dtype),
    )
    _write_merged_edges(batch.arrays, mean_counts, max_counts, seeds, out)
    neighbors = out.neighbors[: out.arc_offsets[-1]].copy()
    merged = CsrGraphBatch(
        out.node_offsets, out.arc_offsets, out.degrees, neighbors, node_columns=batch.node_columns
    )
    return _extend_arc_columns(batch, merged, seeds) if batch.arc_columns else merged


def _extend_arc_columns(
    batch: CsrGraphBatch, merged: CsrGraphBatch, seeds: np.ndarray
) -> CsrGraphBatch:
    """Return `merged`, a supergraph of `batch`, with the arc columns of `batch`."""
    key_factors = np.array([len(batch.degrees), 1])
    sources, targets = edge_index = merged.to_edge_index()
    keys = key_factors @ edge_index
    original_arcs = np.searchsorted(keys, key_factors @ batch.to_edge_index())
    columns = {name: np.zeros(len(keys), item.dtype) for name, item in batch.arc_columns.items()}
    for name, column in columns.items():
        column[original_arcs] = batch.arc_columns[name]
    is_added = sources < targets
    is_added[original_arcs] = False
    added_arcs = np.flatnonzero(is_added)
    reverse_arcs = np.searchsorted(keys, key_factors[::-1] @ edge_index[:, added_arcs])
    bounds = np.searchsorted(added_arcs, merged.arc_offsets)
    uniforms = np.empty((len(added_arcs), 2))
    for index, seed in enumerate(seeds.tolist()):
        generator = np.random.default_rng([seed, _STREAM])
        generator.random(out=uniforms[bounds[index] : bounds[index + 1]])
    if DIRECTION in columns:
        is_forward = uniforms[:, 0] < 0.5
        columns[DIRECTION][added_arcs] = np.where(is_forward, OUTGOING, INCOMING)
        columns[DIRECTION][reverse_arcs] = np.where(is_forward, INCOMING, OUTGOING)
    if TIME in columns:
        graphs = np.repeat(np.arange(batch.graph_count), np.diff(bounds))
        positions = (uniforms[:, 1] * 2 * batch.edge_counts[graphs]).astype(np.int64)
        times = batch.arc_columns[TIME][batch.arc_offsets[graphs] + positions]
        columns[TIME][added_arcs] = times
        columns[TIME][reverse_arcs] = times
    return replace(merged, arc_columns=columns)
