"""SGLang's residual add and RMSNorm, both in place, from its JIT kernels."""

import torch
from _meanings import rms_norm, spaced_rows
from sglang.kernels.ops.layernorm.norm import fused_add_rmsnorm


def kernel(x, residual, weight, eps):
    fused_add_rmsnorm(x, residual, weight, eps)


def reference(x, residual, weight, eps):
    residual += x
    x.copy_(rms_norm(residual, weight, eps))


def inputs(T=2, N=4096, GAP=0, dtype=torch.bfloat16):
    x, residual = (spaced_rows(T, N, gap, dtype) for gap in (GAP, 0))
    return x, residual, torch.randn(N, dtype=dtype), 1e-6
