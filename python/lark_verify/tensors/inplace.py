"""In-place and `out=` ops, as a functional op and the views that its results are written to."""

from functools import cache
from typing import Any

import torch
from torch._ops import OpOverload

from lark_verify.problems import Unsupported
from lark_verify.tensors.memory import layout_of, repeats_cells
from lark_verify.tensors.nested import leaves
from lark_verify.tensors.traced import Traced
from lark_verify.tensors.tracer import bind, written_names

aten = torch.ops.aten

# An `out=` overload takes these from its target.
_OPTIONS = {"dtype", "layout", "device", "pin_memory"}
_RENAMED = {"__ilshift__": "__lshift__", "__irshift__": "__rshift__"}


def _parameters(op: OpOverload) -> list[tuple[str, str]]:
    kept = [a for a in op._schema.arguments if not a.is_out and a.name not in _OPTIONS]
    return [(a.name, str(a.type)) for a in kept]


@cache
def _functional(op: OpOverload) -> OpOverload | None:
    name = op.overloadpacket.__name__
    if not any(a.is_out for a in op._schema.arguments):
        if written_names(op) != ["self"]:
            return None
        name = _RENAMED.get(name, name.removesuffix("_"))
    packet = getattr(aten, name, None)
    for overload in packet.overloads() if packet else ():
        candidate = getattr(packet, overload)
        if not written_names(candidate) and _parameters(candidate) == _parameters(op):
            return candidate
    return None


def split(op: OpOverload, args: Any, kwargs: Any) -> tuple[OpOverload, Any, Any, list[Traced]]:
    """The functional op, its arguments, and the targets of its results."""
    functional = _functional(op)
    if functional is None:
        raise Unsupported(f"the Torch op {op} has no semantics")
    bound = bind(op, args, kwargs)
    targets = leaves([bound[name] for name in written_names(op)])
    outs = {a.name for a in op._schema.arguments if a.is_out}
    kwargs = {key: value for key, value in kwargs.items() if key not in outs}
    takes_dtype = any(a.name == "dtype" and a.kwarg_only for a in functional._schema.arguments)
    if takes_dtype and kwargs.get("dtype") is None:
        kwargs["dtype"] = targets[0].dtype
    return functional, args, kwargs, targets


def _bytes_touched(view: Traced) -> torch.Tensor:
    """A mask over the storage."""
    shape, strides, offset = layout_of(view)
    size = view.dtype.itemsize
    touched = torch.zeros(view.allocation.storage.nbytes(), dtype=torch.bool)
    touched.as_strided((*shape, size), (*(s * size for s in strides), 1), offset * size).fill_(True)
    return touched


def _same_elements(a: Traced, b: Traced) -> bool:
    if a.shape != b.shape or a.dtype.itemsize != b.dtype.itemsize:
        return False
    strides = zip(a.shape, a.stride(), b.stride(), strict=True)
    return a.storage_offset() == b.storage_offset() and all(n == 1 or x == y for n, x, y in strides)


def check_target(op: OpOverload, target: Traced, operands: list[Traced]) -> None:
    """A step reads all its operands before it writes, and a GPU does not: they must not overlap."""
    if repeats_cells(target):
        raise RuntimeError("several elements of the written tensor refer to one memory location")
    cellwise = torch.Tag.pointwise in op.tags or op.overloadpacket is aten.copy_
    for position, operand in enumerate(operands):
        if operand.allocation is not target.allocation or 0 in (operand.numel(), target.numel()):
            continue
        updated = position == 0 and op.overloadpacket not in (
            aten.mm,
            aten.bmm,
            aten.gather,
            aten.index,
        )
        if _same_elements(operand, target) and (cellwise or updated):
            continue
        if (
            not target.allocation.has_values
            or (_bytes_touched(operand) & _bytes_touched(target)).any()
        ):
            raise Unsupported(
                f"{op} writes to memory that it also reads, so its result on a GPU is undefined; "
                "clone() the operand"
            )
