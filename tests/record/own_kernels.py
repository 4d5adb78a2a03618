"""A program to record, whose kernels cannot be imported. One launch is made by a child."""

import multiprocessing
import sys

import torch
import triton
import triton.language as tl

STEP = tl.constexpr(3)


class Settings:
    """No task can spell one."""


@triton.jit
def plus_step(x):
    return x + STEP


@triton.jit
def add(x, rows, FUNCTION: tl.constexpr, DTYPE: tl.constexpr, EXTRA: tl.constexpr = None):
    cell = x + tl.load(rows + tl.program_id(0))
    tl.store(cell, FUNCTION(tl.load(cell)).to(DTYPE))


def make_fill():
    @triton.jit
    def kernel(inputs, value):
        tl.store(inputs + tl.program_id(0), value)

    return kernel


def in_child():
    add[(2,)](torch.zeros(300), torch.randperm(300), plus_step, tl.float32)


if __name__ == "__main__":
    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join()
    x = torch.zeros(40)
    add[(1,)](x, torch.tensor([0]), plus_step, tl.float32, Settings())
    for row in range(40):
        add[(1,)](x, torch.tensor([row]), plus_step, tl.float32)
    assert x.sum() == 3 * 41
    make_fill()[(2,)](x, 1.0)
    print(sys.prefix)
