"""From a network and an estimator to a `Discovery`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from netsbi._utils.logging import log_message
from netsbi.evaluation.predictive import run_global_rank_test
from netsbi.inference.assessment import RunContext, assess_estimate
from netsbi.inference.discovery.conclusions import (
    CAUSALITY_CAVEAT,
    describe_findings,
    describe_verdict,
    find_confounded_pairs,
)
from netsbi.inference.discovery.estimator import LibraryEstimator
from netsbi.inference.discovery.examples import LibraryDraws, sample_node_counts
from netsbi.inference.discovery.households import estimate_household_size
from netsbi.inference.discovery.inputs import NOISE_LEVELS
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.model_file import format_model_file
from netsbi.inference.discovery.reduction import find_smallest_mixture
from netsbi.inference.discovery.result import Discovery
from netsbi.inference.discovery.schema import DiscoveryDetails, DiscoverySummary, MechanismSummary
from netsbi.inference.discovery.shares import SharePosterior
from netsbi.inference.estimate import PosteriorEstimate
from netsbi.inference.findings import describe_attachment
from netsbi.inference.model_check import (
    CheckBudget,
    compute_size_distances,
    get_size_counts,
    simulate_predictive_sample,
)
from netsbi.inference.problem import MAX_UNSEEN_PER_NODE
from netsbi.inference.result import Inference
from netsbi.inference.schema import RoundStatistics
from netsbi.simulators.library.model import Library

_DRAW_COUNT = 1500
_MIN_SELECTED_FRACTION = 1 / 3
_MAX_SELECTED_DISTANCE = 2  # In the tolerances of the check: 10% of the edges and 4% of the nodes.
_PRIOR_DRAW_COUNT = 1000
_CHECK_GRAPH_COUNT = 500
_REDUCTION_GRAPH_COUNT = 250
_MAX_EDGE_TOLERANCE = 0.5  # Of the network's edges. Past it, the check has lost its power.
_MIN_HOUSEHOLD_PROBABILITY = 0.9  # For the households' size to be estimated.
_LARGE_SIZE = 10_000  # Nodes plus edges. Above it, the checks simulate fewer graphs.


def analyze_network(
    task: LibraryProblem,
    estimator: LibraryEstimator,
    statistics: RoundStatistics,
    context: RunContext,
    references: Mapping[str, str],
    rng: np.random.Generator,
) -> Discovery:
    """Compute the posterior, check it, and search for the smallest mixture that fits.

    Args:
        task: The network and its library.
        estimator: An estimator that is valid for `task`.
        statistics: The counts of the estimator's training for this network.
        context: The options of the run.
        references: `FILE.py:NAME` for each of the user's mechanisms that has a file.
        rng: The source of all randomness but that of the predictive check.
    """
    library = task.library
    embedding, [level] = estimator.embed_robustly(task.observed_features)
    draws = task.to_draws(estimator.sample_targets(library, embedding, _DRAW_COUNT, rng).targets)
    parameters = _select_draws_by_size(task, task.to_model_parameters(draws), rng)
    estimate = PosteriorEstimate(
        draws=parameters,
        rank_histogram=estimator.rank_histogram[: parameters.shape[1]],
        log_evidence_ratio=0,
        convergence_failures=[],
        statistics=statistics.model_copy(update={"blur": float(NOISE_LEVELS[level])}),
    )
    is_large = task.problem.size > _LARGE_SIZE
    budget = CheckBudget(_CHECK_GRAPH_COUNT, max_batch_count=4 if is_large else 8)
    prior_draws = _sample_prior_parameters(task, rng)
    context = replace(context, check_budget=budget, prior_draws=prior_draws)
    inference = assess_estimate(task.problem, estimate, context)
    if not _has_matched_size(task, inference):
        failed = estimate.model_copy(update={"convergence_failures": ["the size is not matched"]})
        inference = assess_estimate(task.problem, failed, context)

    def check_fit(reduced_parameters: np.ndarray) -> bool:
        small_budget = budget._replace(graph_count=_REDUCTION_GRAPH_COUNT)
        sample = simulate_predictive_sample(
            task.problem, reduced_parameters, context.user_checks, rng, small_budget
        )
        return run_global_rank_test(sample.observed, sample.predicted, sample.names).fits

    log_message(f"{task.network.name}: searching for the smallest mixture that fits.")
    max_check_count = (2 if is_large else 3) if inference.fits else 0
    reduction = find_smallest_mixture(
        task, estimator, embedding, draws.parameters, check_fit, max_check_count, rng
    )
    shares = SharePosterior(estimator.compute_shares(embedding).masses[0])
    mechanisms = _summarize_mechanisms(library, shares)
    names = library.mechanism_names
    weights = pd.DataFrame(draws.parameters[:, : len(names)], columns=names)
    confounded = find_confounded_pairs(mechanisms, weights)
    household = mechanisms.get("household")
    household_size = None
    if household and household.probability >= _MIN_HOUSEHOLD_PROBABILITY:
        household_size = estimate_household_size(task, parameters, rng)
    changes = {
        "verdict": describe_verdict(inference.content, is_typical=level == 0),
        "next_step": "",
        "findings": [
            *describe_findings(confounded, weights, household_size, reduction),
            *describe_attachment(inference.content.attachment),
            CAUSALITY_CAVEAT,
        ],
        "prior": library.prior.to_dict(),
    }
    summary = DiscoverySummary(
        **dict(inference.content.model_copy(update=changes)),
        mechanisms=mechanisms,
        confounded=confounded,
        household_size=household_size,
        typical=level == 0,
        smallest_model=reduction.mechanism_names,
        smallest_model_fits=reduction.fits,
    )
    details = DiscoveryDetails(
        share_masses=shares.masses[[names.index(name) for name in mechanisms]],
        share_edges=shares.edges,
        prior_draws=prior_draws.to_numpy(np.float32),
        model_file=format_model_file(task, reduction, references),
    )
    return Discovery.from_inference(inference, summary, details)


def _select_draws_by_size(
    task: LibraryProblem, parameters: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Simulate each draw once, and drop those whose graph is far from the network's size.

    The estimator is least exact in how its parameters jointly set the size.
    """
    dataset = task.problem.simulate(parameters, rng, get_size_counts)
    counts = dataset.graphs.compute_features(get_size_counts)
    distances = compute_size_distances(counts, get_size_counts(task.observed)[0])
    max_distance = max(_MAX_SELECTED_DISTANCE, np.quantile(distances, _MIN_SELECTED_FRACTION))
    return dataset.parameters[distances <= max_distance]


def _sample_prior_parameters(task: LibraryProblem, rng: np.random.Generator) -> pd.DataFrame:
    node_count = task.problem.node_count
    max_node_count = node_count * (1 + MAX_UNSEEN_PER_NODE * task.has_unseen_nodes)
    draws = LibraryDraws(
        parameters=task.library.prior.sample(_PRIOR_DRAW_COUNT, rng),
        node_counts=sample_node_counts(node_count, max_node_count, _PRIOR_DRAW_COUNT, rng),
    )
    return pd.DataFrame(task.to_model_parameters(draws), columns=[*task.problem.model.prior.names])


def _has_matched_size(task: LibraryProblem, inference: Inference) -> bool:
    max_tolerance = max(_MAX_EDGE_TOLERANCE * task.observed.edge_counts.item(), 3)
    return inference.diagnostics.predictive.edge_tolerance <= max_tolerance


def _summarize_mechanisms(library: Library, shares: SharePosterior) -> dict[str, MechanismSummary]:
    """Return the mechanisms in order of their mean share. Each interval includes that mean."""
    means = shares.means
    lows = np.minimum(shares.compute_quantiles(0.025), means)
    highs = np.maximum(shares.compute_quantiles(0.975), means)
    mechanisms = library.mixture.mechanisms
    return {
        mechanisms[index].name: MechanismSummary(
            probability=shares.probabilities[index],
            edge_share=means[index],
            low=lows[index],
            high=highs[index],
            description=mechanisms[index].summary,
        )
        for index in np.argsort(-means)
    }
