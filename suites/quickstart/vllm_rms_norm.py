"""vLLM's batch-invariant RMSNorm, which sums a row in blocks of 1024."""

import torch
from vllm.model_executor.determinism.batch_invariant import rms_norm_batch_invariant


def kernel(x, weight, eps):
    return rms_norm_batch_invariant(x, weight, eps)


def reference(x, weight, eps):
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps) * weight


def inputs(T=2, N=4096, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), torch.randn(N, dtype=dtype), 1e-6
