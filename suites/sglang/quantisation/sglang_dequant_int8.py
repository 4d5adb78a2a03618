"""The expansion of int8 weights that have a scale for each 128 of a row."""

import torch
from _quantisation import dequantise
from sglang.kernels.ops.quantization.groupwise_int8_dequant import groupwise_int8_dequant


def kernel(weight, scales):
    return groupwise_int8_dequant(weight, scales)


def reference(weight, scales):
    return dequantise(weight, scales, 1, 128).bfloat16()


def inputs(M=3, N=130):
    return torch.randint(-128, 128, (M, N), dtype=torch.int8), torch.randn(M, -(-N // 128))
