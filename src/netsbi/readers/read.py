"""`read_network`: one observed network from a file, a dataset's name or a Python object."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fsdecode
from pathlib import Path
from typing import Unpack

from netsbi.datasets.catalog import DATASETS
from netsbi.errors import InputError, make_unknown_name_error, wrap_input_errors
from netsbi.readers import allocator  # noqa: F401  # Must precede the first import of pyarrow.
from netsbi.readers.files import read_file
from netsbi.readers.network import Network
from netsbi.readers.options import ReadKeywords, ReadOptions, validate_read_options
from netsbi.readers.simplify import build_network, pad_isolated_nodes


def read_network(source: object, **options: Unpack[ReadKeywords]) -> Network:
    """Read a network as a simple graph.

    The graph is undirected, and has no times or attributes, unless the options `directed`, `time`,
    `homophily` or `attractiveness` select them.

    Args:
        source: A path; a name from `netsbi list`; a networkx, igraph or PyG graph; a pandas frame;
            a NumPy, SciPy or torch adjacency matrix; an array of shape (E, 2) or (2, E) or a list
            of pairs; or a `Network`, to which only `nodes` can be applied.
        **options: The fields of `ReadOptions`, which are the options of `netsbi describe`.

    Returns:
        The network. Its `notes` count what was merged or excluded.

    Raises:
        InputError: The source is missing, invalid, two-mode, above a limit, or ambiguous. The
            message names the cause, and the option that resolves an ambiguity.
    """
    read_options = validate_read_options(options)
    if isinstance(source, Network):
        return _apply_options(source, read_options)
    if isinstance(source, str | PathLike):
        network = _read_path_or_name(fsdecode(source), read_options)
        return replace(network, cli_arguments=_format_arguments(fsdecode(source), read_options))
    from netsbi.readers.objects import read_object  # Imports scipy.sparse.

    with _wrap_library_errors():
        return build_network("network", read_object(source, read_options), read_options)


def _read_path_or_name(source: str, options: ReadOptions) -> Network:
    path = Path(source).expanduser()
    if source in DATASETS and not path.is_file():
        from netsbi.readers.named_networks import read_named_network

        records = read_named_network(source, options)
        with _wrap_library_errors():
            return build_network(source, records, options)
    with wrap_input_errors(path, OSError):
        is_directory = path.is_dir()
        exists = path.exists()
    if is_directory:
        raise InputError(f"{path} is a directory. Name the network's file.")
    if not exists:
        unknown_name = make_unknown_name_error("dataset", source, DATASETS)
        raise InputError(f"There is no file {path}. {unknown_name}")
    with wrap_input_errors(path), _wrap_library_errors():
        return build_network(path.name, read_file(path, options), options)


def _format_arguments(source: str, options: ReadOptions) -> list[str]:
    """Return the command-line arguments for `source`, or none if an option is a Python object."""
    arguments = [source]
    for name, field in ReadOptions.model_fields.items():
        value = getattr(options, name)
        option = name.replace("_", "-")
        if value is field.default:
            continue
        match value:
            case bool():
                arguments.append(f"--{option}" if value else f"--no-{option}")
            case list() | tuple():
                arguments += [f"--{option}", ",".join(map(str, value))]
            case str() | int() | float() | PathLike():
                arguments += [f"--{option}", str(value)]
            case _:
                return []
    return arguments


def _apply_options(network: Network, options: ReadOptions) -> Network:
    """Apply `nodes` to a network that is already read, and refuse the other options."""
    names = [
        name
        for name, field in ReadOptions.model_fields.items()
        if name != "nodes" and getattr(options, name) is not field.default
    ]
    if names:
        raise InputError(
            f"Cannot apply {', '.join(names)} to the Network {network.name!r}, which is already "
            "read. Pass these options to read_network together with its source."
        )
    if options.nodes is None:
        return network
    return replace(pad_isolated_nodes(network, options.nodes), cli_arguments=[])


@contextmanager
def _wrap_library_errors() -> Iterator[None]:
    """Report any failure on a user's input as an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError("There is not enough memory to read the input.") from error
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot read the input: {cause}.") from error
    except BaseException as error:
        # A panic in a Rust library does not derive from Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"The input is damaged, or not in the format that it appears to be in: {error}."
        ) from error
