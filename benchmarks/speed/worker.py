"""The process that runs the benchmarks on one revision, for regression.py.

Usage: python worker.py INTERNALS.py. Each input line is a JSON list of a method name of `Worker`
and its arguments. The method's return value is written as one line of JSON.
"""

import gc
import json
import os
import runpy
import sys
import time
from importlib import import_module
from types import SimpleNamespace


def get_cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Worker:
    """Imports the benchmarks lazily, because `main` first has to register `internals`."""

    def __init__(self) -> None:
        self.workloads = {}

    def prepare(self, keywords: list[str]) -> dict[str, str]:
        """Set up and warm up the workloads whose name has a keyword, and describe their work."""
        for name, create_workload in import_module("workloads").WORKLOAD_FACTORIES.items():
            if any(keyword in name for keyword in keywords):
                self.workloads[name] = create_workload()
        descriptions = {name: workload() for name, workload in self.workloads.items()}
        # Otherwise a full collection of the imported modules would add to arbitrary timings.
        gc.collect()
        gc.freeze()
        return descriptions

    def measure_seconds(self, name: str) -> float:
        """Return the CPU time of one call and its child processes, without waits for a core."""
        gc.collect()
        start = get_cpu_seconds()
        self.workloads[name]()
        return get_cpu_seconds() - start

    def measure_accuracy(self) -> dict[str, list[float]]:
        return import_module("accuracy").measure_accuracy()


def main(internals_path: str) -> None:
    responses = sys.stdout
    sys.stdout = sys.stderr
    internals = SimpleNamespace(**runpy.run_path(internals_path))
    sys.modules["internals"] = internals
    worker = Worker()
    with internals.limit_threads(1):
        for line in sys.stdin:
            method_name, *arguments = json.loads(line)
            print(json.dumps(getattr(worker, method_name)(*arguments)), file=responses, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
