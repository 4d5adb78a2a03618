"""The batched product of deterministic inference."""

import torch
from sglang.srt.batch_invariant_ops.batch_invariant_ops import bmm_batch_invariant


def kernel(a, b):
    return bmm_batch_invariant(a, b)


def reference(a, b):
    return a @ b


def inputs(B=2, T=128, N=128, K=2):
    return torch.randn(B, T, K), torch.randn(B, K, N)
