"""Shows ordinary CPU tensors as being on a GPU, and follows those that a GPU would fill otherwise.

Both are marks on a tensor's storage. A tensor is on the GPU until it is moved to the host, so a
program may leave out `device=`, or say "cpu".
"""

import os
import sys
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet
from torch._ops import OpOverload, OpOverloadPacket
from torch.overrides import TorchFunctionMode

from lark_record.launch import overload_of, tensors_in
from lark_verify.problems import is_user_file
from lark_verify.tensors.functions import ANSWERS, CPU, MOVES_TO
from lark_verify.tensors.memory import Location
from lark_verify.tensors.tracer import CUSTOM_KERNELS, has_kernel

_TO_HOST_CODE = {"item", "tolist", "numpy", "__int__", "__index__", "__array__"}
# The shapes of their results depend on values.
_COUNTING = {"nonzero", "unique", "masked_select", "repeat_interleave", "bincount", "argwhere"}


def _mark(tensor: Tensor, name: str, otherwise: Any) -> Any:
    is_plain = tensor.layout == torch.strided
    return getattr(tensor.untyped_storage(), name, otherwise) if is_plain else otherwise


def _set_mark(tensor: Tensor, name: str, value: Any) -> None:
    if tensor.layout == torch.strided:
        setattr(tensor.untyped_storage(), name, value)


def _location(tensor: Tensor) -> Location:
    location: Location = _mark(tensor, "lark_location", Location.UNSTATED)
    return location


def culprit(tensor: Tensor) -> str | None:
    """The kernel that should have computed this tensor or its operands, and did not."""
    name: str | None = _mark(tensor, "lark_culprit", None)
    return name


def spoil(tensor: Tensor, kernel: str) -> None:
    _set_mark(tensor, "lark_culprit", kernel)


def _is_gpu(device: Any) -> bool:
    return isinstance(device, int) or torch.device(device).type == "cuda"


def _current_test() -> str:
    return os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]


class GpuMode(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self._misled: tuple[str, str] | None = None

    def follow_into_backward(self) -> None:
        """A mode is off within a call that it handles, and `backward()` calls the program again."""
        node = torch.autograd.function.BackwardCFunction
        apply = node.apply

        def apply_on_gpu(*args: Any) -> Any:
            with self:
                return apply(*args)

        node.apply = apply_on_gpu

    def mislead(self, kernel: str) -> None:
        self._misled = self._misled if self.misled_by() else (kernel, _current_test())

    def misled_by(self) -> str | None:
        """The kernel whose missing integers host code has read. Each pytest test starts afresh."""
        is_current = self._misled is not None and self._misled[1] == _current_test()
        return self._misled[0] if self._misled and is_current else None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = dict(kwargs or {})
        if func in ANSWERS and not args[0].is_meta:
            is_for_user = is_user_file(sys._getframe(1).f_code.co_filename)
            return ANSWERS[func][_location(args[0]).on_host or not is_for_user]
        name = getattr(func, "__name__", "")
        if name in ("__get__", "__set__") or func in (torch.device, torch._C._nn._parse_to):
            return func(*args, **kwargs)
        if func is Tensor.is_pinned:
            return _location(args[0]) is Location.PINNED
        if isinstance(func, OpOverload | OpOverloadPacket) and not str(func).startswith("aten."):
            op = overload_of(func, args, kwargs)
            if key := next((key for key in CUSTOM_KERNELS if has_kernel(op, key)), None):
                with self:
                    chosen = key if key is DispatchKey.CPU else DispatchKey.CUDA
                    kernel = torch.library.get_kernel(op, chosen)
                    return kernel.call_boxed(DispatchKeySet(DispatchKey.CUDA), *args, **kwargs)
        operands = list(tensors_in([*args, *kwargs.values()]))
        result = self._on_cpu(func, args, kwargs, operands)
        self._follow_spoilt(name, operands, result)
        return result

    def _on_cpu(self, func: Any, args: Any, kwargs: dict[str, Any], operands: list[Tensor]) -> Any:
        is_move = func in MOVES_TO or func is Tensor.to
        wanted, device = None, kwargs.get("device")
        if func in MOVES_TO:
            wanted, func, args, kwargs = MOVES_TO[func], Tensor.to, (args[0], CPU), {}
        elif is_move and len(args) > 1 and isinstance(args[1], str | int | torch.device):
            device = args[1]
            args = (args[0], CPU if _is_gpu(device) else device, *args[2:])
        if device is not None and _is_gpu(device):
            wanted = Location.GPU
            kwargs.update({"device": CPU} if "device" in kwargs else {})
        elif device is not None and is_move and _location(args[0]) is Location.GPU:
            wanted = Location.HOST
        if kwargs.pop("pin_memory", None):
            wanted = Location.PINNED
        result = func(*args, **kwargs)
        if wanted is not None and operands and result is operands[0]:
            result = result if _location(result) is wanted else result.clone()
        known = [_location(operand) for operand in operands]
        wanted = wanted or next((p for p in (Location.GPU, Location.HOST) if p in known), None)
        for tensor in tensors_in(result) if wanted else ():
            if all(tensor is not operand for operand in operands) and not tensor._is_view():
                _set_mark(tensor, "lark_location", wanted)
        return result

    def _follow_spoilt(self, name: str, operands: list[Tensor], result: Any) -> None:
        spoilt = [(operand, kernel) for operand in operands if (kernel := culprit(operand))]
        if not spoilt or name.startswith("new_") or name.endswith("_like"):
            return
        for tensor in operands[:1] if name == "__setitem__" else tensors_in(result):
            spoil(tensor, spoilt[0][1])
        for operand, kernel in spoilt:
            is_integer = not operand.dtype.is_floating_point and operand.dtype != torch.bool
            if name in _COUNTING or (name in _TO_HOST_CODE and is_integer):
                self.mislead(kernel)
