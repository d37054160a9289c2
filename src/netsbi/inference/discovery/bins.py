"""The bins of the estimator's categorical outputs.

A target's first and last bin have width 0. They hold its point masses, such as "off".
"""

from __future__ import annotations

import numpy as np

from netsbi.inference.array_model import ArrayModel

BIN_COUNT = 32
MIN_EDGE_SHARE = 0.05  # A mechanism counts as present if it made at least this share of the edges.
SHARE_EDGES = np.array(
    [
        *(0, 0, 0.002, 0.005, 0.01, 0.02, 0.035, MIN_EDGE_SHARE, 0.07, 0.09, 0.12),
        *np.arange(15, 95, 5) / 100,
        *(0.94, 0.97, 0.99, 0.998, 1, 1),
    ]
)
# Narrow in the tails, where real networks often lie.
_QUANTILE_LEVELS = (1 - np.cos(np.linspace(0, np.pi, BIN_COUNT - 1)[1:-1])) / 2


def find_bins(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the bin of each of `values`, given one target's `BIN_COUNT` + 1 edges."""
    interior_bins = np.searchsorted(edges[1:-1], values, side="right")
    return np.where(values <= edges[0], 0, interior_bins)


class TargetBins(ArrayModel):
    """The bins of all targets.

    Attributes:
        edges: Shape (targets, bins + 1).
        probabilities: The prior mass of each bin, shape (targets, bins).
    """

    edges: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def fit(cls, targets: np.ndarray) -> TargetBins:
        """Put the edges at quantiles of `targets`, shape (examples, targets)."""
        edges = []
        probabilities = []
        for values in targets.T:
            low = values.min()
            high = values.max()
            interior_values = np.append(values[(low < values) & (values < high)], (low + high) / 2)
            edges.append([low, low, *np.quantile(interior_values, _QUANTILE_LEVELS), high, high])
            counts = np.bincount(find_bins(np.array(edges[-1]), values), minlength=BIN_COUNT) + 0.5
            probabilities.append(counts / counts.sum())
        return cls(edges=np.array(edges), probabilities=np.array(probabilities))

    def find(self, targets: np.ndarray) -> np.ndarray:
        """Return the bins of all targets or of the first ones. Both have one row per example."""
        columns = zip(self.edges, targets.T, strict=False)
        return np.column_stack([find_bins(edges, values) for edges, values in columns])

    def sample_values(self, bins: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Sample uniformly within `bins`, shape (rows, targets)."""
        targets = np.arange(len(self.edges))
        return rng.uniform(self.edges[targets, bins], self.edges[targets, bins + 1])

    def compute_encodings(self) -> np.ndarray:
        """Return how later targets see each bin, shape (targets, bins, 3).

        The values are whether it is above the first bin, its rank, and its center on a fixed
        scale. The sum of the weights so far is then a linear function of their encodings.
        """
        centers = (self.edges[:, :-1] + self.edges[:, 1:]) / 2
        scaled = (centers - centers[:, :1]) / np.maximum(np.ptp(centers, axis=1)[:, None], 1e-9)
        ranks = np.broadcast_to(np.linspace(-1, 1, BIN_COUNT), scaled.shape)
        is_above_first = ranks > -1
        encodings = [is_above_first, is_above_first * ranks, 3 * scaled]
        return np.stack(encodings, axis=-1, dtype=np.float32)
