"""Seeded tensors for the tests of the Torch ops, with the values at which semantics go wrong."""

import math

import torch

SIGNED = (torch.int8, torch.int16, torch.int32, torch.int64)
INTEGERS = (torch.uint8, *SIGNED)
FLOATS = (torch.bfloat16, torch.float16, torch.float32, torch.float64)
DTYPES = (torch.bool, *INTEGERS, *FLOATS)
FLOAT8 = (torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.float8_e5m2fnuz)


def normal(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype)


def edges():
    """Zero, ones, ties of rounding, odd and even numbers, infinities, NaN and random floats."""
    special = [0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, -2, 3, -3, math.inf, -math.inf, math.nan]
    return torch.cat([torch.tensor(special, dtype=torch.float64), 3 * normal(5)])


def integers(dtype):
    """Small integers of both signs, the ends of the range, and random ones from all of it."""
    if dtype == torch.bool:
        return torch.tensor([False, True, True, False])
    info = torch.iinfo(dtype)
    small = torch.tensor([0, 1, -1, 2, -2, 3, 7, -7]).to(dtype)
    ends = torch.tensor([info.min, info.max], dtype=dtype)
    return torch.cat([small, ends, torch.randint(info.min, info.max, (2,), dtype=dtype)])


def small(dtype, *shape):
    """Values with many ties, which every float dtype holds exactly."""
    values = torch.randint(-12, 13, shape)
    if dtype == torch.bool:
        return values > 0
    return (values / 4 if dtype.is_floating_point else values).to(dtype)


def rows():
    """Rows with ties, a NaN, two NaNs, an infinity, both infinities, and nothing but -inf."""
    x = normal(7, 5)
    x[1] = torch.tensor([1.0, 3.0, -2.0, 3.0, -2.0])
    x[2, 3] = x[3, 1] = x[3, 4] = math.nan
    x[4, 2] = x[5, 0] = -math.inf
    x[5, 3] = math.inf
    x[6] = -math.inf
    return x


def strided(*shape):
    """A view with an offset, gaps and its dimensions in reverse order."""
    base = normal(*(2 * n + 1 for n in reversed(shape)))
    return base[(slice(1, None, 2),) * len(shape)].permute(*reversed(range(len(shape))))


def index(high, *shape, low=0):
    return torch.randint(low, high, shape)
