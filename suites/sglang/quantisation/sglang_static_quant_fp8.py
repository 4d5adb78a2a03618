"""Quantisation to fp8 with a given scale."""

import torch
from _quantisation import saturate
from sglang.kernels.ops.quantization.fp8_kernel import static_quant_fp8

from lark_verify import floats


def kernel(x, scale, repeat):
    return static_quant_fp8(x, scale, repeat)


def reference(x, scale, repeat):
    return saturate(x / scale), scale.expand(len(x), 1) if repeat else scale


def inputs(T=2, N=40, REPEAT=False):
    return torch.randn(T, N, dtype=torch.bfloat16), floats(1, low=1e-12), REPEAT
