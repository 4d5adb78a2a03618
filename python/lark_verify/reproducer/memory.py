"""The memory that Triton's interpreter sees: accesses are checked, and huge tensors are sparse."""

from dataclasses import dataclass
from typing import Any

import numpy
import torch

from lark_verify.problems import Json, Place, here
from lark_verify.reproducer.concrete import is_held, junk_for, number
from lark_verify.tensors.memory import Allocation, Cell

# Each allocation lies in the middle of its own stretch of addresses, so a stray one is still its.
_STRETCH_BITS = 48
_MIDDLE = 1 << (_STRETCH_BITS - 1)
_PAGE = 4096


class Fault(BaseException):
    """An access that a GPU might not survive. It is no `Exception`, which Triton would wrap."""


@dataclass(frozen=True)
class Access:
    """One lane's access to the cell that the witness names."""

    allocation: int
    program: tuple[int, ...]
    barriers: int  # that its program had passed
    position: tuple[int, tuple[int, ...]]  # its lane, and the tile's shape
    action: str
    place: Place

    def __str__(self) -> str:
        return f"  {self.place}  program {self.program}, lane {self.position[0]} {self.action}"

    def races_with(self, other: "Access") -> bool:
        if self.allocation != other.allocation or self.action == other.action != "writes":
            return False
        unordered = self.barriers == other.barriers and self.position != other.position
        return self.program != other.program or unordered


def address(allocation: Allocation, offset: int) -> int:
    return ((allocation.index + 1) << _STRETCH_BITS) + _MIDDLE + offset


class Memory:
    def __init__(self, allocations: list[Allocation], witness: Json, junk: float) -> None:
        self.program: tuple[int, ...] = ()
        self.barriers = 0
        self.watched: list[Access] = []
        self._allocations, self._witness, self._junk = allocations, witness, junk
        self._pages: dict[tuple[int, int], torch.Tensor] = {}

    def translate(self, pointers: Any, mask: Any, size: int, action: str) -> Any:
        """The real addresses of a tile's active lanes."""
        active = numpy.flatnonzero(numpy.broadcast_to(mask, pointers.shape))
        virtual = pointers.reshape(-1)[active].astype(numpy.int64)
        owners, offsets = (virtual >> _STRETCH_BITS) - 1, virtual % (1 << _STRETCH_BITS) - _MIDDLE
        real = numpy.zeros(pointers.size, dtype=numpy.uint64)
        for index in numpy.unique(owners):
            lanes, own = active[owners == index], offsets[owners == index]
            if not 0 <= index < len(self._allocations):
                raise Fault(
                    f"{self._who(lanes[0])} {action} an address that is far from any tensor"
                )
            allocation = self._allocations[index]
            self._check(allocation, lanes, own, size, action)
            self._watch(allocation, lanes, own, pointers.shape, size, action)
            if is_held(allocation):
                real[lanes] = own + allocation.values(allocation.whole()).data_ptr()
            else:
                real[lanes] = [self._page(allocation, o // _PAGE) + o % _PAGE for o in own.tolist()]
        return real.reshape(pointers.shape)

    def _who(self, lane: int) -> str:
        return f"{here()}: program {self.program}, lane {lane}"

    def _check(
        self, allocation: Allocation, lanes: Any, offsets: Any, size: int, action: str
    ) -> None:
        outside = (offsets < 0) | (offsets + size > allocation.storage.nbytes())
        if outside.any():
            first = outside.argmax()
            element = offsets[first] // allocation.dtype.itemsize
            raise Fault(
                f"{self._who(lanes[first])} {action} element {element} of {allocation.name}, "
                f"which has {allocation.count}"
            )
        if (offsets % size).any():
            first = (offsets % size != 0).argmax()
            raise Fault(
                f"{self._who(lanes[first])} {action} {size} bytes "
                f"at byte {offsets[first]} of {allocation.name}"
            )

    def _watch(
        self, allocation: Allocation, lanes: Any, offsets: Any, shape: Any, size: int, action: str
    ) -> None:
        if allocation.name == self._witness.get("buffer") and "element" in self._witness:
            start = self._witness["element"] * allocation.dtype.itemsize
            hits = (offsets < start + allocation.dtype.itemsize) & (start < offsets + size)
            self.watched += [
                Access(allocation.index, self.program, self.barriers, (lane, shape), action, here())
                for lane in lanes[hits].tolist()
            ]

    def _page(self, allocation: Allocation, page: int) -> int:
        if (allocation.index, page) not in self._pages:
            count = _PAGE // allocation.dtype.itemsize
            inputs = self._witness.get("inputs", ())
            entry: Json = next((e for e in inputs if e["buffer"] == allocation.name), {})
            unwritten = allocation.uniform() is Cell.UNWRITTEN
            fill = junk_for(self._junk, allocation.dtype) if unwritten else entry.get("fill", 0)
            cells = torch.tensor(number(fill)).to(allocation.dtype).repeat(count)
            for element, value in entry.get("values", ()):
                if element // count == page:
                    cells[element % count] = number(value)
            self._pages[allocation.index, page] = cells
        return int(self._pages[allocation.index, page].data_ptr())
