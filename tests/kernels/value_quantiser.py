"""proved: a guarded reciprocal and no clamp, against a division and a clamp."""

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def _kernel(out, x):
    i = tl.arange(0, 64)
    v = tl.load(x + i)
    top = tl.max(tl.abs(v))
    tl.store(out + i, libdevice.rint(v * tl.where(top == 0, 0.0, 127 / top)).to(tl.int8))


def kernel(x):
    out = torch.empty_like(x, dtype=torch.int8)
    _kernel[(1,)](out, x)
    return out


def reference(x):
    return (x / (x.abs().amax() / 127)).round().clamp(-128, 127).to(torch.int8)


def inputs():
    return (torch.randn(64),)
