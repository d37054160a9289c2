"""The search for the smallest mixture that still reproduces the network."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.simulators.library.prior import MODIFIERS, get_library_weight_name

_DRAW_COUNT = 1000
# A set of mechanisms covers a posterior draw to the degree exp(−the others' weight / this).
_COVERAGE_SCALE = 0.05
_MIN_COVERAGE = 0.01  # The search starts with the first set that has this mean coverage,
_LAST_COVERAGE = 0.25  # and its last check takes a set with at least this much.
_MIN_MODIFIER_PROBABILITY = 0.7  # No modifier is on with more than 0.63 under the prior.


class Reduction(NamedTuple):
    """A part of the library, and whether its posterior passed the predictive check."""

    mechanism_names: list[str]
    modifier_names: list[str]
    fits: bool


def rank_mechanisms(weights: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Order the mechanisms greedily by how they cover the draws `weights`, which sum to 1.

    Unlike an order by probability, this does not take two mechanisms that replace each other.

    Returns:
        The mechanisms' indices, and the mean coverage of each prefix.
    """
    order: list[int] = []
    coverages = []
    remainders = np.ones((len(weights), 1))
    for _ in range(weights.shape[1]):
        candidate_coverages = np.exp((weights - remainders) / _COVERAGE_SCALE).mean(axis=0)
        candidate_coverages[order] = -1
        order.append(int(candidate_coverages.argmax()))
        coverages.append(candidate_coverages.max())
        remainders -= weights[:, order[-1:]]
    return order, np.array(coverages)


def find_smallest_mixture(
    task: LibraryProblem,
    estimator: LibraryEstimator,
    embedding: np.ndarray,
    parameters: np.ndarray,
    check_fit: Callable[[np.ndarray], bool],
    max_check_count: int,
    rng: np.random.Generator,
) -> Reduction:
    """Check nested sets of mechanisms, from the smallest that the posterior supports.

    Args:
        task: The network and its library.
        estimator: The library's estimator.
        embedding: The network's.
        parameters: Posterior draws of the library's rectified parameters.
        check_fit: Returns whether draws of the mixture's parameters reproduce the network.
        max_check_count: The number of sets to check at most.
        rng: The source of all randomness.

    Returns:
        The first set that fits, or else the last one that was considered.
    """
    library = task.library
    order, coverages = rank_mechanisms(parameters[:, : len(library.mechanism_names)])
    ranked_names = [library.mechanism_names[index] for index in order]
    on_probabilities = dict(zip(library.prior.names, np.mean(parameters > 0, axis=0), strict=True))
    modifiers = [name for name in MODIFIERS if on_probabilities[name] >= _MIN_MODIFIER_PROBABILITY]
    first_size, last_size = 1 + np.searchsorted(coverages, [_MIN_COVERAGE, _LAST_COVERAGE])
    last_size = min(max(last_size, first_size + max_check_count - 1), len(order))
    sizes = [*range(first_size, last_size)[: max(max_check_count - 1, 0)], last_size]
    for size in sizes[:max_check_count]:
        off_targets = [get_library_weight_name(name) for name in ranked_names[size:]]
        off_targets += [name for name in MODIFIERS if name not in modifiers]
        sample = estimator.sample_targets(library, embedding, _DRAW_COUNT, rng, off_targets)
        # Truncated importance weights (Ionides 2008) keep a few draws from taking all the mass.
        masses = np.minimum(special.softmax(sample.log_weights), _DRAW_COUNT**-0.5)
        targets = rng.choice(sample.targets, _DRAW_COUNT, p=masses / masses.sum())
        draws = task.to_draws(targets)
        # The library falls back to `ra` if no other mechanism adds edges.
        is_used = draws.parameters[:, order].any(axis=0)
        if not is_used[size:].any() and check_fit(task.to_model_parameters(draws)):
            return Reduction(ranked_names[:size], modifiers, fits=True)
    return Reduction(ranked_names[:last_size], modifiers, fits=False)
