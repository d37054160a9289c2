"""From feature tables to the network's inputs: whitened summaries and principal components.

The network is trained at several levels of noise on the details, and is told the level. One set of
weights therefore gives the exact posterior for a typical graph, and a more robust one otherwise.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from netsbi.inference.array_model import ArrayModel
from netsbi.inference.discovery.features import FeatureTables

# In SDs of a detail. At the last level, the network sees only the summaries.
NOISE_LEVELS = np.array([0, 0.2, 0.5, 1.5, 1000], np.float32)
_COMPONENT_COUNT = 320
_MAX_Z_SCORE = 6
_MIN_DETAIL_SD = 0.02  # Keeps a histogram bin that is almost always empty from dominating.
_VARIANCE_FLOOR = 0.01  # Limits how much whitening amplifies a direction.
_MAX_FIT_ROWS = 50_000


class Inputs[Array](NamedTuple):
    """The network's inputs, with one row per graph. `levels` indexes `NOISE_LEVELS`."""

    summaries: Array
    components: Array
    extras: Array
    levels: Array


class Projection(ArrayModel):
    """Standardizes the columns of a table, and rotates them onto their principal axes."""

    means: np.ndarray
    sds: np.ndarray
    axes: np.ndarray  # Shape (columns, components).
    variances: np.ndarray

    @classmethod
    def fit(cls, table: np.ndarray, min_sd: float, max_components: int) -> Projection:
        sample = table[:_MAX_FIT_ROWS].astype(np.float64)
        means = sample.mean(axis=0)
        sds = np.maximum(sample.std(axis=0), min_sd)
        z_scores = ((sample - means) / sds).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
        variances, axes = np.linalg.eigh(z_scores.T @ z_scores / len(sample))
        return cls(
            means=means.astype(np.float32),
            sds=sds.astype(np.float32),
            axes=axes[:, ::-1][:, :max_components].astype(np.float32),
            variances=variances[::-1][:max_components].astype(np.float32) + _VARIANCE_FLOOR,
        )

    def apply(self, table: np.ndarray) -> np.ndarray:
        return ((table - self.means) / self.sds).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE) @ self.axes

    def whiten(self, components: np.ndarray, noise_sds: np.ndarray | float = 0.0) -> np.ndarray:
        """Return the expected z-scores of `components`, given that they include this much noise."""
        z_scores = components * (np.sqrt(self.variances) / (self.variances + noise_sds**2))
        return z_scores.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)


class InputTransform(ArrayModel):
    """One projection per table of `FeatureTables`."""

    summaries: Projection
    details: Projection
    extras: Projection

    @classmethod
    def fit(cls, features: FeatureTables) -> InputTransform:
        return cls(
            summaries=Projection.fit(features.summaries, 1e-3, _COMPONENT_COUNT),
            details=Projection.fit(features.details, _MIN_DETAIL_SD, _COMPONENT_COUNT),
            extras=Projection.fit(features.extras, 1e-3, _COMPONENT_COUNT),
        )

    def project(self, features: FeatureTables) -> FeatureTables:
        """Return the principal components of each table."""
        return FeatureTables(
            summaries=self.summaries.apply(features.summaries),
            details=self.details.apply(features.details),
            extras=self.extras.apply(features.extras),
        )

    def to_inputs(
        self, projected: FeatureTables, levels: np.ndarray, rng: np.random.Generator | None = None
    ) -> Inputs[np.ndarray]:
        """Whiten the output of `project` for each row's noise level. With `rng`, add that noise."""
        noise_sds = NOISE_LEVELS[levels, None]
        components = projected.details
        if rng:
            components = components + noise_sds * rng.standard_normal(components.shape, np.float32)
        return Inputs(
            summaries=self.summaries.whiten(projected.summaries),
            components=self.details.whiten(components, noise_sds),
            extras=self.extras.whiten(projected.extras),
            levels=levels,
        )
