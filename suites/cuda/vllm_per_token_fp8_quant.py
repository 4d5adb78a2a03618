"""vLLM's quantisation to fp8 with a scale for each token, which is at least 1 / (448 * 512)."""

import torch
from _meanings import FP8, to_fp8


def kernel(x):
    out, scale = torch.empty_like(x, dtype=FP8), x.new_empty(len(x), 1, dtype=torch.float32)
    torch.ops._C.dynamic_per_token_scaled_fp8_quant(out, x, scale, None)
    return out, scale


def reference(x):
    scale = (x.float().abs().amax(-1, keepdim=True) / 448).clamp(min=1 / (448 * 512))
    return to_fp8(x / scale), scale


def inputs(T=2, N=40, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype)
