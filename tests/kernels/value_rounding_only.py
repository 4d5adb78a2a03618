"""unknown: a factor that is off by less than bf16 shows is neither right nor refuted."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, x.to(tl.float32) * 1.0001)


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x.clone()


def inputs():
    return (torch.randn(64, dtype=torch.bfloat16),)
