"""SGLang's RMSNorm, in place."""

import torch
from sglang.kernels.ops.layernorm.fused_rmsnorm import fused_rmsnorm


def kernel(x, weight, eps):
    fused_rmsnorm(x, weight, eps, inplace=True)


def reference(x, weight, eps):
    x.copy_(x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps) * weight)


def inputs(T=2, N=2880, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), torch.randn(N, dtype=dtype), 1e-5
