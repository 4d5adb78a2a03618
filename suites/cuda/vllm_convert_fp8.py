"""vLLM's conversion of a KV cache to fp8 with a given scale, and back."""

import torch
from _meanings import FP8
from vllm import _custom_ops as ops


def kernel(cache, scale):
    out = torch.empty_like(cache, dtype=torch.bfloat16 if cache.dtype == FP8 else FP8)
    ops.convert_fp8(out, cache, scale)
    return out


def reference(cache, scale):
    return (cache.float() * scale).bfloat16() if cache.dtype == FP8 else (cache / scale).to(FP8)


def inputs(PAGES=2, N=40, dtype=torch.bfloat16):
    return torch.randn(PAGES, N).to(dtype), 0.25
