"""Makes traced tensors look as if they were on a GPU, at the level of PyTorch's Python API.

A tensor is on the GPU unless the task asks for the CPU. Moving between the two copies, as it does
with a real GPU.
"""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload, OpOverloadPacket
from torch.overrides import TorchFunctionMode

from lark_verify.problems import Unsupported
from lark_verify.tensors.address import Address, StorageHandle, refuse_address
from lark_verify.tensors.attention import attention
from lark_verify.tensors.memory import Allocation
from lark_verify.tensors.nested import items, leaves
from lark_verify.tensors.traced import Traced

GPU = torch.device("cuda", 0)
CPU = torch.device("cpu")

# What a tensor answers on the GPU, and on the host.
_ANSWERS = {
    Tensor.device.__get__: (GPU, CPU),
    Tensor.is_cuda.__get__: (True, False),
    Tensor.is_cpu.__get__: (False, True),
    Tensor.get_device: (0, -1),
    Tensor.is_pinned: (False, True),
}
_NOT_ABOUT_TENSORS = (torch.device, torch._C._nn._parse_to)


def _is_host(device: Any) -> bool:
    kind = "cuda" if isinstance(device, int) else torch.device(device).type
    if kind not in ("cpu", "cuda"):
        raise Unsupported(f"tensors on the {kind} device are not supported")
    return bool(kind == "cpu")


def _on_host(tensor: Tensor) -> bool:
    return isinstance(tensor, Traced) and tensor.allocation.on_host


def _has_fallback(func: Any) -> bool:
    """Whether autograd on the CPU would decompose an op for which a GPU has its own kernel."""
    if isinstance(func, OpOverloadPacket):
        return any(_has_fallback(getattr(func, name)) for name in func.overloads())
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    if not isinstance(func, OpOverload) or not torch._C._dispatch_has_kernel(func.name()):
        return False
    return all(has_kernel(func.name(), key) for key in ("CUDA", "CompositeImplicitAutograd"))


class DeviceMode(TorchFunctionMode):
    """Answers questions about devices, and sends every request for one to the CPU."""

    def __init__(self, allocations: list[Allocation]) -> None:
        super().__init__()
        self._allocations = allocations

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        if func in _ANSWERS:
            return _ANSWERS[func][_on_host(args[0])]
        if func in _NOT_ABOUT_TENSORS or getattr(func, "__name__", "") == "__get__":
            return func(*args, **kwargs)
        if func == Tensor.data.__set__:
            func(*args)
            args[0].allocation = args[1].allocation
            return None
        if func is torch.nn.functional.scaled_dot_product_attention:
            return attention(*args, **kwargs)
        if func in (torch.tensor_split, Tensor.tensor_split) and len(args) > 1:
            points = args[1].tolist() if isinstance(args[1], Tensor) else args[1]
            args = (args[0], points, *args[2:])
        if any(isinstance(item, Address | StorageHandle) for item in items((args, kwargs))):
            refuse_address()
        with torch._C._AutoDispatchBelowAutograd() if _has_fallback(func) else nullcontext():
            return self._place(func, args, kwargs)

    def _place(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Runs a function on the CPU, and notes where its results would be."""
        to_host: bool | None = None
        if func in (Tensor.cuda, Tensor.cpu, Tensor.pin_memory):
            to_host = func is not Tensor.cuda
            func, args, kwargs = Tensor.to, (args[0], CPU), {}
        elif func in (Tensor.to, Tensor.type_as) and len(args) > 1:
            if isinstance(args[1], Tensor):
                to_host = _on_host(args[1])
            elif isinstance(args[1], str | int | torch.device):
                to_host = _is_host(args[1])
                args = (args[0], CPU, *args[2:])
        if kwargs.get("device") is not None:
            to_host = _is_host(kwargs["device"])
            kwargs["device"] = CPU
        kwargs.pop("pin_memory", None)

        first_new = len(self._allocations)
        result = func(*args, **kwargs)
        if to_host is None:
            operands = leaves((args, kwargs))
            to_host = bool(operands) and all(map(_on_host, operands))
        elif isinstance(result, Traced) and _on_host(result) != to_host:
            result = result.clone() if result.allocation.index < first_new else result
        if to_host:
            for allocation in self._allocations[first_new:]:
                allocation.on_host = True
        return result
