"""How well does the posterior of a snapshot predict the network's real history?

Usage: python benchmarks/studies/snapshot_history.py snapshot|dates FILE:TIME_COLUMN...

`discover` runs without the dates or with them. Histories are then simulated from its posterior, and
observed at the resolution of the real dates.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from resumable import run_missing_trials

import netsbi
from netsbi._utils.threads import limit_threads
from netsbi.features.columns.dates import compute_date_statistics
from netsbi.inference.problem import Problem, get_observed_columns
from netsbi.simulators.column_models import observe_columns
from netsbi.simulators.model_spec import build_model

DATED_SIMULATIONS = 3000
HISTORY_COUNT = 100
STATISTICS = {"exponent": "attachment_exponent", "older": "edges_among_older"}


def run_trial(path: str, time_column: str, uses_dates: bool) -> dict[str, object]:
    dated = netsbi.read_network(path, weight="none", time=time_column, time_form="dates")
    if uses_dates:
        result = netsbi.discover(dated, simulations=DATED_SIMULATIONS)
    else:
        result = netsbi.discover(path, weight="none")
    diagnostics = result.diagnostics
    model = observe_columns(build_model(diagnostics.model_spec), get_observed_columns(dated))
    problem = Problem(model, netsbi.Graphs([dated.batch]), diagnostics.simulated_node_count)
    rng = np.random.default_rng(0)
    histories = problem.simulate(rng.choice(result.draws.to_numpy(), HISTORY_COUNT), rng).graphs
    observed = compute_date_statistics(dated.batch)
    predicted = compute_date_statistics(histories.load())
    row = {
        "nodes": dated.nodes,
        "periods": dated.describe()["used"]["periods"],
        "simulations": result.content.simulations,
        "converged": result.converged,
        "fits": result.fits,
    }
    for key, name in STATISTICS.items():
        low, median, high = np.quantile(predicted[name], [0.025, 0.5, 0.975])
        row |= {
            f"{key}_observed": observed[name][0],
            f"{key}_median": median,
            f"{key}_low": low,
            f"{key}_high": high,
        }
    return row


if __name__ == "__main__":
    source = sys.argv[1]
    uses_dates = {"snapshot": False, "dates": True}[source]
    trials = {}
    for argument in sys.argv[2:]:
        path, _, time_column = argument.rpartition(":")
        stem = Path(path).name.partition(".")[0]
        name = Path(path).parent.name if stem == "edges" else stem
        trials[f"{name}: {source}"] = partial(run_trial, path, time_column, uses_dates)
    with limit_threads(1):
        run_missing_trials("snapshot_history", trials)
