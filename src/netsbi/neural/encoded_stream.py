"""Batches of graphs with structural encodings, which are collated on the encoder's device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np
import psutil
import torch
from torch import Tensor

from netsbi.errors import InputError
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.sequence import ShardSource
from netsbi.neural.batches import GraphStream, GraphWindow
from netsbi.neural.structural_encodings import (
    MAX_ENCODED_NODES,
    StructuralEncodings,
    compute_structural_encodings,
)

# The fraction of the device's memory for one stream's encodings. Building them needs twice that.
_MAX_RESIDENT_FRACTION = 1 / 6


class EncodedBatch(NamedTuple):
    """Graphs with their nodes numbered consecutively. `StructuralEncodings` defines the encodings.

    Attributes:
        node_offsets: Graph i has the nodes `node_offsets[i]:node_offsets[i + 1]`.
        edge_index: The source and target of every arc, shape (2, arcs).
    """

    node_offsets: Tensor
    edge_index: Tensor
    degrees: Tensor
    return_probabilities: Tensor
    common_neighbor_counts: Tensor

    def to(self, device: torch.device) -> Self:
        """Return the batch with its tensors on `device`."""
        return type(self)(*[tensor.to(device) for tensor in self])


@dataclass(frozen=True, eq=False, kw_only=True)
class _EncodedGraphs(CsrGraphBatch):
    encodings: StructuralEncodings


@dataclass
class EncodedStream(GraphStream):
    """Yields `EncodedBatch` objects on `device`, with `walk_length` return probabilities per node.

    Each graph is encoded once if all encodings fit on the device, and otherwise once per pass.

    Raises:
        InputError: If a graph has more than `MAX_ENCODED_NODES` nodes.
    """

    walk_length: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if (node_count := self.graphs.nodes.max(initial=0)) > MAX_ENCODED_NODES:
            raise InputError(
                f"Random-walk encodings support graphs of at most {MAX_ENCODED_NODES:,} nodes, "
                f"not {node_count:,}. Choose another method, such as motif-flow."
            )

    def load_shards(self, shards: Sequence[ShardSource]) -> CsrGraphBatch:
        graphs = super().load_shards(shards)
        encodings = compute_structural_encodings(graphs, self.walk_length, self.device)
        return _EncodedGraphs(*graphs.arrays, encodings=encodings)

    def iter_windows(self, rng: np.random.Generator | None) -> Iterator[GraphWindow]:
        return iter([self._resident_window]) if self._is_resident else super().iter_windows(rng)

    def collate(self, graphs: CsrGraphBatch, rows: np.ndarray) -> EncodedBatch:
        encodings = cast(_EncodedGraphs, graphs).encodings
        node_offsets = compute_offsets(graphs.node_counts[rows])
        arc_offsets = compute_offsets(2 * graphs.edge_counts[rows])
        node_count = int(node_offsets[-1])
        arc_count = int(arc_offsets[-1])
        # A shift maps a graph's indices in the batch to those in `encodings`. The columns share
        # one table, because each copy to a GPU waits for it.
        table = np.zeros((3, len(rows) + 1), np.int64)
        table[0] = node_offsets
        table[1, :-1] = graphs.node_offsets[rows] - node_offsets[:-1]
        table[2, :-1] = graphs.arc_offsets[rows] - arc_offsets[:-1]
        offsets, node_shifts, arc_shifts = torch.from_numpy(table).to(self.device)

        graph_of_node = torch.repeat_interleave(offsets.diff(), output_size=node_count)
        nodes = torch.arange(node_count, device=self.device) + node_shifts[graph_of_node]
        degrees = encodings.degrees[nodes]
        sources = torch.repeat_interleave(degrees, output_size=arc_count)
        graph_of_arc = graph_of_node[sources]
        arcs = torch.arange(arc_count, device=self.device) + arc_shifts[graph_of_arc]
        targets = offsets[graph_of_arc] + encodings.neighbors[arcs]
        return EncodedBatch(
            node_offsets=offsets,
            edge_index=torch.stack([sources, targets]),
            degrees=degrees,
            return_probabilities=encodings.return_probabilities[nodes],
            common_neighbor_counts=encodings.common_neighbor_counts[arcs],
        )

    @cached_property
    def _is_resident(self) -> bool:
        if self.device.type == "cuda":
            total_bytes = torch.cuda.get_device_properties(self.device).total_memory
        else:
            total_bytes = psutil.virtual_memory().total
        node_bytes = self.graphs.nodes.sum() * (8 + 4 * self.walk_length)
        arc_bytes = 2 * self.graphs.edges.sum() * 4
        return node_bytes + arc_bytes <= _MAX_RESIDENT_FRACTION * total_bytes

    @cached_property
    def _resident_window(self) -> GraphWindow:
        return GraphWindow(np.arange(len(self.graphs)), self.load_shards(self.graphs.shards))
