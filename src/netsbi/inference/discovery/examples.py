"""Training examples: the features of simulated graphs, and what the estimator infers from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from netsbi.features.columns.tables import count_added_edges
from netsbi.graphs.batch import CsrGraphBatch
from netsbi.inference.discovery.features import FeatureTables
from netsbi.inference.problem import MAX_UNSEEN_PER_NODE
from netsbi.simulators.library.model import Library

NODE_RATIO = "node_ratio"
_SIZE_PRIOR_EXPONENT = -0.5  # The prior density of log(nodes) is proportional to nodes to this.

type FeatureFunction = Callable[[CsrGraphBatch], FeatureTables]


class Examples(NamedTuple):
    """Tables with one row per graph. The first three are those of `FeatureTables`.

    Attributes:
        targets: The output of `to_targets`.
        edge_shares: Shape (graphs, mechanisms).
    """

    summaries: np.ndarray
    details: np.ndarray
    extras: np.ndarray
    targets: np.ndarray
    edge_shares: np.ndarray

    @property
    def features(self) -> FeatureTables:
        return FeatureTables(self.summaries, self.details, self.extras)

    def select(self, rows: slice | np.ndarray) -> Examples:
        return Examples._make(table[rows] for table in self)


class LibraryDraws(NamedTuple):
    """Parameters of the library, shape (rows, parameters), and each row's number of grown nodes."""

    parameters: np.ndarray
    node_counts: np.ndarray

    def select(self, rows: slice | np.ndarray) -> LibraryDraws:
        return LibraryDraws(self.parameters[rows], self.node_counts[rows])


def concatenate_examples(parts: Sequence[Examples]) -> Examples:
    return Examples._make(np.concatenate(tables) for tables in zip(*parts, strict=True))


def sample_node_counts(low: float, high: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """Sample numbers of grown nodes from their prior, truncated to the range from low to high."""
    powers = rng.uniform(high**_SIZE_PRIOR_EXPONENT, low**_SIZE_PRIOR_EXPONENT, count)
    return np.round(powers ** (1 / _SIZE_PRIOR_EXPONENT)).astype(np.int64)


def sample_visibility_mask(visible_fractions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Select graphs under the prior that a source shows most of a network's nodes.

    A graph is kept with the square of its visible fraction of nodes, and never below 1/10.
    """
    is_plausible = visible_fractions * (1 + MAX_UNSEEN_PER_NODE) >= 1
    return is_plausible & (rng.random(len(visible_fractions)) < visible_fractions**2)


def list_target_names(library: Library) -> list[str]:
    return [*library.prior.names, NODE_RATIO]


def to_targets(library: Library, draws: LibraryDraws, batch: CsrGraphBatch) -> np.ndarray:
    """Return the rectified parameters, with the two that set the size relative to `batch`.

    The last two columns are the logarithms of `edges_per_node` and of the grown nodes, each over
    its observed value. They are near 0 at every size, so that narrow bins resolve them.
    """
    targets = library.rectify(draws.parameters)
    targets[:, -1] = np.log(targets[:, -1] * batch.node_counts / count_added_edges(batch))
    return np.column_stack([targets, np.log(draws.node_counts / batch.node_counts)])


def from_targets(
    library: Library, targets: np.ndarray, node_counts: np.ndarray, edge_counts: np.ndarray
) -> LibraryDraws:
    """Invert `to_targets`, given the observed counts of one graph or of each row's."""
    parameters = library.rectify(targets[:, :-1])
    parameters[:, -1] = np.exp(parameters[:, -1]) * edge_counts / node_counts
    grown_counts = np.round(np.exp(targets[:, -1]) * node_counts).astype(np.int64)
    return LibraryDraws(parameters, grown_counts)


def create_examples(
    library: Library, draws: LibraryDraws, batch: CsrGraphBatch, compute_features: FeatureFunction
) -> Examples:
    """Return one example per graph of `batch`, which has origins and was simulated from `draws`."""
    features = compute_features(batch)
    return Examples(
        summaries=features.summaries,
        details=features.details.astype(np.float16),
        extras=features.extras,
        targets=to_targets(library, draws, batch).astype(np.float32),
        edge_shares=library.compute_edge_shares(batch).astype(np.float32),
    )
