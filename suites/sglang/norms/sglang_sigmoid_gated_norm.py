"""Kimi Linear's gated RMSNorm, in place. Rows of over 512 have a kernel of their own."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.attention.fla.fused_norm_gate import rms_norm_gated


def kernel(x, gate, weight, eps):
    return rms_norm_gated(x, gate, weight, None, "sigmoid", eps=eps)


def reference(x, gate, weight, eps):
    return x.copy_(rms_norm(x, weight, eps) * gate.sigmoid())


def inputs(T=11, H=3, D=24):
    x, gate = (torch.randn(T, H, D, dtype=torch.bfloat16) for _ in range(2))
    return x, gate, torch.randn(D, dtype=torch.bfloat16), 1e-6
