"""The Muon optimizer (Jordan et al. 2024) in float32.

`torch.optim.Muon` orthogonalizes in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from netsbi._utils.threads import map_threads

_MOMENTUM = 0.9
_ADAM_BETAS = (0.9, 0.98)
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5
_UPDATE_RMS = 0.2  # About that of AdamW, so that both can use one learning rate.


def orthogonalize(matrix: Tensor) -> Tensor:
    """Return `matrix` with its singular values moved to about 1, by a quintic iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    result = matrix / (matrix.norm() + 1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = result @ result.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        result = torch.addmm(result, polynomial, result, beta=linear)
    return result


class Muon:
    """Orthogonalized Nesterov momentum for hidden layers' `matrices`, and AdamW for `others`.

    It is no `torch.optim.Optimizer`, because that class imports torch._dynamo, which takes seconds.
    """

    def __init__(
        self, matrices: Iterable[Tensor], others: Iterable[Tensor], weight_decay: float
    ) -> None:
        self.matrices = list(matrices)
        self.others = list(others)
        self.weight_decay = weight_decay
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.first_moments = [torch.zeros_like(weight) for weight in self.others]
        self.second_moments = [torch.zeros_like(weight) for weight in self.others]
        self.step_counts = [torch.zeros(()) for _ in self.others]

    @torch.no_grad()
    def step(self, matrix_rate: float, other_rate: float) -> None:
        """Update each weight from its `grad`, at the two learning rates."""
        directions = []
        for momentum, gradient in zip(self.momenta, _get_gradients(self.matrices), strict=True):
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            directions.append(gradient.lerp(momentum, _MOMENTUM))
        for matrix, update in zip(
            self.matrices, map_threads(orthogonalize, directions), strict=True
        ):
            matrix.mul_(1 - matrix_rate * self.weight_decay)
            matrix.sub_(update, alpha=matrix_rate * _UPDATE_RMS * max(matrix.shape) ** 0.5)
        adamw(
            params=self.others,
            grads=_get_gradients(self.others),
            exp_avgs=self.first_moments,
            exp_avg_sqs=self.second_moments,
            max_exp_avg_sqs=[],
            state_steps=self.step_counts,
            lr=other_rate,
            beta1=_ADAM_BETAS[0],
            beta2=_ADAM_BETAS[1],
            eps=1e-8,
            weight_decay=self.weight_decay,
            amsgrad=False,
            maximize=False,
            fused=True,
        )


def _get_gradients(weights: Iterable[Tensor]) -> list[Tensor]:
    return [cast(Tensor, weight.grad) for weight in weights]
