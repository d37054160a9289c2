"""One split of an exported benchmark as a PyTorch Geometric dataset."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import torch
from torch_geometric.data import Data, Dataset

from netsbi.benchmark.external import layout
from netsbi.graphs.conversion import convert_to_pyg


class ExportedDataset(Dataset):
    """Reads each graph from memory-mapped arrays. `Benchmark.to_pyg` describes the items."""

    def __init__(
        self, directory: Path, split: layout.Split, transform: Callable[[Data], Data] | None
    ) -> None:
        super().__init__(transform=transform)
        self._directory = directory
        self._split = split
        self._map_arrays()

    def len(self) -> int:
        return self._graphs.graph_count

    def get(self, index: int) -> Data:
        data = convert_to_pyg(self._graphs.slice(index, index + 1))
        if self._parameters is not None:
            data.y = torch.tensor(self._parameters[index : index + 1], dtype=torch.float32)
        return data

    def __getstate__(self) -> dict[str, object]:
        """Leave the arrays out, so that a `DataLoader` worker maps them instead of copying them."""
        return vars(self) | {"_graphs": None, "_parameters": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self._map_arrays()

    def _map_arrays(self) -> None:
        self._graphs = layout.map_graphs(self._directory, self._split)
        parameter_path = self._directory / layout.PARAMETER_FILES[self._split]
        self._parameters = None if self._split == "test" else layout.map_array(parameter_path)
