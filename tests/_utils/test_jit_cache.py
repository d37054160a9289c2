import importlib
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import numba
import pytest
from numba.core.codegen import JITCPUCodegen

from netsbi._utils import directories, jit_cache
from netsbi._utils.jit import jit_cached

KERNEL_SOURCE = """
from example_callee import get_offset

def add_offset(value):
    return value + get_offset()

def make_multiplier(factor):
    return lambda value: value * factor
"""
CALLEE_SOURCE = """
from netsbi._utils.jit import jit_inline

@jit_inline
def get_offset():
    return {offset}
"""


@pytest.fixture(autouse=True)
def entry_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path / "numba" / "netsbi"


@pytest.fixture
def import_example(tmp_path, monkeypatch):
    """Return a function that installs the example modules in a directory, and imports them anew."""

    def install_and_import(offset=1, directory_name="install"):
        directory = tmp_path / directory_name
        directory.mkdir(exist_ok=True)
        (directory / "example_kernel.py").write_text(KERNEL_SOURCE)
        (directory / "example_callee.py").write_text(CALLEE_SOURCE.format(offset=offset))
        monkeypatch.syspath_prepend(directory)
        for name in ("example_kernel", "example_callee"):
            sys.modules.pop(name, None)
        return importlib.import_module("example_kernel")

    return install_and_import


def call_kernel(module):
    """Return `add_offset(10)` from a new dispatcher, and whether its code came from the cache."""
    kernel = jit_cached(module.add_offset)
    return kernel(10), bool(kernel.stats.cache_hits)


def test_identical_source_in_another_directory_reuses_the_entry(import_example):
    assert call_kernel(import_example()) == (11, False)
    assert call_kernel(import_example(directory_name="copy")) == (11, True)


def test_an_edit_to_a_callee_recompiles_and_writes_nothing_to_the_install(import_example):
    assert call_kernel(import_example(offset=1)) == (11, False)
    assert call_kernel(import_example(offset=2)) == (12, False)
    assert {path.suffix for path in Path("install").rglob("*")} == {".py"}


def test_an_upgrade_after_import_does_not_store_old_code_as_new(import_example):
    old_kernel = jit_cached(import_example(offset=1).add_offset)
    new_module = import_example(offset=2)
    assert old_kernel(10) == 11
    assert call_kernel(new_module) == (12, False)


def test_closures_over_different_values_have_different_entries(import_example):
    make_multiplier = import_example().make_multiplier
    assert [jit_cached(make_multiplier(factor))(10) for factor in (2, 3, 2)] == [20, 30, 20]


def test_each_cpu_type_has_its_own_entry(import_example, entry_directory, monkeypatch):
    module = import_example()
    call_kernel(module)
    with monkeypatch.context() as patch:
        patch.setattr(JITCPUCodegen, "magic_tuple", lambda self: ("x86_64", "other CPU", ""))
        assert call_kernel(module) == (11, False)
    assert len(list(entry_directory.glob("*.bin"))) == 2
    assert call_kernel(module) == (11, True)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-50], lambda data: data[:500] + bytes(50) + data[550:]],
    ids=["empty", "truncated", "zeroed"],
)
def test_a_damaged_entry_is_replaced(import_example, entry_directory, damage):
    module = import_example()
    call_kernel(module)
    [path] = entry_directory.glob("*.bin")
    path.write_bytes(damage(path.read_bytes()))
    assert call_kernel(module) == (11, False)
    assert call_kernel(module) == (11, True)


def test_kernels_run_without_a_writable_cache(import_example, monkeypatch, capsys):
    Path("file").touch()  # Unlike a permission, this also stops root.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("file").absolute()))
    jit_cache._warn_unwritable.cache_clear()
    module = import_example()
    assert [call_kernel(module), call_kernel(module)] == [(11, False), (11, False)]
    assert capsys.readouterr().err.count("Cannot cache compiled code") == 1


def test_without_a_home_nothing_is_written_to_the_working_directory(import_example, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(directories.platformdirs, "user_cache_path", lambda name: Path("~", name))
    assert call_kernel(import_example()) == (11, False)
    assert os.listdir() == ["install"]


def test_threads_leave_the_numba_configuration_unchanged(import_example):
    module = import_example()
    expected_directory = numba.config.CACHE_DIR
    with ThreadPoolExecutor(4) as pool:
        kernels = list(pool.map(jit_cached, [module.add_offset] * 8))
    assert expected_directory == numba.config.CACHE_DIR
    assert [kernel(10) for kernel in kernels] == [11] * 8
    assert sorted(os.listdir()) == ["install", "numba"]


def test_the_least_recently_used_entries_are_evicted(import_example, entry_directory, monkeypatch):
    monkeypatch.setattr(jit_cache, "MAX_CACHE_BYTES", 250)
    entry_directory.mkdir(parents=True)
    paths = [entry_directory / f"{index:020}.bin" for index in range(4)]
    paths.append(entry_directory / "notes.bin")
    for path, modification_time in zip(paths, [40, 10, 30, 20, 0], strict=True):
        path.write_bytes(bytes(100))
        os.utime(path, (modification_time, modification_time))
    call_kernel(import_example())
    assert [path.exists() for path in paths] == [True, False, True, False, True]


def test_a_kernel_that_another_process_is_compiling_is_loaded(import_example, entry_directory):
    module = import_example()
    call_kernel(module)
    [path] = entry_directory.glob("*.bin")
    content = path.read_bytes()
    path.unlink()
    lock = filelock.FileLock(path.with_suffix(".lock"), thread_local=False)
    lock.acquire()

    def finish_compilation():
        path.write_bytes(content)
        lock.release()

    threading.Timer(0.3, finish_compilation).start()
    assert call_kernel(module) == (11, True)


def test_a_lock_that_is_never_released_times_out(import_example, entry_directory, monkeypatch):
    monkeypatch.setattr(jit_cache, "_LOCK_TIMEOUT_SECONDS", 0.05)
    module = import_example()
    call_kernel(module)
    [path] = entry_directory.glob("*.bin")
    path.unlink()
    with ThreadPoolExecutor(1) as pool, filelock.FileLock(path.with_suffix(".lock")):
        assert pool.submit(call_kernel, module).result() == (11, False)
