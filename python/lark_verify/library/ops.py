"""Resolves `torch.ops.NS.name` from a library's own registrations, when it is first named."""

import importlib
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch._ops import _OpNamespace

from lark_verify.capture.request import LibraryBuild
from lark_verify.devices import Device
from lark_verify.library.cpp_ops import CppOps
from lark_verify.library.cpp_tree import CppTree
from lark_verify.library.python_ops import PythonOps
from lark_verify.problems import is_user_file


def _is_registered(namespace: str, op: str) -> bool:
    return bool(torch._C._jit_get_schemas_for_operator(f"{namespace}::{op}"))


class _Resolver:
    def __init__(self, root: Path, build: LibraryBuild, device: Device) -> None:
        self._cpp = None if device.is_hip else CppOps(CppTree(root, build))
        self._python = PythonOps(root)
        self._tried: set[tuple[str, str]] = set()

    def resolve(self, namespace: str, op: str) -> None:
        if (namespace, op) in self._tried or _is_registered(namespace, op):
            return
        self._tried.add((namespace, op))
        if self._cpp and (self._cpp.declare(namespace, op) or self._cpp.has_namespace(namespace)):
            return
        for module in self._python.modules(namespace, op):
            importlib.import_module(module)
            if _is_registered(namespace, op):
                return

    def has_lost(self, namespace: str, op: str) -> bool:
        """An op of another package, or one whose registration we miss, is not lost."""
        if self._cpp and self._cpp.has_namespace(namespace):
            return self._cpp.has_lost(namespace, op)
        if self._python.may_register(op):
            return False
        in_cpp = self._cpp is not None and self._cpp.has_lost(namespace, op)
        return in_cpp or self._python.has_namespace(namespace)


_resolvers: list[_Resolver] = []


def install(root: Path, build: LibraryBuild, device: Device) -> None:
    """Each call adds a library."""
    _resolvers.append(_Resolver(root, build, device))
    if len(_resolvers) > 1:
        return
    look_up = _OpNamespace.__getattr__

    def is_lost(namespace: str, op: str) -> bool:
        return any(resolver.has_lost(namespace, op) for resolver in _resolvers)

    def resolving(namespace: _OpNamespace, op: str) -> Any:
        """PyTorch also asks, as when it is about to define an op."""
        if not is_user_file(sys._getframe(1).f_code.co_filename) or op.startswith("__"):
            return look_up(namespace, op)
        for resolver in _resolvers:
            resolver.resolve(namespace.name, op)
        try:
            return look_up(namespace, op)
        except AttributeError as error:
            # Libraries also probe with hasattr, so the sources are read only for a report.
            error.is_lost = partial(is_lost, namespace.name, op)  # type: ignore[attr-defined]
            raise

    _OpNamespace.__getattr__ = resolving
