"""The names that callers import from NAT's `natten` and its `nattencuda` and `nattencuda1d`."""

from hatch_cuda_kernels.attention import (
    NATTEN1DAVFunction,
    NATTEN1DQKRPBFunction,
    NATTENAVFunction,
    NATTENQKRPBFunction,
    NeighborhoodAttention,
    NeighborhoodAttention1D,
)

__all__ = [
    "NATTEN1DAVFunction",
    "NATTEN1DQKRPBFunction",
    "NATTENAVFunction",
    "NATTENQKRPBFunction",
    "NeighborhoodAttention",
    "NeighborhoodAttention1D",
]
