"""A small correct task, with one launch of three programs. The tasks of other tests build on it."""

import torch
import triton
import triton.language as tl

BLOCK = 16


@triton.jit
def scale_kernel(x_ptr, out_ptr, n, factor, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + i, i < n)
    tl.store(out_ptr + i, x * factor, i < n)


def scale(x, factor, overrun=0):
    out = torch.empty_like(x)
    grid = (triton.cdiv(x.numel(), BLOCK),)
    scale_kernel[grid](x, out, x.numel() + overrun, factor, BLOCK=BLOCK)
    return out


def kernel(x):
    return scale(x, 2.0)


def reference(x):
    return x * 2.0


def inputs(N=40):
    return (torch.randn(N),)
