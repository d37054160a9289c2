"""Filling the cache of machine code from a second process.

numba compiles under one lock, so threads cannot share that work. If both processes need the same
kernel, the cache makes one wait for the other.
"""

import atexit
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from netsbi._utils.directories import get_compiled_code_directory
from netsbi._utils.jit_cache import hash_toolchain
from netsbi._utils.source_hash import hash_source, hash_values
from netsbi._utils.threads import get_thread_count

_LAUNCHER = """
import pathlib, runpy, sys
runpy.run_path(sys.argv[1], run_name="__main__")
pathlib.Path(sys.argv[2]).touch()
"""


def start_background_compilation(script: Path) -> subprocess.Popen[bytes] | None:
    """Start a Python script that calls kernels, unless its kernels are cached or there is one core.

    The script only saves time. Its errors are not reported, since this process then compiles the
    kernels itself. It starts once per process, and is killed when this process exits.

    Returns:
        The script's process, or None if it was not started.
    """
    key = hash_values(hash_source(script), hash_toolchain())
    try:
        marker = get_compiled_code_directory() / f"{key}.done"
        if get_thread_count() == 1 or marker.exists():
            return None
        marker.parent.mkdir(parents=True, exist_ok=True)
        return _start_script(script, marker) if os.access(marker.parent, os.W_OK) else None
    except OSError:  # Without a cache, no machine code can pass between processes.
        return None


@cache
def _start_script(script: Path, marker: Path) -> subprocess.Popen[bytes]:
    """Run `script`, and create the file `marker` if it succeeds."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _LAUNCHER, script, marker],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    atexit.register(process.wait)  # Exit functions run in reverse order.
    atexit.register(process.kill)
    return process
