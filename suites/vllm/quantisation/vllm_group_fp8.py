"""Quantisation to fp8 with a scale for each group. Only a strided input takes the Triton path."""

import torch
from _quantisation import quantise
from vllm.model_executor.layers.quantization.utils.fp8_utils import per_token_group_quant_fp8


def kernel(x, group, column_major):
    return per_token_group_quant_fp8(x, group, column_major_scales=column_major, use_ue8m0=False)


def reference(x, group, column_major):
    quantised, scales = quantise(x.unflatten(1, (-1, group)), least_peak=1e-10)
    return quantised.flatten(1), scales[..., 0]


def inputs(T=3, GROUPS=2, GROUP=12, COLUMN_MAJOR=False):
    return torch.randn(T, GROUPS * GROUP + 8)[:, 8:], GROUP, COLUMN_MAJOR
