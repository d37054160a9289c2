from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from neural.tasks import NODE_COUNT, EdgeCountMethod, fit_estimator, sample_draws

import netsbi
from netsbi import InputError
from netsbi.methods.motif_flow import MotifFlow
from netsbi.plugins.registry import resolve_model
from netsbi.priors.truncation import TruncatedPrior


@pytest.fixture(scope="module")
def estimator():
    return fit_estimator(MotifFlow(members=2, epochs=4))


def test_a_loaded_estimator_gives_the_same_draws(estimator):
    estimator.save("estimator.npz")
    loaded = netsbi.load_estimator("estimator.npz", device="cpu")
    assert np.array_equal(sample_draws(loaded), sample_draws(estimator))
    assert loaded.details == estimator.details
    assert loaded.method == estimator.method


@pytest.mark.parametrize("head", ["mixture", "flow"])
def test_a_priors_truncation_is_saved(head):
    prior = TruncatedPrior(resolve_model("poisson").prior, np.array([1.0]), np.array([1.5]), 2.0)
    trained = fit_estimator(EdgeCountMethod(head=head, epochs=1), "poisson", prior=prior)
    trained.save("estimator.npz")
    loaded = netsbi.load_estimator("estimator.npz", EdgeCountMethod, device="cpu")
    assert np.array_equal(sample_draws(loaded), sample_draws(trained))
    graphs = [nx.cycle_graph(NODE_COUNT)] * 2
    rates = np.array([prior.median, [1.0]])
    log_densities = loaded.posterior(graphs).log_prob(rates)
    assert np.array_equal(log_densities, trained.posterior(graphs).log_prob(rates))
    assert np.isfinite(log_densities).tolist() == [True, False]


def test_saving_does_not_replace_another_file(estimator):
    Path("notes.npz").write_text("my notes")
    with pytest.raises(InputError, match="not an estimator"):
        estimator.save("notes.npz")
    assert Path("notes.npz").read_text() == "my notes"


def test_a_method_that_learns_its_features_cannot_be_saved():
    class LearnedFeatures(EdgeCountMethod):
        def featurizer(self, task, rng):
            return self.features

    with pytest.raises(InputError, match="cannot be saved"):
        fit_estimator(LearnedFeatures(epochs=1)).save("estimator.npz")
