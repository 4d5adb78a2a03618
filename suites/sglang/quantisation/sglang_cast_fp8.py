"""The scaled cast of MLA's values to fp8. They are the second half of each head."""

import torch
from _quantisation import FP8
from sglang.kernels.ops.quantization.fp8_quantize import fp8_quantize


def kernel(x, factor):
    return fp8_quantize(x, factor)


def reference(x, factor):
    return (x.float() * factor).to(FP8)


def inputs(T=3, H=2, D=16):
    return torch.randn(T, H, 2 * D, dtype=torch.bfloat16)[..., D:], 0.5
