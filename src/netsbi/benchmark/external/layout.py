"""The files of an exported benchmark.

Each split is a directory of `.npy` files, which are memory-mapped so that any graph can be read
without loading the others. The test parameters are kept apart from the test split.
"""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from numpy.typing import DTypeLike
from pydantic import BaseModel, ConfigDict

from netsbi.errors import InputError, wrap_input_errors
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch, compute_offsets, get_node_dtype
from netsbi.graphs.sequence import Graphs
from netsbi.storage.output_directory import OutputDirectory
from netsbi.storage.records import FORMAT_VERSION

type Split = Literal["training", "validation", "test"]

SPLITS: tuple[Split, ...] = ("training", "validation", "test")
MANIFEST_FILE = "benchmark.json"
PARAMETER_FILES: dict[Split, str] = {
    "training": "training/parameters.npy",
    "validation": "validation/parameters.npy",
    "test": "scoring/test_parameters.npy",
}


class ExportManifest(BaseModel):
    """The content of benchmark.json, which is written last.

    Attributes:
        model: The model's name.
        nodes: The node count that the graphs were simulated with.
        simulations: The number of training and validation pairs.
        seed: The seed, which pairs a scored row with the rows of `netsbi run`.
        prior: The prior, as `Prior.to_dict` gives it.
        parameters: The names of the columns of the parameter arrays.
        graph_counts: The number of graphs per split.
        simulate_seconds: The time to simulate the training and validation pairs on one thread.
        node_columns: The names of the graphs' node columns. Column i is `node_column_i.npy`.
        arc_columns: Likewise for `arc_column_i.npy`.
        format: The format version.
    """

    model_config = ConfigDict(frozen=True)

    model: str
    nodes: int
    simulations: int
    seed: int
    prior: dict[str, str]
    parameters: list[str]
    graph_counts: dict[Split, int]
    simulate_seconds: float
    node_columns: list[str] = []
    arc_columns: list[str] = []
    format: int = FORMAT_VERSION


def list_export_files() -> list[str]:
    """Return the files of every export. Those of columns depend on the model."""
    graph_files = [f"{split}/{name}.npy" for split in SPLITS for name in CsrArrays._fields]
    return [MANIFEST_FILE, *PARAMETER_FILES.values(), *graph_files]


def read_manifest(directory: Path) -> ExportManifest:
    """Read benchmark.json, or raise `InputError` if it is missing, damaged or too new."""
    path = directory / MANIFEST_FILE
    if not path.is_file():
        raise InputError(
            f"{directory} holds no {MANIFEST_FILE}, so it is not a complete export. "
            f"`netsbi export --out {directory}` writes one."
        )
    with wrap_input_errors(path, ValueError):
        manifest = ExportManifest.model_validate_json(path.read_bytes())
    if manifest.format > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer netsbi. Upgrade to open it.")
    return manifest


def write_array(directory: OutputDirectory, name: str, array: np.ndarray) -> None:
    with directory.open_atomic(name) as path:
        np.save(path, array)


def map_array(path: Path) -> np.ndarray:
    """Memory-map a `.npy` file, or raise `InputError` if it is missing or damaged."""
    with wrap_input_errors(path, OSError, ValueError, EOFError):
        # Copy-on-write: numba would compile each kernel again for a read-only array.
        return np.asarray(np.load(path, mmap_mode="c"))


def write_graphs(directory: OutputDirectory, split: Split, graphs: Graphs) -> None:
    """Write the CSR arrays and the columns of `graphs`, with one shard in memory at a time."""
    node_offsets = compute_offsets(graphs.nodes)
    arc_offsets = compute_offsets(2 * graphs.edges)
    write_array(directory, f"{split}/node_offsets.npy", node_offsets)
    write_array(directory, f"{split}/arc_offsets.npy", arc_offsets)
    dtype = get_node_dtype(graphs.nodes.max())
    with ExitStack() as stack:

        def open_array(name: str, array: np.ndarray) -> BinaryIO:
            path = stack.enter_context(directory.open_atomic(f"{split}/{name}.npy"))
            file = stack.enter_context(path.open("wb"))
            is_per_node = name.startswith(("degrees", "node"))
            _write_npy_header(file, array.dtype, (node_offsets if is_per_node else arc_offsets)[-1])
            return file

        files: dict[str, BinaryIO] = {}
        for shard in graphs.shards:
            batch = shard.load()
            arrays = {
                "degrees": batch.degrees.astype(dtype, copy=False),
                "neighbors": batch.neighbors.astype(dtype, copy=False),
            }
            for level, columns in (("node", batch.node_columns), ("arc", batch.arc_columns)):
                for index, column in enumerate(columns.values()):
                    arrays[f"{level}_column_{index}"] = column
            files = files or {name: open_array(name, array) for name, array in arrays.items()}
            for name, array in arrays.items():
                files[name].write(array.tobytes())


def map_graphs(directory: Path, split: Split) -> CsrGraphBatch:
    """Return the graphs of `split` as one memory-mapped batch."""
    manifest = read_manifest(directory)

    def map_columns(level: str, names: list[str]) -> dict[str, np.ndarray]:
        return {
            name: map_array(directory / split / f"{level}_column_{index}.npy")
            for index, name in enumerate(names)
        }

    structure = CsrArrays._make(
        map_array(directory / split / f"{name}.npy") for name in CsrArrays._fields
    )
    return CsrGraphBatch(
        *structure,
        node_columns=map_columns("node", manifest.node_columns),
        arc_columns=map_columns("arc", manifest.arc_columns),
    )


def _write_npy_header(file: BinaryIO, dtype: DTypeLike, length: int) -> None:
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (int(length),)}
    np.lib.format.write_array_header_1_0(file, header)
