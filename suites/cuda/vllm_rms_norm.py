"""vLLM's RMSNorm, which sums a row with cub."""

import torch
from _meanings import rms_norm, spaced_rows


def kernel(x, weight, eps):
    out = torch.empty_like(x)
    torch.ops._C.rms_norm(out, x, weight, eps)
    return out


def reference(x, weight, eps):
    return rms_norm(x, weight, eps)


def inputs(T=2, N=4096, GAP=0, dtype=torch.bfloat16):
    return spaced_rows(T, N, GAP, dtype), torch.randn(N, dtype=dtype), 1e-6
