"""Hashes of source code and of everything that it imports, for use as cache keys."""

import ast
import hashlib
import inspect
import json
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from netsbi._utils.directories import get_compiled_code_directory
from netsbi._utils.exports import MODULE_BY_PUBLIC_NAME

HASH_LENGTH = 20
HASH_GLOB = "[0-9a-f]" * HASH_LENGTH

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_INSTALLATION_DIRECTORY_NAMES = ("site-packages", "dist-packages")

# By `id`. The object is kept too, so that its `id` is not reused.
_process_local_hashes: dict[int, tuple[object, str]] = {}

type Code = Callable[..., object] | ModuleType


class _Syntax(NamedTuple):
    """What depends only on the text of a file and on its package's name."""

    source_hash: str
    module_names: list[str]


class _ParsedFile(NamedTuple):
    source_hash: str
    imported_files: list[Path]
    external_packages: set[str]


def hash_values(*values: object) -> str:
    """Hash the `repr` of `values` to `HASH_LENGTH` hexadecimal digits."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:HASH_LENGTH]


_PARSER_HASH = hash_values(Path(__file__).read_bytes(), MODULE_BY_PUBLIC_NAME, sys.version)


def hash_source(*sources: Code | Path) -> str:
    """Hash the files that define `sources`, and those that they import, transitively.

    Imports are followed into netsbi, into the importing file's own package, and into its
    directory. Comments, layout and paths do not affect the hash.

    Raises:
        OSError, TypeError: A function or class has no source file.
    """
    return hash_values(*sorted(file.source_hash for file in _parse_transitively(sources)))


def find_imported_packages(*sources: Code | Path) -> set[str]:
    """Return the top-level names of the imports that `hash_source(*sources)` does not follow."""
    return {name for file in _parse_transitively(sources) for name in file.external_packages}


def hash_code(*definitions: Callable[..., object]) -> str:
    """Hash functions or classes by their source and their names.

    The hash of a definition without a file, as in a notebook, or of a class that a function
    created, is valid only within this process. `fingerprint` also hashes captured values.
    """
    return hash_values(*map(_hash_definition, definitions))


def _hash_definition(definition: Callable[..., object]) -> str:
    is_local_class = isinstance(definition, type) and "<locals>" in definition.__qualname__
    if not is_local_class:
        with suppress(OSError, TypeError):
            return hash_values(hash_source(definition), definition.__qualname__)
    return _process_local_hashes.setdefault(id(definition), (definition, uuid.uuid4().hex))[1]


def _parse_transitively(sources: Iterable[Code | Path]) -> list[_ParsedFile]:
    pending = [item if isinstance(item, Path) else Path(inspect.getfile(item)) for item in sources]
    parsed_files: dict[Path, _ParsedFile] = {}
    while pending:
        path = pending.pop()
        if path not in parsed_files:
            parsed_files[path] = _parse_file(path)
            pending.extend(parsed_files[path].imported_files)
    return list(parsed_files.values())


def _parse_file(path: Path) -> _ParsedFile:
    if path.is_relative_to(_PACKAGE_DIRECTORY):
        return _parse_package_file(path)
    return _parse_source(path, path.read_bytes())


@cache  # netsbi's modules are never reloaded, so their first content is what this process runs.
def _parse_package_file(path: Path) -> _ParsedFile:
    return _parse_source(path, path.read_bytes())


@cache
def _parse_source(path: Path, source: bytes) -> _ParsedFile:
    import_root = path.parent
    while (import_root / "__init__.py").is_file():
        import_root = import_root.parent
    package = ".".join(path.parent.relative_to(import_root).parts)
    parse_syntax = _load_syntax if path.is_relative_to(_PACKAGE_DIRECTORY) else _parse_syntax
    source_hash, module_names = parse_syntax(source, package)

    imported_files = []
    imported_packages = set()
    followed_packages = {"netsbi"}
    for module_name in module_names:
        parts = module_name.split(".")
        imported_packages.add(parts[0])
        if parts[0] == "netsbi":
            search_directory = _PACKAGE_DIRECTORY.parent
        elif parts[0] == package.partition(".")[0]:
            search_directory = import_root
        elif path.is_relative_to(_PACKAGE_DIRECTORY) or (
            path.parent.name in _INSTALLATION_DIRECTORY_NAMES
        ):
            continue  # Third-party libraries are not followed.
        else:
            search_directory = path.parent
        stem = search_directory.joinpath(*parts)
        candidates = [stem.with_suffix(".py"), stem / "__init__.py"]
        for candidate in filter(Path.is_file, candidates):
            imported_files.append(candidate)
            followed_packages.add(parts[0])
    return _ParsedFile(source_hash, imported_files, imported_packages - followed_packages)


def _parse_syntax(source: bytes, package: str) -> _Syntax:
    tree = ast.parse(source)
    module_names = sorted(set(_iterate_imported_modules(tree, package)))
    return _Syntax(hash_values(ast.unparse(tree)), module_names)


def _load_syntax(source: bytes, package: str) -> _Syntax:
    """Return `_parse_syntax` through a disk cache, because a command hashes over 100 files."""
    key = hash_values(source, package, _PARSER_HASH)
    with suppress(OSError, ValueError):  # The entry is missing or truncated.
        return _Syntax(*json.loads((get_compiled_code_directory() / f"{key}.json").read_bytes()))
    syntax = _parse_syntax(source, package)
    with suppress(OSError):
        directory = get_compiled_code_directory()
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{key}.json").write_text(json.dumps(syntax))
    return syntax


def _iterate_imported_modules(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield every dotted name in `tree` that may be an imported module."""
    netsbi_aliases = {"netsbi"}
    for node in ast.walk(tree):  # Breadth first, so an import precedes the uses of its alias.
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    if alias.name == "netsbi":
                        netsbi_aliases.add(alias.asname or alias.name)
                    else:
                        yield alias.name
            case ast.ImportFrom(module="netsbi", names=aliases):
                for alias in aliases:
                    yield from _resolve_public_name(alias.name)
            case ast.ImportFrom(module=module, names=aliases, level=level) if package or not level:
                module_name = resolve_name("." * level + (module or ""), package)
                yield module_name
                yield from (f"{module_name}.{alias.name}" for alias in aliases)
            case ast.Attribute(value=ast.Name(id=name), attr=attribute) if name in netsbi_aliases:
                yield from _resolve_public_name(attribute)


def _resolve_public_name(name: str) -> list[str]:
    """Return the modules that `netsbi.<name>` may refer to."""
    if name == "*":
        return [module for key in MODULE_BY_PUBLIC_NAME for module in _resolve_public_name(key)]
    if name in MODULE_BY_PUBLIC_NAME:
        return [MODULE_BY_PUBLIC_NAME[name], f"{MODULE_BY_PUBLIC_NAME[name]}.{name}"]
    return [f"netsbi.{name}"]
