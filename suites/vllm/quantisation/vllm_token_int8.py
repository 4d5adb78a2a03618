"""Quantisation to int8 with a scale for each token. Halves round away from zero."""

import torch
from vllm.model_executor.layers.quantization.utils.int8_utils import per_token_quant_int8


def kernel(x):
    return per_token_quant_int8(x)


def reference(x):
    scale = x.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 127
    y = x / scale
    return torch.where(y < 0, (y - 0.5).ceil(), (y + 0.5).floor()).to(torch.int8), scale


def inputs(T=2, N=12):
    return torch.randn(T, N)
