"""Runs launches in Triton's interpreter, over checked memory."""

import dataclasses
import inspect
import itertools
import math
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy
import torch
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpretedFunction, InterpreterBuilder, TensorHandle
from triton.runtime.jit import _normalize_ty, mangle_type

from lark_verify.devices import Device
from lark_verify.launch.arguments import Pointer, checked_grid, with_pointers
from lark_verify.library.module import attempt, runner_of
from lark_verify.problems import Json, here
from lark_verify.reproducer.concrete import Concrete, is_held, junk_for
from lark_verify.reproducer.gaps import bfloat16_bits, bfloat16_values
from lark_verify.reproducer.memory import Access, Memory, address
from lark_verify.tensors.memory import untraced

_MAX_PROGRAMS = 20_000  # of a launch that is run whole
_SIGNS = {numpy.add: "+", numpy.subtract: "-", numpy.multiply: "*"}


class _Mapped(Pointer):
    def data_ptr(self) -> int:
        return address(self.allocation, self.offset)


def _operand(value: Any) -> Any:
    """A run-time argument, with the type that a compiled kernel would give it."""
    if isinstance(value, Pointer):
        return interpreter._implicit_cvt(_Mapped(value.allocation, value.offset, value.dtype))
    if isinstance(value, tuple):
        return interpreter._tuple_create(value, map(_operand, value))
    if isinstance(value, int | float):
        dtype = (
            tl.int32
            if type(value) is int and value == 1
            else tl.str_to_ty(mangle_type(value), None)
        )
        return tl.tensor(
            TensorHandle(numpy.array([value], interpreter._get_np_dtype(dtype)), dtype), dtype
        )
    if isinstance(base := getattr(value, "base", None), Pointer):  # a tensor descriptor
        value.base = _Mapped(base.allocation, base.offset, base.dtype)
    return interpreter._implicit_cvt(value)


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
        builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)
        self._route_accesses(builder)
        binary_op, patch_lang = builder.binary_op, interpreter._patch_lang

        def noting_wraps(left: TensorHandle, right: TensorHandle, op: Any) -> Any:
            result = binary_op(left, right, op)
            if op in _SIGNS and result.data.dtype == numpy.int32:
                self._note_wrap(left.data, right.data, op, result.data)
            return result

        def with_waiting_names(function: Any) -> Any:
            if runner := runner_of(function.__globals__):
                for name in function.__code__.co_names:
                    attempt(partial(runner.resolve, name))
            return patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))

        def barrier() -> None:
            self._memory.barriers += 1

        builder.binary_op, builder.create_barrier = noting_wraps, barrier
        interpreter._patch_lang = with_waiting_names

    def _route_accesses(self, builder: InterpreterBuilder) -> None:
        native, translate = interpreter._interpreter, self._memory.translate

        def load(
            pointers: TensorHandle, mask: TensorHandle, other: Any, *hints: Any
        ) -> TensorHandle:
            dtype = pointers.get_element_ty()
            held = numpy.dtype(interpreter._get_np_dtype(dtype))
            junk = (
                self._tracer.junk if held.kind == "f" else junk_for(self._tracer.junk, torch.int64)
            )
            fill = (
                numpy.full(pointers.data.shape, junk).astype(held) if other is None else other.data
            )
            fill = bfloat16_bits(fill) if dtype == tl.bfloat16 else fill.astype(held)
            real = translate(pointers.data, mask.data, fill.itemsize, "reads")
            data = native.load(real, mask.data, fill, fill.dtype)
            return TensorHandle(bfloat16_values(data) if dtype == tl.bfloat16 else data, dtype)

        def store(
            pointers: TensorHandle, value: TensorHandle, mask: TensorHandle, *hints: Any
        ) -> None:
            dtype = pointers.get_element_ty()
            data = value.data.astype(interpreter._get_np_dtype(dtype))
            data = bfloat16_bits(data) if dtype == tl.bfloat16 else data
            native.store(
                translate(pointers.data, mask.data, data.itemsize, "writes"), data, mask.data
            )

        def atomic_rmw(op: Any, pointers: Any, data: Any, mask: Any, order: Any) -> Any:
            return native.atomic_rmw(
                op, translate(pointers, mask, data.itemsize, "updates"), data, mask, order
            )

        def atomic_cas(pointers: Any, old: Any, new: Any, order: Any) -> Any:
            return native.atomic_cas(
                translate(pointers, True, new.itemsize, "updates"), old, new, order
            )

        builder.create_masked_load, builder.create_masked_store = load, store
        interpreter._interpreter = SimpleNamespace(atomic_rmw=atomic_rmw, atomic_cas=atomic_cas)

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
        annotations = function.fn.__annotations__
        constants = {
            name for name in annotations if "constexpr" in _normalize_ty(annotations[name])
        }
        with untraced(), numpy.errstate(all="ignore"):
            values = {k: with_pointers(v, self._tracer.adopt) for k, v in bound.arguments.items()}
            scope = interpreter._patch_lang(function.fn)
            try:
                operands = {k: v if k in constants else _operand(v) for k, v in values.items()}
                self._run_grid(partial(function.rewrite(), **operands), extents)
            finally:
                scope.restore()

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
