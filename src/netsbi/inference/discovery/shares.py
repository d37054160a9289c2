"""The marginal posteriors of the mechanisms' edge shares."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from netsbi.inference.discovery.bins import MIN_EDGE_SHARE, SHARE_EDGES, find_bins

_NEWTON_STEPS = 12
_NEWTON_DAMPING = 1e-3
_MAX_NEWTON_STEP = 3


@dataclass(frozen=True)
class SharePosterior:
    """Histograms with the bin edges `edges`. `masses` has shape (..., mechanisms, bins)."""

    masses: np.ndarray
    edges: np.ndarray = field(default_factory=SHARE_EDGES.copy)

    @classmethod
    def from_logits(cls, logits: np.ndarray) -> SharePosterior:
        """Return the nearest histograms whose means sum to 1, as those of the true shares do.

        The network's marginals miss that by several percent, and by more on unfamiliar graphs. The
        nearest in Kullback-Leibler divergence are exponential tilts, which Newton's method finds.
        """
        centers = (SHARE_EDGES[:-1] + SHARE_EDGES[1:]) / 2
        tilts = np.zeros((*logits.shape[:-2], 1, 1))
        for _ in range(_NEWTON_STEPS):
            masses = special.softmax(logits + tilts * centers, axis=-1)
            means = masses @ centers
            variances = masses @ centers**2 - means**2
            steps = (1 - means.sum(axis=-1)) / (variances.sum(axis=-1) + _NEWTON_DAMPING)
            tilts += steps.clip(-_MAX_NEWTON_STEP, _MAX_NEWTON_STEP)[..., None, None]
        return cls(masses)

    @property
    def probabilities(self) -> np.ndarray:
        """The probability that each mechanism made at least `MIN_EDGE_SHARE` of the edges."""
        return self.masses[..., self.edges[:-1] >= MIN_EDGE_SHARE].sum(axis=-1).clip(0, 1)

    @property
    def means(self) -> np.ndarray:
        return self.masses @ ((self.edges[:-1] + self.edges[1:]) / 2)

    def compute_randomized_ranks(self, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return ranks of the true `shares` that are uniform on (0, 1) for an exact posterior."""
        bins = find_bins(self.edges, shares)[..., None]
        upper_ranks = np.take_along_axis(self.masses.cumsum(axis=-1), bins, axis=-1)[..., 0]
        masses = np.take_along_axis(self.masses, bins, axis=-1)[..., 0]
        return upper_ranks - masses * rng.random(shares.shape)

    def compute_quantiles(self, levels: np.ndarray | float) -> np.ndarray:
        """Return quantiles at `levels`, which must broadcast to the shape (..., mechanisms)."""
        upper_cdf = self.masses.cumsum(axis=-1)
        fractions = (np.expand_dims(levels, -1) - upper_cdf) / np.maximum(self.masses, 1e-12) + 1
        return fractions.clip(0, 1) @ np.diff(self.edges)
