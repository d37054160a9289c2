"""The library's estimator: its stored form, and its posteriors. It does not import torch."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy import special

from netsbi.inference.array_model import ArrayModel
from netsbi.inference.discovery import network
from netsbi.inference.discovery.bins import BIN_COUNT, TargetBins
from netsbi.inference.discovery.features import FeatureTables
from netsbi.inference.discovery.inputs import NOISE_LEVELS, InputTransform
from netsbi.inference.discovery.shares import SharePosterior
from netsbi.simulators.library.model import Library

_TYPICALITY_QUANTILE = 0.95  # A graph within this quantile of the reference errors needs no noise.


class TargetSample(NamedTuple):
    """Draws of the targets, given that some of them are off.

    Attributes:
        targets: Shape (draws, targets).
        log_weights: Each draw's importance weight. Their mean is the condition's probability.
    """

    targets: np.ndarray
    log_weights: np.ndarray


class RobustEmbeddings(NamedTuple):
    """Each graph's embedding at its own noise level, and that level's index."""

    embeddings: np.ndarray
    levels: np.ndarray


class LibraryEstimator(ArrayModel):
    """An amortized posterior of the library's parameters and edge shares.

    Attributes:
        model_fingerprint: The output fingerprint of the library that it was trained on.
        feature_version: The version of its features.
        mechanism_names: The library's mechanisms.
        target_names: The targets, in the order in which they are sampled.
        transform: From features to inputs.
        bins: The targets' bins.
        weights: The network's weights.
        example_count: The number of graphs that it was trained on.
        reference_errors: The reconstruction errors of validation graphs.
        rank_histogram: The ranks of their true values among posterior draws, for each parameter of
            the library's mixture and for the unseen nodes. Shape (parameters, bins).
    """

    model_fingerprint: str
    feature_version: str
    mechanism_names: list[str]
    target_names: list[str]
    transform: InputTransform
    bins: TargetBins
    weights: dict[str, np.ndarray]
    example_count: int
    reference_errors: np.ndarray
    rank_histogram: np.ndarray

    def embed(self, features: FeatureTables, levels: np.ndarray | int) -> np.ndarray:
        """Return the graphs' embeddings, taking their details to have the noise `levels`."""
        levels = np.broadcast_to(levels, len(features.summaries))
        inputs = self.transform.to_inputs(self.transform.project(features), levels)
        return network.embed(self.weights, inputs)

    def compute_reconstruction_errors(self, features: FeatureTables) -> np.ndarray:
        """Return the mean squared z-score of the autoencoder's residuals, shape (graphs, levels).

        Column j allows for noise of the SD `NOISE_LEVELS[j]`.
        """
        levels = np.zeros(len(features.summaries), int)
        inputs = self.transform.to_inputs(self.transform.project(features), levels)
        means, log_sds = network.reconstruct_components(self.weights, inputs)
        noise_variances = NOISE_LEVELS[:, None, None] ** 2 / self.transform.details.variances
        variances = np.exp(2 * log_sds) + noise_variances
        return np.mean((inputs.components - means) ** 2 / variances, axis=-1).T

    def embed_robustly(self, features: FeatureTables) -> RobustEmbeddings:
        """Embed each graph at the lowest noise level that makes it typical of the simulations."""
        max_errors = np.full(len(NOISE_LEVELS), np.median(self.reference_errors))
        max_errors[0] = np.quantile(self.reference_errors, _TYPICALITY_QUANTILE)
        max_errors[-1] = np.inf
        levels = np.argmax(self.compute_reconstruction_errors(features) <= max_errors, axis=1)
        return RobustEmbeddings(self.embed(features, levels), levels)

    def compute_log_ratios(self, embedding: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the log of the posterior mass over the product of the marginal prior masses.

        `values`, shape (rows, count), holds the first targets, which must all be active.
        """
        targets = slice(values.shape[1])
        bins = self.bins.find(values).T
        indices = np.arange(len(bins))[:, None]
        encodings = self.bins.compute_encodings()[indices, bins]
        terms = network.encode_targets(self.weights, encodings, targets)
        prefix_sums = network.sum_earlier_terms(terms, np.tri(len(bins), k=-1, dtype=np.float32))
        logits = network.compute_target_logits(self.weights, embedding, prefix_sums, targets)
        log_masses = np.take_along_axis(special.log_softmax(logits, axis=-1), bins[..., None], -1)
        return np.sum(log_masses[..., 0] - np.log(self.bins.probabilities[indices, bins]), axis=0)

    def compute_shares(self, embeddings: np.ndarray) -> SharePosterior:
        return SharePosterior.from_logits(network.compute_share_logits(self.weights, embeddings))

    def sample_targets(
        self,
        library: Library,
        embeddings: np.ndarray,
        count: int,
        rng: np.random.Generator,
        off_targets: Collection[str] = (),
    ) -> TargetSample:
        """Sample `count` rows, for one embedding or for `count` of them.

        A parameter of a mechanism that is off has no effect, and is drawn from its prior.
        """
        mechanism_count = len(self.mechanism_names)
        bins = np.zeros((count, len(self.target_names)), np.int64)
        is_active = np.ones(bins.shape, bool)
        log_weights = np.zeros(count)
        encodings = self.bins.compute_encodings()
        prefix_sums = np.zeros((1, count, self.weights["target_input"].shape[-1]), np.float32)
        for index, name in enumerate(self.target_names):
            if index == mechanism_count:
                is_active = find_active_targets(library, bins)
            target = slice(index, index + 1)
            logits = network.compute_target_logits(self.weights, embeddings, prefix_sums, target)
            masses = special.softmax(logits[0], axis=-1)
            masses[~is_active[:, index]] = self.bins.probabilities[index]
            if name in off_targets:
                log_weights += np.log(np.maximum(masses[:, 0], 1e-30))
            else:
                is_below = masses.cumsum(axis=1) < rng.random((count, 1))
                bins[:, index] = np.minimum(is_below.sum(axis=1), BIN_COUNT - 1)
            seen = encodings[index, bins[:, index]] * is_active[:, index, None]
            prefix_sums += network.encode_targets(self.weights, seen[None], target)
        return TargetSample(self.bins.sample_values(bins, rng), log_weights)


def find_active_targets(library: Library, bins: np.ndarray) -> np.ndarray:
    """Return which targets have an effect, given the weights' bins. Shape (rows, targets)."""
    is_active = library.find_active_parameters(bins[:, : len(library.mechanism_names)] > 0)
    return np.pad(is_active, [(0, 0), (0, 1)], constant_values=True)
