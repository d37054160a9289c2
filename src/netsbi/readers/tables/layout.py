"""Selection of a table's layout: edge list, adjacency matrix, adjacency list or nominations."""

from dataclasses import replace

import numpy as np

from netsbi._utils.logging import log_warning
from netsbi.errors import InputError
from netsbi.readers.edge_table import EdgeTable, Notes
from netsbi.readers.limits import MAX_COLUMNS, require_at_most
from netsbi.readers.options import ReadOptions
from netsbi.readers.tables import adjacency_list, declared_counts
from netsbi.readers.tables.column_names import find_endpoint_names
from netsbi.readers.tables.comments import drop_comments
from netsbi.readers.tables.edge_list import read_edge_list
from netsbi.readers.tables.endpoint_columns import choose_endpoint_columns
from netsbi.readers.tables.header import split_header
from netsbi.readers.tables.labeled_table import LabeledTable
from netsbi.readers.tables.matrix import find_matrix, read_matrix
from netsbi.readers.tables.node_names import describe_suspicious_names
from netsbi.readers.tables.string_table import StringTable
from netsbi.readers.tables.values import parse_numbers

_MIN_EDGE_INDEX_WIDTH = 5


def read_layout(table: StringTable, options: ReadOptions, *, comments: bool = True) -> EdgeTable:
    """Read a table in the layout that `options` selects, or else in the one that fits its cells.

    Args:
        table: The cells.
        options: The user's options.
        comments: Whether the source can have comment rows.

    Returns:
        The records. Every row is a record, a node, a header, a comment, or counted in the notes.

    Raises:
        InputError: No layout fits, or several do. The message names the option that decides.
    """
    notes = Notes()
    if comments:
        table = drop_comments(table, notes)
    table = table.drop_empty_left_columns()
    if not len(table):
        raise InputError("There is no network in the input: it has no rows of data.")
    if options.time is not None and options.format is None:  # No other layout has a time column.
        options = options.model_copy(update={"format": "edges"})
    records = _read_rows(table, options, notes)
    warnings = describe_suspicious_names([label for label in records.labels if label])
    for warning in warnings:
        log_warning(f"Warning: {warning}")
    return replace(records, notes=[*records.notes, *warnings])


def _read_rows(table: StringTable, options: ReadOptions, notes: Notes) -> EdgeTable:
    if table.delimiter == ":" and table.field_counts.min() == table.width == 2:
        labeled = LabeledTable(table[int(bool(options.header)) :], [])
        return adjacency_list.read_neighbor_lists(labeled, (0, 1), options, notes)
    if options.format == "adjlist":
        return adjacency_list.read_adjacency_list(table, options, notes)
    if options.format != "matrix" and declared_counts.is_konect(table):
        return declared_counts.read_konect(table, options, notes)
    if options.format == "matrix" or (options.format is None and not options.columns):
        if options.format is None and _is_edge_index(table, options):
            notes.append("The two rows are the sources and the targets.")
            rows = [table[row : row + 1].find_cells().cells for row in (0, 1)]
            transposed = LabeledTable(StringTable.from_columns(rows, table.description), [])
            return read_edge_list(transposed, (0, 1), options, notes)
        if region := find_matrix(table, options, notes):
            return read_matrix(region, options, notes)
        if adjacency_list.is_adjacency_list(table):
            return adjacency_list.read_adjacency_list(table, options, notes)
    _require_two_columns(table.width)
    require_at_most(table.width, MAX_COLUMNS, "columns")

    size = declared_counts.find_declared_size(table, options)
    if size is None:
        return _read_columns(split_header(table, options, notes), options, notes)
    notes.append(f"The number of nodes is declared in {table.format_row(0)}.")
    records = _read_columns(LabeledTable(table[size.row_count :], []), options, notes)
    return declared_counts.add_declared_nodes(records, size.node_count)


def _require_two_columns(width: int) -> None:
    if width < 2:
        raise InputError("There is no network in the input: an edge list needs two columns.")


def _is_edge_index(table: StringTable, options: ReadOptions) -> bool:
    """Return whether the table is PyG's `edge_index`: two long rows of integers."""
    if len(table) != 2 or options.header or table.filled_widths.min() < _MIN_EDGE_INDEX_WIDTH:
        return False
    sources, targets = (
        parse_numbers(table[row : row + 1].find_cells().cells).values for row in (0, 1)
    )
    if len(sources) != len(targets) or np.isnan([sources, targets]).any():
        return False
    return bool(np.isin(sources, targets).any() and max(sources.max(), targets.max()) > 1)


def _read_columns(table: LabeledTable, options: ReadOptions, notes: Notes) -> EdgeTable:
    """Read a table whose nodes are in fixed columns."""
    if not len(table.rows):
        raise InputError("There is no network in the input: it has a header and no other rows.")
    if options.columns:
        columns = [table.find_column(column) for column in options.columns]
        if len(columns) < 2 or len(set(columns)) < len(columns):
            raise InputError("--columns takes at least two different columns, as in --columns 1,2.")
    elif options.time is not None and table.width == 3 and not find_endpoint_names(table.names):
        columns = [column for column in range(3) if column != table.find_column(options.time)]
    else:
        columns = adjacency_list.find_nomination_columns(table)
    if len(columns) > 2:
        return adjacency_list.read_nominations(table, columns, options, notes)
    _require_two_columns(table.width)
    pair = (columns[0], columns[1]) if columns else choose_endpoint_columns(table)
    if options.format != "edges" and adjacency_list.has_neighbor_lists(table, pair):
        return adjacency_list.read_neighbor_lists(table, pair, options, notes)
    return read_edge_list(table, pair, options, notes)
