"""SGLang's RMSNorm of each group of features, with Gemma's weight of 1 + w."""

import torch
from _meanings import rms_norm
from sglang.kernels.ops.layernorm.grouped_gemma_rmsnorm import grouped_gemma_rmsnorm


def kernel(x, weight, group, eps):
    return grouped_gemma_rmsnorm(x, weight, group, eps)


def reference(x, weight, group, eps):
    return rms_norm(x.unflatten(1, (-1, group)), 1 + weight.view(-1, group), eps).flatten(1)


def inputs(T=2, N=1024, GROUP=512, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), torch.randn(N, dtype=dtype), GROUP, 1e-6
