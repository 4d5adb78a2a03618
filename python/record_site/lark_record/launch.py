"""One launch of a Triton kernel, or one call of a compiled op."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from lark_record.flow import Uses, uses_of

# Those that LARK's own Triton knows. Other releases have more, which only tune.
_OPTIONS = ["num_warps", "num_stages", "num_ctas", "maxnreg", "enable_fp_fusion", "debug"]
_OPTIONS += ["launch_cooperative_grid", "launch_pdl"]
_TRACED = ("FakeTensor", "FunctionalTensor")

_signature = functools.cache(inspect.signature)


def kind_of(value: Any) -> str:
    return type(value).__name__


def tensors_in(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (tuple, list)):
        for member in value:
            yield from tensors_in(member)
    elif kind_of(value) in ("TensorWrapper", "TensorDescriptor"):
        yield from tensors_in(value.base)


def overload_of(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if not isinstance(op, torch._ops.OpOverloadPacket):
        return op
    if len(op.overloads()) == 1:
        return getattr(op, op.overloads()[0])
    return getattr(op, torch._C._jit_resolve_packet(op._qualified_op_name, *args, **kwargs))


def _outline(value: Any, storages: dict[int, int]) -> Any:
    """All but the data."""
    if isinstance(value, torch.Tensor):
        storage = value.untyped_storage()
        number = storages.setdefault(storage.data_ptr(), len(storages))
        layout = (value.shape, value.stride(), value.storage_offset())
        return (number, storage.nbytes(), value.dtype, layout)
    if isinstance(value, (tuple, list)):
        return tuple(_outline(member, storages) for member in value)
    if kind_of(value) in ("TensorWrapper", "TensorDescriptor"):
        return _outline(list(vars(value).values()), storages)
    return repr(value)


@dataclass
class Launch:
    name: str
    callee: Any  # a jit function, or an op
    arguments: dict[str, Any]
    grid: tuple[int, ...] | None = None  # for Triton
    options: dict[str, Any] = field(default_factory=dict)
    schema: Any = None  # for an op

    @staticmethod
    def of_kernel(kernel: Any, grid: Any, args: Any, kwargs: dict[str, Any]) -> Launch:
        signature = _signature(kernel.fn)
        named = {name: value for name, value in kwargs.items() if name in signature.parameters}
        bound = signature.bind(*args, **named)
        bound.apply_defaults()
        arguments = dict(bound.arguments)
        extents = tuple(int(n) for n in (grid(dict(arguments)) if callable(grid) else grid))
        options = {n: kwargs[n] for n in _OPTIONS if n not in named and kwargs.get(n) is not None}
        return Launch(kernel.fn.__name__, kernel, arguments, extents, options)

    @staticmethod
    def of_op(op: Any, args: Any, kwargs: dict[str, Any]) -> Launch:
        op = overload_of(op, args, kwargs)
        names = [argument.name for argument in op._schema.arguments]
        name = f"torch.ops.{op}".removesuffix(".default")
        return Launch(name, op, {**dict(zip(names, args)), **kwargs}, schema=op._schema)

    @functools.cached_property
    def tensors(self) -> list[tuple[str, torch.Tensor]]:
        """Each with its parameter."""
        return [(name, t) for name, value in self.arguments.items() for t in tensors_in(value)]

    @functools.cached_property
    def uses(self) -> Uses:
        names = frozenset(name for name, _ in self.tensors)
        if self.schema is None:
            described = any(kind_of(v) == "TensorDescriptor" for v in self.arguments.values())
            return uses_of(self.callee.fn, names, described)
        written = {a.name for a in self.schema.arguments if a.alias_info and a.alias_info.is_write}
        # With no source to look at, bytes are taken for data.
        steering = {n for n, t in self.tensors if t.dtype not in (torch.int8, torch.uint8)}
        return Uses(set(names), written, steering)

    def has_effect(self) -> bool:
        """An empty grid has none, nor has a call that a compiler makes only to trace it."""
        traced = (t.is_meta or kind_of(t) in _TRACED for _, t in self.tensors)
        return 0 not in (self.grid or ()) and not any(traced)

    def outline(self) -> Any:
        return (self.grid, _outline([*self.arguments.values(), *self.options.items()], {}))
