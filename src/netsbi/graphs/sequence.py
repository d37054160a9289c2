"""A sequence of graphs whose shards are in memory or on disk."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import ArrayLike

from netsbi._utils.threads import map_threads
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.columns import get_column_kind, permute_nodes
from netsbi.graphs.conversion import convert_from_networkx, convert_to_networkx, convert_to_pyg

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Batch

type GraphsLike = Graphs | nx.Graph | Iterable[nx.Graph]


class ShardSource(Protocol):
    """Consecutive graphs that are loaded together. `CsrGraphBatch` documents the members."""

    @property
    def node_counts(self) -> np.ndarray: ...
    @property
    def edge_counts(self) -> np.ndarray: ...
    @property
    def column_names(self) -> Sequence[str]: ...
    def load(self) -> CsrGraphBatch: ...
    def slice(self, start: int, stop: int) -> ShardSource: ...
    def compute_features(self, function: Callable[[CsrGraphBatch], np.ndarray]) -> np.ndarray: ...


class Graphs:
    """A sequence of simple graphs, which may differ in size.

    Iterating yields networkx graphs, with any directions, times and node attributes. Indexing by a
    slice, an integer or an array returns `Graphs`.

    Attributes:
        nodes: The node count of each graph.
        edges: The number of linked pairs in each graph.
        shards: The sources of the graphs, in order.
    """

    def __init__(self, shards: Iterable[ShardSource]) -> None:
        shards = list(shards)
        # An empty sequence keeps one empty shard, so that its feature tables have columns.
        self.shards = [shard for shard in shards if len(shard.node_counts)] or shards[:1]
        self.nodes = np.concatenate([shard.node_counts for shard in self.shards])
        self.edges = np.concatenate([shard.edge_counts for shard in self.shards])
        self._shard_offsets = compute_offsets([len(shard.node_counts) for shard in self.shards])

    @property
    def column_names(self) -> list[str]:
        """The sorted names of the columns that hold directions, times and node attributes."""
        return sorted(filter(get_column_kind, self.shards[0].column_names))

    @classmethod
    def from_networkx(cls, graphs: Iterable[nx.Graph], *, directed: bool = False) -> Graphs:
        """Convert networkx graphs, dropping self-loops, parallel edges and attributes.

        Args:
            graphs: The graphs.
            directed: Whether they are directed. Their directions are then kept.

        Raises:
            InputError: If an element is not a networkx graph, or contradicts `directed`.
        """
        batches = [convert_from_networkx(graph, directed=directed) for graph in graphs]
        return cls([CsrGraphBatch.concatenate(batches)])

    @classmethod
    def from_object(cls, graphs: GraphsLike) -> Graphs:
        """Return `graphs` unchanged, or convert one networkx graph or an iterable of them.

        Raises:
            InputError: If `graphs` is none of these, or if a graph is directed.
        """
        if isinstance(graphs, Graphs):
            return graphs
        import networkx as nx

        is_single = isinstance(graphs, nx.Graph) or not isinstance(graphs, Iterable)
        return cls.from_networkx([graphs] if is_single else graphs)

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, index: slice | ArrayLike) -> Graphs:
        if isinstance(index, slice) and index.step is None:
            start, stop, _ = index.indices(len(self))
            return self._slice(start, max(start, stop))
        rows = np.arange(len(self))[index if isinstance(index, slice) else _as_index(index)]
        return self._take(rows) if len(rows) else self._slice(0, 0)

    def _slice(self, start: int, stop: int) -> Graphs:
        """Select consecutive graphs without loading any shard."""
        shard_sizes = np.diff(self._shard_offsets)
        starts = np.clip(start - self._shard_offsets[:-1], 0, shard_sizes)
        stops = np.clip(stop - self._shard_offsets[:-1], 0, shard_sizes)
        return Graphs(
            shard.slice(starts[index], stops[index]) for index, shard in enumerate(self.shards)
        )

    def _take(self, rows: np.ndarray) -> Graphs:
        """Copy the graphs at `rows`, loading a shard once per run of rows that it holds."""
        shard_indices = np.searchsorted(self._shard_offsets, rows, side="right") - 1
        run_starts = np.flatnonzero(np.diff(shard_indices, prepend=-1))
        runs = zip(shard_indices[run_starts], np.split(rows, run_starts[1:]), strict=True)
        return Graphs(
            self.shards[index].load().take(run - self._shard_offsets[index]) for index, run in runs
        )

    def __iter__(self) -> Iterator[nx.Graph]:
        return map(convert_to_networkx, self.iter_graphs())

    def iter_graphs(self) -> Iterator[CsrGraphBatch]:
        """Yield each graph as a batch of one."""
        for shard in self.shards:
            batch = shard.load()
            yield from (batch.slice(row, row + 1) for row in range(batch.graph_count))

    def load(self) -> CsrGraphBatch:
        """Return all graphs as one batch in memory."""
        return CsrGraphBatch.concatenate([shard.load() for shard in self.shards])

    def compute_features(self, function: Callable[[CsrGraphBatch], np.ndarray]) -> np.ndarray:
        """Apply `function` to each shard, on all threads. A shard on disk may cache the result.

        Args:
            function: Maps a batch to an array with one row per graph.

        Returns:
            The rows of all shards, concatenated.
        """
        tables = map_threads(
            lambda shard: shard.compute_features(function), self.shards, "Features"
        )
        return np.concatenate(tables)

    def to_pyg(self) -> Batch:
        """Return all graphs as one PyTorch Geometric batch, whose `x` is a column of ones.

        `edge_index` has both orientations of every linked pair, also for directed graphs. Graphs
        with columns also have these tensors:

        - `edge_direction`: 1 if the graph has only this arc, 2 if only its reverse, and 3 if both.
        - `edge_time`: the edge's period, from 0.
        - `edge_waves`: such a direction code per wave, or 0 for no edge, shape (arcs, waves).
        - `node_attributes`: shape (nodes, attributes), in the order of `column_names`.
        """
        from torch_geometric.data import Batch

        return Batch.from_data_list([convert_to_pyg(graph) for graph in self.iter_graphs()])

    def shuffle_labels(self, rng: np.random.Generator) -> Graphs:
        """Return the same graphs with the nodes of each permuted uniformly."""
        batches = [
            permute_nodes(graph, rng.permutation(len(graph.degrees)))
            for graph in self.iter_graphs()
        ]
        return Graphs([CsrGraphBatch.concatenate(batches)])


def _as_index(index: ArrayLike) -> np.ndarray:
    """Return a one-dimensional index array. NumPy would give an empty list a float dtype."""
    array = np.atleast_1d(index)
    return array if array.size else array.astype(np.int64)
