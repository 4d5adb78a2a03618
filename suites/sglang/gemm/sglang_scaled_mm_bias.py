"""The product of fp8 matrices that have one scale each, plus a bias."""

import torch
from _quantisation import FP8
from sglang.kernels.ops.gemm.fp8_kernel import triton_scaled_mm


def kernel(x, weight, x_scale, weight_scale, bias):
    return triton_scaled_mm(x, weight.T, x_scale, weight_scale, bias.dtype, bias)


def reference(x, weight, x_scale, weight_scale, bias):
    return ((x.float() * x_scale) @ (weight.float() * weight_scale).T + bias).to(bias.dtype)


def inputs(T=2, N=66, K=4):
    x, weight = torch.randn(T, K).to(FP8), torch.randn(N, K).to(FP8)
    return x, weight, torch.randn(1, 1), torch.randn(1, 1), torch.randn(N, dtype=torch.bfloat16)
