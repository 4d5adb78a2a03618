"""A right task: one launch fills int64 slots as 32-bit words, and the next scatters by them."""

import torch
import triton
import triton.language as tl


@triton.jit
def copy_words(source, target, order):
    words = tl.load(order + tl.program_id(0)) * 2 + tl.arange(0, 2)
    tl.store(target + words, tl.load(source + words))


@triton.jit
def scatter(x, slots, out, D: tl.constexpr):
    token, d = tl.program_id(0).to(tl.int64), tl.arange(0, D)
    tl.store(out + tl.load(slots + token) * D + d, tl.load(x + token * D + d))


def kernel(x, source, order):
    slots, out = torch.full_like(source, -1), torch.empty_like(x)
    copy_words[(len(x),)](source.view(torch.int32), slots.view(torch.int32), order)
    scatter[(len(x),)](x, slots, out, x.shape[1])
    return out


def inputs(T=8192):
    return torch.randn(T, 4096), torch.arange(T), torch.arange(T, dtype=torch.int32)
