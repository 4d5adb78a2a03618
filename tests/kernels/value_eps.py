"""refuted wrong-value: 1e-5 for 1e-6 shows in bf16 only on tiny inputs."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(x_ptr, out):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    tl.store(out + i, x * tl.rsqrt(tl.sum(x * x) / 64 + 1e-5))  # here


def kernel(x):
    out = torch.empty_like(x)
    _kernel[(1,)](x, out)
    return out


def reference(x):
    return x * torch.rsqrt(x.square().mean() + 1e-6)


def inputs():
    return (torch.randn(64, dtype=torch.bfloat16),)
