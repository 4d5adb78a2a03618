"""Quantisation to the nearest int8, with a scale for each token. Halves round away from zero."""

import torch
from sglang.kernels.ops.quantization.int8_kernel import per_token_quant_int8


def kernel(x, summed):
    return per_token_quant_int8(x, cal_sum=summed)


def reference(x, summed):
    scale = x.float().abs().amax(-1, keepdim=True).clamp(min=1e-10) / 127
    y = x / scale
    values = torch.where(y < 0, (y - 0.5).ceil(), (y + 0.5).floor()).to(torch.int8)
    return (values, scale, x.sum(-1)) if summed else (values, scale)


def inputs(T=2, N=12, SUMMED=False):
    return torch.randn(T, N, dtype=torch.bfloat16), SUMMED
