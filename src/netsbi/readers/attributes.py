"""Reading a node table, and converting its columns to attributes."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike, fsdecode
from pathlib import Path

import numpy as np
import pandas as pd

from netsbi.errors import InputError, make_unknown_name_error, wrap_input_errors
from netsbi.graphs.node_attribute import NodeAttribute
from netsbi.readers.edge_table import EdgeTable
from netsbi.readers.files import read_string_table
from netsbi.readers.tables.node_table import add_node_table
from netsbi.readers.tables.string_table import StringTable
from netsbi.readers.tables.values import convert_to_cells, normalize_name, parse_numbers

_KINDS = ("categorical", "numeric")
_MAX_INTEGER_CATEGORIES = 10  # Integers with more distinct values are numeric by default.
_MAX_INTEGER_CODE = 4095  # Integer categories up to this value are used as codes unchanged.
_MAX_LISTED_NAMES = 5


def add_attribute_table(records: EdgeTable, source: object, encoding: str | None) -> EdgeTable:
    """Add the nodes and the columns of the option `attributes`, a path or a pandas frame.

    Raises:
        InputError: The table cannot be read, omits a node of `records`, or repeats a node.
    """
    if isinstance(source, pd.DataFrame):
        return add_node_table(records, _convert_frame(source), "attributes")
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"`attributes` must be a path or a pandas frame, not {type(source).__name__}."
        )
    path = Path(fsdecode(source)).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no node table {path}. --attributes takes a file. To select attributes, "
            "name them with --homophily."
        )
    with wrap_input_errors(path, OSError, UnicodeError):
        table = read_string_table(path, encoding)
    return add_node_table(records, table, path.name)


def _convert_frame(frame: pd.DataFrame) -> StringTable:
    """Convert a frame to text. Its index is the first column, unless it only counts the rows."""
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names=frame.index.name or "node", allow_duplicates=True)
    columns = [convert_to_cells(frame.iloc[:, index]) for index in range(frame.shape[1])]
    return StringTable.from_columns(columns, "pandas frame", header=list(map(str, frame.columns)))


def split_attribute_kind(reference: str, available: Sequence[str]) -> tuple[str, str | None]:
    """Split `NAME`, `NAME:categorical` or `NAME:numeric` into the name and the kind, if any.

    Raises:
        InputError: The name is not among `available`.
    """
    name, _, kind = reference.rpartition(":")
    if reference in available or kind not in _KINDS:
        name = reference
    if not available:
        raise InputError(
            f"The network has no node attributes, so none named {name!r}. Pass a node table with "
            "--attributes."
        )
    if name not in available:
        raise make_unknown_name_error("node attribute", name, available)
    return name, None if name == reference else kind


def parse_attribute(
    name: str, column: pd.Series, labels: Sequence[str], kind: str | None = None
) -> NodeAttribute:
    """Convert one column of a node table.

    Args:
        name: The attribute's name.
        column: One value per node, of any type.
        labels: The node names, for messages. Nodes beyond `column` have a missing value.
        kind: "categorical" or "numeric". By default, text and integers with at most 10 distinct
            values are categorical.

    Raises:
        InputError: The column mixes measurements and text, or cannot distinguish any nodes.
    """
    cells = convert_to_cells(column)
    texts = np.array([normalize_name(text) for text in cells.to_pylist()], object)
    parsed = parse_numbers(cells)
    numbers = parsed.values
    distinct = np.unique(numbers[~np.isnan(numbers)])
    is_invalid = parsed.is_text | np.isinf(numbers)
    is_discrete = len(distinct) <= _MAX_INTEGER_CATEGORIES and np.all(distinct == distinct.round())
    if kind is None:
        is_mostly_text = parsed.is_text.sum() >= np.sum(~np.isnan(numbers))
        kind = "categorical" if is_discrete or is_mostly_text else "numeric"

    categories: dict[str, int] = {}
    if kind == "numeric":
        if is_invalid.any():
            node = int(is_invalid.argmax())
            raise InputError(
                f"The attribute {name!r} of node {labels[node]!r} is {texts[node][:60]!r}, which "
                "is not a finite number. Leave a missing value empty, or name the attribute as "
                f"{name}:categorical."
            )
        if parsed.ambiguous_cell:
            raise InputError(
                f"The attribute {name!r} has the value {parsed.ambiguous_cell!r}, whose separator "
                "may mark thousands or decimals. Write the column without thousands separators "
                "and with a decimal point."
            )
        values = numbers
    elif parsed.is_text.any():
        # Among words, "none" is an answer and not a missing value.
        is_none = np.array([text.lower() == "none" for text in texts])
        is_present = parsed.is_text | ~np.isnan(numbers) | is_none
        categories = {label: code for code, label in enumerate(sorted(set(texts[is_present])))}
        values = np.array([categories.get(text, np.nan) for text in texts])
    else:
        are_codes = np.isin(distinct, np.arange(_MAX_INTEGER_CODE + 1)).all()
        codes = distinct if are_codes else np.arange(len(distinct))
        categories = {
            f"{value:.15g}": int(code) for value, code in zip(distinct, codes, strict=True)
        }
        values = np.append(codes, np.nan)[np.searchsorted(distinct, numbers)]

    values = np.append(values, np.full(len(labels) - len(values), np.nan)).astype(np.float32)
    _require_informative(name, values, is_categorical=kind == "categorical")
    return NodeAttribute(name, values, categories)


def _require_informative(name: str, values: np.ndarray, is_categorical: bool) -> None:
    present = values[~np.isnan(values)]
    distinct_count = len(np.unique(present))
    if distinct_count < 2:
        raise InputError(
            f"The attribute {name!r} has {distinct_count} distinct value(s), and needs at least 2."
        )
    if is_categorical and distinct_count == len(present):
        raise InputError(
            f"No two nodes have the same value of the attribute {name!r}, so it defines no groups. "
            f"If it is a measurement, name it as {name}:numeric."
        )


def describe_attribute(attribute: NodeAttribute, labels: Sequence[str]) -> str:
    """Return a note on how `attribute` was read, which names the nodes that have no value."""
    name = attribute.name
    if attribute.categories:
        note = (
            f"The attribute {name!r} is categorical, with {len(attribute.categories):,} "
            f"categories: {_list_names(list(attribute.categories))}."
        )
    else:
        note = (
            f"The attribute {name!r} is numeric, from {np.nanmin(attribute.values):g} to "
            f"{np.nanmax(attribute.values):g}. For categories, name it as {name}:categorical."
        )
    missing_nodes = np.flatnonzero(np.isnan(attribute.values)).tolist()
    missing = [labels[node] or "(unnamed)" for node in missing_nodes]
    if missing:
        note += (
            f" It is taken as missing at random for {len(missing):,} node(s): "
            f"{_list_names(missing)}."
        )
    return note


def _list_names(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_LISTED_NAMES]) + ", ..." * (len(names) > _MAX_LISTED_NAMES)
