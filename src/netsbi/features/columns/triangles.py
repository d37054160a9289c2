"""The triangles of a batch, combined with a column of their arcs."""

from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_cached, jit_internal
from netsbi.graphs.adjacency import Adjacency, get_arcs, get_node_count, unpack_graph
from netsbi.graphs.array_types import IntArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch
from netsbi.graphs.columns import INCOMING, OUTGOING

NO_WEDGE = np.iinfo(np.int32).max


class TwoPaths(NamedTuple):
    """Per stored arc u → v, the number of third nodes w of each kind.

    Attributes:
        common: w is linked to both, in any direction.
        transitive: u → w → v.
        cyclic: v → w → u.
    """

    common: IntArray
    transitive: IntArray
    cyclic: IntArray


@jit_internal
def _list_triangles(graph: Adjacency) -> IntArray:
    """Return the arcs u → v, v → w and u → w of each triangle u < v < w, in one flat array."""
    arc_from_u = np.full(get_node_count(graph), -1, np.int32)
    arcs = np.empty(3 * len(graph.neighbors), np.int32)
    size = 0
    for u in range(get_node_count(graph)):
        for arc in get_arcs(graph, u):
            arc_from_u[graph.neighbors[arc]] = arc
        for first_arc in get_arcs(graph, u):
            v = graph.neighbors[first_arc]
            if v < u:
                continue
            if size + 3 * get_node_count(graph) > len(arcs):
                larger = np.empty(2 * size + 3 * get_node_count(graph), np.int32)
                for index in range(size):
                    larger[index] = arcs[index]
                arcs = larger
            second_arc = np.int64(graph.offsets[v + 1]) - 1
            while graph.neighbors[second_arc] > v:  # The sorted list has u, which ends the loop.
                arcs[size] = first_arc
                arcs[size + 1] = second_arc
                arcs[size + 2] = arc_from_u[graph.neighbors[second_arc]]
                size += 3 * (arcs[size + 2] >= 0)
                second_arc -= 1
        for arc in get_arcs(graph, u):
            arc_from_u[graph.neighbors[arc]] = -1
    return arcs[:size]


@jit_internal
def _find_reverse_arcs(graph: Adjacency) -> IntArray:
    cursors = graph.offsets.copy()
    reverse_arcs = np.empty(len(graph.neighbors), np.int32)
    for arc in range(len(graph.neighbors)):
        reverse_arcs[arc] = cursors[graph.neighbors[arc]]
        cursors[graph.neighbors[arc]] += 1
    return reverse_arcs


@jit_cached
def _write_triangle_codes(batch: CsrArrays, all_codes: IntArray, counts: IntArray) -> None:
    for row in range(len(counts)):
        codes = all_codes[batch.arc_offsets[row] :]
        arcs = _list_triangles(unpack_graph(batch, row))
        for start in range(0, len(arcs), 3):
            counts[row, codes[arcs[start]], codes[arcs[start + 1]], codes[arcs[start + 2]]] += 1


def count_triangle_codes(batch: CsrGraphBatch, codes: np.ndarray) -> np.ndarray:
    """Count each graph's triangles u < v < w by the direction codes of uv, vw and uw.

    Returns:
        An array of shape (graphs, 4, 4, 4).
    """
    counts = np.zeros((batch.graph_count, 4, 4, 4), np.int64)
    _write_triangle_codes(batch.arrays, codes, counts)
    return counts


@jit_cached
def _write_two_paths(batch: CsrArrays, codes: IntArray, out: TwoPaths) -> None:
    for row in range(len(batch.arc_offsets) - 1):
        first_arc = batch.arc_offsets[row]
        graph = unpack_graph(batch, row)
        arcs = _list_triangles(graph)
        reverse_arcs = _find_reverse_arcs(graph)
        for start in range(0, len(arcs), 3):
            # The three arcs run around the triangle. Each in turn is the base.
            base = arcs[start]
            second = arcs[start + 1]
            third = reverse_arcs[arcs[start + 2]]
            for _ in range(3):
                second_code = codes[first_arc + second]
                third_code = codes[first_arc + third]
                is_common = (second_code != 0) & (third_code != 0)
                is_cyclic = second_code & third_code & OUTGOING != 0
                is_transitive = second_code & third_code & INCOMING != 0
                arc = first_arc + base
                reverse_arc = first_arc + reverse_arcs[base]
                out.common[arc] += is_common
                out.common[reverse_arc] += is_common
                out.transitive[arc] += is_transitive
                out.transitive[reverse_arc] += is_cyclic
                out.cyclic[arc] += is_cyclic
                out.cyclic[reverse_arc] += is_transitive
                base, second, third = second, third, base


def count_two_paths(batch: CsrGraphBatch, codes: np.ndarray) -> TwoPaths:
    """Count the two-paths beside each arc of `batch`, in the subgraph of the nonzero `codes`."""
    out = TwoPaths._make(np.zeros(len(codes), np.int32) for _ in TwoPaths._fields)
    _write_two_paths(batch.arrays, codes, out)
    return out


@jit_cached
def _write_wedge_times(batch: CsrArrays, all_times: IntArray, all_wedge_times: IntArray) -> None:
    for row in range(len(batch.arc_offsets) - 1):
        times = all_times[batch.arc_offsets[row] :]
        wedge_times = all_wedge_times[batch.arc_offsets[row] :]
        graph = unpack_graph(batch, row)
        arcs = _list_triangles(graph)
        for start in range(0, len(arcs), 3):
            base = arcs[start]
            second = arcs[start + 1]
            third = arcs[start + 2]
            for _ in range(3):
                wedge_times[base] = min(wedge_times[base], max(times[second], times[third]))
                base, second, third = second, third, base
        for arc, reverse_arc in enumerate(_find_reverse_arcs(graph)):
            wedge_times[arc] = min(wedge_times[arc], wedge_times[reverse_arc])


def find_wedge_times(batch: CsrGraphBatch, times: np.ndarray) -> np.ndarray:
    """Return, per arc, when its endpoints first had a common neighbor, or `NO_WEDGE`."""
    wedge_times = np.full(len(times), NO_WEDGE, np.int32)
    _write_wedge_times(batch.arrays, times, wedge_times)
    return wedge_times
