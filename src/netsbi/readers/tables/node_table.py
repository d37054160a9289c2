"""A table of nodes that accompanies a table of edges."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from netsbi.errors import InputError
from netsbi.readers.edge_table import EdgeTable, Notes
from netsbi.readers.limits import MAX_NODES, require_at_most
from netsbi.readers.tables.comments import drop_comments
from netsbi.readers.tables.header import split_comment_names
from netsbi.readers.tables.labeled_table import MAX_PROFILED_COLUMNS, LabeledTable
from netsbi.readers.tables.node_names import NO_NODE, encode_nodes
from netsbi.readers.tables.string_table import StringTable
from netsbi.readers.tables.values import is_number

_MAX_KEY_COLUMN = 4
_MAX_EXAMPLES = 5


def add_node_table(records: EdgeTable, table: StringTable, name: str) -> EdgeTable:
    """Add the isolated nodes and the node attributes of `table` to `records`.

    The key column is the first that lists every node of `records`. A first column without a name,
    in which R and pandas number the rows, is tried last.

    Args:
        records: The edges.
        table: One row per node.
        name: The table's name, for messages.

    Raises:
        InputError: No column lists every node, or the key column repeats a node.
    """
    table = drop_comments(table, Notes()).drop_empty_left_columns()
    require_at_most(len(table) - 1, MAX_NODES, f"nodes in {name!r}")
    if not len(table):
        raise InputError(f"The node table {name!r} has no rows.")
    required = set(records.labels) - {""}
    unlisted = required
    candidates = list(range(min(table.width, _MAX_KEY_COLUMN)))
    if table.get_row(0)[0] in ("", "Unnamed: 0"):
        candidates = [*candidates[1:], 0]
    for column in candidates:
        labeled = _split_header(table, column, required)
        keys = encode_nodes(labeled.rows.get_column(column))
        unlisted = min(unlisted, required.difference(keys.labels), key=len)
        if not unlisted:
            break
    if unlisted:
        examples = ", ".join(map(repr, sorted(unlisted)[:_MAX_EXAMPLES]))
        more = f" and {len(unlisted) - _MAX_EXAMPLES:,} more" * (len(unlisted) > _MAX_EXAMPLES)
        raise InputError(
            f"The node table {name!r} does not list the node {examples}{more}. Give each node a "
            "row, which may have empty cells."
        )
    rows = np.flatnonzero(keys.codes != NO_NODE)
    if len(rows) > len(keys.labels):
        repeated = keys.labels[np.bincount(keys.codes[rows]).argmax()]
        raise InputError(f"The node table {name!r} lists the node {repeated!r} more than once.")

    indices = {label: index for index, label in enumerate(keys.labels)}
    attributes = {
        labeled.get_name(other): labeled.rows.get_column(other).take(pa.array(rows)).to_pylist()
        for other in range(min(labeled.width, MAX_PROFILED_COLUMNS))
        if other != column
    }
    new_indices = np.array([indices.get(label, NO_NODE) for label in records.labels], np.int32)
    earlier_attributes = records.node_attributes
    if earlier_attributes.shape[1]:
        earlier_attributes = earlier_attributes.set_axis(new_indices)[new_indices != NO_NODE]
        earlier_attributes = earlier_attributes.reindex(range(len(indices)))
    notes = Notes([*records.notes, f"The nodes are those of {name!r}."])
    if added := [label for label in keys.labels if label not in required]:
        examples = ", ".join(added[:_MAX_EXAMPLES])
        notes.add_count(f"Nodes that only the node table lists, such as {examples}", len(added))
    return replace(
        records,
        labels=keys.labels,
        endpoints=new_indices[records.endpoints],
        includes_isolated_nodes=True,
        node_attributes=pd.DataFrame({**dict(earlier_attributes.items()), **attributes}),
        notes=notes,
    )


def _split_header(table: StringTable, key_column: int, nodes: set[str]) -> LabeledTable:
    """Take the first row as the header, unless its key is a node or a number."""
    first_row = table.get_row(0)
    key = first_row[key_column] if key_column < len(first_row) else ""
    if key not in nodes and not is_number(key):
        return LabeledTable(table[1:], [name.lstrip("#% ") for name in first_row])
    names = split_comment_names(table.comments[-1]) if table.comments else []
    return LabeledTable(table, names if len(names) >= table.width else [])
