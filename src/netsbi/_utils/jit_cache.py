"""An on-disk cache for numba's machine code, keyed by the content of the source.

numba's own cache is unsuitable. It misses edits to a callee in another file, its directory is a
global setting, it raises if no directory is writable or a file is truncated, and processes on
different CPUs can race for one slot of its index. Here each entry is one self-contained file.
"""

import pickle
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.base import BaseContext
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

from netsbi._utils.directories import get_compiled_code_directory
from netsbi._utils.fingerprint import hash_callables
from netsbi._utils.jit_linking import KernelCompiler
from netsbi._utils.logging import log_warning
from netsbi._utils.source_hash import HASH_GLOB, hash_code, hash_values

MAX_CACHE_BYTES = 256 * 2**20
_LOCK_TIMEOUT_SECONDS = 60  # After this, a process compiles the kernel without the lock.


def hash_toolchain() -> str:
    """Hash everything other than source code that the machine code depends on."""
    return hash_values(
        cpu_target.target_context.codegen().magic_tuple(),  # The platform, CPU and its features.
        sys.version,
        numba.__version__,
        llvmlite.__version__,
        np.__version__,
        numba.config.BOUNDSCHECK,
        numba.config.OPT,
    )


class CachedDispatcher(CPUDispatcher):
    """A function whose machine code is compiled by one process, and loaded by all others."""

    def __init__(
        self,
        function: Callable[..., object],
        local_types: dict[str, numba.types.Type],
        options: dict[str, object],
    ) -> None:
        """Take the arguments that numba passes when it unpickles a dispatcher."""
        super().__init__(function, local_types, options, KernelCompiler)
        # This is the attribute that `cache=True` sets. numba has no public way to replace it.
        self._cache = CompiledCodeCache(function, options)

    def compile(self, signature: object) -> object:
        # A caller that is being compiled holds numba's lock, so that lock is always taken first.
        with global_compiler_lock, self._cache.lock_missing_entry(signature):
            return super().compile(signature)


class CompiledCodeCache(NullCache):
    """The cache of one function, with the interface that numba's dispatcher calls."""

    def __init__(self, function: Callable[..., object], options: Mapping[str, object]) -> None:
        self._function_name = f"{function.__module__}.{function.__qualname__}"
        # The source is hashed at import, because it may be upgraded before the first call.
        self._function_hash = hash_values(
            hash_callables(function) if function.__closure__ else hash_code(function),
            self._function_name,
            function.__code__.co_firstlineno,
            sorted(options.items()),
        )

    def _get_entry_path(self, signature: object) -> Path:
        key = hash_values(self._function_hash, str(signature), hash_toolchain())
        return get_compiled_code_directory() / f"{key}.bin"

    @contextmanager
    def lock_missing_entry(self, signature: object) -> Iterator[None]:
        """If the entry does not exist, exclude the other processes that need it from the block."""
        with ExitStack() as stack:
            with suppress(OSError):  # The cache is not writable, or the timeout has expired.
                path = self._get_entry_path(signature)
                if not path.exists():
                    import filelock

                    lock_path = path.with_suffix(".lock")
                    stack.enter_context(filelock.FileLock(lock_path, _LOCK_TIMEOUT_SECONDS))
            yield

    def load_overload(self, signature: object, context: BaseContext) -> CompileResult | None:
        """Return the cached result, or None if the entry is missing or damaged."""
        context.refresh()
        try:
            path = self._get_entry_path(signature)
            # zlib verifies a checksum, so a truncated or partly written entry is never executed.
            pickled = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            return None
        try:
            cached_signature, components = pickle.loads(pickled)
        except (ImportError, AttributeError):  # An argument's class has moved.
            return None
        if cached_signature != signature:  # Different types can print alike.
            return None
        with suppress(OSError):
            path.touch()  # Eviction is by modification time.
        return CompileResult._rebuild(context, *components)

    def save_overload(self, signature: object, result: CompileResult) -> None:
        """Write `result` to the cache. If that fails, the next process compiles it again."""
        if result.library.has_dynamic_globals:
            message = f"Cannot cache {self._function_name}: it uses a pointer or a large array."
            warnings.warn(message, numba.NumbaWarning, stacklevel=1)
            return
        content = zlib.compress(serialize.dumps((signature, result._reduce())), level=1)
        try:
            path = self._get_entry_path(signature)
            path.parent.mkdir(parents=True, exist_ok=True)
            _evict_least_recently_used(path.parent)
            path.write_bytes(content)
        except OSError as error:
            _warn_unwritable(str(error.strerror))


@cache  # Once per process.
def _evict_least_recently_used(directory: Path) -> None:
    """Delete the entries beyond the most recently used `MAX_CACHE_BYTES`."""
    with suppress(FileNotFoundError):  # Another process is evicting too.
        statuses = {path: path.stat() for path in directory.glob(f"{HASH_GLOB}.*")}
        total_bytes = 0
        for path in sorted(statuses, key=lambda path: statuses[path].st_mtime, reverse=True):
            total_bytes += statuses[path].st_size
            if total_bytes > MAX_CACHE_BYTES:
                path.unlink()


@cache  # Once per process.
def _warn_unwritable(reason: str) -> None:
    log_warning(
        f"Cannot cache compiled code ({reason}), so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a writable directory."
    )
