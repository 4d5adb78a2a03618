"""Makes traced tensors look as if they were on a GPU, at the level of PyTorch's Python API.

A tensor is on the GPU unless the task asks for the CPU. Moving between the two copies, as it does
with a real GPU.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload, OpOverloadPacket
from torch.overrides import TorchFunctionMode

from lark_verify.problems import Unsupported
from lark_verify.sizes.symbolic import varies
from lark_verify.tensors.address import Address, StorageHandle, refuse_address
from lark_verify.tensors.attention import attention_like_query
from lark_verify.tensors.memory import Allocation, Location
from lark_verify.tensors.nested import items, leaves
from lark_verify.tensors.traced import Traced

GPU = torch.device("cuda", 0)
CPU = torch.device("cpu")

# The custom ops that C++ implements, by name, each with the function that calls into it.
compiled_ops: dict[str, Callable[..., Any]] = {}

# What a tensor answers on the GPU, and on the host.
ANSWERS = {
    Tensor.device.__get__: (GPU, CPU),
    Tensor.is_cuda.__get__: (True, False),
    Tensor.is_cpu.__get__: (False, True),
    Tensor.get_device: (0, -1),
}
MOVES_TO = {
    Tensor.cuda: Location.GPU,
    Tensor.cpu: Location.HOST,
    Tensor.pin_memory: Location.PINNED,
}
_OWN_METHODS = {Tensor.data_ptr, Tensor.untyped_storage, Tensor.tolist, Tensor.numpy}
_NOT_ABOUT_TENSORS = (torch.device, torch._C._nn._parse_to)


def _location_of_device(device: Any) -> Location:
    kind = "cuda" if isinstance(device, int) else torch.device(device).type
    if kind not in ("cpu", "cuda"):
        raise Unsupported(f"tensors on the {kind} device are not supported")
    return Location.HOST if kind == "cpu" else Location.GPU


def _location(tensor: Tensor) -> Location:
    return tensor.allocation.location if isinstance(tensor, Traced) else Location.GPU


def _inherited(operands: list[Location]) -> Location:
    """Where the result is of a function that names no device."""
    if Location.GPU in operands:
        return Location.GPU
    return Location.HOST if any(location.on_host for location in operands) else Location.UNSTATED


def _is_custom(func: Any) -> bool:
    """A custom op's own code says where its tensors are."""
    return isinstance(func, OpOverload | OpOverloadPacket) and not str(func).startswith("aten.")


def _qualified_name(op: Any) -> str:
    return str(getattr(op, "overloadpacket", op)._qualified_op_name)


def _has_fallback(func: Any) -> bool:
    """Whether autograd on the CPU would decompose an op for which a GPU has its own kernel."""
    if isinstance(func, OpOverloadPacket):
        return any(_has_fallback(getattr(func, name)) for name in func.overloads())
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    if not isinstance(func, OpOverload) or not torch._C._dispatch_has_kernel(func.name()):
        return False
    return all(has_kernel(func.name(), key) for key in ("CUDA", "CompositeImplicitAutograd"))


def _tensor_of_sizes(data: Any, dtype: torch.dtype | None = None, **options: Any) -> Tensor:
    """`torch.tensor` of numbers among which are ranged sizes."""
    if dtype is None and any(isinstance(item, float) for item in items(data)):
        dtype = torch.get_default_dtype()
    if isinstance(data, list | tuple):
        return torch.stack([_tensor_of_sizes(item, dtype, **options) for item in data])
    return torch.full((), data, dtype=dtype or torch.int64, **options)


class DeviceMode(TorchFunctionMode):
    """Answers questions about devices, and sends every request for one to the CPU."""

    def __init__(self, allocations: list[Allocation]) -> None:
        super().__init__()
        self._allocations = allocations

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        if func in ANSWERS:
            return ANSWERS[func][_location(args[0]).on_host]
        if _is_custom(func) and (enter := compiled_ops.get(_qualified_name(func))):
            return enter(func, *args, **kwargs)
        if func is Tensor.is_pinned:
            return _location(args[0]) is Location.PINNED
        if func in _NOT_ABOUT_TENSORS or getattr(func, "__name__", "") == "__get__":
            return func(*args, **kwargs)
        if func in _OWN_METHODS and isinstance(args[0], Traced):  # as in `Tensor.data_ptr(x)`
            return getattr(args[0], func.__name__)(*args[1:], **kwargs)
        if func == Tensor.data.__set__:
            func(*args)
            args[0].allocation = args[1].allocation
            return None
        if func is torch.nn.functional.scaled_dot_product_attention:
            return attention_like_query(*args, **kwargs)
        if func in (torch.tensor_split, Tensor.tensor_split) and len(args) > 1:
            points = args[1].tolist() if isinstance(args[1], Tensor) else args[1]
            args = (args[0], points, *args[2:])
        if func in (torch.tensor, torch.as_tensor) and not leaves(args) and varies(args):
            func = _tensor_of_sizes
        if any(isinstance(item, Address | StorageHandle) for item in items((args, kwargs))):
            refuse_address()
        with torch._C._AutoDispatchBelowAutograd() if _has_fallback(func) else nullcontext():
            return self._place(func, args, kwargs)

    def _place(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Runs a function on the CPU, and notes where its results would be."""
        wanted: Location | None = None
        if func in MOVES_TO:
            wanted, func, args, kwargs = MOVES_TO[func], Tensor.to, (args[0], CPU), {}
        elif func in (Tensor.to, Tensor.type_as) and len(args) > 1:
            if isinstance(args[1], Tensor):
                wanted = _location(args[1])
            elif isinstance(args[1], str | int | torch.device):
                wanted, args = _location_of_device(args[1]), (args[0], CPU, *args[2:])
        if kwargs.get("device") is not None:
            wanted, kwargs["device"] = _location_of_device(kwargs["device"]), CPU
        if kwargs.pop("pin_memory", None):
            wanted = Location.PINNED

        first_new = len(self._allocations)
        result = func(*args, **kwargs)
        if wanted is None:
            wanted = _inherited([_location(operand) for operand in leaves((args, kwargs))])
        elif isinstance(result, Traced) and result.allocation.index < first_new:
            now = result.allocation.location
            if now.on_host != wanted.on_host or (wanted is Location.PINNED and now is not wanted):
                result = result.clone()
            elif now is Location.UNSTATED:
                result.allocation.location = wanted
        if not _is_custom(func):
            for allocation in self._allocations[first_new:]:
                allocation.location = wanted
        return result
