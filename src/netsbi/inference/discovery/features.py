"""The features of the library's estimator.

The summaries are transforms of the statistics of the predictive check, which a model must
reproduce, and of a partition into cliques. The details are the structural features, the shapes of
two distributions, and the statistics of the edges that are in triangles, where spatial and
community structure is least diluted.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from netsbi.features.check_statistics import (
    CHECK_STATISTICS,
    HistogramSizes,
    compute_check_features,
    split_check_features,
)
from netsbi.features.clique_partition import compute_clique_sizes
from netsbi.features.structural import compute_structural_statistics
from netsbi.features.triangle_subgraph import extract_triangle_subgraphs
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.simulators.observation.steps import LARGEST_COMPONENT, NON_ISOLATED

# Increment the first number whenever the meaning or the order of the columns changes.
FEATURE_VERSION = f"1.{compute_structural_statistics.version}"

_HISTOGRAM_SIZES = HistogramSizes(degree=1, shared_partners=1, distance=256)
_CLIQUE_SIZE_THRESHOLDS = (2, 3, 4, 5, 6, 8, 11, 16, 24)
_COUNT_STATISTICS = ("two_shell", "isolated", "components", "degree_1", "max_degree", "max_core")


class FeatureTables(NamedTuple):
    """Tables with one row per graph.

    Attributes:
        summaries: Never perturbed.
        details: They get noise if the network is unlike the training graphs.
        extras: The features of direction, attributes and time, which the pretrained weights lack.
    """

    summaries: np.ndarray
    details: np.ndarray
    extras: np.ndarray

    @property
    def node_counts(self) -> np.ndarray:
        return np.round(np.exp(self.summaries[:, 0]))

    @property
    def edge_counts(self) -> np.ndarray:
        return np.round(self.node_counts * np.exp(self.summaries[:, 1]) / 2)


def compute_feature_tables(
    batch: CsrGraphBatch, observation: Mapping[str, object]
) -> FeatureTables:
    """Return the features of graphs that were seen through the steps `observation`."""
    statistics, distance_shape = _summarize_graphs(batch)
    clique_summaries, clique_histogram = _describe_cliques(batch)
    is_component = LARGEST_COMPONENT in observation
    visibility = [is_component, NON_ISOLATED in observation and not is_component]
    triangle_summaries = _summarize_graphs(extract_triangle_subgraphs(batch))
    details = [
        compute_structural_statistics(batch),
        distance_shape,
        clique_histogram,
        *triangle_summaries,
    ]
    summaries = [statistics, clique_summaries, np.tile(visibility, (batch.graph_count, 1))]
    return FeatureTables(
        summaries=np.hstack(summaries, dtype=np.float32),
        details=np.hstack(details, dtype=np.float32),
        extras=np.zeros((batch.graph_count, 0), np.float32),
    )


class _GraphSummaries(NamedTuple):
    statistics: np.ndarray
    distance_shape: np.ndarray


def _summarize_graphs(batch: CsrGraphBatch) -> _GraphSummaries:
    table = compute_check_features(batch, _HISTOGRAM_SIZES)
    features = split_check_features(table, _HISTOGRAM_SIZES)
    statistics = dict(zip(CHECK_STATISTICS, features.statistics.T, strict=True))
    return _GraphSummaries(
        _transform_statistics(statistics), _describe_distances(features.distance)
    )


class _CliqueFeatures(NamedTuple):
    summaries: np.ndarray
    histogram: np.ndarray


def _describe_cliques(batch: CsrGraphBatch) -> _CliqueFeatures:
    """Summarize the clique partition: its share of the edges, and the distribution of its sizes."""
    sizes = compute_clique_sizes(batch)
    graph_indices = np.repeat(np.arange(batch.graph_count), batch.node_counts)

    def average(values: np.ndarray) -> np.ndarray:
        return np.bincount(graph_indices, values, batch.graph_count) / batch.node_counts

    inner_degrees = average(sizes - 1)
    mean_sizes = 1 / average(1 / sizes)
    edge_shares = inner_degrees * batch.node_counts / np.maximum(2 * batch.edge_counts, 1)
    histogram = [average(sizes >= size) for size in _CLIQUE_SIZE_THRESHOLDS]
    outer_degrees = np.log(batch.degrees + 2.0 - sizes)
    covariance = average(outer_degrees * np.log(sizes)) - average(outer_degrees) * average(
        np.log(sizes)
    )
    return _CliqueFeatures(
        summaries=np.column_stack([edge_shares, np.log(mean_sizes), np.log1p(inner_degrees)]),
        histogram=np.column_stack([*histogram, average(batch.degrees + 1 == sizes), covariance]),
    )


def _transform_statistics(statistics: Mapping[str, np.ndarray]) -> np.ndarray:
    nodes = statistics["nodes"]
    mean_degree = np.maximum(statistics["mean_degree"], 1 / nodes)
    edges = nodes * mean_degree / 2
    outside_count = nodes - statistics["largest_component"]
    counts = [outside_count, *(statistics[name] for name in _COUNT_STATISTICS)]
    columns = [
        np.log(nodes),
        np.log(mean_degree),
        np.sqrt(mean_degree / nodes),
        np.log(statistics["degree_sd"] / mean_degree + 0.05),
        statistics["degree_entropy"],
        np.log((statistics["triangles"] + 1) / edges),
        np.log((statistics["four_cycles"] + 1) / edges),
        np.log((statistics["distance_3"] + 1) / nodes),
        statistics["transitivity"],
        np.log(statistics["transitivity"] + 1e-3),
        statistics["mean_clustering"],
        np.log(statistics["mean_clustering"] + 1e-3),
        np.log(statistics["spectral_gap"] + 1e-5),
        np.sqrt(np.abs(statistics["spectral_gap"])),
        statistics["assortativity"],
        statistics["modularity"],
        np.log(1.01 - statistics["modularity"]),
        np.log(np.maximum(statistics["mean_distance"], 1)),
        *np.log1p(counts),
        *np.sqrt(counts / nodes),
    ]
    return np.column_stack(columns)


def _describe_distances(pair_counts: np.ndarray) -> np.ndarray:
    """Return the relative SD, the skewness and the maximum of each histogram of distances."""
    distances = np.arange(pair_counts.shape[1])
    pair_counts = pair_counts + (distances == 1)  # The sampled sources may all be isolated.
    probabilities = pair_counts / pair_counts.sum(axis=1, keepdims=True)
    means = probabilities @ distances
    deviations = distances - means[:, None]
    sds = np.sqrt(np.sum(probabilities * deviations**2, axis=1) + 0.01)
    skewness = np.sum(probabilities * deviations**3, axis=1) / sds**3
    diameters = np.max(distances * (pair_counts > 0), axis=1)
    return np.column_stack([np.log(sds / means), np.arcsinh(skewness), np.log(diameters / means)])
