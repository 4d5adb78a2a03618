"""What the Triton cases share: a kernel that applies a function, inputs, and the interpreter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import torch
import triton
import triton.language as tl
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import JITFunction

from lark_verify.capture.isolation import isolated
from lark_verify.problems import Place


@dataclass(frozen=True)
class Case:
    """`wrapper` launches kernels and returns tensors. Triton's interpreter says what they should
    hold, or else `oracle`, where the interpreter lacks the operation or is not true to the GPU."""

    name: str
    wrapper: Callable[..., Sequence[torch.Tensor]]
    inputs: Sequence[Any]
    oracle: Callable[..., Sequence[torch.Tensor]] | None = None
    device: str = "h100"


@triton.jit
def _apply(tiles, outputs, function: tl.constexpr, shape: tl.constexpr, count: tl.constexpr):
    at = tl.reshape(tl.arange(0, count), shape)
    results = function(*[tl.load(tile + at) for tile in tiles])
    tl.static_assert(len(results) == len(outputs))
    for k in tl.static_range(len(results)):
        if len(results[k].shape) == 0:
            tl.store(outputs[k], results[k])
        else:
            flat = tl.reshape(results[k], (results[k].numel,))
            tl.store(outputs[k] + tl.arange(0, results[k].numel), flat)


def applying(function: JITFunction, dtypes: Sequence[torch.dtype], room: int = 0, **options: Any):
    """A wrapper that gives `function` its arguments as tiles, and returns each of its results,
    flattened and cast to its dtype, at the start of a tensor of zeros."""

    def wrapper(*tiles: torch.Tensor) -> list[torch.Tensor]:
        shape, count = tuple(tiles[0].shape), tiles[0].numel()
        outputs = tuple(torch.zeros(room or count, dtype=dtype) for dtype in dtypes)
        _apply[(1,)](tiles, outputs, function, shape, count, **options)
        return list(outputs)

    return wrapper


def interpreted(case: Case) -> Sequence[torch.Tensor]:
    """Runs in a fork, because the interpreter rewrites `triton.language`."""

    def run() -> Sequence[torch.Tensor]:
        numpy.seterr(all="ignore")
        JITFunction.run = lambda f, *a, **k: InterpretedFunction(f.fn).run(*a, **k)
        JITFunction.__call__ = lambda f, *a, **k: InterpretedFunction(f.fn)(*a, **k)
        return [
            output.float().numpy()
            if output.itemsize == 1 and output.is_floating_point()
            else output.numpy()
            for output in case.wrapper(*case.inputs)
        ]

    return [torch.from_numpy(array) for array in isolated(run, "the interpreter", Place(case.name))]


_random = torch.Generator().manual_seed(20)

EDGES = [0.0, 1.0, -1.0, 0.5, -0.5, 1.5, -2.5, 2.0, -3.0, 7.25, math.inf, -math.inf, math.nan]


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(shape, generator=_random).to(dtype)


def between(low: int, high: int, *shape: int, dtype: torch.dtype = torch.int32) -> torch.Tensor:
    return torch.randint(low, high, shape, generator=_random).to(dtype)


def floats(dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """32 floats: the edge values, and random ones."""
    return torch.cat([torch.tensor(EDGES), 3 * normal(32 - len(EDGES))]).to(dtype)


def integers(dtype: torch.dtype) -> torch.Tensor:
    """16 integers: the edge values, and random ones of every size."""
    info = torch.iinfo(dtype)
    edges = torch.tensor([0, 1, -1, 2, -3, 7, info.max, info.min, info.min + 1])
    large = between(info.min, info.max, 4, dtype=torch.int64)
    return torch.cat([edges, large, between(-100, 100, 3, dtype=torch.int64)]).to(dtype)


def pairs(values: torch.Tensor) -> list[torch.Tensor]:
    """Each of the first 16 values against each."""
    return [values[:16].repeat_interleave(16), values[:16].repeat(16)]
