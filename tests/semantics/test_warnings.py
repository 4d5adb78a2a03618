"""The warnings about what exact arithmetic cannot see, and the everyday code that gets none."""

import inspect

import pytest
import torch
import triton
import triton.language as tl
from spec_runner import run
from triton.language.extra import libdevice


@triton.jit
def unshifted_exps(p, n):
    i = tl.arange(0, 16)
    x, y = tl.load(p + i), tl.load(p + 16 + i)
    scores = tl.load(p + i[:, None] * 16 + i[None, :])
    weights = tl.exp(x)  # warns: exp
    tl.store(p + i, weights / tl.sum(weights))
    tl.store(p, tl.log(tl.sum(libdevice.exp(x * 0.5))))  # warns: exp
    masked = tl.exp2(tl.where(i < n, scores, -float("inf")))  # warns: exp
    tl.store(p + i, tl.sum(masked, 1))
    a = tl.exp(x)  # warns: exp
    b = tl.exp(y)  # warns: exp
    tl.store(p + i, (a * x + b * y) / (a + b))
    total = tl.zeros((16,), tl.float32)
    for k in range(n):
        total += tl.exp(tl.load(p + k + i))  # warns: exp
    tl.store(p + i, total)


@triton.jit
def harmless_exps(p, n):
    i = tl.arange(0, 16)
    x, y = tl.load(p + i), tl.load(p + 16 + i)
    weights = tl.exp2((x - tl.max(x)) * 1.44)
    tl.store(p + i, weights / tl.sum(weights) + tl.softmax(y))
    tl.store(p, tl.sum(x / (1 + tl.exp(-x))) + tl.sum(tl.sigmoid(x)))
    tl.store(p, tl.sum(tl.log(1 + tl.exp(x))))
    tl.store(p + i, (tl.exp(x) - tl.exp(-x)) / (tl.exp(x) + tl.exp(-x)))
    tl.store(p, tl.sum(tl.exp(x * y) * y))
    tl.store(p + i, y - tl.exp(x) * tl.sum(y))
    tl.store(p, tl.sum(tl.exp(30 * libdevice.tanh(x))))
    top, total = -float("inf"), 0.0
    for k in range(n):
        z = tl.load(p + k + i)
        new_top = tl.maximum(top, tl.max(z))
        total = total * tl.exp(top - new_top) + tl.sum(tl.exp(z - new_top))
        top = new_top
    tl.store(p, top + tl.log(total))


@triton.jit
def narrow_sums(p, n):
    i = tl.arange(0, 16)
    tile = tl.load(p + i[:, None] * 16 + i[None, :]).to(tl.float16)
    tl.store(p, tl.sum(tl.load(p + tl.arange(0, 256)).to(tl.float16)))  # warns: fp16
    total = tl.zeros((16,), tl.bfloat16)
    for k in range(n):
        total = (total.to(tl.float32) + tl.load(p + k + i)).to(tl.bfloat16)  # warns: bf16
    product = tl.zeros((16, 16), tl.float16)
    for _ in range(8):
        product = tl.dot(tile, tile, product, out_dtype=tl.float16)  # warns: fp16
    tl.store(p + i[:, None] * 16 + i[None, :], product + total)


@triton.jit
def harmless_sums(p, n):
    i = tl.arange(0, 16)
    x = tl.load(p + tl.arange(0, 256)).to(tl.float16)
    tile = tl.reshape(x, (16, 16))
    tl.store(p, tl.sum(x.to(tl.float32)) + tl.max(x))
    tl.store(p + i, tl.sum(tile, 1))
    short, last, wide = tile, tile, tl.zeros((16, 16), tl.float32)
    for _ in range(4):
        short += tile
    for _ in range(n):
        last = tile + tile
        wide += tl.dot(tile, tile)
    tl.store(p + i[:, None] * 16 + i[None, :], short + last + wide)


@pytest.mark.parametrize("jitted", [unshifted_exps, harmless_exps, narrow_sums, harmless_sums])
def test_exactly_the_marked_lines_get_a_warning(jitted):
    def twice(x):
        jitted[(1,)](x, 3)
        jitted[(2,)](x, 16)

    source, first = inspect.getsourcelines(jitted.fn)
    marks = {n: s.split("# warns: ")[1].strip() for n, s in enumerate(source, first) if "#" in s}
    warnings = run(twice, [torch.ones(256)]).warnings
    assert [(w["file"], w["line"]) for w in warnings] == [(__file__, line) for line in marks]
    for warning in warnings:
        assert marks[warning["line"]] in warning["message"]
