"""The base of the neural methods that read a table of features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
import torch
from torch import nn

from netsbi.errors import InputError
from netsbi.features.feature_set import FeatureSet
from netsbi.graphs.columns import ColumnKind, get_column_kind
from netsbi.graphs.sequence import Graphs
from netsbi.neural.batches import FeatureTensor, InputLoader, build_feature_tensor
from netsbi.neural.config import TrainingConfig
from netsbi.neural.domain import TrainingDomain
from netsbi.neural.encoders import ResidualMLP, Standardize
from netsbi.neural.estimator import NeuralEstimator
from netsbi.neural.feature_noise import FeatureNoise
from netsbi.neural.method import NeuralMethod, TaskInputs
from netsbi.protocols import Task

type Featurizer = Callable[[Graphs], np.ndarray]

# Keys of `TrainingDomain.observation`.
_COLUMNS_KEY = "columns"
_COLUMN_VERSION_KEY = "column_version"


@dataclass
class FeatureMethod(NeuralMethod):
    """A neural method on per-graph features, which it standardizes.

    A subclass defines `features`, or `featurizer` if its features are learned. When the task has
    an observed graph, the simulations' features get the `FeatureNoise` that makes it typical, and
    the estimator reports the noise level as `details["blur"]`.

    Attributes:
        batch_features: The only function of the graphs that `features` reads, if there is one.
        columns: Which of "direction", "attributes" and "time" `features` reads. An estimator then
            refuses graphs that differ from its training graphs in such columns.
        column_version: Incremented whenever the features of those columns change.
    """

    batch_features: ClassVar[FeatureSet | None] = None
    columns: ClassVar[Sequence[ColumnKind]] = ()
    column_version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        """Do not let a subclass with other features inherit `batch_features` and `columns`."""
        super().__init_subclass__()
        for name in ("batch_features", "columns"):
            declaring_class = next(base for base in cls.__mro__ if name in vars(base))
            for hook in ("features", "featurizer"):
                if getattr(cls, hook) is not getattr(declaring_class, hook, None):
                    setattr(cls, name, getattr(FeatureMethod, name))

    @property
    def is_savable(self) -> bool:
        return type(self).featurizer is FeatureMethod.featurizer

    @property
    def feature_set(self) -> FeatureSet | None:
        return self.batch_features if isinstance(self.batch_features, FeatureSet) else None

    def features(self, graphs: Graphs) -> np.ndarray:
        """Return finite features, shape (graphs, features)."""
        raise InputError(f"{type(self).__name__} must define features(self, graphs).")

    def featurizer(self, task: Task, rng: np.random.Generator) -> Featurizer:
        """Return a function like `features`, which may be learned from `task.training`."""
        return self.features

    def encoder(self, features: int) -> nn.Module:
        """Build a module from standardized features, shape (graphs, `features`), to embeddings."""
        # The mixture head starts with an MLP of its own, and the flow head does not.
        return ResidualMLP(features) if self.head == "flow" else nn.Identity()

    def get_noise_mask(self, feature_count: int) -> np.ndarray:
        """Return whether each feature may get noise, shape (feature_count,). By default all may."""
        return np.ones(feature_count, dtype=bool)

    def get_training_defaults(self, example_count: int) -> TrainingConfig:
        is_small = example_count < 20_000
        batch_size = 32 if is_small else 256
        return TrainingConfig(
            epochs=int(np.clip(10_000 * batch_size / example_count, 20, 100)),
            batch_size=batch_size,
            learning_rate=2e-3 if is_small else 6e-3,
        )

    def build_encoder(self, feature_count: int) -> nn.Module:
        return nn.Sequential(Standardize(feature_count), self.encoder(feature_count))

    def fit(self, task: Task, rng: np.random.Generator) -> NeuralEstimator:
        """As `NeuralMethod.fit`. The estimator's `observation` lists the columns that it reads."""
        if names := self._list_used_columns(task.training.graphs):
            observation = dict(task.observation)
            observation[_COLUMNS_KEY] = [*names]
            observation[_COLUMN_VERSION_KEY] = self.column_version
            task = replace(task, observation=observation)
        return super().fit(task, rng)

    def _list_used_columns(self, graphs: Graphs) -> list[str]:
        return [name for name in graphs.column_names if get_column_kind(name) in self.columns]

    def _load_features(
        self, featurize: Featurizer, domain: TrainingDomain, graphs: Graphs
    ) -> FeatureTensor:
        expected_names = domain.observation.get(_COLUMNS_KEY, [])
        if len(graphs) and (names := self._list_used_columns(graphs)) != expected_names:
            raise InputError(
                f"This estimator was trained on graphs with the columns {expected_names}, but "
                f"these graphs have {names}."
            )
        features = featurize(graphs)
        if domain.reference_node_count is not None:
            features = append_node_count_offset(features, graphs, domain.reference_node_count)
        return build_feature_tensor(features, len(graphs))

    def create_input_loader(self, domain: TrainingDomain, device: torch.device) -> InputLoader:
        version = domain.observation.get(_COLUMN_VERSION_KEY, self.column_version)
        if version != self.column_version:
            raise InputError(
                f"This estimator was trained on version {version} of the features of direction, "
                f"attributes and time, but this netsbi computes version {self.column_version}."
            )
        return partial(self._load_features, self.features, domain)

    def prepare_inputs(
        self, task: Task, domain: TrainingDomain, rng: np.random.Generator, device: torch.device
    ) -> TaskInputs:
        has_offset = domain.reference_node_count is not None
        featurize = self.featurizer(task, rng)
        load_features = partial(self._load_features, featurize, domain)
        training = load_features(task.training.graphs)
        validation = load_features(task.validation.graphs)
        observed = task.observed
        if observed is None:
            return TaskInputs(training, validation, load_features, details={})

        observed_features = load_features(observed)
        mask = self.get_noise_mask(training.values.shape[1] - has_offset)
        noise = FeatureNoise.calibrate(
            training.values.numpy(),
            observed_features.values.numpy(),
            mask=np.append(mask, False) if has_offset else mask,
            rng=rng,
        )

        def load_inputs(graphs: Graphs) -> FeatureTensor:
            """Add noise to simulated graphs, such as calibration pairs, as in training."""
            return observed_features if graphs is observed else noise.apply(load_features(graphs))

        return TaskInputs(
            noise.apply(training), noise.apply(validation), load_inputs, {"blur": noise.level}
        )


def append_node_count_offset(features: np.ndarray, graphs: Graphs, node_count: int) -> np.ndarray:
    """Append the column arcsinh(graph's nodes − `node_count`) to `features`.

    When the observation hides nodes, a difference of one in the visible count is strong evidence,
    which a standardized count would not resolve.
    """
    return np.column_stack([features, np.arcsinh(graphs.nodes - node_count, dtype=np.float32)])
