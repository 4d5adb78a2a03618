"""What Triton's interpreter lacks and common kernels need: bfloat16 arithmetic, and libdevice."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
import triton.language as tl
from triton.language.extra import cuda, libdevice
from triton.runtime import interpreter
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

# The name in libdevice, and in PyTorch.
_FUNCTIONS = {
    **{
        name: name for name in ("abs", "ceil", "cos", "erf", "exp", "exp2", "expm1", "floor", "log")
    },
    **{name: name for name in ("log10", "log1p", "log2", "pow", "rsqrt", "sin", "sqrt", "tanh")},
    "fast_dividef": "div",
    "div_rn": "div",
    "fast_expf": "exp",
    "fast_logf": "log",
    "fast_log2f": "log2",
    "nearbyint": "round",
    "rint": "round",
    "trunc": "trunc",
}


def bfloat16_bits(values: Any) -> Any:
    return torch.tensor(values).bfloat16().view(torch.uint16).numpy()


def bfloat16_values(bits: Any) -> Any:
    return torch.tensor(bits).view(torch.bfloat16).float().numpy()


def _hold_bfloat16_as_float32() -> None:
    """The interpreter holds its bits as integers, and would add and multiply those."""
    numpy_type, cast = interpreter._get_np_dtype, InterpreterBuilder.cast_impl
    bitcast, absolute = InterpreterBuilder.create_bitcast, InterpreterBuilder.create_fabs

    def cast_impl(builder: Any, source: TensorHandle, to: Any) -> TensorHandle:
        if to.scalar == tl.bfloat16:
            return TensorHandle(bfloat16_values(bfloat16_bits(source.data)), tl.bfloat16)
        if source.dtype.scalar == tl.bfloat16:
            source = TensorHandle(source.data, tl.float32)
        return cast(builder, source, to)

    def create_bitcast(builder: Any, source: TensorHandle, to: Any) -> TensorHandle:
        if to.scalar == tl.bfloat16:
            return TensorHandle(bfloat16_values(source.data.view(numpy.uint16)), tl.bfloat16)
        if source.dtype.scalar == tl.bfloat16:
            source = TensorHandle(bfloat16_bits(source.data), tl.uint16)
        return bitcast(builder, source, to)

    def create_fabs(builder: Any, x: TensorHandle) -> TensorHandle:
        return (
            builder.unary_op(x, numpy.abs)
            if x.dtype.scalar == tl.bfloat16
            else absolute(builder, x)
        )

    fits = interpreter._validate_np_data_size
    interpreter._validate_np_data_size = lambda data, t: t.scalar == tl.bfloat16 or fits(data, t)
    interpreter._get_np_dtype = lambda t: numpy_type(tl.float32 if t.scalar == tl.bfloat16 else t)
    InterpreterBuilder.cast_impl, InterpreterBuilder.create_bitcast = cast_impl, create_bitcast
    InterpreterBuilder.create_fabs = create_fabs
    InterpreterBuilder.get_bf16 = lambda builder, x: cast_impl(
        builder, builder.get_fp32(x), tl.bfloat16
    )


def _elementwise(function: Callable[..., torch.Tensor]) -> Callable[..., tl.tensor]:
    def call(*operands: Any) -> tl.tensor:
        tiles = [interpreter.interpreter_semantic.to_tensor(operand) for operand in operands]
        like = max(tiles, key=lambda tile: tile.handle.data.size)
        result = function(*(torch.tensor(tile.handle.data) for tile in tiles)).numpy()
        return tl.tensor(TensorHandle(result.astype(like.handle.data.dtype), like.dtype), like.type)

    return call


def fill_gaps() -> None:
    _hold_bfloat16_as_float32()
    functions = {name: _elementwise(getattr(torch, own)) for name, own in _FUNCTIONS.items()}
    functions["round"] = _elementwise(lambda x: x.sign() * (x.abs() + 0.5).floor())
    for module in (libdevice, cuda.libdevice):
        vars(module).update(functions)
    cuda.gdc_wait = cuda.gdc_launch_dependents = lambda: None  # Launches here never overlap.
