"""vLLM's SiTU into fp8 groups. Safety only: the floor under a scale is the kernel's own choice."""

import torch
from _meanings import FP8


def kernel(x):
    out = x.new_empty(len(x), x.shape[1] // 2, dtype=FP8)
    scale = x.new_empty(len(x), out.shape[1] // 128, dtype=torch.float32)
    torch.ops._C.situ_and_mul_quant(out, scale, x, 4.0, 25.0, 128)
    return out, scale


def inputs(T=1, N=3072, dtype=torch.bfloat16):
    return torch.randn(T, 2 * N, dtype=dtype)
