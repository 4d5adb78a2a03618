"""vLLM's quantisation to fp8 with a scale for each token, which is at least 1 / (448 * 512)."""

import torch
from _meanings import FP8, to_fp8

from lark_verify import floats


def kernel(x, limit):
    out, scale = torch.empty_like(x, dtype=FP8), x.new_empty(len(x), 1, dtype=torch.float32)
    torch.ops._C.dynamic_per_token_scaled_fp8_quant(out, x, scale, limit)
    return out, scale


def reference(x, limit):
    largest = x.float().abs().amax(-1, keepdim=True)
    largest = largest if limit is None else largest.minimum(limit)
    scale = (largest / 448).clamp(min=1 / (448 * 512))
    return to_fp8(x / scale), scale


def inputs(T=2, N=40, LIMITED=False, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), floats(1, low=1, high=1e3) if LIMITED else None
