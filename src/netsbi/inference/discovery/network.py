"""The estimator's neural network.

Its functions use only operations that NumPy and torch share. Training runs them in torch, and a
pretrained run in NumPy, which saves the seconds that importing torch takes.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netsbi.inference.discovery.bins import BIN_COUNT
from netsbi.inference.discovery.inputs import NOISE_LEVELS, Inputs

if TYPE_CHECKING:
    from torch import Tensor

# The first axis of a weight with one of these prefixes runs over the targets or the mechanisms.
TARGET_PREFIX = "target_"
SHARE_PREFIX = "share_"

BASIS = "basis"  # The one weight that is not trained.

_COSINE_COUNT = 4
# An output has the logits of the two point masses, the coefficients of a few cosines, and the mean
# and the log precision of a hyperbolic density, which is normal with exponential tails. That is
# learned faster than one logit per bin.
_OUTPUT_WIDTH = 2 + _COSINE_COUNT + 2
_WIDTH = 256
_BLOCK_COUNT = 4
_CONDITIONER_WIDTH = 96
_AUTOENCODER_WIDTH = 192
_LATENT_WIDTH = 40


class Reconstruction[Array](NamedTuple):
    """The autoencoder's independent normal distributions of the whitened components."""

    means: Array
    log_sds: Array


def _create_basis() -> np.ndarray:
    """Return functions of the bins: one row per linear output, the ranks, and the interior mask."""
    is_interior = np.pad(np.ones(BIN_COUNT - 2), 1)
    ranks = np.linspace(-1, 1, BIN_COUNT)
    cosines = np.cos(np.outer(np.arange(1, _COSINE_COUNT + 1), np.pi * (ranks + 1) / 2))
    return np.vstack([np.eye(BIN_COUNT)[[0, -1]], cosines * is_interior, ranks, is_interior])


def initialize_weights(
    inputs: Inputs[np.ndarray], target_count: int, mechanism_count: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Return random weights for inputs of the widths of `inputs`."""

    def sample_matrix(*shape: int, scale: float = 1.0) -> np.ndarray:
        return scale * rng.standard_normal(shape) / np.sqrt(max(shape[-2], 1))

    summary_count = inputs.summaries.shape[1]
    component_count = inputs.components.shape[1]
    weights = {
        "summary_input": sample_matrix(summary_count, _WIDTH, scale=0.7),
        "component_input": sample_matrix(component_count, _WIDTH, scale=0.5),
        "extra_input": np.zeros((inputs.extras.shape[1], _WIDTH)),
        "level_bias": np.zeros((len(NOISE_LEVELS), _WIDTH)),
        "context": sample_matrix(_WIDTH, _CONDITIONER_WIDTH, scale=0.5),
        "conditioner": sample_matrix(_CONDITIONER_WIDTH, _CONDITIONER_WIDTH),
        "target_input": sample_matrix(target_count, 3, _CONDITIONER_WIDTH, scale=0.2),
        "target_hidden_bias": sample_matrix(target_count, 1, _CONDITIONER_WIDTH, scale=0.3),
        "target_output": np.zeros((target_count, _CONDITIONER_WIDTH, _OUTPUT_WIDTH)),
        "target_direct": np.zeros((target_count, _OUTPUT_WIDTH, _WIDTH)),
        "target_bias": np.zeros((target_count, 1, _OUTPUT_WIDTH)),
        "share_output": np.zeros((mechanism_count, _OUTPUT_WIDTH, _WIDTH)),
        "share_bias": np.zeros((mechanism_count, _OUTPUT_WIDTH)),
        BASIS: _create_basis(),
        "encoder_summaries": sample_matrix(summary_count, _AUTOENCODER_WIDTH),
        "encoder_components": sample_matrix(component_count, _AUTOENCODER_WIDTH),
        "encoder_latent": sample_matrix(_AUTOENCODER_WIDTH, _LATENT_WIDTH),
        "decoder_hidden": sample_matrix(_LATENT_WIDTH, _AUTOENCODER_WIDTH),
        "decoder_means": sample_matrix(_AUTOENCODER_WIDTH, component_count, scale=0.1),
        "decoder_log_sds": np.zeros((_AUTOENCODER_WIDTH, component_count)),
        "encoder_bias": np.zeros(_AUTOENCODER_WIDTH),
        "decoder_bias": np.zeros(_AUTOENCODER_WIDTH),
    }
    for block in range(_BLOCK_COUNT):
        weights[f"block{block}_hidden"] = sample_matrix(_WIDTH, _WIDTH)
        weights[f"block{block}_bias"] = np.zeros(_WIDTH)
        weights[f"block{block}_output"] = sample_matrix(_WIDTH, _WIDTH, scale=0.3)
    return {name: weight.astype(np.float32) for name, weight in weights.items()}


def embed[Array: (np.ndarray, "Tensor")](
    weights: Mapping[str, Array], inputs: Inputs[Array]
) -> Array:
    """Return the graphs' embeddings, shape (rows, width), from a residual MLP."""
    hidden = inputs.summaries @ weights["summary_input"] + weights["level_bias"][inputs.levels]
    hidden = hidden + inputs.components @ weights["component_input"]
    hidden = hidden + inputs.extras @ weights["extra_input"]
    for block in range(_BLOCK_COUNT):
        activations = hidden @ weights[f"block{block}_hidden"] + weights[f"block{block}_bias"]
        hidden = hidden + activations.clip(0) @ weights[f"block{block}_output"]
    return hidden


def _project[Array: (np.ndarray, "Tensor")](embeddings: Array, weight: Array) -> Array:
    """Apply `weight`, shape (heads, outputs, width), to give the shape (rows, heads, outputs)."""
    return (embeddings @ weight.reshape(-1, _WIDTH).T).reshape(len(embeddings), -1, _OUTPUT_WIDTH)


def _expand_to_logits[Array: (np.ndarray, "Tensor")](basis: Array, outputs: Array) -> Array:
    """Map a head's outputs, on the last axis, to the logits of its bins."""
    means = outputs[..., -2:-1] / 2
    log_precisions = outputs[..., -1:].clip(-4, 4)
    z_scores = (basis[-2] - means) * math.e**log_precisions
    log_densities = log_precisions + 4 - 2 * (4 + z_scores * z_scores) ** 0.5
    return outputs[..., :-2] @ basis[:-2] + basis[-1] * log_densities


def compute_share_logits[Array: (np.ndarray, "Tensor")](
    weights: Mapping[str, Array], embeddings: Array
) -> Array:
    """Return the logits of each mechanism's edge share, shape (rows, mechanisms, bins)."""
    outputs = _project(embeddings, weights["share_output"]) + weights["share_bias"]
    return _expand_to_logits(weights[BASIS], outputs)


def compute_target_logits[Array: (np.ndarray, "Tensor")](
    weights: Mapping[str, Array], embeddings: Array, prefix_sums: Array, targets: slice
) -> Array:
    """Return the logits of `targets`, each given the earlier ones (Uria et al. 2016).

    Args:
        weights: The network's weights.
        embeddings: Shape (rows, width), or (1, width) for one graph.
        prefix_sums: For each of `targets`, the sum of `encode_targets` over all earlier targets.
        targets: The targets to evaluate.

    Returns:
        An array of shape (targets, rows, bins).
    """
    hidden = prefix_sums + embeddings @ weights["context"] + weights["target_hidden_bias"][targets]
    hidden = (hidden.clip(0) @ weights["conditioner"]).clip(0)
    outputs = hidden @ weights["target_output"][targets] + weights["target_bias"][targets]
    outputs = outputs + _project(embeddings, weights["target_direct"][targets]).swapaxes(0, 1)
    return _expand_to_logits(weights[BASIS], outputs)


def encode_targets[Array: (np.ndarray, "Tensor")](
    weights: Mapping[str, Array], encodings: Array, targets: slice
) -> Array:
    """Map bin encodings, shape (targets, rows, 3), to terms of the later targets' prefix sums."""
    return encodings @ weights["target_input"][targets]


def sum_earlier_terms[Array: (np.ndarray, "Tensor")](terms: Array, is_earlier: Array) -> Array:
    """Return the prefix sums of `terms`. `is_earlier` is the strictly lower triangular matrix."""
    return (is_earlier @ terms.reshape(len(terms), -1)).reshape(terms.shape)  # cumsum is slower.


def reconstruct_components[Array: (np.ndarray, "Tensor")](
    weights: Mapping[str, Array], inputs: Inputs[Array]
) -> Reconstruction[Array]:
    """Pass noiseless inputs through a bottleneck. Unfamiliar graphs get large residuals."""
    hidden = inputs.summaries @ weights["encoder_summaries"] + weights["encoder_bias"]
    hidden = hidden + inputs.components @ weights["encoder_components"]
    latent = hidden.clip(0) @ weights["encoder_latent"]
    hidden = (latent @ weights["decoder_hidden"] + weights["decoder_bias"]).clip(0)
    return Reconstruction(
        means=hidden @ weights["decoder_means"],
        log_sds=(hidden @ weights["decoder_log_sds"]).clip(-2.5, 1.5),
    )
