"""Excel workbooks, xlsx and xls, through calamine."""

from __future__ import annotations

import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from netsbi.errors import InputError, make_unknown_name_error
from netsbi.readers.edge_table import EdgeTable
from netsbi.readers.formats.archive import EDGE_TABLE_NAME, NODE_TABLE_NAME
from netsbi.readers.input_file import InputFile
from netsbi.readers.limits import MAX_SHEET_CELLS, require_byte_limit
from netsbi.readers.options import ReadOptions
from netsbi.readers.tables.column_names import find_endpoint_names
from netsbi.readers.tables.header import MAX_TITLE_ROWS
from netsbi.readers.tables.labeled_table import LabeledTable
from netsbi.readers.tables.layout import read_layout
from netsbi.readers.tables.node_table import add_node_table
from netsbi.readers.tables.string_table import RowBlock, StringTable

_BLOCK_ROWS = 20_000
_SCAN_BYTES = 8_000_000
_MAX_COMPARED_COLUMNS = 6
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})([0-9]{1,7})["'][^<>]*+(?<!/)>""")
_SHARED_STRING_USE = re.compile(rb"""t=["']s["'][^<>]*+>\s*<(?:\w+:)?v>([0-9]{1,9})<""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[ >/]")
_LONG_STRING_BYTES = 200


def read_workbook(file: InputFile, options: ReadOptions) -> EdgeTable:
    """Read the sheet that `options.sheet` names, or the only one that can hold a network.

    A sheet with a name such as Nodes adds isolated nodes and attributes if it lists every node.

    Raises:
        InputError: No sheet or several could hold the network, or a limit is exceeded.
    """
    with _open_workbook(file) as workbook:
        names = _list_sheets(workbook)
        edge_names = list(filter(EDGE_TABLE_NAME.search, names))
        node_names = [
            name for name in filter(NODE_TABLE_NAME.search, names) if name not in edge_names
        ]
        if options.sheet is not None and options.sheet not in names:
            raise make_unknown_name_error("sheet", options.sheet, names)
        candidates = (
            [options.sheet] if options.sheet else edge_names if len(edge_names) == 1 else names
        )
        name, table = _choose_sheet({name: _load_sheet(workbook, name) for name in candidates})
        records = read_layout(table, options)
        node_names = [
            other for other in node_names if other != name and "group" not in other.lower()
        ]
        if len(node_names) != 1 or records.includes_isolated_nodes:
            return records
        try:
            return add_node_table(records, _load_sheet(workbook, node_names[0]), node_names[0])
        except InputError as error:
            return replace(records, notes=[*records.notes, f"{error} It is not used."])


def read_node_sheet(file: InputFile) -> StringTable:
    """Read the sheet with a name such as Nodes, or else the only one with cells.

    Raises:
        InputError: There is no such sheet, or there are several.
    """
    with _open_workbook(file) as workbook:
        names = _list_sheets(workbook)
        candidates = list(filter(NODE_TABLE_NAME.search, names)) or names
        tables = [table for name in candidates if len(table := _load_sheet(workbook, name))]
    if len(tables) != 1:
        raise InputError(f"Of the sheets {', '.join(names)}, name the one with the nodes Nodes.")
    return tables[0]


def _open_workbook(file: InputFile) -> CalamineWorkbook:
    if file.content.startswith(b"PK"):
        _require_bounded_sheets(file.content)
    return CalamineWorkbook.from_filelike(io.BytesIO(file.content))


def _list_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _require_bounded_sheets(content: bytes) -> None:
    """Refuse an xlsx file whose cells would expand past the limits in calamine.

    calamine allocates the rectangle around a sheet's cells, and copies a shared string into each
    cell that uses it. It ends the process if that fails, so the XML is measured first.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as container:
        names = [name for name in container.namelist() if name.endswith(".xml")]
        string_sizes: list[int] = []
        for name in names:
            if name.lower().endswith("sharedstrings.xml"):
                xml = container.read(name)
                starts = [match.start() for match in _SHARED_STRING.finditer(xml)]
                string_sizes = np.diff([*starts, len(xml)]).tolist()
        has_long_strings = max(string_sizes, default=0) > _LONG_STRING_BYTES
        text_size = 0
        for name in filter(re.compile("worksheets/", re.IGNORECASE).search, names):
            xml = container.read(name)
            _require_bounded_extent(xml)
            if has_long_strings:
                uses = Counter(int(match[1]) for match in _SHARED_STRING_USE.finditer(xml))
                text_size += sum(
                    count * string_sizes[index]
                    for index, count in uses.items()
                    if index < len(string_sizes) and string_sizes[index] > _LONG_STRING_BYTES
                )
                require_byte_limit(text_size)


def _require_bounded_extent(xml: bytes) -> None:
    columns = {b"A"}
    last_row = 1
    for start in range(0, len(xml), _SCAN_BYTES):
        # The pieces overlap, so that none misses a tag on its boundary.
        references = _FILLED_CELL.findall(xml, start, start + _SCAN_BYTES + 1_000)
        columns.update(column for column, _ in references)
        last_row = max(last_row, max((int(row) for _, row in references), default=1))
    last_column = max(columns, key=lambda letters: (len(letters), letters))
    column_count = sum(
        (letter - ord("A") + 1) * 26**power for power, letter in enumerate(last_column[::-1])
    )
    if last_row * column_count > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet has values up to column {last_column.decode()} and row {last_row:,}, which "
            f"spans {last_row * column_count:,} cells; the limit is {MAX_SHEET_CELLS:,}. Delete "
            "stray cells, or save the sheet as CSV."
        )


def _load_sheet(workbook: CalamineWorkbook, name: str) -> StringTable:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    blocks = []
    if sheet.start is not None:
        first_line = 1
        all_rows: Iterator[Sequence[object]] = iter(sheet.iter_rows(preserve_errors=True))
        while rows := list(itertools.islice(all_rows, _BLOCK_ROWS)):
            cells = pa.array([_format_cell(cell) for row in rows for cell in row], pa.string())
            field_counts = np.array([len(row) for row in rows])
            blocks.append(RowBlock(cells, field_counts, np.arange(len(rows)) + first_line))
            first_line += len(rows)
    return StringTable.from_blocks(blocks, f"sheet {name!r}")


def _format_cell(cell: object) -> str:
    """Return a cell as the text that a CSV export would hold."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else str(cell)
    return (cell.value if isinstance(cell, CellError) else str(cell)).strip()


def _choose_sheet(tables: dict[str, StringTable]) -> tuple[str, StringTable]:
    filled = {name: table for name, table in tables.items() if len(table)}
    if not filled:
        raise InputError("There is no network in the input: the sheets are empty.")
    names = list(filled)
    if len(names) > 1:
        names = [
            name
            for name, table in filled.items()
            if not NODE_TABLE_NAME.fullmatch(name.removesuffix("s")) and _may_hold_network(table)
        ]
    if len(names) != 1:
        raise InputError(
            "The workbook has several sheets. Choose one with --sheet: "
            f"{', '.join(names or filled)}."
        )
    return names[0], filled[names[0]]


def _may_hold_network(table: StringTable) -> bool:
    """Return whether a sheet names endpoints, or has two columns with a common value."""
    if table.width < 2:
        return False
    if any(
        find_endpoint_names(table.get_row(row)) for row in range(min(len(table), MAX_TITLE_ROWS))
    ):
        return True
    labeled = LabeledTable(table.drop_empty_left_columns(), [])
    profiles = [
        labeled.get_profile(column) for column in range(min(table.width, _MAX_COMPARED_COLUMNS))
    ]
    return any(
        first.values & second.values for first, second in itertools.combinations(profiles, 2)
    )
