"""Worker processes, for Python code that cannot release the GIL."""

import os
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Callable
from functools import cache
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import Any

import cloudpickle
import psutil
from joblib.externals.loky import ProcessPoolExecutor

from netsbi._utils.fingerprint import _is_library

_PARENT_POLL_SECONDS = 0.2
_IDLE_TIMEOUT_SECONDS = 300

_idle_pools: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
_registry_lock = threading.Lock()
# Starting a worker imports modules of loky that import each other, which fails in two threads.
_start_lock = threading.Lock()


def create_single_worker_pool(idle_timeout: float | None = None) -> ProcessPoolExecutor:
    """Return a pool of one process, which exits with this one or after `idle_timeout` seconds.

    The pool is loky's, which does not import the user's `__main__` again.
    """
    # loky replaces a worker whose memory has grown by 300 MB, as it does when a later job imports
    # torch. No job is lost by that.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    return ProcessPoolExecutor(
        max_workers=1,
        timeout=idle_timeout,
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
        env={"PYTHONHASHSEED": "0"},  # A plugin's result can depend on it, as gensim's does.
    )


def _exit_with_parent(parent_id: int) -> None:
    """End this worker when the run is killed, so that it does not compete with the rerun."""

    def poll_parent() -> None:
        while psutil.Process().ppid() == parent_id:
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=poll_parent, daemon=True).start()


def run_in_process[Result](job: Callable[[], Result]) -> Result:
    """Return `job()`, computed in an idle worker process, or in a new one if all are busy.

    The user's functions are sent with the current values of their globals, since their files may
    have changed or may not be importable.

    Raises:
        Exception: Whatever serializing or running `job` raises.
    """
    payload = _serialize_job(job)
    with _start_lock:
        try:
            pool = _idle_pools.get_nowait()
        except Empty:
            pool = create_single_worker_pool(_IDLE_TIMEOUT_SECONDS)
        future = pool.submit(_run_job, payload, os.getcwd())
    try:
        result = future.result()
    except BaseException:
        pool.shutdown(wait=False, kill_workers=True)
        raise
    _idle_pools.put(pool)
    return result


def _serialize_job(job: Callable[[], object]) -> bytes:
    with _registry_lock:
        registered_names = cloudpickle.list_registry_pickle_by_value()
        user_modules = [
            module
            for name, module in sys.modules.copy().items()
            # `vars` bypasses the `__getattr__` of lazy modules.
            if isinstance(module, ModuleType)
            and _is_user_file(vars(module).get("__file__"))
            and name == module.__name__
            and name not in registered_names
        ]
        for module in user_modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(job)
        finally:
            for module in user_modules:
                cloudpickle.unregister_pickle_by_value(module)


@cache
def _is_user_file(path: str | None) -> bool:
    return str(path).endswith(".py") and not _is_library({"__file__": path})


def _run_job(payload: bytes, working_directory: str) -> Any:
    os.chdir(working_directory)
    return pickle.loads(payload)()
