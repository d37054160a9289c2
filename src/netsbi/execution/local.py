"""The back end that runs jobs in worker processes on this machine."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from functools import partial

from joblib.externals.loky import ProcessPoolExecutor

from netsbi._utils.processes import create_single_worker_pool


class LocalExecutor(Executor):
    """A process pool in which a crash fails only the job that caused it.

    A shared pool fails all pending jobs when one worker dies, so each worker is a pool of its own,
    driven by a thread. The pools are loky's, which serializes classes defined in a notebook and
    does not import the user's `__main__` again. The future of a job whose process died raises
    `BrokenExecutor`.
    """

    def __init__(self, worker_count: int) -> None:
        self._threads = ThreadPoolExecutor(worker_count)
        self._pools: dict[int, ProcessPoolExecutor] = {}  # Keyed by the driving thread's id.
        self._lock = threading.Lock()
        self._is_cancelled = False

    def submit[**Arguments, Result](
        self,
        function: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        return self._threads.submit(self._run_in_worker, partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the workers. `cancel_futures` also kills running jobs, which can take hours."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._is_cancelled = True
            pools = list(self._pools.values())
        for pool in pools:
            pool.shutdown(wait=wait, kill_workers=cancel_futures)

    def _run_in_worker[Result](self, job: Callable[[], Result]) -> Result:
        thread_id = threading.get_ident()
        with self._lock:
            if self._is_cancelled:
                raise CancelledError
            if thread_id not in self._pools:
                self._pools[thread_id] = create_single_worker_pool()
            future = self._pools[thread_id].submit(job)
        try:
            return future.result()
        except BrokenExecutor as error:
            with self._lock:
                del self._pools[thread_id]
            raise BrokenExecutor("its process crashed or ran out of memory") from error
