"""The mean of deterministic inference."""

import torch
from sglang.srt.batch_invariant_ops.batch_invariant_ops import mean_dim


def kernel(x, dim):
    return mean_dim(x, dim, keepdim=True)


def reference(x, dim):
    return x.mean(dim, keepdim=True)


def inputs(T=2, N=1100, K=3, DIM=1):
    return torch.randn(T, N, K), DIM
