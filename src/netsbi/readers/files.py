"""Recognition of a file's format, and dispatch to its reader.

A reader's module is imported when its format occurs, so that no file pays for the libraries of
another format.
"""

from __future__ import annotations

import io
import re
import zipfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from netsbi.errors import InputError
from netsbi.readers.edge_table import EdgeTable
from netsbi.readers.formats import archive
from netsbi.readers.input_file import InputFile
from netsbi.readers.options import ReadOptions
from netsbi.readers.tables.layout import read_layout
from netsbi.readers.tables.node_table import add_node_table
from netsbi.readers.tables.string_table import StringTable
from netsbi.readers.tables.tokenizer import tokenize_table

_HEAD_CHARACTERS = 100_000

# Each reader is `function(file, options)` in a module of `readers.formats`.
_READERS = {
    "dl": ("ucinet", "read_dl"),
    "gexf": ("gexf", "read_gexf"),
    "gml": ("gml", "read_gml"),
    "graphml": ("graphml", "read_graphml"),
    "json": ("json_graphs", "read_json"),
    "mat": ("binary_arrays", "read_mat"),
    "mtx": ("matrix_market", "read_matrix_market"),
    "networkx": ("networkx_edges", "read_networkx_edges"),
    "npy": ("binary_arrays", "read_npy"),
    "npz": ("binary_arrays", "read_npz"),
    "pajek": ("pajek", "read_pajek"),
    "parquet": ("parquet", "read_parquet"),
    "sif": ("sif", "read_sif"),
    "workbook": ("workbook", "read_workbook"),
}
_BINARY_SIGNATURES = {
    "npy": rb"\x93NUMPY",
    "parquet": rb"PAR1[\x15\x19]",
    "mat": rb"MATLAB \d",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "tar": rb"(?s:.{257})ustar[\x00 ]",
    "a Python pickle (loading one would run code)": rb"\x80[\x02-\x05][\x95c}\](]",
    "an R data file": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "an HDF5 file": rb"\x89HDF",
    "a PDF document": rb"%PDF-",
}
_COMMENT_LINES = r"\A(?:\s*+(?:[#%]|//).*+)*+\s*+"
_TEXT_SIGNATURES = {
    "graphml": r"\A\s*(?=<)(?s:.*?)<(\w+:)?graphml\b",
    "gexf": r"\A\s*(?=<)(?s:.*?)<(\w+:)?gexf\b",
    "an XGMML file": r"\A\s*(?=<)(?s:.*?)xgmml",
    "an HTML or XML document with no network in it": (
        r"\A\s*<(\?xml|!doctype|!--|html|\w++( [^<>\n]*+)?>\s*<\w++[ >].*</\w+>)"
    ),
    "mtx": r"\A\s*%+\s*MatrixMarket",
    "pajek": r"^[ \t]*\*vertices\b",
    "gml": r'^[ \t]*(\w+[ \t]+("[^"]*"|[\d.]+)[ \t]+)*graph\s*\[',
    "dl": r"\A\s*dl[\s,]+(n[rcm]?\s*[=\s]\s*\d|format\b)",
    "json": r"""\A\s*(\{\s*["'][^"'\n]*["']\s*:|\[\s*[\[{])""",
    "a DIMACS graph": r"\A(?:c\b.*+\n|\n)*+p (edge|col|sp|max|min) +\d+ +\d+",
    "a GDF file": r"\A\s*nodedef>",
    "a Graphviz DOT file": _COMMENT_LINES
    + r'(/\*(?s:.*?)\*/\s*)?(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{(?![}\'])',
    "a TGF file": r"\A(?:\d+(?: [^\d\s].*+)?\n){2,}+#\n\d+ \d+",
    "networkx": r"\A(?:[#%].*[^}\n]\n|\n)*+.+[ \t,;|]\{(?:\}|['\"].*\})$",
}
_SUFFIX_FORMATS = {
    ".sif": "sif",
    ".adjlist": "adjlist",
    ".tgf": "a TGF file",
    ".lgl": "an LGL file",
    ".metis": "a METIS graph",
}
_TABLE_FORMATS = (None, "edges", "matrix", "adjlist")


def read_file(path: Path, options: ReadOptions) -> EdgeTable:
    """Read the records of a file in any supported format, compressed or not.

    Raises:
        InputError: The format is not supported, or the content is invalid or ambiguous. The
            exceptions of the libraries that parse the formats pass through.
    """
    with path.open("rb") as stream:
        file = InputFile.load(path.name, stream, options.encoding)
    binary_format = _detect_binary_format(file)
    if binary_format not in ("zip", "tar"):
        return _read_content(file, binary_format, options)

    members = archive.extract_network(file, options, is_zip=binary_format == "zip")
    member_options = options.model_copy(update={"sheet": None}) if members.is_chosen else options
    records = _read_content(members.network, _detect_binary_format(members.network), member_options)
    records = replace(records, format=f"{records.format}, in the member {members.network.name!r}")
    if members.nodes is None or records.includes_isolated_nodes:
        return records
    return add_node_table(records, tokenize_table(members.nodes.open_text()), members.nodes.name)


def read_string_table(path: Path, encoding: str | None) -> StringTable:
    """Read the cells of a text table, or of a workbook's only sheet or sheet of nodes.

    Raises:
        InputError: The file has another format.
    """
    with path.open("rb") as stream:
        file = InputFile.load(path.name, stream, encoding)
    binary_format = _detect_binary_format(file)
    if binary_format == "workbook":
        from netsbi.readers.formats.workbook import read_node_sheet

        return read_node_sheet(file)
    if binary_format:
        raise InputError(f"A node table must be a text table or a workbook, not {binary_format}.")
    return tokenize_table(file.open_text())


def _read_content(file: InputFile, binary_format: str | None, options: ReadOptions) -> EdgeTable:
    if binary_format in ("zip", "tar"):
        raise InputError(f"The member {file.name!r} is another archive. Unpack it first.")
    if binary_format:
        return _call_reader(binary_format, file, options)
    try:
        records = _read_text(file, options)
    except UnicodeError as error:
        raise InputError(
            f"The text is not valid {file.encoding} ({error}). Pass --encoding."
        ) from None
    except InputError as error:
        if note := _describe_encoding(file):
            raise InputError(f"{error} {note}") from None
        raise
    note = _describe_encoding(file)
    return replace(records, notes=[note, *records.notes]) if note else records


def _read_text(file: InputFile, options: ReadOptions) -> EdgeTable:
    text_format: str | None = options.format
    if text_format in (None, "edges"):
        head = file.read_text(_HEAD_CHARACTERS)
        flags = re.IGNORECASE | re.MULTILINE
        matches = (
            name for name, pattern in _TEXT_SIGNATURES.items() if re.search(pattern, head, flags)
        )
        detected = next(matches, _SUFFIX_FORMATS.get(file.suffix))
        if text_format is None or detected == "networkx":
            text_format = detected
        if text_format == "adjlist" and options.header is None:
            options = options.model_copy(update={"header": False})  # As networkx writes it.
    if text_format in _TABLE_FORMATS:
        table = tokenize_table(file.open_text())
        return read_layout(table, options.model_copy(update={"format": text_format}))
    return _call_reader(str(text_format), file, options)


def _call_reader(name: str, file: InputFile, options: ReadOptions) -> EdgeTable:
    if name not in _READERS:
        raise InputError(
            f"This is {name}, which netsbi does not read. Save the network as an edge list or as "
            "GraphML."
        )
    module_name, function_name = _READERS[name]
    reader = getattr(import_module(f"netsbi.readers.formats.{module_name}"), function_name)
    return reader(file, options)


def _detect_binary_format(file: InputFile) -> str | None:
    """Return a key of `_READERS`, "zip", "tar", the name of an unsupported format, or None."""
    if not file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        matches = (
            name for name, pattern in _BINARY_SIGNATURES.items() if re.match(pattern, file.content)
        )
        return next(
            matches, "mat" if file.suffix == ".mat" and b"\0" in file.content[:20] else None
        )
    with zipfile.ZipFile(io.BytesIO(file.content)) as container:
        archive.require_expansion_limit(container)
        names = container.namelist()
    if "xl/workbook.xml" in names:
        return "workbook"
    if "xl/workbook.bin" in names or "content.xml" in names:
        return "an xlsb or OpenDocument workbook"
    if any(name.endswith("data.pkl") for name in names):
        return "a PyTorch file (loading one would run code)"
    return "npz" if names and all(name.endswith(".npy") for name in names) else "zip"


def _describe_encoding(file: InputFile) -> str | None:
    """Return a note if the encoding was detected from statistics, which can be wrong."""
    if file.given_encoding or file.encoding.lower().startswith(("utf", "ascii")):
        return None
    return f"The text was decoded as {file.encoding}. If the names are garbled, pass --encoding."
