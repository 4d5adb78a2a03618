"""SGLang's RMSNorm, from its JIT kernels."""

import torch
from _meanings import rms_norm, spaced_rows
from sglang.kernels.ops.layernorm.norm import rmsnorm


def kernel(x, weight, eps):
    out = torch.empty_like(x)
    rmsnorm(x, weight, out, eps)
    return out


def reference(x, weight, eps):
    return rms_norm(x, weight, eps)


def inputs(T=2, N=4096, GAP=0, dtype=torch.bfloat16):
    return spaced_rows(T, N, GAP, dtype), torch.randn(N, dtype=dtype), 1e-6
