"""SGLang's product of one token with a weight matrix."""

import torch
from sglang.kernels.ops.gemm.hopper_bf16_gemv import hopper_bf16_gemv


def kernel(x, weight):
    return hopper_bf16_gemv(x, weight)


def reference(x, weight):
    return x @ weight.T


def inputs(N=64, K=512):
    return torch.randn(1, K, dtype=torch.bfloat16), torch.randn(N, K, dtype=torch.bfloat16)
