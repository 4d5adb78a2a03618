"""The merge of context-parallel ranks' attention states, any of which may be empty."""

import math

import torch
from sglang.kernels.ops.attention.dcp_kernels import dcp_lse_combine_triton

from lark_verify import floats


def kernel(outputs, lse):
    return dcp_lse_combine_triton(outputs, lse)[0]


def reference(outputs, lse):
    mass = lse.exp()[..., None]
    total = mass.sum(0)
    return torch.where(total == 0, 0.0, (outputs * mass).sum(0) / total)


def inputs(RANKS=2, T=2, H=1, D=4):
    return torch.randn(RANKS, T, H, D), floats((RANKS, T, H), also=(-math.inf,))
