"""Quantisation of MLA's absorbed queries to fp8, with one scale for them all."""

import torch
from _quantisation import quantise
from sglang.kernels.ops.quantization.fp8_kernel import per_tensor_quant_mla_fp8


def kernel(x):
    return per_tensor_quant_mla_fp8(x, torch.zeros(1))


def reference(x):
    values, scale = quantise(x.flatten().float(), least_peak=1e-12)
    return values.view(x.shape), scale


def inputs(T=2, H=3, D=12):
    return torch.randn(T, H, D, dtype=torch.bfloat16).transpose(0, 1)
