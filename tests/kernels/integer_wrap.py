"""refuted integer-overflow: a product wraps and stays in bounds."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    i = tl.arange(0, 64)
    scaled = i * 100000000  # here
    tl.store(out + i, tl.load(x + tl.abs(scaled // 100000000)))


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64),)
