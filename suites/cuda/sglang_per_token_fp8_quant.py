"""SGLang's quantisation to fp8 with a scale for each token."""

import torch
from _meanings import FP8, to_fp8
from sglang.kernels.ops.quantization.per_token_quant_fp8 import per_token_quant_fp8


def kernel(x):
    out, scale = torch.empty_like(x, dtype=FP8), x.new_empty(len(x), 1, dtype=torch.float32)
    per_token_quant_fp8(x, out, scale)
    return out, scale


def reference(x):
    scale = x.float().abs().amax(-1, keepdim=True) / 448
    return to_fp8(x / scale), scale


def inputs(T=2, N=48, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype)
