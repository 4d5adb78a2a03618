"""Finds the modules of a library that register an op from Python."""

import ast
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from lark_verify.capture.withheld import is_stand_in

_REGISTERS = re.compile(r"custom_op|triton_op|\bdefine\b")
_MAY_REGISTER = re.compile(rb"custom_op|triton_op|\.define\(|\bLibrary\(")


def _is_registration(node: ast.expr) -> bool:
    callee = node.func if isinstance(node, ast.Call) else node
    return bool(_REGISTERS.search(getattr(callee, "attr", getattr(callee, "id", ""))))


def _registers(tree: ast.Module, namespace: str, op: str) -> bool:
    """An op is named by a string, or after the function that it is made of."""
    named = re.compile(rf"({re.escape(namespace)}::)?{re.escape(op)}($|[.(])")
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == op:
            if any(map(_is_registration, node.decorator_list)):
                return True
        elif isinstance(node, ast.Call) and _is_registration(node):
            for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
                if named.match(str(getattr(argument, "value", getattr(argument, "id", "")))):
                    return True
    return False


class PythonOps:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _sources(self) -> dict[Path, bytes]:
        sources = {}
        for package in sorted(path.parent for path in self._root.glob("*/__init__.py")):
            for folder, _, names in os.walk(package) if package.name != "tests" else ():
                for file in (Path(folder, name) for name in names if name.endswith(".py")):
                    if not is_stand_in(file) and _MAY_REGISTER.search(text := file.read_bytes()):
                        sources[file] = text
        return sources

    def has_namespace(self, namespace: str) -> bool:
        named = re.compile(rf"""["']{re.escape(namespace)}(::|["'])""".encode())
        return (self._root / namespace).is_dir() or any(map(named.search, self._sources.values()))

    def may_register(self, op: str) -> bool:
        named = re.compile(rf"\b{re.escape(op)}\b".encode())
        return any(map(named.search, self._sources.values()))

    def modules(self, namespace: str, op: str) -> Iterator[str]:
        if not self.has_namespace(namespace):
            return
        for file, text in sorted(self._sources.items()):
            try:
                found = op.encode() in text and _registers(ast.parse(text), namespace, op)
            except SyntaxError:
                continue
            if found:
                parts = file.relative_to(self._root).with_suffix("").parts
                yield ".".join(parts).removesuffix(".__init__")
