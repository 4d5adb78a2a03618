"""Overflows from S = 174763. From S = 524288 its stride has 64 bits, and it is right again."""

import torch
import triton
import triton.language as tl


@triton.jit
def copy(x, out, stride, D: tl.constexpr):
    cells = tl.program_id(1) * stride + (tl.program_id(0).to(tl.int64) * D + tl.arange(0, D))
    tl.store(out + cells, tl.load(x + cells))


def kernel(x):
    out = torch.empty_like(x)
    copy[(x.shape[1], x.shape[0])](x, out, x.stride(0), x.shape[2])
    return out


def inputs(S=2):
    return torch.randn(4, S, 4096)
