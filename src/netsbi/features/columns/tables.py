"""The features and the check statistics of all of a batch's columns.

Which ones there are depends only on the names of the columns. A batch without columns has none.
With waves, direction is described in the last wave.
"""

import itertools

import numpy as np

from netsbi.features.columns import attributes, dates, direction, waves
from netsbi.features.feature_set import declare_feature_set
from netsbi.features.structural import compute_structural_statistics
from netsbi.graphs.batch import CsrGraphBatch, compute_offsets
from netsbi.graphs.columns import (
    DIRECTION,
    OUTGOING,
    TIME,
    extract_wave,
    get_attribute_columns,
    get_waves,
)

# Sums in float32 depend on the node order, which must not distinguish isomorphic graphs.
_DECIMALS = 5


def _extract_final_graphs(batch: CsrGraphBatch) -> CsrGraphBatch:
    return extract_wave(batch, -1) if get_waves(batch) else batch


@declare_feature_set("columns", version=1)
def compute_column_features(batch: CsrGraphBatch) -> np.ndarray:
    """Return the features of direction, attributes and time as float32, one row per graph."""
    blocks = [np.zeros((batch.graph_count, 0))]
    if DIRECTION in batch.arc_columns:
        blocks += direction.compute_direction_features(_extract_final_graphs(batch))
    if get_attribute_columns(batch):
        blocks += attributes.compute_attribute_features(batch)
    if TIME in batch.arc_columns:
        blocks += dates.compute_date_features(batch)
    if get_waves(batch):
        blocks += waves.compute_wave_features(batch)
    return np.column_stack(blocks).astype(np.float32)


@declare_feature_set(
    compute_structural_statistics.name, version=compute_structural_statistics.version
)
def compute_extended_statistics(batch: CsrGraphBatch) -> np.ndarray:
    """Return the structural features, followed by those of any columns.

    It has the name and the version of the former, with which it agrees on graphs without columns.
    An estimator for graphs with columns also records the version of `compute_column_features`.
    """
    table = compute_structural_statistics(batch)
    return np.hstack([table, compute_column_features(batch)]) if batch.column_names else table


def compute_column_statistics(batch: CsrGraphBatch) -> dict[str, np.ndarray]:
    """Return the further statistics of the predictive check by name, one value per graph."""
    statistics: dict[str, np.ndarray] = {}
    final_graphs = _extract_final_graphs(batch)
    if DIRECTION in batch.arc_columns:
        statistics |= direction.compute_direction_statistics(final_graphs)
    if get_attribute_columns(batch):
        statistics |= attributes.compute_attribute_statistics(final_graphs)
    if TIME in batch.arc_columns:
        statistics |= dates.compute_date_statistics(batch)
    if get_waves(batch):
        statistics |= waves.compute_wave_statistics(batch)
    return {name: values.round(_DECIMALS) for name, values in statistics.items()}


def compute_column_histograms(batch: CsrGraphBatch, size: int) -> dict[str, np.ndarray]:
    """Return the further distributions of the predictive check, each of shape (graphs, size)."""
    if DIRECTION not in batch.arc_columns:
        return {}
    return direction.compute_degree_histograms(_extract_final_graphs(batch), size)


def count_added_edges(batch: CsrGraphBatch) -> np.ndarray:
    """Return each graph's edges, or its arcs if it is directed.

    With waves, return the mean number that a wave adds, plus ½ so that it is positive.
    """
    is_directed = DIRECTION in batch.arc_columns
    wave_codes = get_waves(batch)
    if not wave_codes and not is_directed:
        return batch.edge_counts
    if wave_codes:
        additions = [~before & after & OUTGOING for before, after in itertools.pairwise(wave_codes)]
        arc_counts = np.diff(compute_offsets(np.sum(additions, axis=0))[batch.arc_offsets])
        return arc_counts / (len(additions) * (1 if is_directed else 2)) + 0.5
    return np.diff(compute_offsets(batch.arc_columns[DIRECTION] & OUTGOING)[batch.arc_offsets])
