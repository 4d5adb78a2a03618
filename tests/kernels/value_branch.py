"""proved: a branch on a float merges."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x, out):
    v = tl.load(x + tl.program_id(0))
    if v < 0:
        v = v * 0.5
    tl.store(out + tl.program_id(0), v)


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(64,)](x, out)
    return out


def reference(x):
    return torch.nn.functional.leaky_relu(x, 0.5)


def inputs():
    return (torch.randn(64),)
