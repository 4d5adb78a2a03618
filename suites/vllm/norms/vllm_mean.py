"""The batch-invariant mean along one dimension."""

import torch
from vllm.model_executor.determinism.batch_invariant import mean_dim


def kernel(x, dim):
    return mean_dim(x, dim, keepdim=True)


def reference(x, dim):
    return x.mean(dim, keepdim=True)


def inputs(T=2, H=3, N=1030, DIM=2):
    return torch.randn(T, H, N), DIM
