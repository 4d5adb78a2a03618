"""refuted wrong-value: a cast to int8 wraps, so it needs the reference's clamp."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.floor(tl.load(x + i)).to(tl.int8))  # here


def kernel(x):
    out = torch.empty(64, dtype=torch.int8)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.floor().clamp(-128, 127).to(torch.int8)


def inputs():
    return (torch.randn(64),)
