"""The expansion of fp8 values that have a scale for each 32."""

import torch
from _quantisation import FP8, dequantise
from sglang.kernels.ops.quantization.fp8_kernel import dequant_group_fp8_to_bf16


def kernel(x, scales):
    return dequant_group_fp8_to_bf16(x, scales)


def reference(x, scales):
    return dequantise(x, scales, 1, 32).bfloat16()


def inputs(T=11, N=96, GAP=0):
    scales = torch.randn(T, N // 32 + GAP)
    return torch.randn(T, N).to(FP8), scales[:, GAP:] if GAP else scales
