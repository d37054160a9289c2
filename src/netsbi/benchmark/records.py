"""The stored schemas of a benchmark: a row of results.csv, and the records beside it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import JsonValue, TypeAdapter

from netsbi.storage.output_directory import sanitize_filename
from netsbi.storage.records import Record

# "outside" marks a row that `score` made from predictions, whose training netsbi did not see.
type RowOrigin = Literal["run", "outside"]


class RowIdentity(NamedTuple):
    """The columns that distinguish the rows of one results.csv. `method` is the label."""

    model: str
    method: str
    nodes: int
    simulations: int
    seed: int

    @property
    def record_name(self) -> str:
        return sanitize_filename("_".join(map(str, self))) + ".npz"


@dataclass(frozen=True)
class ResultRow:
    """A row of results.csv, as docs/measures.md defines it. None is an empty cell."""

    model: str
    method: str
    nodes: int
    simulations: int
    seed: int
    status: Literal["ok", "failed"] = "ok"
    epe: float | None = None
    epe_se: float | None = None
    coverage_error: float | None = None
    joint_coverage_error: float | None = None
    scored_by: str = ""
    test: int | None = None
    simulate_seconds: float | None = None
    fit_seconds: float | None = None
    infer_seconds: float | None = None
    threads: int | None = None
    peak_mib: int | None = None
    error: str = ""
    commit: str = ""
    versions: str = ""
    hardware: str = ""
    validation_epe: float | None = None
    origin: RowOrigin = "run"
    ignored_columns: str = ""

    @property
    def identity(self) -> RowIdentity:
        return RowIdentity(self.model, self.method, self.nodes, self.simulations, self.seed)


@dataclass(frozen=True)
class SearchCandidate:
    """One combination of a search.

    Attributes:
        settings: Its values of the searched settings.
        validation_epe: None if it failed.
        fit_seconds: None if it failed.
        error: Why it failed.
        selected: Whether the row is this candidate's.
    """

    settings: Mapping[str, JsonValue]
    validation_epe: float | None
    fit_seconds: float | None
    error: str
    selected: bool


@dataclass(frozen=True)
class FitRecord:
    """The file under fits/ that belongs to one row.

    Attributes:
        row: The row.
        parameters: The names of the model's parameters.
        settings: The method's scalar settings, defaults included.
        details: What the estimator reports about its training.
        key: The hash of everything that the row depends on, source code included.
        settings_key: The hash of the suite's keys alone, which `--keep` compares.
        search: The candidates, if the settings were chosen by a search.
        arrays: The test losses, rank histograms and experiment results.
    """

    row: ResultRow
    parameters: tuple[str, ...] = ()
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    details: Mapping[str, JsonValue] = field(default_factory=dict)
    key: str = ""
    settings_key: str = ""
    search: tuple[SearchCandidate, ...] = ()
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_failure(cls, identity: RowIdentity, error: str) -> FitRecord:
        return cls(ResultRow(*identity, status="failed", error=error))

    @classmethod
    def from_record(cls, record: Record) -> FitRecord:
        """Convert a record. The first records of format 1 lack some keys."""
        header = record.header
        # Without the column, a neural method's own figure stands for it.
        row = {"validation_epe": header["details"].get("validation_epe")} | header["row"]
        return cls(
            row=_ROW_ADAPTER.validate_python(row),
            parameters=tuple(header["parameters"]),
            settings=header["settings"],
            details=header["details"],
            key=header["key"],
            settings_key=header["settings_key"],
            search=tuple(SearchCandidate(**values) for values in header.get("search", [])),
            arrays=record.arrays,
        )

    def to_record(self) -> Record:
        header = asdict(replace(self, arrays={}))
        del header["arrays"]
        return Record(header, dict(self.arrays))

    @property
    def is_ok(self) -> bool:
        return self.row.status == "ok"

    def with_identity(self, identity: RowIdentity) -> FitRecord:
        """Return this fit under another label, as the cache holds one fit for all its labels."""
        return replace(self, row=replace(self.row, **identity._asdict()))


@dataclass(frozen=True)
class NetworkRecord:
    """The file under networks/ that belongs to one inference. It holds none of the edges.

    Attributes:
        summary: The content of the inference's summary.json.
        settings: The keys of the suite's `[[network]]` table, which `--keep` compares.
        commit: See `Provenance`, as for `versions` and `hardware`.
        draws: Posterior draws, shape (draws, parameters).
    """

    summary: Mapping[str, JsonValue]
    settings: Mapping[str, JsonValue]
    commit: str
    versions: str
    hardware: str
    draws: np.ndarray

    @classmethod
    def from_record(cls, record: Record) -> NetworkRecord:
        header = record.header
        return cls(
            summary=header["summary"],
            settings=header["settings"],
            commit=header["commit"],
            versions=header["versions"],
            hardware=header["hardware"],
            draws=record.arrays["draws"],
        )

    def to_record(self) -> Record:
        header = asdict(self)
        return Record(header, {"draws": header.pop("draws")})


_ROW_ADAPTER = TypeAdapter(ResultRow)
