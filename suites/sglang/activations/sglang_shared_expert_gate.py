"""Qwen's shared expert, gated by a projection of the token and added to the routed experts."""

import torch
from sglang.kernels.ops.elementwise.elementwise import (
    fused_gate_sigmoid_mul,
    fused_gate_sigmoid_mul_add,
)


def kernel(x, weight, shared, routed):
    if routed is None:
        return fused_gate_sigmoid_mul(x, weight, shared)
    fused_gate_sigmoid_mul_add(x, weight, shared, routed)
    return routed


def reference(x, weight, shared, routed):
    gated = (x @ weight[:, None]).sigmoid() * shared
    return gated if routed is None else routed.add_(gated)


def inputs(T=2, N=200, ADD=True):
    x, shared, routed = (torch.randn(T, N, dtype=torch.bfloat16) for _ in range(3))
    return x, torch.randn(N, dtype=torch.bfloat16), shared, routed if ADD else None
