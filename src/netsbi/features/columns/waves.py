"""Statistics of the changes between waves. Sums run over all pairs of consecutive waves."""

import itertools
from collections.abc import Iterator

import numpy as np

from netsbi.features.columns import attachment, segments
from netsbi.features.columns.direction import count_directed_degrees
from netsbi.features.columns.triangles import count_two_paths
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.graphs.columns import DIRECTION, INCOMING, OUTGOING, get_waves, sum_by_node

# The classes of `classify_changes`. Class 0 is an arc that neither wave has.
_CREATED = 1
_DISSOLVED = 2
CHANGE_CLASS_COUNT = 4
_CHANGE_BOUNDS = [1, 2, 3, 5, 8]

# The first indices of `_describe_arcs`.
_HAS_COMMON_NEIGHBOR = 0
_IS_RETURNED = 1
_HAS_TRANSITIVE_PATH = 2


def classify_changes(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return, per stored arc, 2 if the earlier wave has it, plus 1 if the later wave has it."""
    return 2 * (before & OUTGOING) + (after & OUTGOING)


def _describe_arcs(batch: CsrGraphBatch, codes: np.ndarray) -> Iterator[np.ndarray]:
    """Yield properties of each stored arc's surroundings in one wave, which may lack the arc."""
    paths = count_two_paths(batch, codes)
    degrees = count_directed_degrees(batch, codes)
    sources, targets = batch.to_edge_index()
    is_present = codes & OUTGOING
    is_returned = codes & INCOMING != 0
    yield paths.common > 0
    if DIRECTION in batch.arc_columns:
        yield is_returned
        yield paths.transitive > 0
        yield paths.cyclic > 0
        yield (paths.transitive > 0) & ~is_returned
        yield (paths.cyclic > 0) & ~is_returned
        yield (paths.common > 0) & ~is_returned
        yield np.sign(paths.transitive - paths.cyclic)
        yield np.log1p(degrees.in_degrees[sources] - is_returned)
        yield np.log1p(degrees.out_degrees[targets] - is_returned)
    yield np.log1p(paths.common)
    yield np.log1p(degrees.out_degrees[sources] - is_present)
    yield np.log1p(degrees.in_degrees[targets] - is_present)


def _sum_changes(batch: CsrGraphBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the count of each class of change, and each property's means before and after it.

    The shapes are (graphs, classes), and twice (properties, graphs, classes).
    """
    waves = get_waves(batch)
    changes = [classify_changes(before, after) for before, after in itertools.pairwise(waves)]
    counts = sum(
        segments.count_by_class(batch.arc_offsets, classes, CHANGE_CLASS_COUNT)
        for classes in changes
    )

    def sum_properties(properties: list[np.ndarray], classes: np.ndarray) -> list[np.ndarray]:
        return [
            segments.sum_by_class(batch.arc_offsets, values, classes, CHANGE_CLASS_COUNT).sums
            for values in properties
        ]

    sums_before = []
    sums_after = []
    for index, codes in enumerate(waves):
        properties = list(_describe_arcs(batch, codes))
        if index > 0:
            sums_after.append(sum_properties(properties, changes[index - 1]))
        if index < len(changes):
            sums_before.append(sum_properties(properties, changes[index]))
    divisors = np.maximum(counts, 1)
    return (
        np.asarray(counts),
        np.sum(sums_before, axis=0) / divisors,
        np.sum(sums_after, axis=0) / divisors,
    )


def compute_wave_statistics(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return the check statistics of a batch that has waves, one value per graph."""
    counts, means_before, means_after = _sum_changes(batch)
    is_directed = DIRECTION in batch.arc_columns
    arcs_per_edge = 1 if is_directed else 2
    statistics = {
        "created_edges": counts[:, _CREATED] / arcs_per_edge,
        "dissolved_edges": counts[:, _DISSOLVED] / arcs_per_edge,
        "attachment_exponent": attachment.estimate_exponents(
            attachment.tabulate_gains(batch)
        ).values,
        "closing_edges": means_before[_HAS_COMMON_NEIGHBOR][:, _CREATED],
        "new_edges_in_triangles": means_after[_HAS_COMMON_NEIGHBOR][:, _CREATED],
    }
    if is_directed:
        statistics["returning_arcs"] = means_before[_IS_RETURNED][:, _CREATED]
        statistics["transitive_arcs"] = means_before[_HAS_TRANSITIVE_PATH][:, _CREATED]
    return statistics


def compute_wave_features(batch: CsrGraphBatch) -> list[np.ndarray]:
    """Return blocks of feature columns, each with one row per graph."""
    counts, means_before, means_after = _sum_changes(batch)
    blocks = [
        np.log1p(counts),
        *means_before[:, :, _CREATED:],
        *means_after[:, :, _CREATED:],
        attachment.estimate_exponents(attachment.tabulate_gains(batch)).values,
    ]
    waves = get_waves(batch)
    for before, after in itertools.pairwise(waves):
        classes = classify_changes(before, after)
        blocks.append(
            np.log1p(segments.count_by_class(batch.arc_offsets, classes, CHANGE_CLASS_COUNT))
        )
    classes = classify_changes(waves[0], waves[1])
    for change in (_CREATED, _DISSOLVED):
        node_changes = sum_by_node(batch, classes == change)
        blocks.append(
            segments.compute_root_histograms(batch.node_offsets, node_changes, _CHANGE_BOUNDS)
        )
    return blocks
