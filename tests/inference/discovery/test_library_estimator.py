import numpy as np
import pytest
import torch
from hypothesis import given
from scipy import special, stats
from strategies import seeds

from netsbi import InputError, read_network
from netsbi.inference.discovery import pretrained
from netsbi.inference.discovery.bins import BIN_COUNT, MIN_EDGE_SHARE, TargetBins
from netsbi.inference.discovery.estimator import find_active_targets
from netsbi.inference.discovery.library_problem import LibraryProblem
from netsbi.inference.discovery.prior_examples import simulate_prior_examples
from netsbi.inference.discovery.reduction import rank_mechanisms
from netsbi.inference.discovery.refinement import TruncationRegion
from netsbi.inference.discovery.shares import SharePosterior
from netsbi.inference.discovery.training import compute_log_masses
from netsbi.neural.muon import orthogonalize
from netsbi.simulators.models.library import library


@pytest.fixture(scope="module")
def estimator():
    return pretrained.load_pretrained_estimator()


def test_the_pretrained_file_is_small_and_calibrated_on_new_simulations(estimator):
    assert pretrained.PRETRAINED_PATH.stat().st_size < 10**7
    rng = np.random.default_rng(0)
    examples = simulate_prior_examples(library, 1000, rng, node_range=(40, 150))
    posterior = estimator.compute_shares(estimator.embed_robustly(examples.features).embeddings)
    ranks = posterior.compute_randomized_ranks(examples.edge_shares, rng)
    assert np.mean(np.abs(ranks - 0.5) <= 0.475) == pytest.approx(0.95, abs=0.015)
    is_present = examples.edge_shares >= MIN_EDGE_SHARE
    assert is_present[posterior.probabilities > 0.8].mean() > 0.85
    assert is_present[posterior.probabilities < 0.1].mean() < 0.06


@pytest.mark.parametrize("field", ["model_fingerprint", "feature_version"])
def test_an_estimator_of_another_model_or_feature_version_is_refused(estimator, tmp_path, field):
    pretrained.write_estimator(tmp_path / "old.npz", estimator.model_copy(update={field: "old"}))
    with pytest.raises(InputError, match=f"{field.replace('_', ' ')} old"):
        pretrained.load_pretrained_estimator(tmp_path / "old.npz")


def test_sampling_in_numpy_follows_the_density_that_torch_trains(estimator):
    task = LibraryProblem.from_network(read_network("karate"), library)
    embedding = estimator.embed(task.observed_features, levels=0)
    rng = np.random.default_rng(0)
    # Forcing every target off makes the importance weight the density of that one outcome.
    sample = estimator.sample_targets(library, embedding, 1, rng, library.prior.names[:18])
    bins = estimator.bins.find(sample.targets)
    encodings = estimator.bins.compute_encodings()[np.arange(bins.shape[1])[:, None], bins.T]
    encodings *= find_active_targets(library, bins).T[..., None]
    weights = {name: torch.from_numpy(weight) for name, weight in estimator.weights.items()}
    log_masses = compute_log_masses(weights, *map(torch.tensor, (embedding, bins.T, encodings)))
    assert log_masses[:18].sum().item() == pytest.approx(sample.log_weights[0], rel=1e-4)
    log_prior = np.log(estimator.bins.probabilities[:18, 0]).sum()
    [log_ratio] = estimator.compute_log_ratios(embedding, sample.targets[:, :18])
    assert log_ratio + log_prior == pytest.approx(sample.log_weights[0], rel=1e-4)


def test_the_truncation_region_keeps_the_prior_inside_it(estimator):
    task = LibraryProblem.from_network(read_network("les-miserables"), library)
    rng = np.random.default_rng(0)
    draws = TruncationRegion(task, estimator, rng).sample(600, rng)
    # The posterior favors some values of these parameters, but the region does not select on them.
    z_scores = library.prior.to_normal(draws.parameters)[:, 18:-1]
    assert stats.kstest(special.ndtr(z_scores).ravel(), "uniform").pvalue > 0.01
    assert np.mean(draws.parameters[:, :18] > 0, axis=0).max() > 0.21  # The prior has 1/6.


@given(seeds)
def test_bins_hold_point_masses_and_invert(seed):
    rng = np.random.default_rng(seed)
    targets = rng.normal(size=(500, 2)).clip([0, -1], [np.inf, 0.5])
    bins = TargetBins.fit(targets)
    indices = bins.find(targets)
    np.testing.assert_array_equal(indices == 0, targets == [0, -1])
    np.testing.assert_array_equal(indices[:, 1] == BIN_COUNT - 1, targets[:, 1] == 0.5)
    np.testing.assert_array_equal(bins.find(bins.sample_values(indices, rng)), indices)


@given(seeds)
def test_mean_shares_sum_to_1_and_quantiles_are_consistent(seed):
    logits = np.random.default_rng(seed).normal(size=(5, BIN_COUNT))
    posterior = SharePosterior.from_logits(logits)
    assert posterior.means.sum() == pytest.approx(1, abs=1e-3)
    quantiles = posterior.compute_quantiles(np.linspace(0, 1, 2001)[:, None])
    np.testing.assert_allclose(quantiles.mean(axis=0), posterior.means, atol=2e-3)
    present = np.mean(quantiles >= MIN_EDGE_SHARE, axis=0)
    np.testing.assert_allclose(present, posterior.probabilities, atol=2e-3)


def test_ranking_takes_a_necessary_mechanism_before_a_substitute():
    weights = np.array([[0.9, 0, 0.1]] * 6 + [[0, 0.9, 0.1]] * 4)
    order, coverages = rank_mechanisms(weights)
    assert order == [0, 2, 1]
    np.testing.assert_allclose(coverages[1:], [0.6, 1], atol=1e-6)


def test_orthogonalizing_moves_singular_values_to_about_1():
    matrix = torch.randn(40, 20, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 21)
    singular_values = torch.linalg.svdvals(orthogonalize(matrix))
    assert singular_values.min() > 0.6
    assert singular_values.max() < 1.25
