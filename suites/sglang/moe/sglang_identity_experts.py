"""LongCat's experts that return their input. Their choices are then dropped from the routing."""

import torch
from _batches import ints
from sglang.kernels.ops.moe.ep_moe_kernels import zero_experts_compute_triton


def kernel(ids, weights, real, x):
    return zero_experts_compute_triton(ids, weights, real, "identity", x)


def reference(ids, weights, real, x):
    identity = ids >= real
    out = x * (weights * identity).sum(-1, keepdim=True)
    ids.masked_fill_(identity, 0)
    weights.masked_fill_(identity, 0)
    return out


def inputs(N=512):
    return ints([[5, 1, 4], [2, 0, 3]]), torch.randn(2, 3), 4, torch.randn(2, N)
