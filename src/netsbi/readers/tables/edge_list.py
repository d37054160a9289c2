"""The edge list layout: one row per record, with the two nodes in fixed columns."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from netsbi.errors import InputError
from netsbi.readers.edge_table import (
    EdgeTable,
    Notes,
    count_keys,
    encode_pairs,
    make_bipartite_error,
)
from netsbi.readers.options import ReadOptions
from netsbi.readers.tables.column_names import find_endpoint_names, simplify_name
from netsbi.readers.tables.edge_rows import drop_annotation_rows, require_aligned_rows
from netsbi.readers.tables.endpoint_columns import ColumnPair
from netsbi.readers.tables.labeled_table import LabeledTable
from netsbi.readers.tables.node_names import NO_NODE, NodeCodes, encode_nodes
from netsbi.readers.tables.weights import read_weights

_COLUMNS_ADVICE = "If these columns do hold one type of node, name them with --columns."
_MIN_BIPARTITE_EDGES = 21


def read_edge_list(
    table: LabeledTable, columns: ColumnPair, options: ReadOptions, notes: Notes
) -> EdgeTable:
    """Read the records whose source and target are in `columns`.

    A row with one node declares that node. The columns are trusted to hold one type of node if
    `options.columns` is set.

    Raises:
        InputError: The rows are misaligned, a weight is invalid or ambiguous, or the columns do
            not hold a one-mode network.
    """
    nodes = _encode_endpoints(table, columns, options)
    data_table = drop_annotation_rows(table, columns, nodes, notes)
    if data_table is not table:
        table = data_table
        nodes = _encode_endpoints(table, columns, options)
    require_aligned_rows(table, columns, nodes, options)

    is_record = (nodes.codes[:, 0] != NO_NODE) & (nodes.codes[:, 1] != NO_NODE)
    if not is_record.any():
        raise InputError(
            f"There is no network in the input: no row has a node in both of the columns "
            f"{table.format_column(columns[0])} and {table.format_column(columns[1])}."
        )
    notes.append(
        f"Nodes are in columns {table.format_column(columns[0])} and "
        f"{table.format_column(columns[1])}."
    )
    notes.add_count("Rows with a missing node, so no edge", np.sum(~is_record))
    endpoints = nodes.codes if is_record.all() else nodes.codes[is_record]
    table = table.select_rows(is_record)
    if not options.columns:
        _require_one_mode(table, columns, NodeCodes(endpoints, nodes.labels))

    weights = read_weights(table, columns, endpoints, options, notes)
    time_column = None if options.time is None else table.find_column(options.time)
    if time_column in columns:
        raise InputError(f"--time {options.time} is one of the node columns. Pass --columns.")
    attribute_columns = {
        table.get_name(column): column
        for column in range(table.width)
        if column not in columns
        and (column < table.rows.usual_field_count or column == time_column)
    }
    attributes = {
        name: pd.arrays.ArrowExtensionArray(table.rows.get_column(column))
        for name, column in attribute_columns.items()
    }
    header = "with" if table.names else "without"
    return EdgeTable(
        format=f"edge list, {table.rows.description}, {header} a header",
        labels=nodes.labels,
        endpoints=endpoints,
        weights=weights.values,
        threshold_error=weights.threshold_error,
        directed=_get_declared_direction(table),
        includes_isolated_nodes=False,
        edge_attributes=pd.DataFrame(attributes, index=range(len(endpoints)), copy=False),
        time_columns=[
            name
            for name, column in attribute_columns.items()
            if column != weights.column and _is_time_column(table, column, columns)
        ],
        selected_time_column=None if time_column is None else table.get_name(time_column),
        notes=notes,
    )


def _encode_endpoints(table: LabeledTable, columns: ColumnPair, options: ReadOptions) -> NodeCodes:
    """Return codes of shape (rows, 2), with the source first."""
    nodes = encode_nodes(table.rows.get_columns(sorted(columns)), options.missing)
    codes = nodes.codes.reshape(-1, 2)
    return NodeCodes(codes if columns[0] < columns[1] else codes[:, ::-1], nodes.labels)


def _is_time_column(table: LabeledTable, column: int, node_columns: ColumnPair) -> bool:
    if table.is_time_column(column):
        return True
    if table.names or column > min(node_columns):
        return False
    # A contact list begins with the time.
    profile = table.get_profile(column)
    return profile.is_sorted and not profile.is_row_counter


def _get_declared_direction(table: LabeledTable) -> bool | None:
    """Return what the Type column of a Gephi table, or a comment such as SNAP's, declares."""
    names = [simplify_name(name) for name in table.names]
    if "type" in names:
        types = {text.lower() for text in table.get_profile(names.index("type")).texts}
        if types and types <= {"directed", "undirected"}:
            return "directed" in types
    words = set(re.findall(r"\b(?:un)?directed\b", " ".join(table.rows.comments).lower()))
    return "directed" in words if len(words) == 1 else None


def _require_one_mode(table: LabeledTable, columns: ColumnPair, records: NodeCodes) -> None:
    """Refuse columns that hold measurements, or two types of node."""
    has_fractions = any(table.get_profile(column).is_fractional for column in columns)
    if has_fractions and not find_endpoint_names(table.names):
        raise InputError(
            "There is no network in the input: the columns hold fractions, not nodes. "
            + _COLUMNS_ADVICE
        )
    node_count = len(records.labels)
    is_source = np.zeros(node_count, bool)
    is_source[records.codes[:, 0]] = True
    if is_source[records.codes[:, 1]].any():
        return
    # A forest can be written so that no node is on both sides. A graph with cycles rarely is.
    pair_count = len(count_keys(encode_pairs(records.codes, node_count, ordered=True))[0])
    if pair_count > node_count and pair_count >= _MIN_BIPARTITE_EDGES:
        raise make_bipartite_error("no node of one column is in the other", _COLUMNS_ADVICE)
