"""LongCat's experts that return their input. Their routes are then cleared for the real experts."""

import torch
from _routing import routes
from vllm.model_executor.layers.fused_moe.fused_moe import zero_experts_compute_triton


def kernel(ids, shares, real, x):
    return zero_experts_compute_triton(ids, shares, real, "identity", x)


def reference(ids, shares, real, x):
    identity = ids >= real
    out = x * (shares * identity).sum(1, keepdim=True)
    ids.masked_fill_(identity, 0)
    shares.masked_fill_(identity, 0)
    return out


def inputs(T=3, N=512):
    return routes(T, 3, 5), torch.randn(T, 3), 2, torch.randn(T, N)
