"""A batch of graphs in flat compressed sparse row (CSR) arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from netsbi.graphs.array_types import IntArray

type Columns = Mapping[str, np.ndarray]

MAX_NODES = 1_000_000
MAX_EDGES = 20_000_000


def compute_offsets(sizes: ArrayLike) -> np.ndarray:
    """Return 0 followed by the cumulative sums of `sizes`, as int64."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def get_node_dtype(node_count: int) -> type[np.uint16] | type[np.uint32]:
    """Return the dtype of node indices and degrees in graphs of up to `node_count` nodes."""
    # uint8 is not used for small graphs, because each dtype compiles every kernel again.
    return np.uint16 if node_count <= 2**16 else np.uint32


def select_rows(columns: Columns, rows: slice | np.ndarray) -> Columns:
    """Index every column with `rows`."""
    return {name: column[rows] for name, column in columns.items()}


class CsrArrays(NamedTuple):
    """The structure of a `CsrGraphBatch`, in the form that compiled kernels accept."""

    node_offsets: IntArray
    arc_offsets: IntArray
    degrees: IntArray
    neighbors: IntArray


@dataclass(frozen=True, eq=False)
class CsrGraphBatch:
    """Simple undirected graphs in memory. Each edge is stored as two arcs.

    Attributes:
        node_offsets: Shape (graphs + 1,). Graph i has `degrees[node_offsets[i]:node_offsets[i+1]]`.
        arc_offsets: Shape (graphs + 1,). Graph i has `neighbors[arc_offsets[i]:arc_offsets[i+1]]`.
        degrees: The degree of every node.
        neighbors: The sorted neighbors of every node, indexed from 0 within its graph.
        node_columns: Further arrays by name, whose first axis is aligned with `degrees`.
        arc_columns: Further arrays by name, whose first axis is aligned with `neighbors`.
    """

    node_offsets: np.ndarray
    arc_offsets: np.ndarray
    degrees: np.ndarray
    neighbors: np.ndarray
    node_columns: Columns = field(default_factory=dict)
    arc_columns: Columns = field(default_factory=dict)

    @classmethod
    def from_counts(
        cls,
        node_counts: ArrayLike,
        arc_counts: ArrayLike,
        degrees: np.ndarray,
        neighbors: np.ndarray,
    ) -> CsrGraphBatch:
        """Build a batch from each graph's node and arc count, in the smallest dtype that fits."""
        dtype = get_node_dtype(np.asarray(node_counts).max(initial=0))
        return cls(
            node_offsets=compute_offsets(node_counts),
            arc_offsets=compute_offsets(arc_counts),
            degrees=degrees.astype(dtype),
            neighbors=neighbors.astype(dtype, copy=False),
        )

    @classmethod
    def from_edges(cls, node_count: int, edges: ArrayLike) -> CsrGraphBatch:
        """Build a batch of one graph.

        Args:
            node_count: The number of nodes, isolated nodes included.
            edges: Pairs of node indices, shape (edges, 2), in any order. Self-loops are dropped
                and duplicates are merged.
        """
        u, v = np.asarray(edges, dtype=np.int64).reshape(-1, 2).T
        arc_keys = np.concatenate([u * node_count + v, v * node_count + u])
        # Sorting is many times faster than the hash table of np.unique.
        arc_keys = np.sort(arc_keys[np.tile(u != v, 2)])
        arc_keys = arc_keys[np.diff(arc_keys, prepend=-1) > 0]
        sources, targets = np.divmod(arc_keys, max(node_count, 1))
        degrees = np.bincount(sources, minlength=node_count)
        return cls.from_counts([node_count], [len(arc_keys)], degrees, targets)

    @classmethod
    def concatenate(cls, batches: Sequence[CsrGraphBatch]) -> CsrGraphBatch:
        """Return the graphs of all `batches`, in order, as one batch."""
        if not batches:
            return cls.from_counts([], [], np.empty(0), np.empty(0))
        if len(batches) == 1:
            return batches[0]
        return cls(
            node_offsets=compute_offsets(np.concatenate([batch.node_counts for batch in batches])),
            arc_offsets=compute_offsets(
                np.concatenate([2 * batch.edge_counts for batch in batches])
            ),
            degrees=np.concatenate([batch.degrees for batch in batches]),
            neighbors=np.concatenate([batch.neighbors for batch in batches]),
            node_columns=_concatenate_columns([batch.node_columns for batch in batches]),
            arc_columns=_concatenate_columns([batch.arc_columns for batch in batches]),
        )

    @property
    def arrays(self) -> CsrArrays:
        return CsrArrays(self.node_offsets, self.arc_offsets, self.degrees, self.neighbors)

    @property
    def graph_count(self) -> int:
        return len(self.node_offsets) - 1

    @cached_property
    def node_counts(self) -> np.ndarray:
        return np.diff(self.node_offsets)

    @cached_property
    def edge_counts(self) -> np.ndarray:
        return np.diff(self.arc_offsets) // 2

    @property
    def column_names(self) -> list[str]:
        return [*self.arc_columns, *self.node_columns]

    def load(self) -> CsrGraphBatch:
        """Return this batch, which makes it a `ShardSource`."""
        return self

    def slice(self, start: int, stop: int) -> CsrGraphBatch:
        """Return a view of the graphs from `start` up to `stop`, which must be in range."""
        node_offsets = self.node_offsets[start : stop + 1]
        arc_offsets = self.arc_offsets[start : stop + 1]
        nodes = slice(node_offsets[0], node_offsets[-1])
        arcs = slice(arc_offsets[0], arc_offsets[-1])
        return CsrGraphBatch(
            node_offsets=node_offsets - node_offsets[0],
            arc_offsets=arc_offsets - arc_offsets[0],
            degrees=self.degrees[nodes],
            neighbors=self.neighbors[arcs],
            node_columns=select_rows(self.node_columns, nodes),
            arc_columns=select_rows(self.arc_columns, arcs),
        )

    def take(self, rows: ArrayLike) -> CsrGraphBatch:
        """Return a copy of the graphs at the non-negative indices `rows`, which may repeat."""
        indices = np.asarray(rows, dtype=np.int64)
        return CsrGraphBatch(
            node_offsets=compute_offsets(self.node_counts[indices]),
            arc_offsets=compute_offsets(2 * self.edge_counts[indices]),
            degrees=_gather_segments(self.degrees, self.node_offsets, indices),
            neighbors=_gather_segments(self.neighbors, self.arc_offsets, indices),
            node_columns={
                name: _gather_segments(column, self.node_offsets, indices)
                for name, column in self.node_columns.items()
            },
            arc_columns={
                name: _gather_segments(column, self.arc_offsets, indices)
                for name, column in self.arc_columns.items()
            },
        )

    def compute_features(self, function: Callable[[CsrGraphBatch], np.ndarray]) -> np.ndarray:
        """Return `function` of this batch, one row per graph."""
        return function(self)

    def to_edge_index(self) -> np.ndarray:
        """Return the source and target of every arc, shape (2, arcs), as PyG's `edge_index`.

        Nodes are indexed consecutively across all graphs.
        """
        sources = np.repeat(np.arange(len(self.degrees)), self.degrees)
        targets = self.neighbors + np.repeat(self.node_offsets[:-1], 2 * self.edge_counts)
        return np.stack([sources, targets])

    def to_edge_list(self) -> np.ndarray:
        """Return each edge once, shape (edges, 2), with node indices as in `to_edge_index`."""
        arcs = self.to_edge_index()
        return arcs[:, arcs[0] < arcs[1]].T


def _concatenate_columns(parts: Sequence[Columns]) -> Columns:
    """Concatenate the columns that all `parts` have."""
    return {
        name: np.concatenate([part[name] for part in parts])
        for name in parts[0]
        if all(name in part for part in parts)
    }


def _gather_segments(values: np.ndarray, offsets: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Concatenate `values[offsets[i]:offsets[i + 1]]` for each i in `indices`."""
    bounds = zip(offsets[indices].tolist(), offsets[indices + 1].tolist(), strict=True)
    return np.concatenate([values[:0], *(values[start:stop] for start, stop in bounds)])
