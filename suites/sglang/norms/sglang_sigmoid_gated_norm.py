"""Kimi Linear's gated RMSNorm, in place. Rows of over 512 have a kernel of their own."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.attention.fla.fused_norm_gate import rms_norm_gated


def kernel(x, gate, weight, eps, residual):
    return rms_norm_gated(x, gate, weight, None, "sigmoid", residual, residual is not None, eps=eps)


def reference(x, gate, weight, eps, residual):
    total = x if residual is None else x + residual
    x.copy_(rms_norm(total, weight, eps) * gate.sigmoid())
    return x if residual is None else (x, total)


def inputs(T=11, H=3, D=24, RESIDUAL=False, SLICED=False):
    x, gate = (torch.randn(T, H, D, dtype=torch.bfloat16) for _ in range(2))
    if SLICED:
        gate = torch.randn(T, H + 1, D, dtype=torch.bfloat16)[:, 1:]
    residual = torch.randn_like(x) if RESIDUAL else None
    return x, gate, torch.randn(D, dtype=torch.bfloat16), 1e-6, residual
