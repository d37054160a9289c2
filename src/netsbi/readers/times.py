"""Conversion of a time column to periods or waves."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsbi.errors import InputError, make_unknown_name_error
from netsbi.graphs.columns import MAX_WAVES, rank_times
from netsbi.readers.edge_table import EdgeTable, IndexArray, Mask, count_keys, encode_pairs
from netsbi.readers.options import ReadOptions
from netsbi.readers.tables.values import convert_to_cells, encode_cells, parse_numbers

_NUMBERED_LABEL = re.compile(r"(\D+)(\d+)")  # Such as "wave 2" or "T2".
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
_NAMED_MONTH = re.compile(r"(?=.*\b\d{4}\b).*[A-Za-z]{3}")
# Below this fraction of pairs that occur at several times, repeats are not taken as waves.
_MIN_RECURRING_FRACTION = 0.05


class RecordTimes(NamedTuple):
    """The times of the records that are edges.

    Attributes:
        column: The name of the time column.
        ranks: Each record's index among the sorted distinct times.
        wave_count: The number of waves, or 0 if the times date the edges.
    """

    column: str
    ranks: IndexArray
    wave_count: int


def read_times(table: EdgeTable, is_edge: Mask, options: ReadOptions) -> RecordTimes:
    """Parse the column `options.time` of the records `is_edge`, and choose its form.

    Raises:
        InputError: The column is unknown or constant, a time is missing, invalid or ambiguous, or
            there are too many waves.
    """
    name = table.selected_time_column or str(options.time)
    if name not in table.edge_attributes:
        raise make_unknown_name_error("time column", name, table.edge_attributes.columns)
    endpoints = table.endpoints[is_edge]
    codes, distinct = encode_cells(convert_to_cells(table.edge_attributes[name][is_edge]))
    texts = pd.Series(distinct.to_pylist(), dtype="str").str.strip()
    values = _parse_time_values(texts, name)
    is_invalid = ~np.isfinite(values)[codes]
    if is_invalid.any():
        record = int(is_invalid.argmax())
        source, target = (table.labels[node] for node in endpoints[record])
        raise InputError(
            f"The edge from {source!r} to {target!r} has {texts[codes[record]][:60]!r} in the time "
            f"column {name!r}. Every edge needs a number, or a date such as 2024-03-01, and "
            f"{is_invalid.sum():,} record(s) have neither."
        )
    ranks = rank_times(values)[codes]
    time_count = int(ranks.max(initial=-1)) + 1
    if time_count < 2:
        raise InputError(f"The time column {name!r} needs at least two distinct values.")
    form = options.time_form or _detect_form(endpoints, ranks, len(table.labels))
    if form == "waves" and time_count > MAX_WAVES:
        raise InputError(
            f"The time column {name!r} has {time_count:,} distinct values, above the limit of "
            f"{MAX_WAVES} waves. Merge them, or pass --time-form dates."
        )
    return RecordTimes(name, ranks, time_count if form == "waves" else 0)


def _detect_form(endpoints: IndexArray, ranks: IndexArray, node_count: int) -> str:
    """Return "waves" if there are few times, and pairs both recur and disappear between them."""
    time_count = int(ranks.max()) + 1
    if time_count > MAX_WAVES:
        return "dates"
    keys = count_keys(encode_pairs(endpoints, node_count, ordered=False) * time_count + ranks)[0]
    pairs, times = np.divmod(keys, time_count)
    recurs = np.append((pairs[1:] == pairs[:-1]) & (times[1:] == times[:-1] + 1), False)
    recurring_fraction = recurs[times < time_count - 1].mean()
    return "waves" if _MIN_RECURRING_FRACTION <= recurring_fraction < 1 else "dates"


def _parse_time_values(texts: pd.Series, column_name: str) -> np.ndarray:
    """Return numbers in the order of the times, and NaN for a text that is not a time."""
    parsed = parse_numbers(convert_to_cells(texts))
    if parsed.is_text.sum() <= np.sum(~np.isnan(parsed.values)):
        return parsed.values
    matches = [_NUMBERED_LABEL.fullmatch(text) for text in texts]
    if len({match[1] for match in matches if match}) == 1:
        return np.array([float(match[2]) if match else np.nan for match in matches])
    if texts.str.match(_DAY_AND_MONTH).any():
        return _parse_day_and_month(texts, column_name)
    if all(_NAMED_MONTH.match(text) for text in texts[parsed.is_text]):
        return _parse_dates(texts, "mixed")
    return _parse_dates(texts, "ISO8601")


def _parse_day_and_month(texts: pd.Series, column_name: str) -> np.ndarray:
    """Parse dates such as 03/04/2024 in the order of day and month that the other dates allow."""
    day_first, month_first = (
        _parse_dates(texts.str.replace(_DAY_AND_MONTH, template, regex=True), "ISO8601")
        for template in (r"\3-\2-\1", r"\3-\1-\2")
    )
    is_valid = not np.isnan([day_first, month_first]).any()
    if is_valid and not np.array_equal(rank_times(day_first), rank_times(month_first)):
        raise InputError(
            f"The dates in column {column_name!r}, such as {texts[0]!r}, may start with the day or "
            "with the month. Write them as 2024-03-01."
        )
    return min(day_first, month_first, key=lambda values: np.isnan(values).sum())


def _parse_dates(texts: pd.Series, date_format: str) -> np.ndarray:
    """Return seconds since 1970, and NaN for a text that is not in `date_format`."""
    dates = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce")
    return (dates - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy()
