"""Records a wrapper or a reference as steps over memory, using core ops only.

Beside the steps it computes the cells that depend on no open input, since host code may read them.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch._ops import OpOverload

from lark_verify.problems import Json, Place, Unsupported, here
from lark_verify.tensors import inplace
from lark_verify.tensors.core_ops import core_name
from lark_verify.tensors.exact import EXACT, all_dims
from lark_verify.tensors.memory import Allocation, Cell, integers, repeats_cells
from lark_verify.tensors.nested import leaves, map_tensors
from lark_verify.tensors.steps import Kernel, expect_step, torch_step
from lark_verify.tensors.streams import DEFAULT_STREAM, Ordering, Stream
from lark_verify.tensors.traced import Traced
from lark_verify.tensors.tracer import Tracer, bind, is_random, on_meta, on_values, written_names

aten = torch.ops.aten

_NOT_ABOUT_VALUES = {"layout", "device", "pin_memory", "memory_format", "non_blocking"}
_COPIES = {aten._to_copy, aten.clone}
# Ops that fill a tensor, with the value or the name of the argument that holds it.
_FILLS: dict[Any, int | str] = {
    **dict.fromkeys((aten.zeros, aten.zeros_like, aten.new_zeros, aten.zero), 0),
    **dict.fromkeys((aten.ones, aten.ones_like, aten.new_ones), 1),
    **dict.fromkeys((aten.full, aten.full_like, aten.new_full), "fill_value"),
    aten._efficientzerotensor: 0,
    aten.scalar_tensor: "s",
    aten.fill: "value",
}
_REDUCE_MANY = {aten.sum.dim_IntList, aten.amax.default, aten.amin.default}
_INDEXING = {aten.index.Tensor, aten.index_put.default}
_MAX_NESTING = 3  # of one op within its own decomposition


def _is_mask(index: Any) -> bool:
    return isinstance(index, Traced) and index.dtype in (torch.bool, torch.uint8)


class Recorder(Tracer):
    """The tracer of a wrapper or a reference."""

    def __init__(self, allocations: list[Allocation]) -> None:
        super().__init__(allocations)
        self.steps: list[Json] = []
        self.kernels: list[Kernel] = []
        self.assumptions: list[str] = []
        self.constants: dict[int, Json] = {}  # the initial values of allocations, by index
        self.ordering = Ordering()
        self._decomposing: Counter[OpOverload] = Counter()

    def read(self, tensor: Traced) -> torch.Tensor:
        self._require_known(tensor, "host code reads")
        self._expect([tensor])
        Stream.current.synchronize()
        return tensor.allocation.values(tensor)

    def compute(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        if op.overloadpacket in (aten.equal, aten.allclose):
            return op(*map_tensors(self.read, args), **kwargs)
        if op.overloadpacket is aten._assert_async:
            if not self.read(args[0]).all():
                raise AssertionError(*args[1:])
            return None
        if is_random(op) and op.overloadpacket not in EXACT:
            raise Unsupported(f"{op} is random; make random tensors in inputs()")
        if not written_names(op):
            return self._apply(op, args, kwargs, None)
        functional, args, kwargs, targets = inplace.split(op, args, kwargs)
        if op.overloadpacket is aten.copy_:
            on_meta(op, args, kwargs)
            inplace.check_target(op, args[0], [args[1]])
            self.copy(args[1], args[0])
        else:
            self._apply(functional, args, kwargs, targets)
        return targets[0] if len(targets) == 1 else tuple(targets)

    def copy(self, source: Traced, target: Traced) -> Traced:
        """Records a copy, which broadcasts and casts."""
        extra = max(source.dim() - target.dim(), 0)
        spread = source.twin().view(source.shape[extra:]).expand(target.shape)
        arguments = {"self": Traced.over(source.allocation, spread), "dtype": target.dtype}
        self._emit(aten._to_copy.default, arguments, target)
        return target

    def fill(self, value: Any, target: Traced) -> Traced:
        """Records that every element of a view is set to a number."""
        if isinstance(value, Traced):
            return self.copy(value, target)
        arguments = {"size": list(target.shape), "fill_value": value, "dtype": target.dtype}
        self._emit(aten.full.default, arguments, target)
        return target

    def launch(
        self, kernel: Kernel, step: Json, used: list[Allocation], written: list[Allocation]
    ) -> None:
        """Records a launch that is given some allocations, and may write to some of those."""
        if kernel not in self.kernels:
            self.kernels.append(kernel)
        self.ordering.step(used, written, here())
        self.steps.append({"kind": "launch", "kernel": self.kernels.index(kernel), **step})
        for allocation in used:
            allocation.exposed = True
        for allocation in written:
            allocation.forget()

    def finish(self, returned: list[int], place: Place) -> None:
        """The caller goes on to read the results and the arguments, on its own stream."""
        seen = [a for a in self.allocations if a.argument or a.index in returned]
        with DEFAULT_STREAM:
            self.ordering.step(seen, [], place)

    def _fix(self, allocation: Allocation) -> None:
        super()._fix(allocation)
        if not allocation.has_values:
            raise Unsupported(f"a constant of {allocation.count} elements is too large")
        self.constants[allocation.index] = allocation.values_json()

    def _apply(self, op: OpOverload, args: Any, kwargs: Any, targets: list[Traced] | None) -> Any:
        """Records a functional op. Its results go to `targets`, or else to new tensors."""
        bound = bind(op, args, kwargs)
        if op in _INDEXING and any(map(_is_mask, bound["indices"])):
            return self._deliver(op, self._index_by_mask(op, bound), targets)
        if torch.Tag.dynamic_output_shape in op.tags and op is not aten.index.Tensor:
            return self._deliver(op, self._by_values(op, args, kwargs), targets)
        try:
            layouts = on_meta(op, args, kwargs)
        except NotImplementedError:
            return self._deliver(op, self._by_values(op, args, kwargs), targets)

        def target() -> Traced:
            if targets is None:
                return self.allocate(layouts)
            self._prepare(op, layouts, targets[0], leaves(bound))
            return targets[0]

        packet = op.overloadpacket
        if packet in _COPIES:
            return self.copy(args[0], target())
        if packet in _FILLS:
            value = _FILLS[packet]
            return self.fill(bound[value] if isinstance(value, str) else value, target())
        if packet is aten.copy:
            return self.copy(args[1], target())
        if packet is aten.arange:
            return self._deliver(op, self._arange(bound, layouts), targets)
        if core_name(str(op)):
            if targets is None or targets[0].dtype == layouts.dtype:
                return self._emit(op, bound, target())
            return self._deliver(op, self._emit(op, bound, self.allocate(layouts)), targets)
        first_new = len(self.allocations)
        results = self._decompose(op, args, kwargs)
        if targets is None:
            return self._conform(results, layouts, first_new)
        for result, layout, destination in zip(
            leaves(results), leaves(layouts), targets, strict=True
        ):
            self._prepare(op, layout, destination, leaves(bound))
            self.copy(result, destination)
        return None

    def _prepare(
        self, op: OpOverload, layout: torch.Tensor, target: Traced, operands: list[Traced]
    ) -> None:
        """Checks that an in-place or `out=` op may write a result to its target."""
        if target.shape != layout.shape and any(target is operand for operand in operands):
            raise RuntimeError(
                f"output with shape {list(target.shape)} doesn't match the broadcast shape {list(layout.shape)}"
            )
        if not torch.can_cast(layout.dtype, target.dtype):
            raise RuntimeError(f"result type {layout.dtype} can't be cast to {target.dtype}")
        self.resize(target, layout)
        inplace.check_target(op, target, operands)

    def _deliver(self, op: OpOverload, results: Any, targets: list[Traced] | None) -> Any:
        for result, target in zip(leaves(results), targets or (), strict=False):
            self._prepare(op, result, target, [])
            self.copy(result, target)
        return results

    def _conform(self, results: Any, layouts: Any, first_new: int) -> Any:
        """Gives a decomposition's results the memory that the op itself would have returned."""
        taken: set[int] = set()

        def conform(result: Traced, layout: torch.Tensor) -> Traced:
            allocation = result.allocation
            if result.shape != layout.shape:
                raise Unsupported("PyTorch's decomposition of this op gives another shape")
            own = allocation.index >= first_new and allocation.index not in taken
            taken.add(allocation.index)
            sizes = zip(layout.shape, layout.stride(), result.stride(), strict=True)
            alike = all(n == 1 or a == b for n, a, b in sizes) and result.dtype == layout.dtype
            if own and alike and allocation.count == layout.numel() and not repeats_cells(result):
                return Traced.over(allocation, layout)
            return self.copy(result, self.allocate(layout))

        if isinstance(layouts, torch.Tensor):
            return conform(results, layouts)
        pairs = zip(results, layouts, strict=True)
        return type(layouts)(None if r is None or m is None else conform(r, m) for r, m in pairs)

    def _decompose(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        exact = EXACT.get(op) or EXACT.get(op.overloadpacket)
        general = decomposition_table.get(op) or getattr(op, "impl_aten", None)
        operands = leaves((args, kwargs))
        on_known_integers = bool(operands) and all(
            not t.dtype.is_floating_point and t.allocation.knows(t) for t in operands
        )
        rules: list[Callable[..., Any] | None] = [exact, None if on_known_integers else general]
        self._decomposing[op] += 1
        try:
            for rule in filter(None, rules if self._decomposing[op] <= _MAX_NESTING else ()):
                results = self.inside(rule, *args, **kwargs)
                if results is not NotImplemented:
                    return results
        finally:
            self._decomposing[op] -= 1
        if on_known_integers:
            results = self._fold(op, args, kwargs)
            if results is not None:
                return results
            if general is not None:
                return self.inside(general, *args, **kwargs)
        outermost = next((outer for outer, depth in self._decomposing.items() if depth), op)
        raise Unsupported(f"the Torch op {outermost} has no semantics")

    def _by_values(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        """Records an op of which PyTorch cannot tell the result's shape without its values."""
        if op is aten.masked_select.default:
            values, mask = self.inside(torch.broadcast_tensors, *args)
            return self.inside(aten.index.Tensor, values, [mask])
        for operand in leaves((args, kwargs)):
            if operand.dtype.is_floating_point:
                raise Unsupported(f"the Torch op {op} has no semantics on floats")
            self._require_known(operand, f"{op} needs")
        results = self._fold(op, args, kwargs)
        if results is None:
            raise Unsupported(f"the Torch op {op} has no semantics")
        return results

    def _fold(self, op: OpOverload, args: Any, kwargs: Any) -> Any:
        """Lets PyTorch compute an op from known integers to integers. Floats would be rounded."""
        results = on_values(op, args, kwargs)
        if any(result.dtype.is_floating_point for result in leaves(results)):
            return None
        self._expect(leaves((args, kwargs)))
        return map_tensors(self.constant, results)

    def _index_by_mask(self, op: OpOverload, bound: dict[str, Any]) -> Any:
        indices, values = bound["indices"], bound.get("values")
        target = bound["self"]
        position = 0
        plain: list[Traced | None] = []
        for index in indices:
            if not _is_mask(index):
                plain.append(index)
                position += 1
                continue
            covered = target.shape[position : position + index.dim()]
            if index.shape != covered:
                raise IndexError(f"a mask of shape {list(index.shape)} indexes {list(covered)}")
            alone = sum(other is not None for other in indices) == 1
            if alone and values is not None and values.numel() == 1 and not bound["accumulate"]:
                return self.inside(_fill_where, target, index, position, values)
            self._require_known(index, "indexing by a mask needs")
            plain.extend(self.inside(lambda mask: mask.nonzero().unbind(1), index))
            position += index.dim()
        return self.inside(op, target, plain, *list(bound.values())[2:])

    def _arange(self, bound: dict[str, Any], layout: torch.Tensor) -> Traced:
        start, step = bound.get("start", 0), bound.get("step", 1)
        whole = not layout.dtype.is_floating_point or start % 1 == step % 1 == 0
        first, stride = (int(start), int(step)) if whole else (0, 1)
        dtype = torch.int64 if layout.dtype.is_floating_point else layout.dtype
        end = first + stride * layout.numel()
        arguments = {"start": first, "end": end, "step": stride, "dtype": dtype}
        counts = self._emit(aten.arange.start_step, arguments, self.allocate(layout.to(dtype)))
        return self.inside(
            lambda: counts.to(layout.dtype) if whole else counts.to(layout.dtype) * step + start
        )

    def _emit(self, op: OpOverload, bound: dict[str, Any], target: Traced) -> Traced:
        """Appends the step of a core op."""
        arguments = {key: value for key, value in bound.items() if key not in _NOT_ABOUT_VALUES}
        if op is aten.cat.default:  # which skips tensors of shape (0,), whatever the others' shape
            arguments["tensors"] = [t for t in arguments["tensors"] if t.shape != (0,)]
        if op in _REDUCE_MANY or (op is aten.any.dims and arguments["dim"] is None):
            arguments["dim"] = all_dims(arguments["self"], arguments["dim"])
        elif isinstance(arguments.get("dim"), int) and target.numel() > 0:
            rank = (arguments["self"] if "self" in arguments else target).dim()
            arguments["dim"] %= max(rank, 1)
        if target.numel() > 0:
            name, place, operands = core_name(str(op)), here(), leaves(arguments)
            assert name is not None
            self.steps.append(torch_step(name, arguments, target, place))
            self.ordering.step([t.allocation for t in operands], [target.allocation], place)
            self._evaluate(op, arguments, operands, target)
        return target

    @staticmethod
    def _evaluate(
        op: OpOverload, arguments: dict[str, Any], operands: list[Traced], target: Traced
    ) -> None:
        allocation = target.allocation
        exposed = any(t.allocation.exposed for t in operands)
        if not allocation.has_values or not all(_is_known(t) for t in operands):
            allocation.mark(target, Cell.OPEN)
            return
        try:
            values = on_values(op, (), arguments)
        except NotImplementedError:  # for this dtype, on the CPU
            allocation.mark(target, Cell.OPEN)
            return
        allocation.values(target).copy_(values)
        allocation.mark(target, Cell.CONSTANT)
        allocation.exposed |= exposed

    @staticmethod
    def _require_known(tensor: Traced, action: str) -> None:
        if _is_known(tensor):
            return
        allocation = tensor.allocation
        if not allocation.has_values:
            what = "a tensor that is too large for capture to hold"
        elif allocation.least_known(tensor) >= Cell.UNWRITTEN:
            what = "unwritten memory"
        elif tensor.dtype.is_floating_point:
            what = "a float that the task leaves open, or that a kernel may have written"
        else:
            what = "an integer that a kernel computed, or that depends on floats that the task leaves open"
        raise Unsupported(f"{action} {what}")

    def _expect(self, tensors: Iterable[Traced]) -> None:
        """Has Lean confirm that no kernel changed the values that capture goes on with."""
        for tensor in tensors:
            self.ordering.step([tensor.allocation], [], here())
            if tensor.allocation.exposed and tensor.numel() > 0:
                values = integers(tensor.allocation.values(tensor))
                self.steps.append(expect_step(tensor, values, here()))


def _is_known(tensor: Traced) -> bool:
    """Lean can confirm only integers, so a float that was near a launch is not known."""
    unconfirmed = tensor.allocation.exposed and tensor.dtype.is_floating_point
    return tensor.numel() == 0 or (tensor.allocation.knows(tensor) and not unconfirmed)


def _fill_where(target: Traced, mask: Traced, position: int, value: Traced) -> torch.Tensor:
    """`target[..., mask] = value`, which needs no count of the mask's elements."""
    trailing = target.dim() - position - mask.dim()
    spread = mask.bool().view(*mask.shape, *[1] * trailing)
    return torch.where(spread, value.reshape(()).to(target.dtype), target)
