"""An autoregressive flow in coordinates where the prior is uniform or standard normal."""

import math

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn
from torch.nn import functional

from netsbi._utils.threads import map_threads
from netsbi.neural.custom_gradient import apply_with_gradient, to_contiguous_array
from netsbi.neural.flow_density import (
    MAX_LOG_SCALE,
    MIN_LOG_SCALE,
    FlowInputs,
    compute_factors,
    compute_log_density,
)
from netsbi.neural.head import Head
from netsbi.priors.prior import Prior, compute_normal_log_density

_UNIFORM_HALF_WIDTH = math.sqrt(3)  # The uniform distribution on ±√3 has variance 1.
_MAX_Z_SCORE = 40.0  # Beyond every z-score that `Prior.to_normal` computes from a CDF.
_CONTEXT_WIDTH = 32
_RANDOM_BLOCK_SIZE = 8192  # It determines which random numbers each draw gets.
_SAMPLE_CHUNK_SIZE = 2048  # The draws that one thread transforms at a time.


class FlowHead(Head):
    """q(v | h) = Πₖ q(vₖ | v₁ … vₖ₋₁, h), each factor a Gaussian mixture truncated to vₖ's range.

    The factors' CDFs form the flow. The coordinate vₖ is the prior's CDF, rescaled to variance 1,
    for a bounded parameter, and its z-score under the prior otherwise. Under a uniform prior the
    posterior is proportional to the likelihood, which is smooth up to the bounds, so a weight near
    0 needs no heavy tail. The embedding h first gives a shift, a scale and a shear, so that the
    conditioners (one small MLP per factor) see values of order 1 however narrow the posterior is.

    The attributes `outer`, `weights`, `biases` and `log_widening` are keys of saved estimators.

    Args:
        prior: The prior of the parameters.
        embedding_width: The length of h.
        hidden_width: The width of the conditioners' two hidden layers.
        component_count: The number of Gaussians per factor.
    """

    input_mask: Tensor  # Conditioner k sees the coordinates before k, and the context.
    log_widening: Tensor  # The log of a factor on all SDs, which validation data selects.

    def __init__(
        self, prior: Prior, embedding_width: int, hidden_width: int = 64, component_count: int = 3
    ) -> None:
        super().__init__(prior, embedding_width)
        dimension = prior.dimension
        self.is_bounded = prior.is_bounded
        self.limits = np.where(self.is_bounded, _UNIFORM_HALF_WIDTH, _MAX_Z_SCORE)
        # Its output is `FlowInputs.affine`, followed by the conditioners' context.
        self.outer = nn.Linear(embedding_width, (2 + dimension) * dimension + _CONTEXT_WIDTH)
        self.outer.weight.data[:-_CONTEXT_WIDTH] *= 0.1
        # The conditioners are stacked on the first axis, and run as batched matrix products.
        input_width = dimension + _CONTEXT_WIDTH
        self.weights = nn.ParameterList(
            [
                torch.randn(dimension, input_width, hidden_width) * input_width**-0.5,
                torch.randn(dimension, hidden_width, hidden_width) * (0.5 * hidden_width**-0.5),
                torch.randn(dimension, hidden_width, 3 * component_count) * 0.01,
            ]
        )
        self.biases = nn.ParameterList(
            torch.zeros(dimension, 1, weight.shape[2]) for weight in self.weights
        )
        initial_means = (torch.arange(component_count) - (component_count - 1) / 2) / 2
        self.biases[2].data[..., component_count : 2 * component_count] = initial_means
        autoregressive_mask = torch.ones(dimension, dimension).tril(-1)
        input_mask = torch.cat([autoregressive_mask, torch.ones(dimension, _CONTEXT_WIDTH)], dim=1)
        self.register_buffer("input_mask", input_mask, persistent=False)
        self.register_buffer("log_widening", torch.zeros(()))

    def compute_targets(self, parameters: np.ndarray) -> Tensor:
        z = self.prior.to_normal(parameters)
        uniform = _UNIFORM_HALF_WIDTH * special.erf(z / math.sqrt(2))
        return torch.from_numpy(np.where(self.is_bounded, uniform, z)).float()

    def compute_log_jacobian(self, parameters: np.ndarray) -> np.ndarray:
        z = self.prior.to_normal(parameters)
        log_volume = self.is_bounded.sum() * math.log(2 * _UNIFORM_HALF_WIDTH)
        target_log_prior = compute_normal_log_density(z[:, ~self.is_bounded]) - log_volume
        return self.prior.log_prob(parameters) - target_log_prior

    def forward(self, embeddings: Tensor, targets: Tensor) -> Tensor:
        inputs = self._compute_flow_inputs(embeddings, targets)
        return apply_with_gradient(self._compute_log_density, *inputs)

    def compute_widened_log_densities(
        self, embeddings: Tensor, targets: Tensor, log_widenings: np.ndarray
    ) -> np.ndarray:
        """Return `forward` for each value in place of `log_widening`: shape (values, rows)."""
        arrays = list(map(to_contiguous_array, self._compute_flow_inputs(embeddings, targets)))
        return np.array(
            [self._compute_log_density(*arrays, log_widening=value)[0] for value in log_widenings]
        )

    def sample(self, embeddings: Tensor, count: int, rng: np.random.Generator) -> np.ndarray:
        affine = self.outer(embeddings)
        rows = torch.arange(len(embeddings)).repeat_interleave(count)
        shapes = [(len(self.limits), 2, len(block)) for block in rows.split(_RANDOM_BLOCK_SIZE)]
        quantiles = np.concatenate([rng.random(shape) for shape in shapes], axis=2)

        @torch.no_grad()  # The mode is per thread.
        def sample_chunk(start: int) -> np.ndarray:
            chunk = slice(start, start + _SAMPLE_CHUNK_SIZE)
            return self._sample_targets(affine[rows[chunk]], quantiles[..., chunk])

        starts = range(0, max(len(rows), 1), _SAMPLE_CHUNK_SIZE)
        targets = np.concatenate(map_threads(sample_chunk, starts))
        uniform = np.clip(targets / _UNIFORM_HALF_WIDTH, -1 + 1e-15, 1 - 1e-15)
        z = np.where(self.is_bounded, math.sqrt(2) * special.erfinv(uniform), targets)
        return self.prior.from_normal(z).reshape(len(embeddings), count, -1)

    def _compute_flow_inputs(
        self, embeddings: Tensor, targets: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the fields of `FlowInputs`, as tensors."""
        affine = self.outer(embeddings)
        shifts, scales = self._get_shifts_and_scales(affine)
        standardized = (targets - shifts) / scales
        return self._run_conditioners(affine, standardized), affine, standardized

    def _compute_log_density(
        self, *arrays: np.ndarray, log_widening: float | None = None
    ) -> tuple[np.ndarray, FlowInputs]:
        inputs = FlowInputs(*arrays)
        log_widening = float(self.log_widening if log_widening is None else log_widening)
        factors = compute_factors(inputs, 0, log_widening)
        return compute_log_density(inputs, factors, self.limits)

    def _get_shifts_and_scales(self, affine: Tensor) -> tuple[Tensor, Tensor]:
        dimension = self.prior.dimension
        shifts = affine[:, :dimension]
        log_scales = affine[:, dimension : 2 * dimension].clamp(MIN_LOG_SCALE, MAX_LOG_SCALE)
        return shifts, log_scales.exp()

    def _run_conditioners(
        self, affine: Tensor, standardized: Tensor, coordinate: int | None = None
    ) -> Tensor:
        """Return `FlowInputs.raw_factors` for all coordinates, or only for `coordinate`."""
        weights = list(self.weights)
        weights[0] = weights[0] * self.input_mask[..., None]
        biases = list(self.biases)
        if coordinate is not None:
            weights = [weight[coordinate : coordinate + 1] for weight in weights]
            biases = [bias[coordinate : coordinate + 1] for bias in biases]
        inputs = torch.cat([5 * torch.tanh(standardized / 5), affine[:, -_CONTEXT_WIDTH:]], dim=1)
        inputs = inputs.expand(len(weights[0]), -1, -1)
        hidden = functional.silu(torch.baddbmm(biases[0], inputs, weights[0]))
        hidden = hidden + functional.silu(torch.baddbmm(biases[1], hidden, weights[1]))
        return torch.baddbmm(biases[2], hidden, weights[2]).transpose(0, 1)

    def _sample_targets(self, affine: Tensor, quantiles: np.ndarray) -> np.ndarray:
        """Draw one point per row of `affine`, from uniform `quantiles`: (coordinates, 2, rows)."""
        shifts, scales = (x.double().numpy(force=True) for x in self._get_shifts_and_scales(affine))
        standardized = affine.new_zeros(shifts.shape)
        targets = np.empty(shifts.shape)
        for k, limit in enumerate(self.limits):
            inputs = FlowInputs(
                raw_factors=to_contiguous_array(self._run_conditioners(affine, standardized, k)),
                affine=to_contiguous_array(affine),
                standardized=to_contiguous_array(standardized),
            )
            factors = compute_factors(inputs, k, float(self.log_widening))
            weights, means, precisions = (values[:, 0].T.copy() for values in factors)
            targets[:, k] = _sample_truncated_mixture(
                weights,
                means=shifts[:, k] + scales[:, k] * means,
                sds=scales[:, k] / precisions,
                limit=limit,
                quantiles=quantiles[k],
            )
            standardized[:, k] = torch.from_numpy((targets[:, k] - shifts[:, k]) / scales[:, k])
        return targets


def _sample_truncated_mixture(
    weights: np.ndarray, means: np.ndarray, sds: np.ndarray, limit: float, quantiles: np.ndarray
) -> np.ndarray:
    """Draw once within ±`limit` from each Gaussian mixture, given as (components, mixtures).

    `quantiles`, uniform with shape (2, mixtures), select the component and the value within it.
    """
    # Reflect negative means, so that the bounds lie in the lower tail, where the CDF is precise.
    signs = np.where(means < 0, -1, 1)
    cdf_low = special.ndtr((-limit - signs * means) / sds)
    cdf_high = special.ndtr((limit - signs * means) / sds)
    cumulative_masses = np.cumsum(weights * (cdf_high - cdf_low) + 1e-300, axis=0)
    mixture_count = means.shape[1]
    thresholds = quantiles[0] * cumulative_masses[-1]
    components = (cumulative_masses[:-1] < thresholds).sum(axis=0)
    selected = (components, np.arange(mixture_count))
    z = special.ndtri(cdf_low[selected] + (cdf_high[selected] - cdf_low[selected]) * quantiles[1])
    return np.clip(means[selected] + signs[selected] * sds[selected] * z, -limit, limit)
