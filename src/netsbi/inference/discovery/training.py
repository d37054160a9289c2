"""Training the library's estimator."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from netsbi._utils.logging import log_message
from netsbi._utils.threads import map_threads
from netsbi.inference.discovery import network
from netsbi.inference.discovery.bins import SHARE_EDGES, TargetBins, find_bins
from netsbi.inference.discovery.estimator import LibraryEstimator, find_active_targets
from netsbi.inference.discovery.examples import Examples, list_target_names
from netsbi.inference.discovery.features import FEATURE_VERSION, FeatureTables
from netsbi.inference.discovery.inputs import NOISE_LEVELS, Inputs, InputTransform
from netsbi.inference.discovery.validation import add_validation_results
from netsbi.neural.muon import Muon
from netsbi.neural.runtime import configure_torch
from netsbi.simulators.library.model import Library

_LEVEL_PROBABILITIES = (0.4, 0.15, 0.15, 0.15, 0.15)
_VALIDATION_FRACTION = 0.05
_MAX_VALIDATION_COUNT = 5000
_WARMUP_FRACTION = 0.03
_AUTOENCODER_STRIDE = 4  # The autoencoder trains on every fourth row of a batch.
_CHUNK_SIZE = 256  # Rows whose activations fit in a CPU cache.
_PROJECTION_CHUNK_SIZE = 20_000
# These matrices map one hidden layer to another, and are trained with Muon.
_HIDDEN_PREFIXES = ("block", "context", "conditioner", "summary_input", "component_input")


@dataclass(frozen=True)
class TrainingSchedule:
    """The learning rate warms up to `learning_rate`, and then falls linearly to 0."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    logs_epochs: bool = False
    hidden_rate_factor: float = 1.0  # On the learning rate of the hidden matrices.


class Losses(NamedTuple):
    """Mean negative log densities per example."""

    targets: Tensor
    shares: Tensor
    reconstruction: Tensor


def create_estimator(
    library: Library, examples: Examples, rng: np.random.Generator
) -> LibraryEstimator:
    """Return an untrained estimator, whose transform and bins are fitted to `examples`."""
    transform = InputTransform.fit(examples.features)
    bins = TargetBins.fit(examples.targets)
    inputs = transform.to_inputs(
        transform.project(examples.select(slice(1)).features), np.array([0])
    )
    weights = network.initialize_weights(inputs, len(bins.edges), len(library.mechanism_names), rng)
    # The first two outputs are the logits of the point masses.
    point_odds = bins.probabilities[:, [0, -1]] / bins.probabilities[:, 1:-1].mean(axis=1)[:, None]
    weights["target_bias"][:, 0, :2] = np.log(point_odds)
    weights["share_bias"][:, :2] = 5, -2  # Most mechanisms are off.
    return LibraryEstimator(
        model_fingerprint=library.compute_output_fingerprint(),
        feature_version=FEATURE_VERSION,
        mechanism_names=library.mechanism_names,
        target_names=list_target_names(library),
        transform=transform,
        bins=bins,
        weights=weights,
        example_count=0,
        reference_errors=np.zeros(0),
        rank_histogram=np.zeros(0),
    )


def compute_log_masses(
    weights: Mapping[str, Tensor], embeddings: Tensor, bins: Tensor, encodings: Tensor
) -> Tensor:
    """Return each target's log mass given the earlier ones, shape (targets, rows).

    `bins` has shape (targets, rows), and `encodings` (targets, rows, 3).
    """
    terms = network.encode_targets(weights, encodings, slice(None))
    prefix_sums = network.sum_earlier_terms(terms, torch.ones(len(terms), len(terms)).tril(-1))
    logits = network.compute_target_logits(weights, embeddings, prefix_sums, slice(None))
    losses = functional.cross_entropy(logits.flatten(0, 1), bins.flatten(), reduction="none")
    return -losses.view_as(bins)


class _TrainingData:
    """Examples in the form that the loss reads."""

    def __init__(self, estimator: LibraryEstimator, library: Library, examples: Examples) -> None:
        self.transform = estimator.transform
        starts = range(0, len(examples.targets), _PROJECTION_CHUNK_SIZE)
        chunks = [examples.select(slice(start, start + starts.step)) for start in starts]
        parts = [self.transform.project(chunk.features) for chunk in chunks]
        self.projected = FeatureTables._make(map(np.concatenate, zip(*parts, strict=True)))
        self.bins = estimator.bins.find(examples.targets)
        self.is_active = find_active_targets(library, self.bins)
        self.share_bins = find_bins(SHARE_EDGES, examples.edge_shares)
        self.encodings = estimator.bins.compute_encodings()

    def _load_inputs(
        self, rows: np.ndarray, levels: np.ndarray, rng: np.random.Generator | None
    ) -> Inputs[Tensor]:
        projected = FeatureTables._make(table[rows] for table in self.projected)
        return Inputs(*map(torch.from_numpy, self.transform.to_inputs(projected, levels, rng)))

    def compute_losses(
        self, weights: Mapping[str, Tensor], rows: np.ndarray, rng: np.random.Generator
    ) -> Losses:
        levels = rng.choice(len(NOISE_LEVELS), len(rows), p=_LEVEL_PROBABILITIES)
        embeddings = network.embed(weights, self._load_inputs(rows, levels, rng))
        bins = self.bins[rows].T.copy()
        is_active = torch.from_numpy(self.is_active[rows].T)
        encodings = torch.from_numpy(self.encodings[np.arange(len(bins))[:, None], bins])
        log_masses = compute_log_masses(
            weights, embeddings, torch.from_numpy(bins), encodings * is_active[..., None]
        )
        share_loss = functional.cross_entropy(
            network.compute_share_logits(weights, embeddings).flatten(0, 1),
            torch.from_numpy(self.share_bins[rows]).flatten(),
            reduction="sum",
        )
        clean_rows = rows[::_AUTOENCODER_STRIDE]
        inputs = self._load_inputs(clean_rows, np.zeros_like(clean_rows), None)
        means, log_sds = network.reconstruct_components(weights, inputs)
        z_scores = (inputs.components - means) * torch.exp(-log_sds)
        return Losses(
            targets=-(log_masses * is_active).sum() / len(rows),
            shares=share_loss / len(rows),
            reconstruction=(z_scores**2 / 2 + log_sds).mean(),
        )


@configure_torch(thread_count=1)  # The matrices are small, so threads take whole chunks instead.
def train_estimator(
    estimator: LibraryEstimator,
    library: Library,
    examples: Examples,
    schedule: TrainingSchedule,
    rng: np.random.Generator,
) -> LibraryEstimator:
    """Return `estimator` after further training, at the epoch of the lowest validation loss."""
    data = _TrainingData(estimator, library, examples)
    count = len(examples.targets)
    training_count = count - min(math.ceil(_VALIDATION_FRACTION * count), _MAX_VALIDATION_COUNT)
    validation_rows = np.arange(training_count, count)
    weights = {
        name: torch.tensor(value).requires_grad_(name != network.BASIS)
        for name, value in estimator.weights.items()
    }
    optimizer = _create_optimizer(weights, schedule.weight_decay)
    batch_count = math.ceil(training_count / schedule.batch_size)
    best_weights = estimator.weights
    min_loss = math.inf
    for epoch in range(schedule.epochs):
        batches = np.array_split(rng.permutation(training_count), batch_count)
        for index, rows in enumerate(batches):
            progress = (epoch + (index + 0.5) / batch_count) / schedule.epochs
            rate = schedule.learning_rate * min(progress / _WARMUP_FRACTION, 1 - progress)
            _set_gradients(weights, data, rows, rng)
            optimizer.step(matrix_rate=rate * schedule.hidden_rate_factor, other_rate=rate)
        with torch.no_grad():
            losses = data.compute_losses(weights, validation_rows, np.random.default_rng(0))
        loss = float(losses.targets + losses.shares)
        if schedule.logs_epochs:
            log_message(f"Epoch {epoch + 1} of {schedule.epochs}: validation loss {loss:.3f}.")
        if loss < min_loss:
            min_loss = loss
            best_weights = {name: value.numpy(force=True).copy() for name, value in weights.items()}
    changes = {"weights": best_weights, "example_count": estimator.example_count + training_count}
    trained = estimator.model_copy(update=changes)
    return add_validation_results(trained, library, examples.select(validation_rows), rng)


def _set_gradients(
    weights: Mapping[str, Tensor], data: _TrainingData, rows: np.ndarray, rng: np.random.Generator
) -> None:
    """Compute the gradient of one chunk of `rows` per thread. Their sum is deterministic."""
    trained_weights = [weight for weight in weights.values() if weight.requires_grad]
    chunks = np.array_split(rows, math.ceil(len(rows) / _CHUNK_SIZE))
    chunk_rngs = rng.spawn(len(chunks))

    def compute_gradients(index: int) -> tuple[Tensor, ...]:
        torch.set_flush_denormal(True)  # The tails of the heads underflow, which is slow.
        try:
            losses = data.compute_losses(weights, chunks[index], chunk_rngs[index])
            return torch.autograd.grad(torch.stack(losses).sum(), trained_weights)
        finally:
            torch.set_flush_denormal(False)

    gradients = map_threads(compute_gradients, range(len(chunks)))
    for weight, first, *others in zip(trained_weights, *gradients, strict=True):
        weight.grad = sum(others, first).contiguous()


def _create_optimizer(weights: Mapping[str, Tensor], weight_decay: float) -> Muon:
    matrices = {
        name: weight
        for name, weight in weights.items()
        if name.startswith(_HIDDEN_PREFIXES) and weight.ndim == 2
    }
    others = [
        weight for name, weight in weights.items() if name not in matrices and weight.requires_grad
    ]
    return Muon(matrices.values(), others, weight_decay)
