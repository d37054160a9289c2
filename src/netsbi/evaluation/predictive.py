"""The overall test of whether a model can produce a network, from posterior predictive graphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

MISFIT_LEVEL = 0.01
# Each of these must also lie within its own 99.6% interval, whatever the overall p-value.
STRUCTURAL_STATISTICS = (
    "assortativity",
    "modularity",
    "four_cycles",
    "max_core",
    "degree_1",
    "mean_distance",
    "largest_component",
)
_STRUCTURAL_TAIL_FRACTION = 0.002
STATISTIC_LABELS = {
    "mean_degree": "mean degree",
    "degree_sd": "degree SD",
    "degree_entropy": "degree entropy",
    "triangles": "triangles",
    "two_shell": "2-shell size",
    "distance_3": "pairs at distance 3",
    "transitivity": "transitivity",
    "mean_clustering": "mean clustering",
    "max_degree": "maximum degree",
    "nodes": "observed nodes",
    "isolated": "isolated nodes",
    "spectral_gap": "spectral gap",
    "components": "components",
    "assortativity": "degree assortativity",
    "modularity": "modularity",
    "four_cycles": "4-cycles",
    "max_core": "maximum core",
    "degree_1": "nodes of degree 1",
    "mean_distance": "mean distance",
    "largest_component": "largest component",
    "mutual_dyads": "mutual pairs",
    "asymmetric_dyads": "one-way pairs",
    "in_degree_sd": "in-degree SD",
    "out_degree_sd": "out-degree SD",
    "max_in_degree": "maximum in-degree",
    "max_out_degree": "maximum out-degree",
    "in_degree_0": "nodes of in-degree 0",
    "out_degree_0": "nodes of out-degree 0",
    "in_out_correlation": "in- and out-degree correlation",
    "attachment_exponent": "attachment exponent",
    "edges_among_older": "edges between older nodes",
    "edges_among_new": "edges between new nodes",
    "closing_edges": "new edges that close a triangle",
    "created_edges": "created edges",
    "dissolved_edges": "dissolved edges",
    "new_edges_in_triangles": "new edges in a triangle",
    "returning_arcs": "new arcs that return one",
    "transitive_arcs": "new arcs that are transitive",
}

# A value is far outside the predicted range if it passes an end by this fraction of the range.
# For a normal statistic and 400 to 2,000 graphs, that is 6 to 7 SD from the mean.
_FAR_OUTSIDE_FRACTION = 0.5
_MAX_DEVIATION_RATIO = 30  # Keeps the reported deviation finite if the predictions are constant.


def get_statistic_label(name: str) -> str:
    """Return the readable label of a built-in statistic, or the name of a user's statistic."""
    label = re.sub(r"^assortativity:", "assortativity by ", name)
    return STATISTIC_LABELS.get(name, re.sub(r"^triad_(\d{3}[CDTU]?)$", r"\1 triads", label))


@dataclass(frozen=True)
class PredictiveCheckResult:
    """The outcome of `run_global_rank_test`.

    Attributes:
        checks: One row per statistic, with the columns `observed`, `median`, `low` and `high` (the
            95% predictive interval), `inside`, `deviation` (in SDs), `direction` and `fails`.
        p_value: The p-value of the overall test.
    """

    checks: pd.DataFrame
    p_value: float

    @property
    def fits(self) -> bool:
        return not self.checks["fails"].any()

    def describe_failures(self) -> list[str]:
        """Return one sentence per statistic that causes a misfit, the largest deviation first."""
        failed = self.checks[self.checks["fails"]]
        return [
            f"{get_statistic_label(str(name))}: {_format_value(row['observed'])} in the network is "
            f"{row['direction']} than the model's {_format_value(row['median'])} "
            f"(95%: {_format_value(row['low'])} to {_format_value(row['high'])})"
            for name, row in failed.sort_values("deviation", key=abs, ascending=False).iterrows()
        ]


def run_global_rank_test(
    observed: np.ndarray, predicted: np.ndarray, names: Sequence[str]
) -> PredictiveCheckResult:
    """Rank the observed graph among predictive graphs by its most extreme statistic.

    This is the global rank test of Myllymäki et al. (2017), with one addition: a graph with a
    statistic far outside the predicted range ranks first, however many graphs tie with it.
    Besides the overall test, each of `STRUCTURAL_STATISTICS` has a test of its own.

    Args:
        observed: The observed statistics, shape (statistics,).
        predicted: The statistics of the predictive graphs, shape (graphs, statistics).
        names: The name of each statistic.
    """
    table = np.vstack([observed, predicted])
    tail_ranks = np.minimum(_rank_columns(table), _rank_columns(-table))
    margin = _FAR_OUTSIDE_FRACTION * np.ptp(predicted, axis=0)
    is_far_outside = (observed < predicted.min(axis=0) - margin) | (
        observed > predicted.max(axis=0) + margin
    )
    p_value = 1 / len(table) if is_far_outside.any() else _compute_p_value(table, tail_ranks)
    # An overall misfit is attributed to the most extreme statistic, and to all below 1%.
    is_extreme = tail_ranks[0] <= max(0.005 * len(table), tail_ranks[0].min())
    is_structural_outlier = np.isin(names, STRUCTURAL_STATISTICS) & (
        tail_ranks[0] <= max(_STRUCTURAL_TAIL_FRACTION * len(table), 1)
    )
    low, median, high = np.quantile(predicted, [0.025, 0.5, 0.975], axis=0)
    sd = np.maximum(predicted.std(axis=0), table.std(axis=0) / _MAX_DEVIATION_RATIO + 1e-9)
    checks = pd.DataFrame(
        {
            "observed": observed,
            "median": median,
            "low": low,
            "high": high,
            "inside": (low <= observed) & (observed <= high),
            "deviation": (observed - median) / sd,
            "direction": np.where(observed > median, "higher", "lower"),
            "fails": (is_extreme & (p_value <= MISFIT_LEVEL)) | is_structural_outlier,
        },
        index=pd.Index(names, name="statistic"),
    )
    return PredictiveCheckResult(checks, p_value)


def _format_value(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _compute_p_value(table: np.ndarray, tail_ranks: np.ndarray) -> float:
    """Return the fraction of rows that are at least as extreme as row 0.

    Rows are ordered by their lowest tail rank, with two rules for ties. The largest deviation in
    SDs detects one gross failure, and the further ranks detect many at once. Each row gets the
    earlier of its two positions.
    """
    lowest_ranks = tail_ranks.min(axis=1)
    deviations = np.abs(table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9)
    largest_deviations = np.where(tail_ranks == lowest_ranks[:, None], deviations, 0).max(axis=1)
    positions = np.minimum(
        _rank_rows(np.column_stack([lowest_ranks, -largest_deviations])),
        _rank_rows(np.sort(tail_ranks, axis=1)),
    )
    return float(np.mean(positions <= positions[0]))


def _rank_columns(table: np.ndarray) -> np.ndarray:
    """Return, for each cell, the number of cells in its column that are not larger."""
    return pd.DataFrame(table).rank(method="max").to_numpy()


def _rank_rows(keys: np.ndarray) -> np.ndarray:
    """Return, for each row, the number of rows that are not later in lexicographic order."""
    _, inverse, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    return counts.cumsum()[inverse.ravel()]
