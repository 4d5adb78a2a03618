"""Merges two attention states, either of which may be empty: its log-sum-exp is then -inf.

With `--size GUARD=0` the kernel computes -inf - -inf for two empty states, and is refuted.
"""

import math

import torch
import triton
import triton.language as tl

from lark_verify import floats


@triton.jit
def merge(out_ptr, a_ptr, a_lse_ptr, b_ptr, b_lse_ptr, D: tl.constexpr, GUARD: tl.constexpr):
    row = tl.program_id(0)
    cells = row * D + tl.arange(0, D)
    a_lse, b_lse = tl.load(a_lse_ptr + row), tl.load(b_lse_ptr + row)
    top = tl.maximum(a_lse, b_lse)
    a_weight, b_weight = tl.exp(a_lse - top), tl.exp(b_lse - top)
    total = a_weight * tl.load(a_ptr + cells) + b_weight * tl.load(b_ptr + cells)
    out = total / (a_weight + b_weight)
    if GUARD:
        out = tl.where(top == -float("inf"), 0.0, out)
    tl.store(out_ptr + cells, out)


def kernel(a, a_lse, b, b_lse, guard):
    out = torch.empty_like(a)
    merge[(a.shape[0],)](out, a, a_lse, b, b_lse, D=a.shape[1], GUARD=guard)
    return out


def reference(a, a_lse, b, b_lse, guard):
    a_weight, b_weight = a_lse.exp()[:, None], b_lse.exp()[:, None]
    total = a_weight + b_weight
    return torch.where(total == 0, 0.0, (a_weight * a + b_weight * b) / total)


def inputs(T=3, D=16, GUARD=1):
    a_lse, b_lse = (floats(T, also=(-math.inf,)) for _ in range(2))
    return torch.randn(T, D), a_lse, torch.randn(T, D), b_lse, bool(GUARD)
