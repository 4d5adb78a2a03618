"""The batch-invariant matrix product, with a bias."""

import torch
import torch.nn.functional as F
from vllm.model_executor.determinism.batch_invariant import matmul_persistent


def kernel(x, weight, bias):
    return matmul_persistent(x, weight.T, bias)


def reference(x, weight, bias):
    return F.linear(x, weight, bias)


def inputs(M=3, N=5, K=8):
    return torch.randn(M, K), torch.randn(N, K), torch.randn(N)
