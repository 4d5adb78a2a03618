"""Finds the pointer parameters that a kernel may read or write through, erring towards more."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

_ONLY_CARRY = {
    "arith.select",
    "tt.addptr",
    "tt.advance",
    "tt.bitcast",
    "tt.broadcast",
    "tt.cat",
    "tt.expand_dims",
    "tt.join",
    "tt.make_tensor_ptr",
    "tt.reshape",
    "tt.splat",
    "tt.split",
    "tt.trans",
}
_ENDS_REGION = {"scf.yield", "scf.condition", "tt.return"}
_HOLDS_REGIONS = {"scf.for", "scf.if", "scf.while"}


@dataclass(frozen=True)
class Effects:
    """Positions among the entry function's parameters."""

    reads: frozenset[int]
    writes: frozenset[int]


def _pointers(values: Any) -> list[int]:
    return [value.id() for value in values if "!tt.ptr" in str(value.get_type())]


class _Flow:
    """Which pointer values each pointer value may come from."""

    def __init__(self) -> None:
        self.read: list[int] = []
        self.written: list[int] = []
        self._sources: defaultdict[int, set[int]] = defaultdict(set)
        self._entering: dict[int, list[int]] = {}  # a region's arguments
        self._leaving: defaultdict[int, list[list[int]]] = defaultdict(list)  # what it yields
        self._functions: dict[str, int] = {}
        self._calls: list[tuple[str, list[int], list[int]]] = []

    def visit(self, op: Any) -> None:
        """Takes each op after the ops inside it."""
        name = op.get_name()
        operands = _pointers(op.get_operand(i) for i in range(op.get_num_operands()))
        results = _pointers(op.get_result(i) for i in range(op.get_num_results()))
        regions = [op.get_region(i).id() for i in range(op.get_num_regions())]
        block = op.get_block()
        region = block.get_parent().id() if block is not None else 0
        if block is not None and region not in self._entering:
            count = block.get_num_arguments()
            self._entering[region] = _pointers(block.get_argument(i) for i in range(count))
        if name == "tt.func":
            self._functions[op.get_str_attr("sym_name")] = regions[0]
        elif name == "tt.call":
            self._calls.append((op.get_flat_symbol_ref_attr("callee"), operands, results))
        elif name in _ENDS_REGION:
            self._leaving[region].append(operands)
        elif name in _HOLDS_REGIONS:
            for source in [operands, *(values for r in regions for values in self._leaving[r])]:
                for target in [results, *(self._entering.get(r, []) for r in regions)]:
                    self._connect(source, target)
        elif name in _ONLY_CARRY:
            for result in results:
                self._sources[result].update(operands)
        else:
            self.read += operands if name != "tt.store" else []
            self.written += operands if name != "tt.load" else []

    def link_calls(self) -> None:
        for callee, operands, results in self._calls:
            region = self._functions[callee]
            self._connect(operands, self._entering[region])
            for returned in self._leaving[region]:
                self._connect(returned, results)

    def origins(self, values: list[int]) -> set[int]:
        seen, pending = set(values), list(values)
        while pending:
            new = self._sources[pending.pop()] - seen
            seen |= new
            pending += new
        return seen

    def _connect(self, sources: list[int], targets: list[int]) -> None:
        for i, target in enumerate(targets):
            self._sources[target].update(
                sources[i : i + 1] if len(sources) == len(targets) else sources
            )


def effects_of(module: Any) -> Effects:
    flow = _Flow()
    module.walk(flow.visit)
    flow.link_calls()
    entry = module.get_function(module.get_entry_func_name())
    parameters = [entry.args(i).id() for i in range(entry.get_num_args())]

    def reaching(values: list[int]) -> frozenset[int]:
        origins = flow.origins(values)
        return frozenset(i for i, parameter in enumerate(parameters) if parameter in origins)

    return Effects(reaching(flow.read), reaching(flow.written))
