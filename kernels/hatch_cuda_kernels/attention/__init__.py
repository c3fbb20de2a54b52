"""Neighbourhood attention over sequences and images."""

from hatch_cuda_kernels.attention.functional import (
    NATTEN1DAVFunction,
    NATTEN1DQKRPBFunction,
    NATTENAVFunction,
    NATTENQKRPBFunction,
    neighborhood_attention,
    neighborhood_av,
    neighborhood_qk,
)
from hatch_cuda_kernels.attention.modules import NeighborhoodAttention, NeighborhoodAttention1D

__all__ = [
    "NATTEN1DAVFunction",
    "NATTEN1DQKRPBFunction",
    "NATTENAVFunction",
    "NATTENQKRPBFunction",
    "NeighborhoodAttention",
    "NeighborhoodAttention1D",
    "neighborhood_attention",
    "neighborhood_av",
    "neighborhood_qk",
]
