"""The attachment curve: the rate at which nodes gain edges, as a function of their degree.

In each period, the ends of new edges that fall on existing nodes are modeled as draws of a node
with weight A(k), where k is its degree at the start of the period (Pham et al. 2015). The exponent
is the maximum-likelihood α of A(k) = k^α. Nodes of degree 0 take no part.
"""

from typing import NamedTuple

import numpy as np

from netsbi._utils.jit import jit_cached
from netsbi.features.columns import segments
from netsbi.graphs.array_types import FloatArray, IntArray
from netsbi.graphs.batch import CsrArrays, CsrGraphBatch
from netsbi.graphs.columns import TIME, get_waves, sum_by_node

# The lower bounds of the degree bins: 0, then four per doubling. Each power of 2 starts a bin.
_BIN_BOUNDS = np.unique([0, *np.ceil(2 ** (np.arange(85) / 4) - 1e-9)]).astype(np.int64)
_LOG_DEGREES = np.log((_BIN_BOUNDS[1:-1] + _BIN_BOUNDS[2:] - 1) / 2)
_NEWTON_STEP_COUNT = 8
_MAX_ABSOLUTE_EXPONENT = 4.0
_CURVE_ITERATION_COUNT = 100


class DegreeHistory(NamedTuple):
    """The degrees of dated graphs at the start of each period.

    Attributes:
        source_degrees: Per arc, that of its source in the arc's period.
        target_degrees: The same for its target.
        arrivals: Per node, the period of its first edge, or 0 if it has none.
        at_risk: The number of nodes in each degree bin, shape (graphs, periods, bins).
    """

    source_degrees: IntArray
    target_degrees: IntArray
    arrivals: IntArray
    at_risk: FloatArray


class AttachmentTable(NamedTuple):
    """The sufficient statistics of the curve. The bin of degree 0 is omitted.

    Attributes:
        at_risk: The number of nodes, shape (graphs, periods, bins).
        period_gains: The edge ends that those nodes gained, shape (graphs, periods).
        degree_gains: The same gains, shape (graphs, bins).
    """

    at_risk: np.ndarray
    period_gains: np.ndarray
    degree_gains: np.ndarray


class ExponentEstimates(NamedTuple):
    """One maximum-likelihood exponent and its standard error per graph."""

    values: np.ndarray
    standard_errors: np.ndarray


class AttachmentCurves(NamedTuple):
    """Curves over the degrees 1, 2 to 3, 4 to 7 and so on, each of shape (graphs, doublings).

    Attributes:
        rates: A(k) relative to that of the average node, or NaN where no node had such a degree.
        gains: The number of gained edge ends behind each rate.
    """

    rates: np.ndarray
    gains: np.ndarray


def _get_degree_bins(batch: CsrGraphBatch) -> np.ndarray:
    """Return the bin of each degree up to the batch's maximum."""
    degrees = np.arange(int(batch.degrees.max(initial=1)) + 1)
    return np.searchsorted(_BIN_BOUNDS, degrees, side="right") - 1


@jit_cached
def _write_history(batch: CsrArrays, times: IntArray, bins: IntArray, out: DegreeHistory) -> None:
    graph_count, period_count, bin_count = out.at_risk.shape
    for row in range(graph_count):
        first_node = batch.node_offsets[row]
        first_arc = batch.arc_offsets[row]
        node_count = batch.node_offsets[row + 1] - first_node
        # Each period has a linked list of its arcs.
        last_arcs = np.full(period_count, -1, np.int64)
        previous_arcs = np.full(batch.arc_offsets[row + 1] - first_arc, -1, np.int64)
        sources = np.full(len(previous_arcs), -1, np.int64)
        arc = 0
        for u in range(node_count):
            for _ in range(batch.degrees[first_node + u]):
                sources[arc] = u
                previous_arcs[arc] = last_arcs[times[first_arc + arc]]
                last_arcs[times[first_arc + arc]] = arc
                arc += 1
        degrees = np.full(node_count, 0, np.int64)
        bin_sizes = np.full(bin_count, 0, np.int64)
        for period in range(period_count):
            for index in range(1, bin_count):
                out.at_risk[row, period, index] = bin_sizes[index]
            arc = last_arcs[period]
            while arc >= 0:
                out.source_degrees[first_arc + arc] = degrees[sources[arc]]
                out.target_degrees[first_arc + arc] = degrees[batch.neighbors[first_arc + arc]]
                arc = previous_arcs[arc]
            arc = last_arcs[period]
            while arc >= 0:
                u = sources[arc]
                if degrees[u] == 0:
                    out.arrivals[first_node + u] = period
                bin_sizes[bins[degrees[u]]] -= 1
                degrees[u] += 1
                bin_sizes[bins[degrees[u]]] += 1
                arc = previous_arcs[arc]


def compute_degree_history(batch: CsrGraphBatch) -> DegreeHistory:
    """Replay the periods of a batch that has the column `TIME`."""
    times = batch.arc_columns[TIME]
    bins = _get_degree_bins(batch)
    history = DegreeHistory(
        source_degrees=np.zeros(len(times), np.int32),
        target_degrees=np.zeros(len(times), np.int32),
        arrivals=np.zeros(len(batch.degrees), np.int32),
        at_risk=np.zeros((batch.graph_count, int(times.max(initial=0)) + 1, bins[-1] + 1)),
    )
    _write_history(batch.arrays, times, bins, history)
    return history


def tabulate_dated_gains(
    batch: CsrGraphBatch, history: DegreeHistory, arc_mask: np.ndarray | bool = True
) -> AttachmentTable:
    """Count the gains of the arcs' sources, for the arcs of `arc_mask`."""
    _, period_count, bin_count = history.at_risk.shape
    is_gain = (history.source_degrees > 0) & arc_mask
    periods = batch.arc_columns[TIME]
    bins = _get_degree_bins(batch)[history.source_degrees]
    return AttachmentTable(
        at_risk=history.at_risk[:, :, 1:],
        period_gains=segments.sum_by_class(batch.arc_offsets, is_gain, periods, period_count).sums,
        degree_gains=segments.sum_by_class(batch.arc_offsets, is_gain, bins, bin_count).sums[:, 1:],
    )


def tabulate_gains(batch: CsrGraphBatch) -> AttachmentTable:
    """Count the gains in a batch that has dates or waves."""
    waves = get_waves(batch)
    if not waves:
        return tabulate_dated_gains(batch, compute_degree_history(batch))
    degree_bins = _get_degree_bins(batch)
    transitions = []
    for index in range(len(waves) - 1):
        bins = degree_bins[sum_by_node(batch, waves[index] != 0)]
        gains = sum_by_node(batch, (waves[index] == 0) & (waves[index + 1] != 0))
        transitions.append(
            segments.sum_by_class(batch.node_offsets, gains, bins, degree_bins[-1] + 1)
        )
    gains = np.stack([transition.sums[:, 1:] for transition in transitions], axis=1)
    at_risk = np.stack([transition.counts[:, 1:] for transition in transitions], axis=1)
    return AttachmentTable(at_risk, gains.sum(axis=2), gains.sum(axis=1))


def estimate_exponents(table: AttachmentTable) -> ExponentEstimates:
    """Maximize the likelihood by Newton's method. A graph without information gets 0."""
    log_degrees = _LOG_DEGREES[: table.at_risk.shape[2]]
    powers = log_degrees[:, None] ** np.arange(3)
    exponents = np.zeros(len(table.at_risk))
    for _ in range(_NEWTON_STEP_COUNT):
        weights = np.exp(exponents[:, None] * log_degrees)
        moments = table.at_risk @ (weights[:, :, None] * powers)
        totals = np.maximum(moments[:, :, 0], 1e-300)
        means = moments[:, :, 1] / totals
        variances = moments[:, :, 2] / totals - means**2
        scores = table.degree_gains @ log_degrees - np.sum(table.period_gains * means, axis=1)
        information = np.sum(table.period_gains * variances, axis=1).clip(min=1e-3)
        exponents += np.clip(scores / information, -0.75, 0.75)
        exponents = exponents.clip(-_MAX_ABSOLUTE_EXPONENT, _MAX_ABSOLUTE_EXPONENT)
    return ExponentEstimates(exponents, 1 / np.sqrt(information))


def merge_doublings(values: np.ndarray, doubling_count: int) -> np.ndarray:
    """Sum the last axis, of degree bins, by doubling. The last doubling has all larger degrees."""
    doublings = np.log2(_BIN_BOUNDS[1 : values.shape[-1] + 1]).astype(int)
    return values @ np.eye(doubling_count)[np.minimum(doublings, doubling_count - 1)]


def compute_expected_gains(table: AttachmentTable) -> np.ndarray:
    """Return the gains per degree bin if all nodes had the same weight, shape (graphs, bins)."""
    gains_per_node = table.period_gains / np.maximum(table.at_risk.sum(axis=2), 1)
    return (gains_per_node[:, None] @ table.at_risk)[:, 0]


def estimate_curves(table: AttachmentTable, doubling_count: int) -> AttachmentCurves:
    """Estimate one weight per doubling of the degree, by the minorize-maximize algorithm."""
    at_risk = merge_doublings(table.at_risk, doubling_count)
    gains = merge_doublings(table.degree_gains, doubling_count)
    rates = np.ones_like(gains)
    for _ in range(_CURVE_ITERATION_COUNT):
        totals = np.maximum((at_risk @ rates[:, :, None])[:, :, 0], 1e-12)
        exposures = ((table.period_gains / totals)[:, None] @ at_risk)[:, 0]
        rates = gains / np.maximum(exposures, 1e-12)
    expected_gains = merge_doublings(compute_expected_gains(table), doubling_count)
    mean_rates = np.sum(rates * expected_gains, axis=1) / np.maximum(gains.sum(axis=1), 1)
    rates /= np.maximum(mean_rates, 1e-12)[:, None]
    return AttachmentCurves(np.where(expected_gains > 0, rates, np.nan), gains)
