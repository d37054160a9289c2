"""`netsbi.load_benchmark`: reading an exported benchmark."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netsbi.benchmark.external import layout
from netsbi.benchmark.external.layout import ExportManifest, Split
from netsbi.errors import InputError, make_unknown_name_error
from netsbi.graphs.sequence import Graphs
from netsbi.priors.prior import Prior
from netsbi.simulators.sampling import get_shard_size

if TYPE_CHECKING:
    from torch_geometric.data import Data

    from netsbi.benchmark.external.pyg_dataset import ExportedDataset


class Benchmark:
    """An exported benchmark, with the splits "training", "validation" and "test".

    Graphs are read from disk as they are used. The test parameters are not accessible.

    Attributes:
        directory: The export's directory.
        manifest: The content of its benchmark.json.
        prior: The model's prior. `prior.names` are the columns of all parameter arrays.
    """

    def __init__(self, directory: Path, manifest: ExportManifest) -> None:
        self.directory = directory
        self.manifest = manifest
        self.prior = Prior(manifest.prior)

    def __str__(self) -> str:
        manifest = self.manifest
        counts = ", ".join(f"{count:,} {split}" for split, count in manifest.graph_counts.items())
        return (
            f"{self.directory}: {manifest.model}, {manifest.nodes:,} nodes, seed {manifest.seed}; "
            f"{counts} graphs; parameters {', '.join(manifest.parameters)}"
        )

    def get_graphs(self, split: Split) -> Graphs:
        """Return the graphs of `split`, for `netsbi.summaries` or as networkx graphs."""
        _require_split(split)
        batch = layout.map_graphs(self.directory, split)
        shard_size = get_shard_size(self.manifest.nodes)
        return Graphs(
            batch.slice(start, min(start + shard_size, batch.graph_count))
            for start in range(0, batch.graph_count, shard_size)
        )

    def get_parameters(self, split: Split) -> np.ndarray:
        """Return the parameters of `split` as float64, shape (graphs, parameters).

        Raises:
            InputError: If `split` is "test".
        """
        _require_split(split)
        if split == "test":
            raise InputError("The test parameters are held out. Only `netsbi.score` reads them.")
        return layout.map_array(self.directory / layout.PARAMETER_FILES[split])

    def to_pyg(
        self, split: Split, transform: Callable[[Data], Data] | None = None
    ) -> ExportedDataset:
        """Return `split` as a PyTorch Geometric dataset.

        Args:
            split: "training", "validation" or "test".
            transform: Applied to each `Data` object as it is read.

        Returns:
            A dataset whose items have `edge_index` with both directions of each edge, `x` as a
            column of ones and, except in "test", the float32 parameters `y`, shape (1, parameters).
            Directions and node attributes are the further tensors of `Graphs.to_pyg`.
        """
        from netsbi.benchmark.external.pyg_dataset import ExportedDataset

        _require_split(split)
        return ExportedDataset(self.directory, split, transform)


def load_benchmark(directory: Path | str) -> Benchmark:
    """Open a directory that `netsbi export` wrote.

    Raises:
        InputError: If it holds no complete export, or one from a newer netsbi.
    """
    path = Path(directory).expanduser()
    return Benchmark(path.absolute(), layout.read_manifest(path))


def _require_split(split: str) -> None:
    if split not in layout.SPLITS:
        raise make_unknown_name_error("split", split, layout.SPLITS)
