"""SGLang's RMSNorm, residual add and layer scale, at the width of Gemma 3 27B."""

import torch
from sglang.kernels.ops.layernorm.gemma4_fused_ops import gemma_rmsnorm_residual_scalar


def kernel(x, weight, residual, scale, eps):
    return gemma_rmsnorm_residual_scalar(x, weight, residual, scale, eps)


def reference(x, weight, residual, scale, eps):
    return (x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps) * weight + residual) * scale


def inputs(T=2, N=5376, GAP=0, dtype=torch.bfloat16):
    x, residual = (torch.randn(T, N + GAP, dtype=dtype)[:, :N] for _ in range(2))
    return x, torch.randn(N, dtype=dtype), residual, torch.randn(1, dtype=dtype), 1e-6
