"""Why does the attachment exponent of PAFit's coauthors differ from the published one?

Usage: python benchmarks/studies/attachment_estimators.py EDGES.csv

The file has the columns source, target and time. netsbi maximizes the likelihood of the exponent.
PAFit estimates one weight per degree, and fits a weighted line to their logarithms. This study
applies both to the network, and to replicates of its history in which the exponent is known.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from study import store_study

from netsbi.features.columns.attachment import estimate_exponents, tabulate_gains
from netsbi.graphs.columns import build_graph_from_records, rank_times

REPLICATE_COUNT = 40
ITERATION_COUNT = 500


def iter_periods(records: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the endpoints of each period's edges."""
    return (records[records[:, 2] == time, :2] for time in np.unique(records[:, 2]))


def estimate_by_likelihood(records: np.ndarray) -> tuple[float, float]:
    """Return netsbi's exponent and its standard error."""
    node_count = int(records[:, :2].max()) + 1
    batch = build_graph_from_records(node_count, records[:, :2], times=rank_times(records[:, 2]))
    [exponent], [standard_error] = estimate_exponents(tabulate_gains(batch))
    return exponent, standard_error


def estimate_by_regression(records: np.ndarray) -> float:
    """Regress log A(k) on log k, weighted by the gains, over the degrees that gained an edge."""
    degrees = np.zeros(records[:, :2].max() + 1, int)
    bin_count = np.bincount(records[:, :2].ravel()).max() + 1
    at_risk_rows = []
    gain_rows = []
    for endpoints in iter_periods(records):
        at_risk_rows.append(np.bincount(degrees, minlength=bin_count)[1:])
        gain_rows.append(np.bincount(degrees[endpoints.ravel()], minlength=bin_count)[1:])
        np.add.at(degrees, endpoints, 1)
    at_risk = np.array(at_risk_rows)
    period_gains = np.sum(gain_rows, axis=1)
    degree_gains = np.sum(gain_rows, axis=0)
    weights = np.ones(bin_count - 1)
    for _ in range(ITERATION_COUNT):
        exposures = period_gains / np.maximum(at_risk @ weights, 1e-12) @ at_risk
        weights = degree_gains / np.maximum(exposures, 1e-12)
    [bins] = np.nonzero(degree_gains)
    return np.polyfit(np.log(bins + 1), np.log(weights[bins]), 1, w=degree_gains[bins] ** 0.5)[0]


def redraw_history(records: np.ndarray, exponent: float, rng: np.random.Generator) -> np.ndarray:
    """Replace each existing node that a period involves by one drawn with weight k^exponent.

    A node keeps all of its edges of that period together, as an author does those of a paper.
    """
    degrees = np.zeros(records[:, :2].max() + 1, int)
    periods = []
    for period, endpoints in enumerate(iter_periods(records)):
        existing = np.unique(endpoints[degrees[endpoints] > 0])
        replacements = np.arange(len(degrees))
        if len(existing):
            weights = np.where(degrees > 0, degrees**exponent, 0)
            replacements[existing] = rng.choice(
                len(degrees), len(existing), replace=False, p=weights / weights.sum()
            )
        np.add.at(degrees, replacements[endpoints], 1)
        periods.append(np.column_stack([replacements[endpoints], np.full(len(endpoints), period)]))
    return np.concatenate(periods)


if __name__ == "__main__":
    records = pd.read_csv(sys.argv[1])[["source", "target", "time"]].to_numpy()
    exponent, standard_error = estimate_by_likelihood(records)
    rows = [
        {
            "history": "observed",
            "likelihood": exponent,
            "likelihood_sd": standard_error,
            "regression": estimate_by_regression(records),
        }
    ]
    rng = np.random.default_rng(0)
    for true_exponent in (0.65, 1.05):
        replicates = [redraw_history(records, true_exponent, rng) for _ in range(REPLICATE_COUNT)]
        by_likelihood = [estimate_by_likelihood(replicate)[0] for replicate in replicates]
        by_regression = [estimate_by_regression(replicate) for replicate in replicates]
        rows.append(
            {
                "history": f"{REPLICATE_COUNT} replicates with exponent {true_exponent}",
                "likelihood": np.mean(by_likelihood),
                "likelihood_sd": np.std(by_likelihood, ddof=1),
                "regression": np.mean(by_regression),
                "regression_sd": np.std(by_regression, ddof=1),
            }
        )
    store_study("attachment_estimators", rows)
