"""The posterior of a neural method, and its calibration on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import special
from torch import Tensor

from netsbi._utils.threads import map_threads
from netsbi.neural.flow_head import FlowHead
from netsbi.neural.head import Head
from netsbi.neural.runtime import configure_torch

_CANDIDATE_LOG_WIDENINGS = np.log(np.linspace(0.96, 1.3, 18))
_MAX_CALIBRATION_PAIRS = 5000


@dataclass(frozen=True)
class NeuralPosterior:
    """The posteriors of a sequence of graphs: an equal mixture over an ensemble's members.

    Attributes:
        heads: Each member's head.
        embeddings: Each member's embeddings, shape (graphs, embedding width).
    """

    heads: Sequence[Head]
    embeddings: Sequence[Tensor]

    @torch.no_grad()
    def log_prob(self, parameters: np.ndarray) -> np.ndarray:
        """Return each graph's log density at its row of `parameters`.

        Args:
            parameters: Shape (graphs, parameters).

        Returns:
            Shape (graphs,), with −inf outside the prior's support.
        """
        first_head = self.heads[0]
        is_supported = first_head.prior.contains(parameters)
        parameters = np.where(is_supported[:, None], parameters, first_head.prior.median)
        targets = first_head.compute_targets(parameters)
        with configure_torch(thread_count=1):
            member_log_densities = [
                head(embeddings, targets).double().numpy()
                for head, embeddings in zip(self.heads, self.embeddings, strict=True)
            ]
        log_densities = special.logsumexp(member_log_densities, axis=0, b=1 / len(self.heads))
        log_densities += first_head.compute_log_jacobian(parameters)
        return np.where(is_supported, log_densities, -np.inf)

    @torch.no_grad()
    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return `count` independent draws per graph, shape (graphs, count, parameters)."""
        member_counts = rng.multinomial(count, [1 / len(self.heads)] * len(self.heads))
        members = zip(self.heads, self.embeddings, member_counts.tolist(), strict=True)
        with configure_torch(thread_count=1):
            draws = [
                head.sample(embeddings, member_count, rng)
                for head, embeddings, member_count in members
                if member_count
            ]
        return np.concatenate(draws, axis=1)[:, rng.permutation(count)]


def calibrate_flow_widths(posterior: NeuralPosterior, true_parameters: np.ndarray) -> None:
    """Correct the overconfidence of flow heads, in place, by one factor on their components' SDs.

    The factor maximizes the mean log density of `true_parameters`, shape (graphs, parameters).
    """
    flows = [head for head in posterior.heads if isinstance(head, FlowHead)]
    if not flows:
        return
    parameters = true_parameters[:_MAX_CALIBRATION_PAIRS]
    rows = np.flatnonzero(flows[0].prior.contains(parameters))
    targets = flows[0].compute_targets(parameters[rows])

    @torch.no_grad()
    def compute_log_densities(index: int) -> np.ndarray:
        return flows[index].compute_widened_log_densities(
            posterior.embeddings[index][rows], targets, _CANDIDATE_LOG_WIDENINGS
        )

    with configure_torch(thread_count=1):
        member_log_densities = map_threads(compute_log_densities, range(len(flows)))
    # The Jacobian and the members' weights add the same constant to every candidate's score.
    scores = special.logsumexp(member_log_densities, axis=0).sum(axis=1)
    for flow in flows:
        flow.log_widening.fill_(_CANDIDATE_LOG_WIDENINGS[np.argmax(scores)])
