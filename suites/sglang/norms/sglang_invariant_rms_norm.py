"""The RMSNorm of deterministic inference."""

import torch
from _meanings import rms_norm
from sglang.srt.batch_invariant_ops import batch_invariant_ops


def kernel(x, weight, eps):
    return batch_invariant_ops.rms_norm(x, weight, eps)


def reference(x, weight, eps):
    return rms_norm(x, weight, eps)


def inputs(T=2, N=1100):
    return torch.randn(T, N, dtype=torch.bfloat16), torch.randn(N, dtype=torch.bfloat16), 1e-6
