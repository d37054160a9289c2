"""What an estimator records about its validation graphs."""

import numpy as np

from netsbi.evaluation.calibration import compute_randomized_ranks, compute_rank_histogram
from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.examples import Examples, from_targets
from netsbi.simulators.library.model import Library

_MAX_RANKED_COUNT = 1000
_RANK_DRAW_COUNT = 39


def add_validation_results(
    estimator: LibraryEstimator, library: Library, examples: Examples, rng: np.random.Generator
) -> LibraryEstimator:
    """Return `estimator` with the `reference_errors` and the `rank_histogram` of `examples`."""
    errors = estimator.compute_reconstruction_errors(examples.features)[:, 0]
    examples = examples.select(slice(_MAX_RANKED_COUNT))
    features = examples.features
    embeddings = estimator.embed(features, levels=0)

    def to_parameters(targets: np.ndarray) -> np.ndarray:
        draws = from_targets(library, targets, features.node_counts, features.edge_counts)
        unseen_counts = draws.node_counts - features.node_counts
        return np.column_stack([library.to_mixture_parameters(*draws), unseen_counts])

    samples = [
        to_parameters(estimator.sample_targets(library, embeddings, len(embeddings), rng).targets)
        for _ in range(_RANK_DRAW_COUNT)
    ]
    # Rounding keeps equal point masses tied, although the true values are in single precision.
    true_values = to_parameters(examples.targets).round(5)
    ranks = compute_randomized_ranks(np.stack(samples, axis=1).round(5), true_values, rng)
    results = {"reference_errors": errors, "rank_histogram": compute_rank_histogram(ranks)}
    return estimator.model_copy(update=results)
