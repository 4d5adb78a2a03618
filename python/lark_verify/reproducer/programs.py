"""Makes a Triton kernel a function that runs one program in the interpreter, on routed memory."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy
import torch
import triton.language as tl
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpretedFunction, InterpreterBuilder, TensorHandle
from triton.runtime.jit import _normalize_ty, mangle_type

from lark_verify.launch.arguments import Pointer
from lark_verify.library.module import attempt, runner_of
from lark_verify.reproducer.concrete import junk_for
from lark_verify.reproducer.gaps import bfloat16_bits, bfloat16_values
from lark_verify.reproducer.memory import address

# From an access's pointers, mask, element size and action to the addresses that it really uses.
type Translate = Callable[[Any, Any, int, str], Any]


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


def _route_accesses(builder: InterpreterBuilder, translate: Translate, junk: float) -> None:
    native = interpreter._interpreter

    def load(
        pointers: TensorHandle, mask: TensorHandle, other: Any, *hints: Any, **named: Any
    ) -> TensorHandle:
        dtype = pointers.get_element_ty()
        held = numpy.dtype(interpreter._get_np_dtype(dtype))
        unset = junk if held.kind == "f" else junk_for(junk, torch.int64)
        fill = numpy.full(pointers.data.shape, unset).astype(held) if other is None else other.data
        fill = bfloat16_bits(fill) if dtype == tl.bfloat16 else fill.astype(held)
        real = translate(pointers.data, mask.data, fill.itemsize, "reads")
        data = native.load(real, mask.data, fill, fill.dtype)
        return TensorHandle(bfloat16_values(data) if dtype == tl.bfloat16 else data, dtype)

    def store(pointers: TensorHandle, value: TensorHandle, mask: TensorHandle, *hints: Any) -> None:
        dtype = pointers.get_element_ty()
        data = value.data.astype(interpreter._get_np_dtype(dtype))
        data = bfloat16_bits(data) if dtype == tl.bfloat16 else data
        native.store(translate(pointers.data, mask.data, data.itemsize, "writes"), data, mask.data)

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


def load_waiting_names(function: Any) -> None:
    """The interpreter would put its own globals in the place of a library's that are not loaded."""
    if runner := runner_of(function.__globals__):
        for name in function.__code__.co_names:
            attempt(partial(runner.resolve, name))


def prepare(translate: Translate, junk: float) -> None:
    """For the rest of this process. Masked lanes with no fill hold the junk."""
    builder, patch_lang = interpreter.interpreter_builder, interpreter._patch_lang
    builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)
    _route_accesses(builder, translate, junk)

    def with_waiting_names(function: Any) -> Any:
        load_waiting_names(function)
        return patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))

    interpreter._patch_lang = with_waiting_names


@contextmanager
def program_of(function: InterpretedFunction, values: dict[str, Any]) -> Iterator[Any]:
    annotations = function.fn.__annotations__
    constants = {name for name in annotations if "constexpr" in _normalize_ty(annotations[name])}
    scope = interpreter._patch_lang(function.fn)
    try:
        with numpy.errstate(all="ignore"):
            operands = {k: v if k in constants else _operand(v) for k, v in values.items()}
            yield partial(function.rewrite(), **operands)
    finally:
        scope.restore()
