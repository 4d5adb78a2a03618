"""What a Triton kernel may do with each tensor, from its source alone.

Each variable holds a set of tags: it may point into an argument, or hold a value that was read
from one. Order and conditions are ignored, and whatever is not understood may do anything.
"""

from __future__ import annotations

import ast
import functools
import inspect
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from lark_record.kernels import is_jit, is_tritons_own, look_up, source_of

Tags = frozenset[tuple[str, str]]
_POINTER, _VALUE = "pointer", "value"
_NONE: Tags = frozenset()
_MOST_NESTED_CALLS = 12
_ABOUT_TYPES = {"dtype", "shape", "type", "block_shape", "numel"}
_PURE_BUILTINS = {"abs", "bool", "float", "getattr", "int", "isinstance", "len", "max", "min"}
# A fault can depend on the values of their operands.
_CHECKING = {"assume", "cdiv", "device_assert", "gather", "histogram", "range", "static_range"}
_CHECKING |= {"max_constancy", "max_contiguous", "multiple_of"}
_PARTIAL_OPERATORS = (ast.FloorDiv, ast.Mod, ast.LShift, ast.RShift)


@dataclass
class Uses:
    """Sets of parameters."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    steering: set[str] = field(default_factory=set)  # their values reach an address, mask or branch
    makes_pointers: bool = False  # from integers


def _of_kind(kind: str, tags: Tags) -> set[str]:
    return {name for each, name in tags if each == kind}


class _Call:
    """One function, called with some tags."""

    def __init__(self, flow: _Flow, function: Any, given: dict[str, Tags], depth: int) -> None:
        self._flow, self._function, self._depth = flow, function, depth
        self._variables: defaultdict[str, Tags] = defaultdict(frozenset, given)
        self._tree = source_of(function)[1]
        self._locals = set(function.__code__.co_varnames)

    def run(self) -> Tags:
        before = None
        while before != self._variables:
            before = dict(self._variables)
            for statement in self._tree.body:
                self._visit(statement)
        return self._variables["return"]

    def _all(self, nodes: Any) -> Tags:
        return _NONE.union(*map(self._visit, nodes))

    def _assign(self, target: ast.AST, tags: Tags) -> None:
        for node in ast.walk(target):
            if isinstance(node, ast.Name):
                self._variables[node.id] |= tags

    def _visit(self, node: ast.AST) -> Tags:
        if isinstance(node, ast.Name):
            return self._variables.get(node.id, _NONE)
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Attribute):
            self._flow.uses.makes_pointers |= node.attr in ("pointer_type", "pi32_t")
            tags = self._visit(node.value)
            return _NONE if node.attr in _ABOUT_TYPES else tags
        if isinstance(node, (ast.For, ast.comprehension)):
            self._assign(node.target, self._visit(node.iter))
        elif isinstance(node, (ast.If, ast.While, ast.IfExp, ast.Assert)):
            self._flow.steer(self._visit(node.test))
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr, ast.Return)):
            return self._bind(node)
        if isinstance(node, ast.BinOp):
            return self._visit(node.left) | self._right_operand(node.op, node.right)
        tags = self._all(ast.iter_child_nodes(node))
        is_test = isinstance(node, ast.Compare)  # as of a pointer against `None`
        return frozenset(tag for tag in tags if tag[0] == _VALUE) if is_test else tags

    def _right_operand(self, operator: Any, node: ast.AST) -> Tags:
        tags = self._visit(node)
        if isinstance(operator, _PARTIAL_OPERATORS):
            self._flow.steer(tags)
        return tags

    def _bind(self, node: Any) -> Tags:
        tags = self._right_operand(getattr(node, "op", None), node.value) if node.value else _NONE
        if isinstance(node, ast.Return):
            self._variables["return"] |= tags
        else:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._assign(target, tags)
        return tags

    def _global(self, node: ast.AST) -> Any:
        """The value of `name` or `module.name`, if it is no variable."""
        if isinstance(node, ast.Name) and node.id not in self._locals:
            return look_up(self._function, node.id)
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := self._global(node.value)):
            return vars(owner).get(node.attr)
        return None

    def _call(self, node: ast.Call) -> Tags:
        callee = self._global(node.func)
        receiver = self._visit(node.func)
        positional = [self._visit(argument) for argument in node.args]
        named = {str(keyword.arg): self._visit(keyword.value) for keyword in node.keywords}
        everything = receiver.union(*positional, *named.values())
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        function = callee.fn if is_jit(callee) else callee
        if is_jit(callee) and not is_tritons_own(function):
            if self._depth < _MOST_NESTED_CALLS and not any(
                isinstance(argument, ast.Starred) for argument in node.args
            ):
                given = {**dict(zip(function.__code__.co_varnames, positional)), **named}
                return self._flow.call(function, given, self._depth + 1)
            return self._flow.escape(everything)
        if function is not None and str(getattr(function, "__module__", "")).startswith("triton"):
            name = getattr(function, "__name__", name)
        elif function is None and isinstance(node.func, ast.Attribute):  # a method
            if not hasattr(_tensor_class(), name) and name not in ("scatter", "value"):
                return self._flow.escape(everything)
            positional.insert(0, receiver)
        elif name not in _PURE_BUILTINS and name != "range":
            return self._flow.escape(everything)
        return self._builtin(name, positional, named, everything)

    def _builtin(
        self, name: str, positional: list[Tags], named: dict[str, Tags], everything: Tags
    ) -> Tags:
        flow = self._flow
        pointers = _of_kind(_POINTER, everything)
        if name in ("load", "store") or name.startswith("atomic_"):
            # A descriptor's store takes its offsets before the value, so they count as data here.
            data = named.pop("other", _NONE) | named.pop("value", _NONE) | named.pop("val", _NONE)
            if name != "load" and len(positional) > 1 and not flow.has_descriptors:
                data |= positional.pop(1)
            flow.steer(_NONE.union(*positional, *named.values()))
            if name != "load":
                flow.store(pointers, everything if flow.has_descriptors else data)
            return _NONE if name == "store" else data | flow.load(pointers)
        if "descriptor" in name:
            flow.has_descriptors = True
        if pointers and any(word in name for word in ("asm", "extern", "gather", "scatter")):
            return flow.escape(everything)
        if name in _CHECKING:
            flow.steer(everything)
        return everything


def _tensor_class() -> Any:
    import triton.language

    return triton.language.tensor


class _Flow:
    def __init__(self, has_descriptors: bool) -> None:
        self.uses = Uses()
        self.has_descriptors = has_descriptors
        self.stored: defaultdict[str, Tags] = defaultdict(frozenset)  # in each argument
        self.results: dict[Any, Tags] = {}

    def call(self, function: Any, given: dict[str, Tags], depth: int) -> Tags:
        key = (function, frozenset(given.items()))
        if key not in self.results:
            self.results[key] = _Call(self, function, given, depth).run()
        return self.results[key]

    def steer(self, tags: Tags) -> None:
        self.uses.steering |= _of_kind(_VALUE, tags)

    def load(self, pointers: set[str]) -> Tags:
        self.uses.read |= pointers
        return _NONE.union(*({(_VALUE, name), *self.stored.get(name, ())} for name in pointers))

    def store(self, pointers: set[str], data: Tags) -> None:
        self.uses.written |= pointers
        for name in pointers:
            self.stored[name] |= {tag for tag in data if tag[0] == _VALUE}

    def escape(self, tags: Tags) -> Tags:
        pointers = _of_kind(_POINTER, tags)
        self.store(pointers, tags)
        tags |= self.load(pointers)
        self.steer(tags)
        return tags


@functools.cache
def uses_of(function: Any, tensors: frozenset[str], has_descriptors: bool) -> Uses:
    """`function` is a kernel's Python function, and `tensors` its parameters that hold any."""
    flow = _Flow(has_descriptors)
    given = {name: frozenset({(_POINTER, name)}) for name in tensors}
    try:
        before = None
        while before != (flow.stored, flow.has_descriptors):
            before = (dict(flow.stored), flow.has_descriptors)
            flow.results.clear()
            flow.call(function, given, 0)
    except (OSError, SyntaxError, ValueError):  # Its source, or a name in it, cannot be had.
        flow.escape(_NONE.union(*given.values()))
    return flow.uses
