"""What every phase of a capture does with an ATen op: views, allocation and shape inference."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._ops import OpOverload
from torch.overrides import _get_current_function_mode, _pop_mode_temporarily
from torch.utils._python_dispatch import TorchDispatchMode

from lark_verify.problems import Unsupported
from lark_verify.sizes.symbolic import varies
from lark_verify.tensors.functions import DeviceMode
from lark_verify.tensors.memory import Allocation, Cell, fits, untraced
from lark_verify.tensors.nested import leaves, map_tensors
from lark_verify.tensors.traced import Traced

aten = torch.ops.aten

_EMPTY = {
    aten.empty,
    aten.empty_like,
    aten.empty_permuted,
    aten.empty_strided,
    aten.new_empty,
    aten.new_empty_strided,
}
# These share their argument's storage, though their schemas do not say so.
_UNDECLARED_VIEWS = {aten._unsafe_view, aten.unsafe_split, aten.unsafe_split_with_sizes}
_ABOUT_LAYOUT = {aten.is_same_size, aten.is_set_to}
CUSTOM_KERNELS = (
    DispatchKey.CUDA,
    DispatchKey.CompositeExplicitAutograd,
    DispatchKey.CompositeImplicitAutograd,
    DispatchKey.CPU,
)


def has_kernel(op: OpOverload, key: DispatchKey) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key))


def is_random(op: OpOverload) -> bool:
    return torch.Tag.nondeterministic_seeded in op.tags


def bind(op: OpOverload, args: Any, kwargs: Any) -> dict[str, Any]:
    """An op's arguments by their names in its schema, with the defaults filled in."""
    return {
        parameter.name: args[i]
        if i < len(args)
        else kwargs.get(parameter.name, parameter.default_value)
        for i, parameter in enumerate(op._schema.arguments)
    }


def written_names(op: OpOverload) -> list[str]:
    """The arguments that an op changes."""
    return [a.name for a in op._schema.arguments if a.alias_info and a.alias_info.is_write]


def on_meta(op: OpOverload, args: Any, kwargs: Any) -> Any:
    """Runs an op for the shapes, strides and dtypes of its results. It checks the arguments too."""
    args, kwargs = map_tensors(Traced.twin, (args, kwargs))
    if any(a.name == "device" and a.kwarg_only for a in op._schema.arguments):
        kwargs["device"] = torch.device("meta")
    # Many of the C++ rules take only plain sizes. Python's `view` gives other strides than C++'s.
    in_python = varies(args, kwargs) and op not in (aten.view.default, aten._unsafe_view.default)
    with torch._C._EnablePythonDispatcher() if in_python else nullcontext():
        return op(*args, **kwargs)


def on_values(op: OpOverload, args: Any, kwargs: Any) -> Any:
    """Runs an op on the data that capture holds for its arguments."""

    def data(tensor: Traced) -> torch.Tensor:
        if fits(tensor.allocation.count, tensor.allocation.dtype):
            return tensor.allocation.values(tensor)
        return torch.zeros((), dtype=tensor.dtype).expand(tensor.shape)  # for `new_zeros`, say

    args, kwargs = map_tensors(data, (args, kwargs))
    return op(*args, **kwargs)


class Tracer(TorchDispatchMode):
    """Sees every ATen op of a task. A subclass says what computing and reading mean."""

    def __init__(self, allocations: list[Allocation]) -> None:
        super().__init__()
        self.allocations = allocations
        self._device_mode = DeviceMode(allocations)
        # By storage: the host memory, a copy of it as it was adopted, and its allocation.
        self._adopted: dict[int, tuple[torch.Tensor, torch.Tensor, Allocation]] = {}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # PyTorch would import Dynamo, which takes seconds, only to switch it off

    def compute(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        """Handles an op that reads or writes cells."""
        raise NotImplementedError

    def read(self, tensor: Traced) -> torch.Tensor:
        """Gives host code the values of a tensor."""
        raise NotImplementedError

    @contextmanager
    def tracing(self) -> Iterator[None]:
        """User code runs inside this."""
        Traced.read = self.read
        with self._device_mode, self:
            yield
        with untraced():
            self._check_adopted()

    def allocate(self, layout: torch.Tensor) -> Traced:
        """A new unwritten tensor that is laid out like another."""
        if layout.dtype.is_complex or layout.layout != torch.strided:
            kind = "complex" if layout.dtype.is_complex else "sparse"
            raise Unsupported(f"{kind} tensors are not supported")
        meta = torch.empty_strided(layout.shape, layout.stride(), dtype=layout.dtype, device="meta")
        return Traced.over(self._add(meta.untyped_storage(), meta.dtype), meta)

    def constant(self, values: torch.Tensor) -> Traced:
        """A new tensor that holds the given values from the start."""
        tensor = self.allocate(values)
        tensor.allocation.values(tensor).copy_(values)
        self._fix(tensor.allocation)
        return tensor

    def adopt(self, tensor: torch.Tensor) -> Traced:
        """Takes in a tensor that was made from host data, by `torch.tensor` or from NumPy."""
        if isinstance(tensor, Traced):
            return tensor
        if tensor.is_meta or tensor.is_complex():
            raise Unsupported(
                f"{'meta' if tensor.is_meta else 'complex'} tensors are not supported"
            )
        storage = tensor.untyped_storage()
        if storage._cdata not in self._adopted:
            flat = torch.empty(0, dtype=tensor.dtype).set_(storage)
            allocation = self.constant(flat).allocation
            self._adopted[storage._cdata] = (flat, flat.clone(), allocation)
        return Traced.over(self._adopted[storage._cdata][2], tensor)

    def inside(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function from within an op, and traces the ops that it runs."""
        with self:
            return function(*args, **kwargs)

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # A few functions, such as `from_numpy`, come here without passing the device mode.
        bypassed = _get_current_function_mode() is self._device_mode
        with _pop_mode_temporarily() if bypassed else nullcontext():
            return self._dispatch(op, args, kwargs or {})

    def _dispatch(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        if op.namespace == "profiler":
            return op(*args, **kwargs)
        args, kwargs = map_tensors(self.adopt, (args, kwargs))
        packet = op.overloadpacket
        if op.namespace not in ("aten", "prims") or self._is_replaced(op):
            return self._custom_op(op, args, kwargs)
        if packet is aten.lift_fresh:
            return args[0]
        if packet is aten._local_scalar_dense:
            return args[0].item()
        if packet in _ABOUT_LAYOUT:
            return on_meta(op, args, kwargs)
        if packet in _EMPTY:
            return self.allocate(on_meta(op, args, kwargs))
        if self._is_composite(op):
            return self.inside(op._op_dk, DispatchKey.CompositeImplicitAutograd, *args, **kwargs)
        if torch.Tag.inplace_view in op.tags:
            return self._change_view(op, args, kwargs)
        if op.is_view or packet in _UNDECLARED_VIEWS:
            return map_tensors(lambda view: self._view(args[0], view), on_meta(op, args, kwargs))
        return self.compute(op, args, kwargs)

    def resize(self, tensor: Traced, layout: torch.Tensor) -> None:
        """Gives an `out=` argument the shape of the result."""
        if tensor.shape != layout.shape:
            self._change_view(aten.resize_.default, (tensor, layout.shape), {})

    def _is_replaced(self, op: OpOverload) -> bool:
        """Whether to follow an ATen op into a CUDA kernel that was registered from Python."""
        return False

    def _is_composite(self, op: OpOverload) -> bool:
        own_kernel = has_kernel(op, DispatchKey.CPU)
        return not own_kernel and has_kernel(op, DispatchKey.CompositeImplicitAutograd)

    def _add(self, storage: torch.UntypedStorage, dtype: torch.dtype) -> Allocation:
        self.allocations.append(Allocation(len(self.allocations), storage, dtype))
        return self.allocations[-1]

    def _fix(self, allocation: Allocation) -> None:
        allocation.mark(allocation.whole(), Cell.CONSTANT)

    def _check_adopted(self) -> None:
        for memory, copy, allocation in self._adopted.values():
            if not torch.equal(memory.view(torch.uint8), copy.view(torch.uint8)):
                message = "the memory under this tensor is later changed outside PyTorch"
                raise Unsupported(message, allocation.place)

    def _view(self, base: Traced, layout: torch.Tensor) -> Traced:
        if layout.is_complex() or layout.is_neg():
            raise Unsupported("complex tensors are not supported")
        extent = sum((n - 1) * s for n, s in zip(layout.shape, layout.stride(), strict=True)) + 1
        end = (layout.storage_offset() + extent) * layout.dtype.itemsize
        if layout.numel() > 0 and end > base.allocation.storage.nbytes():
            raise RuntimeError("the view reaches past the end of its storage")
        with torch.inference_mode(base.is_inference()):
            return Traced.over(base.allocation, layout)

    def _change_view(self, op: OpOverload, args: Any, kwargs: Any) -> Traced:
        tensor: Traced = args[0]
        if op.overloadpacket in (aten.resize_, aten.resize_as_):
            shape = args[1].shape if isinstance(args[1], Traced) else args[1]
            layout = torch.empty(shape, dtype=tensor.dtype, device="meta")
            if tensor.allocation.count == 0:
                tensor.become(self.allocate(layout).allocation, layout)
                return tensor
            if layout.numel() + tensor.storage_offset() > tensor.allocation.count:
                raise Unsupported("a tensor that holds data is resized beyond its storage")
        layout = on_meta(op, args, kwargs)
        for owner in leaves(args):
            if owner.allocation.storage._cdata == layout.untyped_storage()._cdata:
                tensor.become(owner.allocation, self._view(owner, layout))
                return tensor
        raise Unsupported(f"{op} gives a tensor a storage that capture does not know")

    def _custom_op(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        """Follows an op of `torch.library` into the implementation that a GPU would run."""
        for key in CUSTOM_KERNELS:
            if has_kernel(op, key):
                kernel = torch.library.get_kernel(
                    op, DispatchKey.CPU if key is DispatchKey.CPU else DispatchKey.CUDA
                )
                with self._device_mode, self:
                    return kernel.call_boxed(DispatchKeySet(DispatchKey.CUDA), *args, **kwargs)
        raise Unsupported(f"the custom op {op} has no implementation in Python")
