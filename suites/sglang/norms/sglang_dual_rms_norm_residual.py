"""Gemma 4's end of a layer: two normalised branches, a third norm, a residual and a scale."""

import torch
from _meanings import rms_norm, spaced_rows
from sglang.kernels.ops.layernorm.gemma4_fused_ops import gemma_dual_rmsnorm_residual_scalar


def kernel(a, b, weights, residual, scale, eps):
    first, second, last = weights
    return gemma_dual_rmsnorm_residual_scalar(a, first, b, second, last, residual, scale, *eps)


def reference(a, b, weights, residual, scale, eps):
    both = rms_norm(a, weights[0], eps[0]) + rms_norm(b, weights[1], eps[1])
    return (rms_norm(both, weights[2], eps[2]) + residual) * scale


def inputs(T=2, N=72, GAP=0):
    a, b, residual = (spaced_rows(T, N, i * GAP, torch.bfloat16) for i in (1, 2, 3))
    weights = [torch.randn(N, dtype=torch.bfloat16) for _ in range(3)]
    return a, b, weights, residual, torch.randn(1, dtype=torch.bfloat16), (1e-6, 1e-5, 1e-4)
