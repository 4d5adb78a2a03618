"""Runs launches as Triton itself does, on copies of the tensors that live on a device."""

from collections.abc import Callable
from typing import Any

import torch

from lark_verify.reproducer.concrete import Concrete
from lark_verify.tensors.memory import Allocation, layout_of, untraced
from lark_verify.tensors.nested import map_tensors


def launching_on(device: str, tracer: Concrete, run: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `JITFunction.run`."""

    def launch(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        copies: dict[Allocation, torch.Tensor] = {}

        def moved(tensor: torch.Tensor) -> torch.Tensor:
            allocation = tracer.adopt(tensor).allocation
            if allocation not in copies:
                copies[allocation] = allocation.values(allocation.whole()).to(device, copy=True)
            return copies[allocation].view(tensor.dtype).as_strided(*layout_of(tensor))

        with untraced():
            args, kwargs = map_tensors(moved, (args, kwargs))
            handle = run(function, *args, **kwargs)
            for allocation, copy in copies.items():
                allocation.values(allocation.whole()).copy_(copy)
        return handle

    return launch
