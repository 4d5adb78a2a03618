"""vLLM's batch-invariant RMSNorm, which sums a row in blocks of 1024."""

import torch
from vllm.model_executor.determinism.batch_invariant import rms_norm_batch_invariant


def kernel(x, weight, eps):
    return rms_norm_batch_invariant(x, weight, eps)


def reference(x, weight, eps):
    normed = x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps)
    return normed if weight is None else normed * weight


def inputs(T=2, N=4096, WEIGHTED=True, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), torch.randn(N, dtype=dtype) if WEIGHTED else None, 1e-6
