"""The format of a results directory: results.csv, and one record per row under fits/."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from netsbi.benchmark.records import FitRecord, RowIdentity
from netsbi.errors import InputError, wrap_input_errors
from netsbi.storage.records import FORMAT_VERSION, read_record

RESULTS_FILE = "results.csv"
FITS_DIRECTORY = "fits"

IDENTITY_COLUMNS = list(RowIdentity._fields)
COLUMN_DTYPES = {
    "model": "str",
    "method": "str",
    "nodes": "int64",
    "simulations": "int64",
    "seed": "int64",
    "status": "str",
    "epe": "float64",
    "epe_se": "float64",
    "coverage_error": "float64",
    "joint_coverage_error": "float64",
    "scored_by": "str",
    "test": "Int64",
    "simulate_seconds": "float64",
    "fit_seconds": "float64",
    "infer_seconds": "float64",
    "threads": "Int64",
    "peak_mib": "Int64",
    "error": "str",
    "settings": "str",
    "commit": "str",
    "versions": "str",
    "hardware": "str",
    "record": "str",
    "format": "int64",
    "validation_epe": "float64",
    "origin": "str",
    "ignored_columns": "str",
}
# The columns that the first files of format 1 lack, with the values that stand for them.
_ADDED_COLUMNS = {"validation_epe": None, "origin": "run", "ignored_columns": ""}
_TEXT_COLUMNS = [column for column, dtype in COLUMN_DTYPES.items() if dtype == "str"]
_FORMULA_ESCAPE_PATTERN = r"^'(?=[=+\-@\t\r])"  # The apostrophe that `format_csv` adds.


def build_results_table(fits: Sequence[FitRecord]) -> pd.DataFrame:
    """Return one row per fit, with the columns of results.csv."""
    rows = [_build_row(fit) for fit in fits]
    return pd.DataFrame(rows, columns=list(COLUMN_DTYPES)).astype(COLUMN_DTYPES)


def read_results(directory: Path) -> pd.DataFrame:
    """Read the results.csv of `directory`. An empty text cell is an empty string.

    Raises:
        InputError: If the file is missing, malformed or from a newer netsbi.
    """
    path = directory / RESULTS_FILE
    if not path.is_file():
        raise InputError(
            f"{directory} holds no {RESULTS_FILE}. `netsbi run --out {directory}` writes one."
        )
    with wrap_input_errors(path, ValueError, KeyError):
        table = pd.read_csv(
            path,
            dtype=dict.fromkeys(_TEXT_COLUMNS, "str"),
            keep_default_na=False,
            na_values=[""],
        )
        if (table["format"] > FORMAT_VERSION).any():
            raise InputError("it is from a newer netsbi. Upgrade to open it.")
        missing = {name: value for name, value in _ADDED_COLUMNS.items() if name not in table}
        table = table.assign(**missing)[list(COLUMN_DTYPES)].astype(COLUMN_DTYPES)
    for column in _TEXT_COLUMNS:
        texts = table[column].fillna("")
        table[column] = texts.str.replace(_FORMULA_ESCAPE_PATTERN, "", regex=True)
    return table


def read_fit(directory: Path, record_name: str) -> FitRecord:
    """Read the record that a row's `record` column names."""
    return FitRecord.from_record(read_record(directory / FITS_DIRECTORY / Path(record_name).name))


def _build_row(fit: FitRecord) -> Mapping[str, object]:
    return asdict(fit.row) | {
        "settings": json.dumps(fit.settings),
        "record": fit.row.identity.record_name if fit.is_ok else "",
        "format": FORMAT_VERSION,
    }
