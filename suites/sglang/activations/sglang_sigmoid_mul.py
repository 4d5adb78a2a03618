"""Qwen3.5's gate on attention's output. The gate is every other head of a projection."""

import torch
from sglang.kernels.ops.elementwise.elementwise import fused_sigmoid_mul


def kernel(x, gate, in_place):
    return fused_sigmoid_mul(x, gate, inplace=in_place)


def reference(x, gate, in_place):
    gated = x * gate.flatten(1).sigmoid()
    return x.copy_(gated) if in_place else gated


def inputs(T=2, H=3, D=24, IN_PLACE=False):
    gate = torch.randn(T, H, 2 * D, dtype=torch.bfloat16)[..., D:]
    return torch.randn(T, H * D, dtype=torch.bfloat16), gate, IN_PLACE
