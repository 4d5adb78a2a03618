"""vLLM's quantisation to fp8 with a given scale for each block of rows and columns."""

import torch

from lark_verify import floats

FP8 = torch.float8_e4m3fn


def kernel(x, scale):
    out = torch.empty_like(x, dtype=FP8)
    torch.ops._C.static_scaled_fp8_quant(out, x, scale)
    return out


def reference(x, scale):
    limit = torch.finfo(FP8).max
    rows, columns = (n // blocks for n, blocks in zip(x.shape, scale.shape, strict=True))
    scale = scale.repeat_interleave(rows, 0).repeat_interleave(columns, 1)
    return (x.float() / scale).clamp(-limit, limit).to(FP8)


def inputs(T=2, N=1024, DOWN=1, ACROSS=1, dtype=torch.bfloat16):
    return torch.randn(T, N, dtype=dtype), floats((DOWN, ACROSS), low=1e-3, high=1e3)
