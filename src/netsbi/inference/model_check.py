"""The statistics of posterior predictive graphs whose size matches the network's.

A diffuse posterior predicts graphs of very different densities, so that nearly any value of any
statistic lies within their range. Conditioning on the node and edge counts removes that variance.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netsbi._utils.logging import log_message
from netsbi.errors import InputError, wrap_input_errors
from netsbi.features.check_statistics import (
    CHECK_STATISTICS,
    HistogramSizes,
    compute_check_features,
    get_histogram_sizes,
    split_check_features,
)
from netsbi.features.columns.tables import compute_column_histograms, compute_column_statistics
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.sequence import Graphs
from netsbi.inference.array_model import ArrayModel
from netsbi.inference.problem import Problem

if TYPE_CHECKING:
    import networkx as nx

type CheckFunction = Callable[[nx.Graph], float]

# The tolerances are fractions of the network's counts, and at least 1.
_NODE_TOLERANCE = 0.02
_EDGE_TOLERANCE = 0.05
_MIN_GRAPH_COUNT = 400
_MAX_GRAPH_COUNT = 2000
_MAX_BATCH_COUNT = 16


class CheckBudget(NamedTuple):
    """The number of graphs that a check aims to keep, and its limit on batches of that size."""

    graph_count: int
    max_batch_count: int


class HistogramBand(ArrayModel):
    """An observed histogram, and the 2.5%, 50% and 97.5% predictive quantiles of each bin."""

    observed: np.ndarray
    low: np.ndarray
    median: np.ndarray
    high: np.ndarray


class PredictiveSample(ArrayModel):
    """The network's statistics beside those of the matching predictive graphs.

    Attributes:
        names: The statistics: the 20 of every graph, those of its columns, then the user's.
        observed: Shape (statistics,).
        predicted: Shape (graphs, statistics).
        bands: The distributions `degree`, `shared_partners` and `distance`, and with directions
            `in_degree` and `out_degree`.
        simulated_count: The number of graphs that the matching ones were selected from.
        node_tolerance: The largest difference from the network's node count that matches.
        edge_tolerance: The same for the edge count.
    """

    names: list[str]
    observed: np.ndarray
    predicted: np.ndarray
    bands: dict[str, HistogramBand]
    simulated_count: int
    node_tolerance: int
    edge_tolerance: int


def simulate_predictive_sample(
    problem: Problem,
    draws: np.ndarray,
    user_checks: Mapping[str, CheckFunction],
    rng: np.random.Generator,
    budget: CheckBudget | None = None,
) -> PredictiveSample:
    """Simulate from `draws` until enough graphs match the network's size.

    The default `budget` depends on the network's size alone, so that the test is equally
    strict at every budget. If too few graphs match, the tolerances widen to admit the nearest ones.
    """
    default_count = int(np.clip(1e7 / problem.size, _MIN_GRAPH_COUNT, _MAX_GRAPH_COUNT))
    graph_count, max_batch_count = budget or CheckBudget(default_count, _MAX_BATCH_COUNT)
    log_message(f"{problem.model.name}: checking against {graph_count:,} predictive graphs.")
    observed = problem.observed.load()
    observed_counts = get_size_counts(observed)[0]
    histogram_sizes = get_histogram_sizes(observed)
    observed_row = _compute_features(observed, histogram_sizes, user_checks)[0]

    def simulate_table(features: Callable[[CsrGraphBatch], np.ndarray]) -> np.ndarray:
        graphs = problem.simulate(rng.choice(draws, graph_count), rng, features).graphs
        return graphs.compute_features(features)

    min_match_count = max(graph_count // 2, min(graph_count, _MIN_GRAPH_COUNT))
    tolerances = _choose_tolerances(
        simulate_table(get_size_counts), observed_counts, min_match_count / max_batch_count
    )

    def compute_matching_features(batch: CsrGraphBatch) -> np.ndarray:
        """Return one row per graph, which is NaN if the graph does not match."""
        is_match = np.all(np.abs(get_size_counts(batch) - observed_counts) <= tolerances, axis=1)
        matches = batch.take(np.flatnonzero(is_match))
        table = np.full((batch.graph_count, len(observed_row)), np.nan)
        if matches.graph_count:
            table[is_match] = _compute_features(matches, histogram_sizes, user_checks)
        return table

    tables: list[np.ndarray] = []
    while len(tables) < max_batch_count and sum(map(len, tables)) < 0.9 * graph_count:
        table = simulate_table(compute_matching_features)
        tables.append(table[~np.isnan(table[:, 0])])
    rows = np.vstack([observed_row, *tables])
    structure_width = len(CHECK_STATISTICS) + sum(histogram_sizes)
    features = split_check_features(rows[:, :structure_width], histogram_sizes)
    histograms = {name: getattr(features, name) for name in HistogramSizes._fields}
    remainder = rows[:, structure_width:]
    for name in compute_column_histograms(observed, histogram_sizes.degree):
        histograms[name], remainder = np.split(remainder, [histogram_sizes.degree], axis=1)
    statistics = np.hstack([features.statistics, remainder])
    return PredictiveSample(
        names=[*list_statistic_names(observed), *user_checks],
        observed=statistics[0],
        predicted=statistics[1:],
        bands={name: _compute_band(table) for name, table in histograms.items()},
        simulated_count=len(tables) * graph_count,
        node_tolerance=int(tolerances[0]),
        edge_tolerance=int(tolerances[1]),
    )


def list_statistic_names(observed: CsrGraphBatch) -> list[str]:
    """Return the names of the built-in statistics that a network is checked on."""
    return [*CHECK_STATISTICS, *compute_column_statistics(observed)]


def compute_user_statistics(
    batch: CsrGraphBatch, user_checks: Mapping[str, CheckFunction]
) -> np.ndarray:
    """Return the value of each user's statistic on each graph, shape (graphs, statistics).

    Raises:
        InputError: A function raises, or does not return a finite number.
    """
    table = np.zeros((batch.graph_count, len(user_checks)))
    for column, (name, function) in enumerate(user_checks.items()):
        with wrap_input_errors(f"The check {name!r}", Exception):
            # Each function gets its own copies, in case it modifies them.
            table[:, column] = [float(function(graph)) for graph in Graphs([batch])]
            if not np.isfinite(table[:, column]).all():
                raise InputError("it must return a finite number for every graph.")
    return table


def _compute_features(
    batch: CsrGraphBatch, sizes: HistogramSizes, user_checks: Mapping[str, CheckFunction]
) -> np.ndarray:
    return np.column_stack(
        [
            compute_check_features(batch, sizes),
            *compute_column_histograms(batch, sizes.degree).values(),
            *compute_column_statistics(batch).values(),
            compute_user_statistics(batch, user_checks),
        ]
    )


def compute_size_distances(counts: np.ndarray, observed_counts: np.ndarray) -> np.ndarray:
    """Return how many tolerances each row of node and edge counts is from `observed_counts`."""
    return np.max(np.abs(counts - observed_counts) / _get_base_tolerances(observed_counts), axis=1)


def _get_base_tolerances(observed_counts: np.ndarray) -> np.ndarray:
    return np.maximum(observed_counts * [_NODE_TOLERANCE, _EDGE_TOLERANCE], 1)


def get_size_counts(batch: CsrGraphBatch) -> np.ndarray:
    """Return each graph's node and edge count, shape (graphs, 2)."""
    return np.column_stack([batch.node_counts, batch.edge_counts])


def _choose_tolerances(
    pilot_counts: np.ndarray, observed_counts: np.ndarray, min_matches_per_batch: float
) -> np.ndarray:
    """Return the node and edge tolerances, widened if the pilot predicts too few matches."""
    tolerances = _get_base_tolerances(observed_counts)
    distances = np.sort(compute_size_distances(pilot_counts, observed_counts))
    # The pilot is one batch. It should give the minimum, with a 25% margin.
    required_count = min(round(1.25 * min_matches_per_batch), len(distances))
    return np.floor(tolerances * max(distances[required_count - 1], 1) + 1e-6)


def _compute_band(histograms: np.ndarray) -> HistogramBand:
    """Summarize a table whose first row is the network's."""
    low, median, high = np.quantile(histograms[1:], [0.025, 0.5, 0.975], axis=0)
    return HistogramBand(observed=histograms[0], low=low, median=median, high=high)
