"""The layout of the cache. Everything in it can be computed or downloaded again."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from netsbi._utils.directories import get_compiled_code_directory, get_user_cache_directory
from netsbi._utils.logging import log_warning
from netsbi._utils.source_hash import HASH_GLOB
from netsbi.errors import InputError
from netsbi.storage.atomic import TEMPORARY_FILE_GLOB
from netsbi.storage.records import Record, read_record, write_record

type CacheSection = Literal[
    "shards", "fits", "checkpoints", "inferences", "submitit-jobs", "datasets"
]

# The sections whose entries have names that start with a hash, and their descriptions.
_HASHED_SECTIONS: dict[CacheSection, str] = {
    "shards": "simulations and features",
    "fits": "fits",
    "checkpoints": "checkpoints",
    "inferences": "inferences",
}

_reported_write_errors: set[tuple[Path, int | None]] = set()


def get_cache_directory() -> Path:
    """Return `NETSBI_CACHE` if that is set, and otherwise the user's cache directory."""
    if directory := os.environ.get("NETSBI_CACHE"):
        return Path(directory).expanduser().absolute()
    return get_user_cache_directory()


def get_section_directory(section: CacheSection) -> Path:
    """Return the directory of one section of the cache, without creating it."""
    return get_cache_directory() / section


def read_cached_record(path: Path, *array_names: str) -> Record | None:
    """Return `read_record(path, *array_names)`, or None if the file is unreadable or damaged."""
    try:
        return read_record(path, *array_names)
    except (OSError, InputError):
        return None


def write_cached_record(path: Path, record: Record) -> bool:
    """Write `record`, or log a warning if the cache is full or read-only.

    Returns:
        Whether the record was written.
    """
    try:
        write_record(path, record)
    except OSError as error:
        directory = get_cache_directory()
        if (directory, error.errno) not in _reported_write_errors:
            _reported_write_errors.add((directory, error.errno))
            log_warning(
                f"Cannot write to the cache in {directory}: {error.strerror or error}. Continuing "
                "without it. Run `netsbi cache --clear`, or set NETSBI_CACHE to another directory."
            )
        return False
    return True


def find_cache_entries() -> dict[str, list[Path]]:
    """Return the files and directories that may be deleted, by a description of their section.

    Only names that netsbi generates are matched, because `NETSBI_CACHE` may name a directory that
    holds other files too. Downloaded datasets are not listed.
    """
    entries = {}
    for section, description in _HASHED_SECTIONS.items():
        directory = get_section_directory(section)
        patterns = [HASH_GLOB, f"{HASH_GLOB}.*", TEMPORARY_FILE_GLOB]
        entries[description] = [path for pattern in patterns for path in directory.glob(pattern)]
    jobs_directory = get_section_directory("submitit-jobs")
    entries["cluster jobs"] = [jobs_directory] if jobs_directory.exists() else []
    entries["compiled code"] = list(get_compiled_code_directory().glob(f"{HASH_GLOB}.*"))
    return entries


def count_bytes(entries: Iterable[Path]) -> int:
    """Return the total size of files, and of all files under directories."""
    paths = (path for entry in entries for path in [entry, *entry.rglob("*")])
    return sum(path.stat().st_size for path in paths if path.is_file())


def delete_entries(entries: Iterable[Path]) -> None:
    """Delete files, and directories with their content."""
    for entry in entries:
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)
