"""Adam for voxel grids, of which a batch of rays touches only a part."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

from .functional import adam_upd, adam_upd_with_perlr, masked_adam_upd


class MaskedAdam(torch.optim.Optimizer):
    """Adam with one kernel for each parameter, and two options.

    A group with `skip_zero_grad=True` changes nothing where the gradient is zero. After
    `set_pervoxel_lr`, parameters shaped like its table use the table's rates and skip nothing.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.99),
        eps: float = 1e-8,
    ) -> None:
        if not (lr >= 0 and eps >= 0):
            raise ValueError(f"lr and eps must not be negative, but are {lr} and {eps}")
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers in [0, 1), not {betas}")
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "skip_zero_grad": False})
        self.per_lr: Tensor | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"per_lr": self.per_lr}

    def set_pervoxel_lr(self, count: Tensor) -> None:
        """Scale each voxel's rate by `count / count.max()`, where `count` is how many views see it.

        The table is no part of `state_dict()`: set it again after loading one.
        """
        shapes = {tuple(param.shape) for group in self.param_groups for param in group["params"]}
        if tuple(count.shape) not in shapes:
            raise ValueError(
                f"count has shape {tuple(count.shape)}, but must be shaped like one of the "
                f"parameters: {sorted(shapes)}"
            )
        most = count.max()
        if not most > 0:
            raise ValueError("count has no positive entry; check that the cameras see the grid")
        self.per_lr = count.detach().float() / most

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for param in group["params"]:
                    if param.grad is not None:
                        self._update(param, param.grad, group)
        return loss

    def _update(self, param: Tensor, grad: Tensor, group: dict[str, Any]) -> None:
        state = self.state[param]
        if not state:
            state.update(
                step=0, exp_avg=torch.zeros_like(param), exp_avg_sq=torch.zeros_like(param)
            )
        state["step"] += 1
        tensors = param, grad, state["exp_avg"], state["exp_avg_sq"]
        beta1, beta2 = group["betas"]
        scalars = state["step"], beta1, beta2, group["lr"], group["eps"]
        if self.per_lr is not None and self.per_lr.shape == param.shape:
            adam_upd_with_perlr(*tensors, self.per_lr.to(param), *scalars)
        elif group.get("skip_zero_grad"):
            masked_adam_upd(*tensors, *scalars)
        else:
            adam_upd(*tensors, *scalars)
