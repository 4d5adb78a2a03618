"""Runs launches in Triton's interpreter, where they cannot harm the program."""

import functools
import itertools
import math
from typing import Any

import numpy
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import JITFunction

from lark_record.launch import Launch
from lark_verify.reproducer import gaps, programs

# Loads and stores of a tile, for one launch. It takes the interpreter seconds.
_MOST_ACCESSES = 10_000


class TooSlow(Exception):
    """The launch needs more accesses than it may have."""


@functools.cache
def _interpreted(function: Any) -> InterpretedFunction:
    programs.load_waiting_names(function)
    return InterpretedFunction(function)


class Interpreter:
    def __init__(self) -> None:
        self._storages: list[tuple[int, int]] = []
        self._accesses_left = 0.0
        self._has_strayed = False
        self._elsewhere = numpy.zeros(2, numpy.uint64)
        gaps.fill_gaps()
        programs.prepare(self._confine, 0.0)
        JITFunction.__call__ = lambda jit, /, *args, **kwargs: _interpreted(jit.fn).rewrite()(
            *args, **kwargs
        )

    def _confine(self, pointers: Any, mask: Any, size: int, action: str) -> Any:
        """An access outside the arguments goes to a cell of ours."""
        self._accesses_left -= 1
        if self._accesses_left < 0:
            raise TooSlow
        inside = numpy.zeros(pointers.shape, bool)
        for start, end in self._storages:
            inside |= (pointers >= start) & (pointers <= end - size)
        self._has_strayed |= bool((~inside & mask).any())
        self._elsewhere[:] = 0
        return numpy.where(inside, pointers, numpy.uint64(self._elsewhere.ctypes.data))

    def run(self, launch: Launch, is_unlimited: bool) -> bool:
        """Whether it stayed in bounds. Raises whatever the kernel does, and `TooSlow`."""
        assert launch.grid is not None
        storages = (tensor.untyped_storage() for _, tensor in launch.tensors)
        self._storages = [(s.data_ptr(), s.data_ptr() + s.nbytes()) for s in storages if s.nbytes()]
        budget = self._accesses_left = math.inf if is_unlimited else _MOST_ACCESSES
        self._has_strayed = False
        extents = [*launch.grid, 1, 1][:3]
        count, builder = math.prod(extents), interpreter.interpreter_builder
        if count > budget:
            raise TooSlow
        builder.set_grid_dim(*extents)
        with programs.program_of(_interpreted(launch.callee.fn), launch.arguments) as program:
            for done, place in enumerate(itertools.product(*map(range, extents))):
                if done == 1 and (budget - self._accesses_left) * count > budget:
                    raise TooSlow
                builder.set_grid_idx(*place)
                program()
        return not self._has_strayed
