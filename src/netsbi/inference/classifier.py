"""A classifier that tells models apart by the structural features of their graphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn

from netsbi._utils.devices import choose_device
from netsbi.methods.motif_flow import MotifFlow
from netsbi.neural.batches import FeatureTensor, build_feature_tensor
from netsbi.neural.encoders import Standardize
from netsbi.neural.ensemble import train_ensemble
from netsbi.neural.feature_noise import FeatureNoise
from netsbi.neural.runtime import configure_torch
from netsbi.neural.trainer import TrainingData

_SPLIT_COUNT = 3  # Each splits the training data into two halves, with one member per half.
_VALIDATION_FRACTION = 0.1
_TEMPERATURES = np.geomspace(0.5, 4, 31)


class _ClassifierNetwork(nn.Module):
    """Its encoder gives log likelihoods up to a constant, to which the log prior odds are added."""

    def __init__(self, features: Tensor, log_prior_odds: np.ndarray) -> None:
        super().__init__()
        self.log_prior_odds = torch.tensor(log_prior_odds, dtype=torch.float32)
        feature_count = features.shape[1]
        standardize = Standardize(feature_count)
        standardize.estimate_moments(features)
        self.encoder = nn.Sequential(
            standardize, MotifFlow().encoder(feature_count), nn.LazyLinear(len(log_prior_odds))
        )
        self.encoder(features[:1])  # Initializes the lazy layer.

    def forward(self, batch: Tensor, labels: Tensor) -> Tensor:
        logits = self.encoder(batch).cpu() + self.log_prior_odds
        return -nn.functional.cross_entropy(logits, labels, reduction="none")


@dataclass(frozen=True)
class ModelClassifier:
    """An ensemble of motif-flow's encoder with a softmax, and a temperature.

    Each member is trained on half of the simulations, so that the spread between members reflects
    the randomness of the simulations as well as that of training.
    """

    networks: Sequence[_ClassifierNetwork]
    noise: FeatureNoise | None
    log_prior_odds: np.ndarray
    temperature: float = 1.0

    @classmethod
    def fit(
        cls,
        tables: Sequence[np.ndarray],
        rng: np.random.Generator,
        observed_features: np.ndarray | None = None,
        device: str | None = None,
    ) -> ModelClassifier:
        """Train on one feature table per model. The tables' lengths are the prior odds.

        Args:
            tables: Each of shape (simulations, features).
            rng: The source of all randomness.
            observed_features: A real network's features. If given, the simulations get the feature
                noise that makes the network typical of them.
            device: The torch device, or None for the default.
        """
        labels = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        log_prior_odds = np.log(np.bincount(labels) / len(labels))
        order = rng.permutation(len(labels))
        labels = labels[order]
        features = np.concatenate(tables)[order]
        noise = None
        if observed_features is not None:
            # The last column is the node count offset.
            mask = np.append(MotifFlow().get_noise_mask(features.shape[1] - 1), False)
            noise = FeatureNoise.calibrate(features, observed_features, mask, rng)

        def select_data(rows: np.ndarray) -> TrainingData:
            targets = torch.from_numpy(labels[rows])
            return TrainingData(_build_inputs(features[rows], noise), lambda _epoch: targets)

        validation_rows, training_rows = np.split(
            np.arange(len(labels)), [int(_VALIDATION_FRACTION * len(labels)) + 1]
        )
        halves = [
            half
            for _ in range(_SPLIT_COUNT)
            for half in _split_by_class(training_rows, labels, rng)
        ]
        epochs = int(np.clip(1400 / np.sqrt(len(halves[0])), 8, 30))
        reference_features = build_feature_tensor(features, len(features)).values
        ensemble = train_ensemble(
            lambda _data: _ClassifierNetwork(reference_features, log_prior_odds),
            training=[select_data(half) for half in halves],
            validation=select_data(validation_rows),
            config=MotifFlow(epochs=epochs).get_training_config(len(halves[0])),
            seeds=rng.integers(2**63, size=len(halves)).tolist(),
            device=choose_device(device),
        )
        classifier = cls([network.cpu() for network in ensemble.networks], noise, log_prior_odds)
        logits = classifier.compute_logits(features[validation_rows], add_noise=True).mean(axis=0)
        temperature = _fit_temperature(
            logits - log_prior_odds, log_prior_odds, labels[validation_rows]
        )
        return replace(classifier, temperature=temperature)

    @torch.no_grad()
    def compute_logits(self, features: np.ndarray, *, add_noise: bool) -> np.ndarray:
        """Return each member's tempered logits, shape (members, graphs, models).

        The ensemble's probabilities are the softmax of their mean. `add_noise` is for simulations.
        """
        inputs = _build_inputs(features, self.noise if add_noise else None)
        with configure_torch(thread_count=1):
            batches = [
                torch.stack([network.encoder(batch) for network in self.networks])
                for _, batch in inputs.iter_batches(inputs.evaluation_batch_size)
            ]
        return torch.cat(batches, dim=1).double().numpy() / self.temperature + self.log_prior_odds


def _build_inputs(features: np.ndarray, noise: FeatureNoise | None) -> FeatureTensor:
    inputs = build_feature_tensor(features, len(features))
    return noise.apply(inputs) if noise else inputs


def _split_by_class(
    rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Split `rows` at random into two halves with the same class frequencies."""
    shuffled = rng.permutation(rows)
    ordered = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return ordered[::2], ordered[1::2]


def _fit_temperature(outputs: np.ndarray, log_prior_odds: np.ndarray, labels: np.ndarray) -> float:
    """Return the best divisor of the encoders' `outputs`. The prior odds are known exactly."""

    def compute_log_likelihood(temperature: float) -> float:
        log_probabilities = special.log_softmax(outputs / temperature + log_prior_odds, axis=1)
        return float(log_probabilities[np.arange(len(labels)), labels].mean())

    return float(max(_TEMPERATURES, key=compute_log_likelihood))
