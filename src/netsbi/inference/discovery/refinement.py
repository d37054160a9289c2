"""Training the library's estimator for one network.

Each round simulates from the prior, truncated to a region that holds nearly all of the current
posterior (Deistler et al. 2022). Truncation does not change the posterior inside the region, so no
correction for the proposal is needed.
"""

from dataclasses import replace

import numpy as np

from netsbi._utils.logging import log_message
from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.examples import LibraryDraws, sample_node_counts
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.training import TrainingSchedule, create_estimator, train_estimator
from netsbi.inference.discovery.transfer import transfer_weights
from netsbi.inference.problem import MAX_UNSEEN_PER_NODE
from netsbi.inference.schema import RoundStatistics
from netsbi.priors.truncation import TruncatedPrior
from netsbi.simulators.library.prior import EDGES_PER_NODE

_ROUND_FRACTIONS = (0.3, 0.3, 0.4)  # Of the budget, if no estimator applies at the start.
_EXCLUDED_MASS = 0.002  # Of the posterior, by each of the truncations.
_SIZE_MARGIN = 1.25  # A factor on both ends of the ranges of the node count and the density.
_INITIAL_DENSITY_RANGE = (1 / 3, 3)  # Relative to the network's edges per node.
_INITIAL_MAX_UNSEEN_COUNT = 20_000
_MIN_ACCEPTANCE = 0.02  # The region is widened to hold at least this much of the prior.
_CANDIDATE_COUNT = 4000
_MAX_Z_SCORE = 40.0  # A bound that excludes nothing.
_EPOCH_COUNT = 8
_STEPS_PER_EPOCH = 30


class TruncationRegion:
    """The part of the prior that a round simulates from."""

    def __init__(
        self, task: LibraryProblem, estimator: LibraryEstimator | None, rng: np.random.Generator
    ) -> None:
        """Enclose the posterior of `estimator`. Without one, restrict only the size."""
        self.task = task
        self.estimator = estimator
        node_count = task.problem.node_count
        densities = np.multiply(_INITIAL_DENSITY_RANGE, task.edges_per_node)
        max_unseen_count = min(MAX_UNSEEN_PER_NODE * node_count, _INITIAL_MAX_UNSEEN_COUNT)
        self.max_node_count = float(node_count + max_unseen_count)
        acceptance = 1.0
        if estimator:
            features = task.observed_features
            extra_count = len(estimator.transform.extras.means)  # The pretrained one reads none.
            features = features._replace(extras=features.extras[:, :extra_count])
            self.embedding = estimator.embed_robustly(features).embeddings
            sample = estimator.sample_targets(task.library, self.embedding, _CANDIDATE_COUNT, rng)
            draws = task.to_draws(sample.targets)
            densities = np.quantile(draws.parameters[:, -1], [_EXCLUDED_MASS, 1 - _EXCLUDED_MASS])
            self.max_node_count = np.quantile(draws.node_counts, 1 - _EXCLUDED_MASS)
            prior_scores = self._score(task.library.prior.sample(_CANDIDATE_COUNT, rng))
            self.min_score = min(
                np.quantile(self._score(draws.parameters), _EXCLUDED_MASS),
                np.quantile(prior_scores, 1 - _MIN_ACCEPTANCE),
            )
            acceptance = np.mean(prior_scores >= self.min_score)
        prior = task.library.prior
        density = prior.get_component(EDGES_PER_NODE)
        density_range = densities * [1 / _SIZE_MARGIN, _SIZE_MARGIN]
        bounds = np.tile([[-_MAX_Z_SCORE], [_MAX_Z_SCORE]], prior.dimension)
        bounds[:, density.coordinates] = density.distribution.to_normal(density_range[:, None])
        self.truncated_prior = TruncatedPrior(prior, *bounds)
        self.log_prior_mass = self.truncated_prior.log_mass + np.log(acceptance)

    def _score(self, parameters: np.ndarray) -> np.ndarray:
        assert self.estimator
        weight_count = len(self.task.library.mechanism_names)
        weights = self.task.library.rectify(parameters)[:, :weight_count]
        return self.estimator.compute_log_ratios(self.embedding, weights)

    def sample(self, count: int, rng: np.random.Generator) -> LibraryDraws:
        accepted: list[np.ndarray] = []
        while sum(map(len, accepted)) < count:
            candidates = self.truncated_prior.sample(_CANDIDATE_COUNT, rng)
            if self.estimator:
                candidates = candidates[self._score(candidates) >= self.min_score]
            accepted.append(candidates)
        node_count = self.task.problem.node_count
        node_counts = np.full(count, node_count)
        if self.task.has_unseen_nodes:
            max_node_count = self.max_node_count * _SIZE_MARGIN
            node_counts = sample_node_counts(node_count / _SIZE_MARGIN, max_node_count, count, rng)
        return LibraryDraws(np.concatenate(accepted)[:count], node_counts)


def _create_schedule(task: LibraryProblem, example_count: int) -> TrainingSchedule:
    schedule = TrainingSchedule(
        epochs=_EPOCH_COUNT,
        batch_size=int(np.clip(example_count / _STEPS_PER_EPOCH, 64, 1024)),
        learning_rate=1e-3,
        weight_decay=0.01,
    )
    if task.has_waves:  # All weights start untrained.
        return replace(schedule, learning_rate=4e-3)
    if task.observed.column_names:
        # The columns' weights start untrained, and their rate would damage the pretrained layers.
        return replace(schedule, learning_rate=5e-3, hidden_rate_factor=0.1)
    return schedule


def refine_estimator(
    task: LibraryProblem,
    pretrained: LibraryEstimator,
    is_applicable: bool,
    simulations: int | None,
    rng: np.random.Generator,
) -> tuple[LibraryEstimator, RoundStatistics]:
    """Train for `task`, starting from the weights of `pretrained`.

    Args:
        task: The network and its library.
        pretrained: The estimator of the built-in library.
        is_applicable: Whether `pretrained` is valid for `task`, so that one round suffices.
        simulations: The budget of all rounds. By default it falls as the network's size grows.
        rng: The source of all randomness.
    """
    simulations = simulations or int(round(np.clip(1e6 / task.problem.size**0.5, 2000, 40_000), -3))
    estimator = pretrained if is_applicable else None
    # Dates add features but no mechanisms, so the snapshot's posterior encloses theirs.
    snapshot_estimator = pretrained if task.has_pretrained_library else None
    for number, fraction in enumerate([1.0] if is_applicable else _ROUND_FRACTIONS, start=1):
        count = round(fraction * simulations)
        log_message(f"{task.network.name}, round {number}: training on {count:,} simulations.")
        region = TruncationRegion(task, estimator or snapshot_estimator, rng)
        examples = task.simulate_examples(region.sample(count, rng), rng)
        schedule = _create_schedule(task, len(examples.targets))
        if estimator is None and task.has_waves:  # The pretrained weights are for growing graphs.
            estimator = create_estimator(task.library, examples, rng)
        estimator = estimator or transfer_weights(pretrained, task.library, examples, rng)
        estimator = train_estimator(estimator, task.library, examples, schedule, rng)
    assert estimator
    statistics = RoundStatistics(
        simulations=simulations,
        rounds=number,
        last_round=count,
        abandoned=count - len(examples.targets),
        blur=0,
        log_prior_mass=region.log_prior_mass,
    )
    return estimator, statistics
