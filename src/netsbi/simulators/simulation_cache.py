"""Simulations and their features in the cache. Graphs stay on disk until they are needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from netsbi._utils.profiling import add_cached_time, measure_time
from netsbi._utils.source_hash import hash_source, hash_values
from netsbi._utils.threads import limit_threads, map_threads
from netsbi.features.feature_set import FeatureSet
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch
from netsbi.graphs.sequence import Graphs
from netsbi.plugins.registry import ModelLike, resolve_model
from netsbi.protocols import BatchFeatureFunction, Model, SimulationDataset
from netsbi.simulators.sampling import Stream, get_shard_size, sample_prior_predictive
from netsbi.storage.cache import get_section_directory, read_cached_record, write_cached_record
from netsbi.storage.records import Record, read_record

_PER_GRAPH_ARRAYS = ("parameters", "sufficient_statistics", "node_offsets", "arc_offsets")
# The header's keys that list the columns. Column i of a key is the array "KEY.i".
_COLUMN_KEYS = ("node_columns", "arc_columns")


class TimedDataset(NamedTuple):
    """Simulations, and the thread-seconds that they took when they were first simulated."""

    dataset: SimulationDataset
    seconds: float


@dataclass(frozen=True, eq=False)
class StoredShard:
    """A `ShardSource` for the rows of a shard file from `first_row` on."""

    path: Path
    node_counts: np.ndarray
    edge_counts: np.ndarray
    column_names: Sequence[str] = ()
    first_row: int = 0

    def load(self) -> CsrGraphBatch:
        return self._load_all_rows().slice(self.first_row, self.first_row + len(self.node_counts))

    def slice(self, start: int, stop: int) -> StoredShard:
        return replace(
            self,
            node_counts=self.node_counts[start:stop],
            edge_counts=self.edge_counts[start:stop],
            first_row=self.first_row + start,
        )

    def compute_features(self, function: BatchFeatureFunction) -> np.ndarray:
        """Return `function` of these rows. A `FeatureSet` is cached for the whole file."""
        if not isinstance(function, FeatureSet):
            return function(self.load())
        key = hash_values(function.name, function.version, hash_source(function.function))
        path = self.path.with_suffix(f".{key}.npz")
        row_count = len(self.node_counts)
        if record := read_cached_record(path):
            values = record.arrays["values"]
            add_cached_time(record.header["seconds"] * row_count / len(values))
        else:
            batch = self._load_all_rows()
            function(batch.slice(0, 0))  # Compile before timing.
            with measure_time() as measurement:
                values = function(batch)
            write_cached_record(path, Record({"seconds": measurement.seconds}, {"values": values}))
        return values[self.first_row : self.first_row + row_count]

    def _load_all_rows(self) -> CsrGraphBatch:
        record = read_record(self.path)
        node_columns, arc_columns = (
            {name: record.arrays[f"{key}.{index}"] for index, name in enumerate(record.header[key])}
            for key in _COLUMN_KEYS
        )
        structure = CsrArrays._make(record.arrays[name] for name in CsrArrays._fields)
        return CsrGraphBatch(*structure, node_columns=node_columns, arc_columns=arc_columns)


@dataclass(frozen=True)
class SimulationCache:
    """One stream of simulations from a model's prior predictive, in one file per shard.

    Attributes:
        model_reference: The model, or its registry entry, which is cheaper to send to a worker.
        nodes: The node count of each graph.
        seed: The user's seed.
        stream: The use of the simulations.
    """

    model_reference: ModelLike
    nodes: int
    seed: int
    stream: Stream

    @property
    def model(self) -> Model:
        return resolve_model(self.model_reference)

    def get_directory(self) -> Path:
        """Return the shards' directory, whose name is a hash of everything they depend on."""
        model = self.model
        key = hash_values(
            model.fingerprint(),
            model.prior.to_dict(),
            hash_source(sample_prior_predictive),
            self.nodes,
            self.seed,
            int(self.stream),
        )
        return get_section_directory("shards") / key

    def list_shards(self, count: int) -> dict[Path, range]:
        """Return the path and the rows of each shard of the first `count` rows, stored or not."""
        directory = self.get_directory()
        shard_size = get_shard_size(self.nodes)
        shards = [range(count)[start : start + shard_size] for start in range(0, count, shard_size)]
        return {directory / f"{rows.start}-{rows.stop}.npz": rows for rows in shards}

    def write_shards(self, shards: Iterable[tuple[Path, range]]) -> None:
        """Simulate and store items of `list_shards`, on one thread."""
        model = self.model
        for path, rows in shards:
            write_cached_record(path, _build_record(self._simulate_shard(model, rows)))

    def load_dataset(self, count: int) -> TimedDataset:
        """Return the first `count` rows, simulating the shards that are missing on all threads.

        A shard that cannot be written to the cache stays in memory.
        """
        model = self.model
        shards = map_threads(
            lambda shard: self._load_shard(model, *shard),
            self.list_shards(count).items(),
            f"Simulating {model.name}",
        )
        return TimedDataset(
            dataset=SimulationDataset.concatenate([shard.dataset for shard in shards]),
            seconds=sum(shard.seconds for shard in shards),
        )

    def _load_shard(self, model: Model, path: Path, rows: range) -> TimedDataset:
        record = read_cached_record(path, *_PER_GRAPH_ARRAYS)
        if record is None:
            shard = self._simulate_shard(model, rows)
            record = _build_record(shard)
            if not write_cached_record(path, record):
                return shard
        stored_shard = StoredShard(
            path,
            node_counts=np.diff(record.arrays["node_offsets"]),
            edge_counts=np.diff(record.arrays["arc_offsets"]) // 2,
            column_names=[name for key in _COLUMN_KEYS for name in record.header[key]],
        )
        dataset = SimulationDataset(
            parameters=record.arrays["parameters"],
            graphs=Graphs([stored_shard]),
            sufficient_statistics=record.arrays["sufficient_statistics"],
        )
        return TimedDataset(dataset, record.header["seconds"])

    def _simulate_shard(self, model: Model, rows: range) -> TimedDataset:
        with limit_threads(1), measure_time() as measurement:
            dataset = sample_prior_predictive(model, self.nodes, self.seed, rows, self.stream)
        return TimedDataset(dataset, measurement.seconds)


def _build_record(shard: TimedDataset) -> Record:
    batch = shard.dataset.graphs.load()
    header: dict[str, object] = {"seconds": shard.seconds}
    arrays = {
        "parameters": shard.dataset.parameters,
        "sufficient_statistics": shard.dataset.sufficient_statistics,
        **batch.arrays._asdict(),
    }
    for key, columns in zip(_COLUMN_KEYS, (batch.node_columns, batch.arc_columns), strict=True):
        header[key] = list(columns)
        arrays |= {f"{key}.{index}": column for index, column in enumerate(columns.values())}
    return Record(header, arrays)
