"""The body of a task's `inputs()`: every storage and view of a launch, with no float data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import torch

from lark_record import NotRecorded
from lark_record.launch import Launch

MOST_INTEGERS = 1 << 24  # that capture holds for one storage
_MOST_INLINE = 256
_MOST_PLAIN_DATA = 4096
_LARGEST_INDEX = 1 << 24
_LEAST_ADDRESS = 1 << 40
_FEW = 32


def _extent(view: torch.Tensor) -> tuple[int, int]:
    """The elements of its storage that a view spans."""
    span = sum((n - 1) * stride for n, stride in zip(view.shape, view.stride())) + 1
    return view.storage_offset(), view.storage_offset() + (span if view.numel() else 0)


def _looks_packed(values: Any) -> bool:
    """Quantised weights and the bits of floats fill their width, and indices do not."""
    import numpy

    if values.size < _FEW:
        return False
    if values.itemsize == 1:
        return bool(len(numpy.unique(values)) > min(_FEW, values.size // 2))
    largest = (
        1 << 12 if values.itemsize == 2 else _LARGEST_INDEX if values.itemsize == 4 else 1 << 48
    )
    return bool(numpy.median(numpy.abs(values.astype(float))) > largest)


@dataclass
class _Buffer:
    """The views that have one storage and one dtype."""

    views: dict[str, torch.Tensor] = field(default_factory=dict)  # by variable
    parameters: set[str] = field(default_factory=set)

    @property
    def first(self) -> torch.Tensor:
        return next(iter(self.views.values()))

    @property
    def count(self) -> int:
        return int(self.first.untyped_storage().nbytes() // self.first.element_size())

    def extent(self) -> tuple[int, int]:
        starts, ends = zip(*map(_extent, self.views.values()))
        return min(starts), max(ends)

    def overlaps(self, other: _Buffer) -> bool:
        (start, end), (other_start, other_end) = self.extent(), other.extent()
        size, other_size = self.first.element_size(), other.first.element_size()
        return bool(start * size < other_end * other_size and other_start * other_size < end * size)

    def values(self) -> Any:
        return self.first.detach().as_strided((self.count,), (1,), 0).cpu().numpy().copy()


class Inputs:
    """Reading integers waits for the GPU, and so sees what the kernel will."""

    def __init__(self, launch: Launch, variables: list[str], can_read: bool) -> None:
        """`variables` has a name for each of the launch's tensors."""
        self.lines: list[str] = []
        self.arrays: dict[str, Any] = {}  # those that are too long to write out
        self.with_values: list[torch.Tensor] = []
        self.steering: list[torch.Tensor] = []
        self._launch, self._can_read = launch, can_read
        self._taken = set(variables)
        self._check_addresses(v for v in launch.arguments.values() if isinstance(v, int))
        buffers: dict[tuple[Any, ...], _Buffer] = {}
        for variable, (parameter, tensor) in zip(variables, launch.tensors):
            storage = tensor.untyped_storage()
            place = (tensor.device, storage.data_ptr() if storage.nbytes() else variable)
            buffer = buffers.setdefault((place, tensor.dtype), _Buffer())
            buffer.views[variable] = tensor
            buffer.parameters.add(parameter)
        for (place, _), buffer in buffers.items():
            others = (b for (at, _), b in buffers.items() if at == place and b is not buffer)
            if any(map(buffer.overlaps, others)):
                raise NotRecorded("its arguments show the same memory as two dtypes")
            self._add(buffer)

    def _check_addresses(self, numbers: Any) -> None:
        if self._launch.uses.makes_pointers and any(n >= _LEAST_ADDRESS for n in numbers):
            raise NotRecorded("it takes addresses as integers")

    def _add(self, buffer: _Buffer) -> None:
        name, view = next(iter(buffer.views.items()))
        dense = torch.empty(view.shape, device="meta").stride() == view.stride()
        if len(buffer.views) == 1 and dense and view.numel() == buffer.count:
            self.lines.append(f"{name} = {self._contents(name, buffer, tuple(view.shape))}")
            return
        storage = f"{name}_storage"
        while storage in self._taken:
            storage += "_"
        self.lines.append(f"{storage} = {self._contents(storage, buffer, (buffer.count,))}")
        for name, view in buffer.views.items():
            layout = f"{tuple(view.shape)}, {view.stride()}, {view.storage_offset()}"
            self.lines.append(f"{name} = {storage}.as_strided({layout})")

    def _contents(self, name: str, buffer: _Buffer, shape: tuple[int, ...]) -> str:
        dtype, uses = buffer.first.dtype, self._launch.uses
        if dtype.is_complex or "float4" in str(dtype):
            raise NotRecorded(f"it takes a tensor of {dtype}")
        if buffer.count == 0 or not buffer.parameters & uses.read:
            return f"torch.empty({shape}, dtype={dtype})"
        if dtype.is_floating_point:
            if buffer.first.element_size() == 1:
                return f"torch.randn({shape}).to({dtype})"
            return f"torch.randn({shape}, dtype={dtype})"
        if buffer.count > MOST_INTEGERS:
            raise NotRecorded(f"it reads a tensor of more than {MOST_INTEGERS} integers")
        steers = bool(buffer.parameters & uses.steering)
        self.steering += [buffer.first] * steers
        values = self._values(buffer, steers)
        if values is None:
            return f"torch.zeros({shape}, dtype={dtype})  # data, which was not recorded"
        self.with_values.append(buffer.first)
        return self._literal(name, values, shape, dtype)

    def _values(self, buffer: _Buffer, steers: bool) -> Any:
        is_narrow = buffer.first.element_size() < 4 and buffer.first.dtype != torch.bool
        if not steers and (is_narrow or buffer.count > _MOST_PLAIN_DATA or not self._can_read):
            return self._mask_of_op(buffer)
        if not self._can_read:
            raise NotRecorded("its indices cannot be read while a CUDA graph is captured")
        values = buffer.values()
        if not steers:
            return values if abs(values.astype(float)).max() < _LARGEST_INDEX else None
        self._check_addresses([int(values.max())])
        if not _looks_packed(values):
            return values
        # The rest of a workspace may hold anything.
        start, end = buffer.extent()
        values[:start], values[end:] = 0, 0
        if _looks_packed(values[start:end]):
            raise NotRecorded("its accesses may depend on integers that look like packed data")
        return values

    def _mask_of_op(self, buffer: _Buffer) -> Any:
        """An op's bytes are kept if they are all 0 or 1."""
        if self._launch.schema is None or not self._can_read:
            return None
        values = buffer.values()
        return values if values.min() >= 0 and values.max() <= 1 else None

    def _literal(self, name: str, values: Any, shape: tuple[int, ...], dtype: Any) -> str:
        import numpy

        first, count = values[0].item(), len(values)
        reshape = "" if len(shape) == 1 else f".view({shape})"
        if count > 1 and (values == first).all():
            return f"torch.full({shape}, {first}, dtype={dtype})"
        if count > _FEW and numpy.array_equal(values, numpy.arange(first, first + count)):
            return f"torch.arange({first}, {first + count}, dtype={dtype}){reshape}"
        if count <= _MOST_INLINE:
            return f"torch.tensor({values.reshape(shape).tolist()}, dtype={dtype})"
        key = f"{name}_values"
        self.arrays[key] = values.reshape(shape)
        return f'torch.tensor(recorded["{key}"], dtype={dtype})'
