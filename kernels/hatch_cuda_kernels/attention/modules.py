"""Attention layers with their projections."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from hatch_cuda_kernels.attention.functional import (
    Dilation,
    dilation_by_axis,
    neighborhood_attention,
    neighborhood_av,
    neighborhood_qk,
)
from hatch_cuda_kernels.hooks import has_hooks


class _Layer(nn.Module):
    _axes: ClassVar[tuple[str, ...]]
    dilation: Dilation = 1  # also for layers that were pickled without one

    def __init__(
        self,
        dim: int,
        kernel_size: int,
        num_heads: int,
        qkv_bias: bool = True,
        qk_scale: float | None = None,
        attn_drop: float = 0.0,
        proj_drop: float = 0.0,
        dilation: Dilation = 1,
    ) -> None:
        super().__init__()
        if kernel_size < 1 or kernel_size % 2 == 0:
            raise ValueError(f"kernel_size must be odd and positive, not {kernel_size}")
        if not 0 < num_heads <= dim or dim % num_heads:
            raise ValueError(f"dim ({dim}) must be a positive multiple of num_heads ({num_heads})")
        self.kernel_size, self.num_heads, self.head_dim = kernel_size, num_heads, dim // num_heads
        dilation_by_axis(dilation, len(self._axes))
        self.dilation = dilation
        self.scale = qk_scale or self.head_dim**-0.5
        self.qkv = nn.Linear(dim, 3 * dim, bias=qkv_bias)
        self.rpb = nn.Parameter(torch.empty(num_heads, *[2 * kernel_size - 1] * len(self._axes)))
        nn.init.trunc_normal_(self.rpb, std=0.02)
        self.attn_drop = nn.Dropout(attn_drop)
        self.proj = nn.Linear(dim, dim)
        self.proj_drop = nn.Dropout(proj_drop)

    def forward(self, x: Tensor) -> Tensor:
        dim = self.num_heads * self.head_dim
        if x.ndim != len(self._axes) + 2 or x.shape[-1] != dim:
            raise ValueError(
                f"x must have shape [B, {', '.join(self._axes)}, {dim}], not {list(x.shape)}"
            )
        image = x.shape[1:-1]
        ends: list[int] = []  # from the last axis on
        for length, step in zip(image, dilation_by_axis(self.dilation, len(image)), strict=True):
            ends[:0] = 0, max(self.kernel_size * step - length, 0)
        short = any(end > 0 for end in ends)
        if short:
            x = nn.functional.pad(x, [0, 0, *ends])
        query, key, value = self.qkv(x).unflatten(-1, (3, self.num_heads, self.head_dim)).unbind(-3)
        x = self._attend(query, key, value).flatten(-2)
        if short:
            x = x[(slice(None), *[slice(length) for length in image])]
        out: Tensor = self.proj_drop(self.proj(x))
        return out

    def _attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if not (self.attn_drop.training and self.attn_drop.p) and not has_hooks(self.attn_drop):
            return neighborhood_attention(
                query,
                key,
                value,
                self.rpb,
                self.kernel_size,
                scale=self.scale,
                heads_last=True,
                dilation=self.dilation,
            )
        query, key, value = (x.movedim(-2, 1) for x in (query, key, value))
        logits = neighborhood_qk(
            query * self.scale, key, self.rpb, self.kernel_size, dilation=self.dilation
        )
        weights = self.attn_drop(logits.softmax(-1))
        return neighborhood_av(weights, value, dilation=self.dilation).movedim(1, -2)

    def extra_repr(self) -> str:
        dilated = "" if self.dilation == 1 else f", dilation={self.dilation}"
        return f"kernel_size={self.kernel_size}, num_heads={self.num_heads}{dilated}"


class NeighborhoodAttention(_Layer):
    """Attention over a window around each token of x, which is [B, H, W, dim].

    An axis shorter than the dilated window is extended with zeros, which are attended to. The
    attention weights are stored only while `attn_drop` acts.
    """

    _axes = ("H", "W")


class NeighborhoodAttention1D(_Layer):
    """`NeighborhoodAttention` for x of shape [B, L, dim]."""

    _axes = ("L",)
