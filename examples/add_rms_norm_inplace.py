"""A residual add and an RMSNorm, both in place. `x` is a slice, and the rest of it must stay."""

import torch
import triton
import triton.language as tl


@triton.jit
def add_rms_norm(x_ptr, x_stride, residual_ptr, weight_ptr, N, eps, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    inside = columns < N
    xs, residuals = x_ptr + row * x_stride + columns, residual_ptr + row * N + columns
    total = tl.load(xs, mask=inside, other=0.0) + tl.load(residuals, mask=inside, other=0.0)
    tl.store(residuals, total, mask=inside)
    weight = tl.load(weight_ptr + columns, mask=inside)
    tl.store(xs, total / tl.sqrt(tl.sum(total * total) / N + eps) * weight, mask=inside)


def kernel(x, residual, weight, eps):
    M, N = x.shape
    add_rms_norm[(M,)](x, x.stride(0), residual, weight, N, eps, BLOCK=triton.next_power_of_2(N))


def reference(x, residual, weight, eps):
    residual += x
    x.copy_(torch.nn.functional.rms_norm(residual, weight.shape, weight, eps))


def inputs(M=3, N=96):
    return torch.randn(M, N + 8)[:, :N], torch.randn(M, N), torch.randn(N), 1e-6
