"""Running a study one trial at a time, so that an interrupted run continues where it stopped."""

import time
from collections.abc import Callable, Mapping

import pandas as pd
from study import STUDIES_DIRECTORY, store_study

type Trial = Callable[[], Mapping[str, object]]


def run_missing_trials(name: str, trials: Mapping[str, Trial], prefix: str = "") -> None:
    """Run the trials that reports/studies/NAME.csv lacks, and store the table after each.

    Only trials whose key starts with `prefix` run. A row has its key as `trial`, and the process
    time of the trial as `cpu_seconds`.
    """
    path = STUDIES_DIRECTORY / f"{name}.csv"
    stored = pd.read_csv(path, dtype={"commit": "str"}).to_dict("records") if path.exists() else []
    rows = {row["trial"]: row for row in stored}
    for key, run_trial in trials.items():
        if key.startswith(prefix) and key not in rows:
            start_time = time.process_time()
            measurements = run_trial()
            seconds = time.process_time() - start_time
            rows[key] = {"trial": key, **measurements, "cpu_seconds": seconds}
            store_study(name, rows.values())
