"""The numba decorators that netsbi uses."""

from collections.abc import Callable

from numba.core.dispatcher import Dispatcher

from netsbi._utils.jit_cache import CachedDispatcher
from netsbi._utils.jit_linking import CalleeDispatcher

_DEFAULT_OPTIONS: dict[str, object] = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def jit_inline(function: Callable[..., object]) -> Dispatcher:
    """Decorate a small function that only compiled code calls.

    It cannot allocate, because reference counting is disabled.
    """
    return CalleeDispatcher(function, {}, _DEFAULT_OPTIONS | {"forceinline": True, "_nrt": False})


def jit_internal(function: Callable[..., object]) -> Dispatcher:
    """Decorate any other function that only compiled code calls. It is cached with its callers."""
    return CalleeDispatcher(function, {}, _DEFAULT_OPTIONS)


def jit_cached(function: Callable[..., object], **options: object) -> Dispatcher:
    """Compile `function` on first call to run without the GIL, and cache the machine code on disk.

    Args:
        function: A function in numba's nopython subset.
        options: Further options for `numba.njit`.
    """
    return CachedDispatcher(function, {}, _DEFAULT_OPTIONS | {"nogil": True} | options)
