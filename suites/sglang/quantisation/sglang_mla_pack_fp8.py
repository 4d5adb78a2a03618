"""MLA's keys and values for prefill, in fp8. Every head's key ends with the shared rotary part."""

import torch
from _quantisation import FP8
from sglang.kernels.ops.attention.mla_kv_pack_quantize_fp8 import mla_kv_pack_quantize_fp8


def kernel(k, rotary, v):
    return mla_kv_pack_quantize_fp8(k, rotary, v)


def reference(k, rotary, v):
    return torch.cat([k, rotary.expand(-1, k.shape[1], -1)], -1).to(FP8), v.to(FP8)


def inputs(T=5, H=3, D=8):
    k, v = torch.randn(T, H, 2 * D, dtype=torch.bfloat16).chunk(2, -1)
    return k, torch.randn(T, 1, D // 2, dtype=torch.bfloat16), v
