"""The base of the neural methods: an encoder from a subclass, a head, and the shared trainer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import JsonValue, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from netsbi._utils.devices import choose_device
from netsbi._utils.threads import map_threads
from netsbi.errors import InputError
from netsbi.features.feature_set import FeatureSet
from netsbi.neural.batches import FeatureTensor, InputLoader, Inputs
from netsbi.neural.config import TrainingConfig, resolve_config
from netsbi.neural.domain import TrainingDomain
from netsbi.neural.encoders import Standardize
from netsbi.neural.ensemble import train_ensemble
from netsbi.neural.estimator import NeuralEstimator, PosteriorNetwork
from netsbi.neural.flow_head import FlowHead
from netsbi.neural.head import Head
from netsbi.neural.mixture_head import MixtureHead
from netsbi.neural.posterior import calibrate_flow_widths
from netsbi.neural.runtime import configure_torch
from netsbi.neural.trainer import TrainingData
from netsbi.priors.prior import Prior
from netsbi.protocols import Task

_TARGET_SET_COUNT = 8  # With `redraw`, epochs cycle through this many sets of parameters.
_VALIDATION_SECTION_COUNT = 250  # As in Figure 3 of the mechanisms paper.


class TaskInputs(NamedTuple):
    """A task's graphs as encoder inputs, the loader for further graphs, and details to report."""

    training: Inputs
    validation: Inputs
    load_inputs: InputLoader
    details: dict[str, JsonValue]


@dataclass
class NeuralMethod(TrainingConfig, ABC):
    """Neural posterior estimation. Its settings are those of `TrainingConfig`, and these.

    Attributes:
        head: The density: a mixture density network, or an autoregressive flow.
        head_width: The width of the head's hidden layers: by default 128, or 64 for the flow.
        head_layers: The number of hidden layers in the mixture head.
        components: The number of mixture components: by default 5, or 3 per factor of the flow.
        redraw: Whether epochs resample each graph's parameters from their conjugate posterior
            given the simulator's sufficient statistics, as data augmentation.
    """

    head: Literal["mixture", "flow"] = "mixture"
    head_width: PositiveInt | None = None
    head_layers: NonNegativeInt = 3
    components: PositiveInt | None = None
    redraw: bool = False

    @property
    def is_savable(self) -> bool:
        """Whether the settings and the networks' weights determine an estimator."""
        return True

    @property
    def feature_set(self) -> FeatureSet | None:
        """The versioned feature set that the encoder reads, if the method declares one."""
        return None

    @abstractmethod
    def build_encoder(self, feature_count: int) -> nn.Module:
        """Build the untrained encoder. `feature_count` is 0 if its inputs are graphs."""

    @abstractmethod
    def create_input_loader(self, domain: TrainingDomain, device: torch.device) -> InputLoader:
        """Return the function from graphs to the inputs of a saved estimator's encoder."""

    @abstractmethod
    def prepare_inputs(
        self, task: Task, domain: TrainingDomain, rng: np.random.Generator, device: torch.device
    ) -> TaskInputs:
        """Convert the graphs of `task` to the encoder's inputs."""

    def get_training_defaults(self, example_count: int) -> TrainingConfig:
        """Return the method's default settings for `example_count` training pairs."""
        return TrainingConfig()

    def get_training_config(self, example_count: int) -> TrainingConfig:
        """Return the training settings, with the defaults for `example_count` in place of None."""
        return resolve_config(self, self.get_training_defaults(example_count))

    def get_task_config(self, task: Task) -> TrainingConfig:
        """Return the training settings that `fit` uses for `task`."""
        return self.get_training_config(len(task.training))

    def build_head(self, prior: Prior, embedding_width: int) -> Head:
        """Build the untrained head that the settings select."""
        if self.head == "flow":
            return FlowHead(
                prior,
                embedding_width,
                hidden_width=self.head_width or 64,
                component_count=self.components or 3,
            )
        return MixtureHead(
            prior,
            embedding_width,
            hidden_width=self.head_width or 128,
            layer_count=self.head_layers,
            component_count=self.components or 5,
        )

    def fit(self, task: Task, rng: np.random.Generator) -> NeuralEstimator:
        """Train an ensemble on `task.training`, and tune it on `task.validation`.

        Raises:
            InputError: If the features or the encoder's output have the wrong shape or are not
                finite.
        """
        device = choose_device(task.device)
        config = self.get_task_config(task)
        domain = TrainingDomain.from_task(task)
        inputs = self.prepare_inputs(task, domain, rng, device)
        features = inputs.training.values if isinstance(inputs.training, FeatureTensor) else None
        feature_count = 0 if features is None else features.shape[1]
        seeds = rng.integers(2**63, size=config.members).tolist()

        def build_network(_: TrainingData) -> PosteriorNetwork:
            encoder = self.build_encoder(feature_count)
            if features is not None and isinstance(first := next(encoder.children()), Standardize):
                first.estimate_moments(features)
            embedding_width = _measure_embedding_width(encoder, inputs.validation, device)
            return PosteriorNetwork(encoder, self.build_head(task.prior, embedding_width))

        with configure_torch():  # Targets do not depend on the weights, so any head computes them.
            head = self.build_head(task.prior, embedding_width=1)
        get_targets = self._create_target_getter(head, task, seeds[-1], config.epochs)
        training = TrainingData(inputs.training, get_targets)
        validation_targets = head.compute_targets(task.validation.parameters)
        ensemble = train_ensemble(
            build_network,
            training=[training] * len(seeds),
            validation=TrainingData(inputs.validation, lambda _: validation_targets),
            config=config,
            seeds=seeds,
            device=device,
            checkpoint=task.checkpoint,
        )
        estimator = NeuralEstimator(
            method=self,
            model=task.model,
            domain=domain,
            feature_count=feature_count,
            networks=ensemble.networks,
            load_inputs=inputs.load_inputs,
            device=device,
        )
        posterior = estimator.posterior_from_inputs(inputs.validation)
        calibrate_flow_widths(posterior, task.validation.parameters)
        estimator.details = {
            **_summarize_validation_losses(-posterior.log_prob(task.validation.parameters)),
            "validation_losses": _compute_learning_curves(
                ensemble.validation_losses, head.compute_log_jacobian(task.validation.parameters)
            ),
            "epochs": len(ensemble.validation_losses[0]),
            "training": asdict(config),
            **inputs.details,
        }
        if device.type == "cuda":
            estimator.details["device"] = torch.cuda.get_device_name(device)
        return estimator

    def _create_target_getter(
        self, head: Head, task: Task, seed: int, epoch_count: int
    ) -> Callable[[int], Tensor]:
        """Return the function from an epoch's index to its training targets."""
        pairs = task.training
        set_count = _TARGET_SET_COUNT if self.redraw and pairs.sufficient_statistics.any() else 1

        def compute_target_set(index: int) -> Tensor:
            parameters = pairs.parameters
            if index:
                rng = np.random.default_rng([seed, index])
                parameters = task.prior.resample_conjugate(
                    parameters, pairs.sufficient_statistics, rng
                )
            return head.compute_targets(parameters)

        target_sets = map_threads(compute_target_set, range(min(set_count, epoch_count)))
        return lambda epoch: target_sets[epoch % set_count]


@torch.no_grad()
def _measure_embedding_width(encoder: nn.Module, inputs: Inputs, device: torch.device) -> int:
    rows, batch = next(inputs.iter_batches(2))
    embeddings = encoder.to(device).eval()(batch.to(device))
    if embeddings.ndim != 2 or len(embeddings) != len(rows):
        raise InputError(
            f"The encoder must return one row per graph, shape ({len(rows)}, width), "
            f"not {tuple(embeddings.shape)}. Pool over each graph's nodes."
        )
    return embeddings.shape[1]


def _summarize_validation_losses(losses: np.ndarray) -> dict[str, JsonValue]:
    """Return the mean of the per-pair `losses`, and the range of its sections' means."""
    sections = np.array_split(losses, min(_VALIDATION_SECTION_COUNT, len(losses)))
    section_means = [float(section.mean()) for section in sections]
    return {
        "validation_epe": float(losses.mean()),
        "validation_sections": [min(section_means), max(section_means)],
    }


def _compute_learning_curves(
    member_losses: list[list[float]], log_jacobians: np.ndarray
) -> JsonValue:
    """Convert each member's loss per epoch to a validation EPE, or to None if it is not finite."""
    offset = float(log_jacobians.mean())
    return [
        [loss - offset if math.isfinite(loss - offset) else None for loss in losses]
        for losses in member_losses
    ]
