"""Two launches: the squared norm of each row, from partial sums kept in a workspace."""

import torch
import triton
import triton.language as tl

from lark_verify import scratch

BLOCK = 64


@triton.jit
def partial_sums(work_ptr, x_ptr, N, BLOCK: tl.constexpr):
    row, part = tl.program_id(0), tl.program_id(1)
    columns = part * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + row * N + columns, mask=columns < N, other=0.0)
    tl.store(work_ptr + row * tl.num_programs(1) + part, tl.sum(x * x))


@triton.jit
def add_parts(out_ptr, work_ptr, PARTS, BLOCK: tl.constexpr):
    row, parts = tl.program_id(0), tl.arange(0, BLOCK)
    sums = tl.load(work_ptr + row * PARTS + parts, mask=parts < PARTS, other=0.0)
    tl.store(out_ptr + row, tl.sum(sums))


def kernel(x, work):
    M, parts = work.shape
    out = x.new_empty(M)
    partial_sums[(M, parts)](work, x, x.shape[1], BLOCK=BLOCK)
    add_parts[(M,)](out, work, parts, BLOCK=triton.next_power_of_2(parts))
    return out


def reference(x, work):
    return (x * x).sum(dim=-1)


def inputs(M=4, N=150):
    return torch.randn(M, N), scratch(torch.empty(M, triton.cdiv(N, BLOCK)))
