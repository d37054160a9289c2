"""Both heads: their compiled densities and gradients, and their draws."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from neural.reference_heads import TorchFlowHead, TorchMixtureHead

from netsbi import Prior
from netsbi._utils.threads import limit_threads
from netsbi.neural.flow_head import FlowHead
from netsbi.neural.mixture_head import MixtureHead
from netsbi.neural.posterior import NeuralPosterior
from netsbi.plugins.registry import resolve_model
from netsbi.priors.truncation import TruncatedPrior

EMBEDDING_WIDTH = 5
REFERENCE_TYPES = {FlowHead: TorchFlowHead, MixtureHead: TorchMixtureHead}
PRIORS = [
    resolve_model("edgewise").prior,
    Prior({"level": "normal(1, 2)", "fraction": "uniform(2, 5)"}),
]
BASE_PRIOR = Prior({"rate": "gamma(2, 2)", "a, b": "dirichlet(0.5, 0.5)"})
TRUNCATED_PRIORS = {
    "central": TruncatedPrior(BASE_PRIOR, np.array([-1.0, -36.0]), np.array([0.5, 0.0])),
    "tiny mass": TruncatedPrior(BASE_PRIOR, np.array([7.0, 2.0]), np.array([7.1, 2.01])),
    "widened": TruncatedPrior(
        BASE_PRIOR, np.array([2.0, -1.0]), np.array([6.0, 36.0]), scale=np.array([2.0, 1.0])
    ),
}


def build_perturbed_head(head_type, prior, seed, noise_sd=0.05):
    torch.manual_seed(seed)
    head = head_type(prior, EMBEDDING_WIDTH)
    for parameter in head.parameters():
        parameter.data += noise_sd * torch.randn_like(parameter)
    return head


def assert_matches_reference(head, embeddings, targets):
    reference = REFERENCE_TYPES[type(head)](head.prior, EMBEDDING_WIDTH)
    reference.load_state_dict(head.state_dict())
    row_weights = torch.rand(len(embeddings))

    def evaluate(module):
        log_densities = module(embeddings, targets)
        loss = (log_densities * row_weights).sum()
        return [log_densities, *torch.autograd.grad(loss, [embeddings, *module.parameters()])]

    for actual, expected in zip(evaluate(head), evaluate(reference), strict=True):
        assert expected.isfinite().all()
        tolerance = 1e-4 * expected.abs().max().item()
        torch.testing.assert_close(actual, expected, rtol=1e-4, atol=tolerance)


@pytest.mark.parametrize("head_type", REFERENCE_TYPES)
@settings(max_examples=10)
@given(prior=st.sampled_from(PRIORS), seed=st.integers(0, 1000))
def test_density_and_gradients_match_torch(head_type, prior, seed):
    head = build_perturbed_head(head_type, prior, seed, noise_sd=0.1)
    if head_type is FlowHead:
        head.log_widening.fill_(0.2)
    embeddings = torch.randn(20, EMBEDDING_WIDTH, requires_grad=True)
    targets = head.compute_targets(prior.sample(20, np.random.default_rng(seed)))
    assert_matches_reference(head, embeddings, targets)


@pytest.mark.parametrize("head_type", REFERENCE_TYPES)
def test_gradients_match_torch_where_outputs_are_clamped(head_type):
    prior = PRIORS[1]
    head = build_perturbed_head(head_type, prior, seed=0)
    if head_type is FlowHead:
        head.outer.bias.data[prior.dimension] = 4  # The first log scale.
        head.biases[2].data[..., -1] = -6  # The last component's log precision.
    else:
        outputs = head.mlp[-1].bias.data.view(head.component_count, -1)
        outputs[:, -2:] = torch.tensor([29.0, 31.0])  # The Beta factor's locations.
    embeddings = torch.randn(20, EMBEDDING_WIDTH, requires_grad=True)
    targets = head.compute_targets(prior.sample(20, np.random.default_rng(0)))
    assert_matches_reference(head, embeddings, targets)


@pytest.mark.parametrize("head_type", REFERENCE_TYPES)
@settings(max_examples=6)
@given(prior=st.sampled_from(PRIORS), seed=st.integers(0, 1000))
def test_gradients_match_finite_differences(head_type, prior, seed):
    head = build_perturbed_head(head_type, prior, seed)
    embeddings = torch.randn(20, EMBEDDING_WIDTH)
    targets = head.compute_targets(prior.sample(20, np.random.default_rng(seed)))
    head(embeddings, targets).sum().backward()
    for parameter in head.parameters():
        direction = torch.randn_like(parameter) + parameter.grad / parameter.grad.std()
        direction *= 0.01 / direction.norm()
        values = []
        for step in (1, -2, 1):  # Forward, backward, and back to the start.
            parameter.data += step * direction
            values.append(head(embeddings, targets).sum().item())
        expected = pytest.approx((values[0] - values[1]) / 2, rel=0.02, abs=1e-4)
        assert (parameter.grad * direction).sum().item() == expected


@pytest.mark.parametrize("head_type", REFERENCE_TYPES)
@pytest.mark.parametrize("prior_name", TRUNCATED_PRIORS)
def test_draws_and_density_respect_a_truncated_prior(head_type, prior_name):
    prior = TRUNCATED_PRIORS[prior_name]
    head = build_perturbed_head(head_type, prior, seed=1)
    embedding = torch.randn(1, EMBEDDING_WIDTH)
    rng = np.random.default_rng(0)
    draws = NeuralPosterior([head], [embedding]).sample(20_000, rng)[0]
    assert prior.contains(draws).all()

    # Integrate the density on a grid of the prior's normal coordinates.
    axis, step = np.linspace(-6, 6, 121, retstep=True)
    z = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    points = prior.from_normal(z)
    posterior = NeuralPosterior([head], [embedding.expand(len(z), -1)])
    masses = np.exp(posterior.log_prob(points) - prior.log_jacobian(points)) * step**2
    assert masses.sum() == pytest.approx(1, abs=0.01)
    assert masses @ z == pytest.approx(prior.to_normal(draws).mean(axis=0), abs=0.04)

    outside = BASE_PRIOR.from_normal(np.array([[prior.high[0] + 0.1, 0.0]]))
    assert NeuralPosterior([head], [embedding]).log_prob(outside) == -np.inf


@pytest.mark.parametrize("distribution", ["uniform(2, 5)", "loguniform(0, 300, 1)", "gamma(2, 2)"])
def test_mixture_draws_at_the_end_of_a_range_stay_within_the_bounds(distribution):
    prior = TruncatedPrior(Prior({"x": distribution}), np.array([-36.0]), np.array([36.0]))
    head = MixtureHead(prior, EMBEDDING_WIDTH, layer_count=0, component_count=1)
    head.mlp[-1].bias.data[1] = -100  # The lowest concentration: a Beta with all mass at its ends.
    posterior = NeuralPosterior([head], [torch.zeros(1, EMBEDDING_WIDTH)])
    assert prior.contains(posterior.sample(5000, np.random.default_rng(0))).all()


@torch.no_grad()
def test_widened_log_densities_equal_those_of_a_widened_flow():
    head = build_perturbed_head(FlowHead, PRIORS[0], seed=0)
    embeddings = torch.randn(6, EMBEDDING_WIDTH)
    targets = head.compute_targets(head.prior.sample(6, np.random.default_rng(0)))
    log_widenings = np.array([0.25, 0.0])
    actual = head.compute_widened_log_densities(embeddings, targets, log_widenings)
    for log_widening, log_densities in zip(log_widenings, actual, strict=True):
        head.log_widening.fill_(log_widening)
        assert log_densities == pytest.approx(head(embeddings, targets).numpy())


def test_flow_draws_do_not_depend_on_the_thread_count():
    head = build_perturbed_head(FlowHead, PRIORS[1], seed=0)
    posterior = NeuralPosterior([head], [torch.randn(2, EMBEDDING_WIDTH)])

    def sample_on_threads(thread_count):
        with limit_threads(thread_count):
            return posterior.sample(5000, np.random.default_rng(0))

    assert np.array_equal(sample_on_threads(1), sample_on_threads(2))
