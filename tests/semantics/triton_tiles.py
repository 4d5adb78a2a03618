"""Cases for the operations that move, reduce, scan and multiply Triton's tiles."""

import math

import torch
import triton
import triton.language as tl
from torch import float16, float32, int8, int32
from triton_support import Case, applying, between, integers, normal


@triton.jit
def moves(a, b):
    left, right = tl.split(tl.reshape(a, (4, 8, 2)))
    row = tl.sum(tl.sum(a, 0), 0)
    return (
        (tl.permute(a, (2, 0, 1)), tl.permute(a, (1, 0, 2)), tl.trans(tl.reshape(a, (4, 16))))
        + (tl.join(a, b), left, right, tl.interleave(a, b), tl.flip(a, 1))
        + (tl.broadcast_to(tl.sum(a, 1)[:, None, :], (2, 4, 8)),)
        + (row[:, None] * tl.arange(3, 7)[None, :],)
        + (tl.full((2, 2), tl.sum(row, 0, keep_dims=True).item(), a.dtype),)
        + (tl.sum(tl.cat(row, row * 2, can_reorder=True)), tl.sum(tl.ravel(a, can_reorder=True)))
    )


@triton.jit
def gathers(x, index):
    return (
        tl.gather(x, index % 4, 0),
        tl.gather(x, index, 1),
        tl.gather(x, tl.join(index, index // 2).reshape(4, 16), 1),
    )


@triton.jit
def histograms(x):
    return tl.histogram(x, 8), tl.histogram(x, 8, x % 3 != 1)


@triton.jit
def multiply(a, b):
    return a * b


@triton.jit
def larger(a, b):
    return tl.where(a >= b, a, b)


@triton.jit
def smaller(a, b):
    return tl.where(b > a, a, b)


@triton.jit
def sum_and_minimum(a1, b1, a2, b2):
    return a2 + a1, tl.minimum(b1, b2)


@triton.jit
def last_maximum(i1, v1, i2, v2):
    first = (v1 > v2) | ((v1 == v2) & (i1 > i2))
    return tl.where(first, i1, i2), tl.maximum(v1, v2)


@triton.jit
def reductions(x):
    index = tl.broadcast_to(tl.arange(0, 8)[None, None, :], x.shape)
    return (
        (tl.sum(x, 0), tl.sum(x, 1), tl.sum(x, 2), tl.sum(x), tl.max(x, 1), tl.min(x, 2))
        + (tl.reduce(x, 1, multiply), tl.reduce(x, 2, larger), tl.reduce(x, 0, smaller))
        + tl.reduce((x, x), 1, sum_and_minimum)
        + tl.max(x, 2, return_indices=True)
        + (tl.argmin(x, 1), tl.argmax(x, 0), tl.reduce((index, x), 2, last_maximum)[0])
    )


@triton.jit
def both(a, b):
    return a & b


@triton.jit
def bit_reductions(x):
    unsigned = x.to(tl.uint32)
    return (
        (tl.xor_sum(x, 0), tl.reduce_or(x, 1), tl.reduce(x, 1, both), tl.max(unsigned, 1))
        + (tl.min(unsigned, 0), tl.reduce(unsigned, 1, larger), tl.argmax(unsigned, 1))
        + (tl.sum(x, 1),)
    )


@triton.jit
def extremes(x):
    return tl.max(x, 1), tl.min(x, 1), tl.sum(x, 1)


@triton.jit
def scans(x):
    return (
        (tl.cumsum(x, 0), tl.cumsum(x, 2), tl.cumsum(x, 1, reverse=True), tl.cumprod(x, 1))
        + (tl.associative_scan(x, 2, larger),)
        + tl.associative_scan((x, x), 1, sum_and_minimum)
    )


@triton.jit
def linear(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def fused_linear(b1, a1, b2, a2):
    return tl.fma(a2, b1, b2), a2 * a1


@triton.jit
def recurrences(a, b):
    forward = tl.associative_scan((a, b), 1, linear)
    return forward + tl.associative_scan((b, a), 0, fused_linear, reverse=True)


@triton.jit
def products(a, b):
    first = tl.dot(a.reshape(32, 32), b.reshape(32, 32), input_precision="ieee")
    wide = tl.dot(a.reshape(16, 64), b.reshape(64, 16))
    batched = tl.dot(a.reshape(2, 16, 32), b.reshape(2, 32, 16))
    return first, batched, tl.dot(b.reshape(16, 64), a.reshape(64, 16), wide, out_dtype=wide.dtype)


@triton.jit
def sorted_rows(x):
    return tl.sort(x), tl.sort(x, descending=True)


def case(function, dtypes, inputs, oracle=None, room=0):
    name = f"{function.__name__}-{str(inputs[0].dtype).removeprefix('torch.')}"
    return Case(name, applying(function, dtypes, room), inputs, oracle)


def cases():
    yield case(
        moves, [int32] * 13, [between(-99, 99, 2, 4, 8), between(-99, 99, 2, 4, 8)], room=128
    )
    yield case(gathers, [float32] * 3, [normal(4, 8), between(0, 8, 4, 8)], room=64)
    yield case(histograms, [int32] * 2, [between(0, 8, 64)])
    for dtype in (int32, float32):
        ties = between(-3, 4, 2, 4, 8, dtype=dtype)
        yield case(reductions, [dtype] * 16, [ties])
        yield case(scans, [dtype] * 7, [ties])
    yield case(bit_reductions, [int32] * 8, [integers(int32).reshape(4, 4)])
    yield case(recurrences, [float32] * 4, [normal(4, 8), normal(4, 8)])
    yield case(sorted_rows, [int32] * 2, [between(-9, 9, 2, 8)])
    for dtype, result in ((float32, float32), (float16, float32), (int8, int32)):
        operands = [between(-128, 128, 1024, dtype=dtype) for _ in range(2)]
        yield case(products, [result] * 3, operands)

    inf, nan = math.inf, math.nan
    rows = torch.tensor([[1, nan, 3, -2], [-inf, -inf, 0, -inf], [inf, 1, -inf, 2], [nan] * 4])
    yield case(extremes, [float32] * 3, [rows])
