"""Doubles a tensor in a grid-stride loop. Unless WIDE, late rounds overflow 32 bits."""

import torch
import triton
import triton.language as tl


@triton.jit
def double(x, out, n, WIDE: tl.constexpr, BLOCK: tl.constexpr):
    for block in range(tl.program_id(0), tl.cdiv(n, BLOCK).to(tl.int32), tl.num_programs(0)):
        start = tl.cast(block, tl.int64) * BLOCK if WIDE else block * BLOCK
        offsets = start + tl.arange(0, BLOCK)
        tl.store(out + offsets, tl.load(x + offsets, mask=offsets < n) * 2, mask=offsets < n)


def kernel(x, out, wide):
    double[(1056,)](x, out, x.numel(), wide, 256)


def reference(x, out, wide):
    torch.mul(x, 2, out=out)


def inputs(T=600000, WIDE=False):
    return torch.randn(T, 4096), torch.empty(T, 4096), WIDE
