"""Assortativity by node attributes, and the relation of attributes to degrees.

For both kinds of attribute, assortativity is 1 minus the mean dissimilarity across edges, over the
mean between two independent edge ends (Newman 2003). Dissimilarity is 1 between different
categories, or the squared difference of two numbers. Edges at a missing value are skipped.
"""

from collections.abc import Iterator

import numpy as np

from netsbi.features.columns import attachment, segments
from netsbi.features.columns.dates import classify_arc_ages
from netsbi.features.columns.direction import count_directed_degrees
from netsbi.features.columns.triangles import count_two_paths
from netsbi.features.columns.waves import CHANGE_CLASS_COUNT, classify_changes
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.columns import (
    CATEGORY_PREFIX,
    DIRECTION,
    MUTUAL,
    TIME,
    get_attribute_columns,
    get_attribute_name,
    get_waves,
)

VALUE_CLASS_COUNT = 8  # Further categories share the last class.
_Z_SCORE_BOUNDS = [-1.15, -0.67, -0.32, 0, 0.32, 0.67, 1.15]  # The octiles of a normal.
_COMMON_NEIGHBOR_CLASSES = np.array([0, 1, 1, 2, 2, 2, 3], np.uint8)
_DEGREE_CLASSES = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3], np.uint8)
_ARC_CLASS_COUNT = max(4, CHANGE_CLASS_COUNT)  # Of each classification of `_classify_arcs`.
_PSEUDO_COUNT = 2


def _compute_relative_dissimilarities(
    batch: CsrGraphBatch, column_name: str, edge_index: np.ndarray
) -> np.ndarray:
    """Return each arc's dissimilarity over its graph's expected one, or NaN at a missing value."""
    values = batch.node_columns[column_name]
    sources, targets = edge_index
    source_values = values[sources]
    differences = source_values - values[targets]
    if column_name.startswith(CATEGORY_PREFIX):
        dissimilarities = np.abs(np.sign(differences))
        codes = np.nan_to_num(values).astype(np.uint32)
        counts = segments.sum_by_class(
            batch.arc_offsets, differences, codes[sources], int(codes.max(initial=0)) + 1
        ).counts
        expected = 1 - np.sum(counts**2, axis=1) / np.maximum(counts.sum(axis=1), 1) ** 2
    else:
        dissimilarities = differences**2
        source_values[np.isnan(differences)] = np.nan
        expected = 2 * segments.compute_sds(batch.arc_offsets, source_values) ** 2
    # If all edge ends have one value, assortativity is undefined and reported as 0.
    divisors = np.where(expected > 0, expected, np.nan).astype(np.float32)
    return dissimilarities / np.repeat(divisors, 2 * batch.edge_counts)


def compute_attribute_statistics(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return `assortativity:NAME` for each attribute of a batch, one value per graph."""
    edge_index = batch.to_edge_index()
    return {
        f"assortativity:{get_attribute_name(name)}": segments.compute_means(
            batch.arc_offsets, 1 - _compute_relative_dissimilarities(batch, name, edge_index)
        )
        for name in get_attribute_columns(batch)
    }


def _classify_arcs(batch: CsrGraphBatch, edge_index: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the classifications of the arcs within which assortativity is measured."""
    paths = count_two_paths(batch, np.full(len(batch.neighbors), MUTUAL, np.uint8))
    yield _COMMON_NEIGHBOR_CLASSES.take(paths.common, mode="clip")
    degree_classes = _DEGREE_CLASSES.take(batch.degrees, mode="clip")
    yield np.minimum(*degree_classes[edge_index])
    if DIRECTION in batch.arc_columns:
        yield batch.arc_columns[DIRECTION]
    if TIME in batch.arc_columns:
        yield classify_arc_ages(attachment.compute_degree_history(batch))
    waves = get_waves(batch)
    for index in range(1, len(waves)):
        yield classify_changes(waves[index - 1], waves[index])
    if waves:  # The arcs created without a two-path, which closure cannot explain.
        has_path = count_two_paths(batch, waves[0]).common > 0
        yield 2 * has_path + (waves[0] == 0)


def _classify_values(batch: CsrGraphBatch, column_name: str) -> np.ndarray:
    """Return each node's class: the rank of its category, or the octile of its z-score."""
    values = batch.node_columns[column_name]
    if not column_name.startswith(CATEGORY_PREFIX):
        z_scores = segments.standardize_values(batch.node_offsets, values)
        return np.searchsorted(_Z_SCORE_BOUNDS, z_scores)
    codes = np.nan_to_num(values).astype(np.uint32)
    sums = segments.sum_by_class(batch.node_offsets, values, codes, int(codes.max(initial=0)) + 1)
    ranks = np.clip(np.cumsum(sums.counts > 0, axis=1) - 1, 0, VALUE_CLASS_COUNT - 1)
    return ranks[np.repeat(np.arange(batch.graph_count), batch.node_counts), codes]


def compute_attribute_features(batch: CsrGraphBatch) -> list[np.ndarray]:
    """Return blocks of feature columns, each with one row per graph."""
    edge_index = batch.to_edge_index()
    classifications = list(_classify_arcs(batch, edge_index))
    degrees = [batch.degrees]
    if DIRECTION in batch.arc_columns:
        directed_degrees = count_directed_degrees(batch, batch.arc_columns[DIRECTION])
        degrees += [directed_degrees.in_degrees, directed_degrees.out_degrees]
    offsets = batch.node_offsets
    centered_logs = [segments.center_values(offsets, np.log1p(1.0 * item)) for item in degrees]

    blocks = []
    for name, values in get_attribute_columns(batch).items():
        similarities = 1 - _compute_relative_dissimilarities(batch, name, edge_index)
        blocks.append(segments.compute_means(batch.arc_offsets, similarities))
        for classes in classifications:
            sums = segments.sum_by_class(batch.arc_offsets, similarities, classes, _ARC_CLASS_COUNT)
            blocks.append(sums.compute_means(_PSEUDO_COUNT))
        node_similarities = segments.compute_means(compute_offsets(batch.degrees), similarities)
        blocks.append(segments.compute_means(offsets, node_similarities))
        blocks.append(segments.compute_sds(offsets, node_similarities))
        blocks.append(segments.compute_means(offsets, node_similarities > 0.9))
        value_classes = _classify_values(batch, name)
        for node_values in (node_similarities, *centered_logs):
            known_values = np.where(np.isnan(values), np.nan, node_values)
            sums = segments.sum_by_class(offsets, known_values, value_classes, VALUE_CLASS_COUNT)
            blocks.append(sums.compute_means(_PSEUDO_COUNT))
    return blocks
