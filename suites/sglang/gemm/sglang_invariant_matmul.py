"""The linear layer of deterministic inference."""

import torch
import torch.nn.functional as F
from sglang.srt.batch_invariant_ops.batch_invariant_ops import _matmul_persistent_triton


def kernel(x, weight, bias):
    return _matmul_persistent_triton(x, weight.T, x.dtype, bias)


def reference(x, weight, bias):
    return F.linear(x, weight, bias)


def inputs(T=128, N=128, K=3):
    return torch.randn(T, K), torch.randn(N, K), torch.randn(N)
