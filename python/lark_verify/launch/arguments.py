"""A launch's grid and arguments, as the IR's entry function receives them."""

import copy
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from triton.runtime.jit import TensorWrapper
from triton.tools.tensor_descriptor import TensorDescriptor

from lark_verify.devices import Device
from lark_verify.problems import Json, TaskError, Unsupported
from lark_verify.tensors.address import Address, refuse_address
from lark_verify.tensors.memory import Allocation, json_number
from lark_verify.tensors.traced import Traced


@dataclass(frozen=True)
class Pointer:
    """Shows Triton what it specialises a tensor on: the dtype, the alignment and the extent."""

    allocation: Allocation
    offset: int
    dtype: Any

    def data_ptr(self) -> int:
        return self.offset

    def ptr_range(self) -> int:
        return int(self.allocation.storage.nbytes())


def with_pointers(value: Any, adopt: Callable[[torch.Tensor], Traced]) -> Any:
    """An argument with a `Pointer` in place of each tensor."""
    if isinstance(value, torch.Tensor | TensorWrapper):
        address = adopt(value if isinstance(value, torch.Tensor) else value.base).data_ptr()
        return Pointer(address.allocation, address.offset, value.dtype)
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
        return {"pointer": {"alloc": value.allocation.index, "offset": value.offset}}
    if isinstance(value, Pointer):
        raise TypeError(f"a tensor is passed where the kernel takes an {ir_type}")
    if not ir_type.startswith("i"):
        return {"float": json_number(float(value))}
    number, bits = int(operator.index(value)), int(ir_type[1:])
    if not -(1 << (bits - 1)) <= number < 1 << bits:
        raise TaskError(f"the argument {number} does not fit the kernel's {ir_type} parameter")
    return {"int": number}


def checked_grid(grid: Any, device: Device) -> list[int]:
    """The three extents of a grid that the device can launch."""
    if not isinstance(grid, tuple | list) or not 1 <= len(grid) <= 3:
        raise TaskError(f"a grid is a tuple of one to three integers, not {grid!r}")
    extents = [operator.index(extent) for extent in grid] + [1] * (3 - len(grid))
    for axis, (extent, limit) in enumerate(zip(extents, device.max_grid, strict=True)):
        if not 0 <= extent <= limit:
            raise TaskError(
                f"the grid has {extent} programs on axis {axis}, "
                f"and the {device.name} allows 0 to {limit}"
            )
    return extents
