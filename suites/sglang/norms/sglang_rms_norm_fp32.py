"""An RMSNorm that applies its weight before it rounds."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.layernorm.rmsnorm_fp32 import rmsnorm_fp32


def kernel(x, weight, eps):
    return rmsnorm_fp32(x, weight, eps)


def reference(x, weight, eps):
    return rms_norm(x, weight, eps).to(x.dtype)


def inputs(T=2, N=200, DTYPE="bfloat16"):
    return torch.randn(T, N, dtype=getattr(torch, DTYPE)), torch.randn(N), 1e-6
