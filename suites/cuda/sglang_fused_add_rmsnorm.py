"""SGLang's residual add and RMSNorm, both in place, from its JIT kernels."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.layernorm.norm import fused_add_rmsnorm


def kernel(x, residual, weight, eps):
    fused_add_rmsnorm(x, residual, weight, eps)


def reference(x, residual, weight, eps):
    residual += x
    x.copy_(rms_norm(residual, weight, eps))


def inputs(T=2, N=4096, GAP=0, dtype=torch.bfloat16):
    x, residual = (torch.randn(T, N + gap, dtype=dtype)[:, :N] for gap in (GAP, 0))
    return x, residual, torch.randn(N, dtype=dtype), 1e-6
