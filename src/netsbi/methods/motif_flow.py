"""motif-flow: structural features into an autoregressive flow."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from torch import nn

from netsbi.features.columns.tables import compute_column_features, compute_extended_statistics
from netsbi.features.structural import STRUCTURAL_FEATURE_GROUPS
from netsbi.graphs.columns import ALL_COLUMN_KINDS
from netsbi.graphs.sequence import Graphs
from netsbi.neural.config import TrainingConfig, resolve_config
from netsbi.neural.encoders import ResidualMLP
from netsbi.neural.feature_method import FeatureMethod
from netsbi.protocols import Task

INPUT_DECAY_FACTOR = 50  # The input layer's weight decay, relative to that of the other layers.
_DECAY_TIMESCALE_EPOCHS = 2.2  # Weight decay shrinks the input layer by a factor of e in this time.


@dataclass
class MotifFlow(FeatureMethod):
    """Structural features, triangles and twins among them, into an autoregressive flow."""

    name = "motif-flow"
    cost = 1.5
    batch_features = compute_extended_statistics
    columns = ALL_COLUMN_KINDS
    column_version = compute_column_features.version
    head: Literal["mixture", "flow"] = "flow"
    redraw: bool = True

    def features(self, graphs: Graphs) -> np.ndarray:
        return Graphs.from_object(graphs).compute_features(compute_extended_statistics)

    def encoder(self, features: int) -> nn.Module:
        return ResidualMLP(features, block_count=4, input_decay_factor=INPUT_DECAY_FACTOR)

    def get_noise_mask(self, feature_count: int) -> np.ndarray:
        """Select the features other than the summaries, which a model must reproduce."""
        if self.batch_features is not MotifFlow.batch_features:
            return super().get_noise_mask(feature_count)
        return np.arange(feature_count) >= STRUCTURAL_FEATURE_GROUPS["summaries"]

    def get_training_defaults(self, example_count: int) -> TrainingConfig:
        batch_size = 128 if example_count < 20_000 else 256 if example_count < 200_000 else 512
        return replace(
            _get_optimizer_config(example_count, batch_size),
            epochs=int(np.clip(3800 / np.sqrt(example_count), 20, 60)),
            # With few simulations, a larger ensemble gains more than longer training.
            members=4 if example_count < 7000 else 2,
        )

    def get_task_config(self, task: Task) -> TrainingConfig:
        """Default to a cheaper schedule for one observed graph, where latency matters."""
        if task.observed is None:
            return super().get_task_config(task)
        example_count = len(task.training)
        batch_size = 128 if example_count < 10_000 else 256
        epochs = int(np.clip(1500 / np.sqrt(example_count + len(task.validation)), 10, 30))
        return resolve_config(
            self,
            TrainingConfig(epochs=epochs, members=2),
            _get_optimizer_config(example_count, batch_size),
        )


def _get_optimizer_config(example_count: int, batch_size: int) -> TrainingConfig:
    """Return the learning rate and the weight decay that suit `batch_size`."""
    learning_rate = 3e-3 if batch_size == 256 else 2e-3
    decay_steps = _DECAY_TIMESCALE_EPOCHS * max(example_count / batch_size, 20)
    return TrainingConfig(
        batch_size=batch_size,
        learning_rate=learning_rate,
        weight_decay=1 / (decay_steps * learning_rate * INPUT_DECAY_FACTOR),
    )
