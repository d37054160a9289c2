"""Statistics of graphs whose edges are dated. A node is new in the period of its first edge."""

import numpy as np

from netsbi.features.columns import attachment, segments
from netsbi.features.columns.triangles import NO_WEDGE, find_wedge_times
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, MUTUAL, TIME, sum_by_node

_AGE_CLASS_COUNT = 4  # Whether an arc's source and its target are new.
_CLOSURE_CLASS_COUNT = 4
_DOUBLING_COUNT = 8
_ARRIVAL_BIN_COUNT = 8
_GAIN_BOUNDS = [1, 2, 3, 4, 6, 8, 12, 24]


def classify_arc_ages(history: attachment.DegreeHistory) -> np.ndarray:
    """Return, per arc, 2 if its source is older than the arc, plus 1 if its target is."""
    return 2 * (history.source_degrees > 0).astype(np.uint8) + (history.target_degrees > 0)


def _classify_closure(batch: CsrGraphBatch) -> np.ndarray:
    """Return whether an arc got a common neighbor before (0), with (1), after it (2) or never."""
    times = batch.arc_columns[TIME]
    wedge_times = find_wedge_times(batch, times)
    return np.sign(wedge_times - times) + 1 + (wedge_times == NO_WEDGE)


def _compute_fractions(batch: CsrGraphBatch, classes: np.ndarray, class_count: int) -> np.ndarray:
    counts = segments.count_by_class(batch.arc_offsets, classes, class_count)
    return counts / np.maximum(2 * batch.edge_counts, 1)[:, None]


def compute_date_statistics(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return the check statistics of a batch that has dates, one value per graph."""
    history = attachment.compute_degree_history(batch)
    table = attachment.tabulate_dated_gains(batch, history)
    ages = _compute_fractions(batch, classify_arc_ages(history), _AGE_CLASS_COUNT)
    closure = _compute_fractions(batch, _classify_closure(batch), _CLOSURE_CLASS_COUNT)
    return {
        "attachment_exponent": attachment.estimate_exponents(table).values,
        "edges_among_older": ages[:, 3],
        "edges_among_new": ages[:, 0],
        "closing_edges": closure[:, 0],
    }


def compute_date_features(batch: CsrGraphBatch) -> list[np.ndarray]:
    """Return blocks of feature columns, each with one row per graph."""
    times = batch.arc_columns[TIME]
    history = attachment.compute_degree_history(batch)
    ages = classify_arc_ages(history)
    closure = _classify_closure(batch)
    classes = ages * _CLOSURE_CLASS_COUNT + closure
    class_count = _AGE_CLASS_COUNT * _CLOSURE_CLASS_COUNT
    blocks = [
        _compute_fractions(batch, ages, _AGE_CLASS_COUNT),
        np.sqrt(_compute_fractions(batch, classes, class_count)),
    ]

    # All gains, those from a new partner that close no triangle, and those from an older one.
    is_partner_new = history.target_degrees == 0
    for arc_mask in (True, is_partner_new & (closure > 1), ~is_partner_new):
        table = attachment.tabulate_dated_gains(batch, history, arc_mask)
        gains, expected_gains = (
            attachment.merge_doublings(values, _DOUBLING_COUNT)
            for values in (table.degree_gains, attachment.compute_expected_gains(table))
        )
        blocks.append(attachment.estimate_exponents(table).values)
        blocks.append(np.log((gains + 0.5) / (expected_gains + 0.5)))

    source_logs = np.log1p(history.source_degrees, dtype=np.float32)
    target_logs = np.log1p(history.target_degrees, dtype=np.float32)
    # When the source arrived, as a fraction of the time up to the arc.
    arrival_ratios = (np.repeat(history.arrivals, batch.degrees) + 0.5) / (times + 0.5)
    for values in (source_logs, source_logs**2, source_logs * target_logs, arrival_ratios):
        sums = segments.sum_by_class(batch.arc_offsets, values, classes, class_count)
        blocks.append(sums.compute_means(pseudo_count=1)[:, 2 * _CLOSURE_CLASS_COUNT :])
    arrival_bins = np.minimum(arrival_ratios**2 * _ARRIVAL_BIN_COUNT, _ARRIVAL_BIN_COUNT - 1)
    aged_bins = ages * _ARRIVAL_BIN_COUNT + arrival_bins.astype(np.uint8)
    fractions = _compute_fractions(batch, aged_bins, _AGE_CLASS_COUNT * _ARRIVAL_BIN_COUNT)
    blocks.append(np.sqrt(fractions[:, 2 * _ARRIVAL_BIN_COUNT :]))
    if DIRECTION in batch.arc_columns:
        directed_ages = ages * (MUTUAL + 1) + batch.arc_columns[DIRECTION]
        blocks.append(_compute_fractions(batch, directed_ages, _AGE_CLASS_COUNT * (MUTUAL + 1)))
    return [*blocks, *_describe_nodes(batch, history)]


def _describe_nodes(batch: CsrGraphBatch, history: attachment.DegreeHistory) -> list[np.ndarray]:
    """Describe each node's edges on arrival and later, and how they relate to its arrival."""
    offsets = batch.node_offsets
    first_counts = sum_by_node(batch, history.source_degrees == 0)
    later_counts = batch.degrees - first_counts
    log_arrivals = np.log1p(history.arrivals)
    variables = [np.log1p(first_counts), np.log1p(later_counts), log_arrivals]
    return [
        segments.compute_root_histograms(offsets, first_counts, _GAIN_BOUNDS),
        segments.compute_root_histograms(offsets, later_counts, _GAIN_BOUNDS),
        segments.compute_means(offsets, history.arrivals),
        *(segments.compute_means(offsets, values) for values in variables),
        *(segments.compute_sds(offsets, values) for values in variables),
        *segments.compute_correlations(offsets, *variables),
    ]
