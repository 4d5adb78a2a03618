"""Runs launches in Triton's interpreter, over checked memory."""

import inspect
import itertools
import math
from typing import Any

import numpy
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpretedFunction, TensorHandle

from lark_verify.devices import Device
from lark_verify.launch.arguments import checked_grid, with_pointers
from lark_verify.problems import Json, here
from lark_verify.reproducer.concrete import Concrete, is_held
from lark_verify.reproducer.memory import Access, Memory
from lark_verify.reproducer.programs import prepare, program_of
from lark_verify.tensors.memory import untraced

_MAX_PROGRAMS = 20_000  # of a launch that is run whole
_SIGNS = {numpy.add: "+", numpy.subtract: "-", numpy.multiply: "*"}


class Interpreter:
    """Stands in for a launch. Its fields say what it saw."""

    def __init__(self, tracer: Concrete, witness: Json, device: Device) -> None:
        self.race: tuple[Access, Access] | None = None
        self.wraps: dict[int, str] = {}  # the first on each line
        self.partial = False  # whether any program was left out
        self._tracer, self._device = tracer, device
        self._memory = Memory(tracer.allocations, witness, tracer.junk)
        accesses = witness.get("accesses", ())
        self._programs = sorted({tuple(a["program"]) for a in accesses if "program" in a})

    def install(self) -> None:
        InterpretedFunction.run = lambda function, /, *args, **kwargs: self._run(
            function, *args, **kwargs
        )
        builder = interpreter.interpreter_builder
        prepare(self._memory.translate, self._tracer.junk)
        binary_op = builder.binary_op

        def noting_wraps(left: TensorHandle, right: TensorHandle, op: Any) -> Any:
            result = binary_op(left, right, op)
            if op in _SIGNS and result.data.dtype == numpy.int32:
                self._note_wrap(left.data, right.data, op, result.data)
            return result

        def barrier() -> None:
            self._memory.barriers += 1

        builder.binary_op, builder.create_barrier = noting_wraps, barrier

    def _note_wrap(self, left: Any, right: Any, op: Any, result: Any) -> None:
        left, right = numpy.broadcast_arrays(left.astype(numpy.int64), right)
        wrapped = numpy.flatnonzero(op(left, right) != result)
        if wrapped.size:
            a, b, c = (values.reshape(-1)[wrapped[0]] for values in (left, right, result))
            place, program = here(), self._memory.program
            text = f"{place}: in program {program}, {a} {_SIGNS[op]} {b} wraps to {c} in 32 bits"
            self.wraps.setdefault(place.line, text)

    def _run(
        self, function: InterpretedFunction, /, *args: Any, grid: Any, warmup: bool, **kwargs: Any
    ) -> None:
        if warmup:
            return
        for hook in function.pre_run_hooks:
            hook(*args, **kwargs)
        signature = inspect.signature(function.fn)
        bound = signature.bind(
            *args, **{k: v for k, v in kwargs.items() if k in signature.parameters}
        )
        bound.apply_defaults()
        extents = checked_grid(
            grid(dict(bound.arguments)) if callable(grid) else grid, self._device
        )
        with untraced():
            values = {k: with_pointers(v, self._tracer.adopt) for k, v in bound.arguments.items()}
        with untraced(), program_of(function, values) as program:
            self._run_grid(program, extents)

    def _run_grid(self, program: Any, extents: list[int]) -> None:
        builder, memory = interpreter.interpreter_builder, self._memory
        builder.set_grid_dim(*extents)
        programs: Any
        if math.prod(extents) > _MAX_PROGRAMS or not all(map(is_held, self._tracer.allocations)):
            self.partial = True
            programs = [
                p for p in self._programs if all(i < n for i, n in zip(p, extents, strict=True))
            ]
        else:
            programs = itertools.product(*map(range, extents))
        memory.watched = []
        for memory.program in programs:
            memory.barriers = 0
            builder.set_grid_idx(*memory.program)
            program()
        named = [a for a in memory.watched if a.program in self._programs or not self._programs]
        pairs = itertools.combinations(named, 2)
        self.race = self.race or next(((a, b) for a, b in pairs if a.races_with(b)), None)
