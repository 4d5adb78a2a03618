"""The scaled sum of each token's outputs from its experts."""

import torch
from sglang.kernels.ops.moe.fused_moe_triton_kernels import moe_sum_reduce_triton


def kernel(x, scale):
    out = x.new_empty(x.shape[0], x.shape[2])
    moe_sum_reduce_triton(x, out, scale)
    return out


def reference(x, scale):
    return x.sum(1) * scale


def inputs(T=2, TOP=3, N=40):
    return torch.randn(T, TOP, N, dtype=torch.bfloat16), 2.5
