"""A row softmax: the smallest complete task."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_rows(out_ptr, x_ptr, row_stride, N, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * row_stride + columns, mask=columns < N, other=-float("inf"))
    weights = tl.exp(x - tl.max(x))
    tl.store(out_ptr + row * N + columns, weights / tl.sum(weights), mask=columns < N)


def kernel(x):
    M, N = x.shape
    out = x.new_empty(M, N)
    softmax_rows[(M,)](out, x, x.stride(0), N, BLOCK=triton.next_power_of_2(N))
    return out


def reference(x):
    return x.softmax(dim=-1)


def inputs(M=4, N=100):
    return torch.randn(M, N)
