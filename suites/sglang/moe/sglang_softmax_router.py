"""Grok's router: the best experts by the softmax of a projection, and their probabilities."""

import torch
from sglang.kernels.ops.moe.router import fused_moe_router_cudacore


def kernel(x, weight, top):
    return fused_moe_router_cudacore(x, weight, top, 0)


def reference(x, weight, top):
    logits = x @ weight.T
    best, ids = (logits.amax(-1, True), logits.argmax(-1, True)) if top == 1 else logits.topk(top)
    return (best - logits.logsumexp(-1, True)).exp(), ids.int()


def inputs(T=2, E=4, N=6, TOP=1):
    return torch.randn(T, N), torch.randn(E, N), TOP
