"""refuted misaligned-access: a float is loaded from an odd byte."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    odd = (x.to(tl.pointer_type(tl.int8)) + 1).to(tl.pointer_type(tl.float32))
    tl.store(out, tl.load(odd))  # here


def kernel(x):
    out = x.new_empty(())
    _kernel[(1,)](x, out)
    return out


def inputs():
    return (torch.randn(64),)
