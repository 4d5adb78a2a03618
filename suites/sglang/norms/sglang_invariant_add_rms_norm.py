"""The residual add and RMSNorm of deterministic inference."""

import torch
from _meanings import rms_norm
from sglang.srt.batch_invariant_ops.batch_invariant_ops import fused_add_rms_norm_batch_invariant


def kernel(x, residual, weight, eps, addend):
    return fused_add_rms_norm_batch_invariant(x, residual, weight, eps, addend)


def reference(x, residual, weight, eps, addend):
    total = x + residual + (0 if addend is None else addend)
    return rms_norm(total, weight, eps), total


def inputs(T=2, N=1100, ADDEND=True):
    x, residual, addend = (torch.randn(T, N, dtype=torch.bfloat16) for _ in range(3))
    return x, residual, torch.randn(N, dtype=torch.bfloat16), 1e-6, addend if ADDEND else None
