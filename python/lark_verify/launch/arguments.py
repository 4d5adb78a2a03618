"""A launch's grid and arguments, as the IR's entry function receives them."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import torch
from triton.language import constexpr
from triton.runtime.jit import JITFunction, TensorWrapper
from triton.tools.tensor_descriptor import TensorDescriptor

from lark_verify.devices import Device
from lark_verify.problems import Json, TaskError, Unsupported
from lark_verify.sizes.symbolic import always_positive, index, pinned, varies
from lark_verify.tensors.address import Address, refuse_address
from lark_verify.tensors.memory import Allocation, json_number
from lark_verify.tensors.traced import Traced


@dataclass(frozen=True)
class Pointer:
    """Shows Triton what it specialises a tensor on: the dtype, the alignment and the extent.

    The last two only add true hints for the optimiser, so there are none where they vary.
    """

    allocation: Allocation
    offset: int
    dtype: Any
    empty: bool | None = False  # Then its address is null. None if that depends on the sizes.

    def data_ptr(self) -> int:
        return 1 if varies(self.offset) else self.offset

    def ptr_range(self) -> int:
        size = self.allocation.storage.nbytes()
        return 1 << 62 if varies(size) else int(size)


def with_pointers(value: Any, adopt: Callable[[torch.Tensor], Traced]) -> Any:
    """An argument with a `Pointer` in place of each tensor."""
    if isinstance(value, torch.Tensor | TensorWrapper):
        tensor = adopt(value if isinstance(value, torch.Tensor) else value.base)
        address = tensor.data_ptr()
        short = [n for n in tensor.shape if not always_positive(n)]
        empty = None if varies(short) else bool(short)
        return Pointer(address.allocation, address.offset, value.dtype, empty)
    if isinstance(value, TensorDescriptor):
        descriptor = copy.copy(value)
        descriptor.base = with_pointers(value.base, adopt)
        return descriptor
    if isinstance(value, tuple):
        members = [with_pointers(member, adopt) for member in value]
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if isinstance(value, Address):
        refuse_address()
    return value


def _like(value: Any, parameter: Any) -> Any:
    """A value with no sizes in it, for which Triton makes the same IR but for alignment hints."""
    if isinstance(value, TensorDescriptor):
        descriptor = copy.copy(value)
        descriptor.block_shape = [pinned(n, "a block's extent") for n in value.block_shape]
        return descriptor
    if isinstance(value, tuple):
        members = [_like(member, parameter) for member in value]
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if isinstance(value, constexpr) and varies(value.value):
        return constexpr(_like(value.value, None))
    if parameter is None or parameter.is_constexpr or not varies(value):
        if isinstance(value, list) and varies(value):
            return [_like(member, None) for member in value]
        return pinned(value, "a constexpr or an option of a launch")
    if not parameter.do_not_specialize and not parameter.annotation_type and value == 1:
        return 1
    if value < 1 << 31:
        return 3 if value >= -(1 << 31) else -(1 << 31) - 1
    return (1 << 31) + 1 if value < 1 << 63 else (1 << 63) + 1


def for_compiling(function: JITFunction, args: Any, kwargs: Any) -> tuple[Any, Any]:
    """A launch's arguments, under the conditions on ranged sizes that fix its kernel."""
    named = {parameter.name: parameter for parameter in function.params}
    parameters = chain(function.params, repeat(None))
    return (
        tuple(_like(value, parameter) for value, parameter in zip(args, parameters, strict=False)),
        {name: _like(value, named.get(name)) for name, value in kwargs.items()},
    )


def flatten(value: Any, kind: Any) -> Iterator[Any]:
    """The run-time values of an argument, given its type in Triton's signature."""
    if isinstance(kind, tuple):
        for member, member_kind in zip(value, kind, strict=True):
            yield from flatten(member, member_kind)
    elif kind.startswith("tensordesc"):
        layout = [*value.shape, *value.strides]
        yield from (value.base, *layout, value.padding == "nan", *layout)
    elif kind != "constexpr":
        yield value


def argument_json(value: Any, ir_type: str) -> Json:
    if ir_type.startswith("!tt.ptr"):
        if not isinstance(value, Pointer):
            raise Unsupported(f"{value!r} is passed where the kernel takes a pointer")
        pointer: Json = {"alloc": value.allocation.index, "offset": value.offset}
        if value.empty is not False:
            pointer["empty"] = value.empty
        return {"pointer": pointer}
    if isinstance(value, Pointer):
        raise TypeError(f"a tensor is passed where the kernel takes an {ir_type}")
    if not ir_type.startswith("i"):
        return {"float": json_number(float(pinned(value, "passed as a float")))}
    number, bits = index(value), int(ir_type[1:])
    if not -(1 << (bits - 1)) <= number < 1 << bits:
        raise TaskError(f"the argument {number} does not fit the kernel's {ir_type} parameter")
    return {"int": number}


def checked_grid(grid: Any, device: Device) -> list[int]:
    """The three extents of a grid that the device can launch."""
    if not isinstance(grid, tuple | list) or not 1 <= len(grid) <= 3:
        raise TaskError(f"a grid is a tuple of one to three integers, not {grid!r}")
    extents = [index(extent) for extent in grid] + [1] * (3 - len(grid))
    for axis, (extent, limit) in enumerate(zip(extents, device.max_grid, strict=True)):
        if not 0 <= extent <= limit:
            raise TaskError(
                f"the grid has {extent} programs on axis {axis}, "
                f"and the {device.name} allows 0 to {limit}"
            )
    return extents
