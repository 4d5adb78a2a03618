"""The batch-invariant batched matrix product."""

import torch
from vllm.model_executor.determinism.batch_invariant import bmm_batch_invariant


def kernel(a, b):
    return bmm_batch_invariant(a, b)


def reference(a, b):
    return a @ b


def inputs(B=2, M=3, N=5, K=8):
    return torch.randn(B, M, K), torch.randn(B, K, N)
