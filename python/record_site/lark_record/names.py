"""Writes a launch's kernel and constants as Python: by import if it can, or else as a copy."""

from __future__ import annotations

import ast
import builtins
import enum
import inspect
import math
import numbers
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from lark_record import NotRecorded
from lark_record.kernels import is_jit, is_tritons_own, look_up, source_of
from lark_record.launch import kind_of

RESERVED = {"kernel", "inputs", "reference", "requires", "recorded"}
RESERVED |= {"torch", "triton", "tl", "numpy", "Path", "untuned", "namedtuple", "TensorDescriptor"}
_MOST_WRAPPERS = 8
_MISSING = object()


def root_of(module: Any) -> Path | None:
    """The folder from which a module can be imported again without running the program."""
    file = vars(module).get("__file__") if module is not None else None
    if not file or module.__name__ in ("__main__", "__mp_main__") or not os.path.isfile(file):
        return None
    path = Path(os.path.abspath(file)).with_suffix("")
    path = path.parent if path.name == "__init__" else path
    parts = tuple(module.__name__.split("."))
    if path.parts[-len(parts) :] != parts or not all(map(str.isidentifier, parts)):
        return None
    return path.parents[len(parts) - 1]


def _wrappers_around(kernel: Any, outer: Any) -> int | None:
    """How many tuners lie between the two."""
    for count in range(_MOST_WRAPPERS):
        if outer is kernel:
            return count
        outer = inspect.getattr_static(outer, "fn", None)
    return None


def _attributes(module: Any, function: Any) -> Iterator[tuple[str, Any]]:
    """Where a function may be found: under its own name, or else under any of the module's."""
    value = module
    for part in function.__qualname__.split("."):
        value = inspect.getattr_static(value, part, None)
        value = value.__func__ if isinstance(value, staticmethod) else value
    yield function.__qualname__, value
    yield from list(vars(module).items())


class Names:
    """Collects the imports and definitions that some expressions need."""

    def __init__(self, shared_folders: list[str]) -> None:
        self.imports = {"import torch"}
        self.definitions: list[str] = []
        self.library: tuple[str, Path] | None = None  # its package, and the folder that holds it
        self._shared_folders = shared_folders
        self._bound: dict[str, Any] = {}
        self._copies: dict[int, str] = {}

    def is_taken(self, name: str) -> bool:
        return name in RESERVED or name in self._bound

    def _fresh(self, name: str, value: Any) -> str:
        while self.is_taken(name) and self._bound.get(name) is not value:
            name += "_"
        self._bound[name] = value
        return name

    def _can_import(self, module: Any) -> bool:
        """A task has one library, and that cannot be all of a folder such as /tmp."""
        root = root_of(module)
        if root is None:
            return False
        package = module.__name__.partition(".")[0]
        is_shared = str(root) in self._shared_folders or root.name.endswith("-packages")
        if is_shared and not (root / package).is_dir():
            return False
        self.library = self.library or (package, root)
        return self.library[1] == root and (self.library[0] == package or not is_shared)

    def _import(self, module: Any, path: str) -> str:
        first, dot, rest = path.partition(".")
        name = self._fresh(first, vars(module)[first])
        self.imports.add(f"from {module.__name__} import {first}" + f" as {name}" * (name != first))
        return name + dot + rest

    def of_kernel(self, kernel: Any) -> str:
        module = sys.modules.get(kernel.fn.__module__)
        for path, value in _attributes(module, kernel.fn) if module is not None else ():
            wrappers = _wrappers_around(kernel, value)
            if wrappers is None or not (is_tritons_own(kernel.fn) or self._can_import(module)):
                continue
            if wrappers == 0:
                return self._import(module, path)
            self.imports.add("from lark_verify import untuned")
            return f"untuned({self._import(module, path)})"
        return self._copy(kernel)

    def _copy(self, kernel: Any) -> str:
        function = kernel.fn
        if id(function) in self._copies:
            return self._copies[id(function)]
        if "Gluon" in kind_of(kernel):
            raise NotRecorded("it is a Gluon kernel that cannot be imported")
        name = self._copies[id(function)] = self._fresh(function.__name__, kernel)
        text, tree = source_of(function)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        for needed in sorted(used - set(function.__code__.co_varnames)):
            self._define(needed, look_up(function, needed, _MISSING))
        settings = getattr(kernel, "kwargs", None) or vars(kernel)
        kept = {key: settings.get(key) for key in ("do_not_specialize", "noinline")}
        options = ", ".join(f"{key}={value!r}" for key, value in kept.items() if value)
        is_constant = kind_of(kernel) == "ConstexprFunction"
        decorator = "constexpr_function" if is_constant else f"jit({options})".removesuffix("()")
        self.imports.add("import triton")
        text = text.replace(function.__name__, name, 1)
        self.definitions.append(f"@triton.{decorator}\n{text.rstrip()}")
        return name

    def _define(self, name: str, value: Any) -> None:
        """Gives a copy a global that it uses."""
        if value is _MISSING or value is vars(builtins).get(name, _MISSING):
            return
        if self._bound.get(name, _MISSING) is value:
            return
        if inspect.ismodule(value):
            is_tool = value.__name__.partition(".")[0] in ("triton", "torch", "math", "numpy")
            if not is_tool and not self._can_import(value):
                raise NotRecorded(f"it cannot be imported, and it uses the module {value.__name__}")
            self.imports.add(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        elif (text := self.of_value(value)) != name:
            if self.is_taken(name):
                raise NotRecorded(f"it cannot be imported, and a copy would confuse two {name}s")
            self.definitions.append(f"{name} = {text}")
        self._bound[name] = value

    def of_value(self, value: Any, tensors: Iterator[str] | None = None) -> str:
        """`tensors` has the variable of each tensor, in order."""
        if isinstance(value, torch.Tensor) and tensors is not None:
            return next(tensors)
        if isinstance(value, enum.Enum):
            return f"{self._of_class(type(value))}.{value.name}"
        if value is None or isinstance(value, (bool, str, torch.dtype)):
            return repr(value)
        if isinstance(value, numbers.Integral):
            return repr(int(value))
        if isinstance(value, numbers.Real):
            return repr(float(value)) if math.isfinite(value) else f'float("{value}")'
        if isinstance(value, (tuple, list)):
            return self._of_sequence(value, [self.of_value(item, tensors) for item in value])
        if is_jit(value):
            return self.of_kernel(value)
        if str(getattr(value, "__module__", "")).startswith("triton"):
            return self._of_tritons(value, tensors)
        raise NotRecorded(f"it takes a {kind_of(value)}")

    def _of_class(self, kind: type) -> str:
        module = sys.modules.get(kind.__module__)
        if "<" in kind.__qualname__ or not self._can_import(module):
            raise NotRecorded(f"it takes a {kind.__name__}, which cannot be imported")
        return self._import(module, kind.__qualname__)

    def _of_sequence(self, value: Any, items: list[str]) -> str:
        joined = ", ".join(items)
        if hasattr(value, "_fields"):
            self.imports.add("from collections import namedtuple")
            return f"namedtuple({kind_of(value)!r}, {value._fields!r})({joined})"
        return f"[{joined}]" if isinstance(value, list) else f"({joined}{',' * (len(items) == 1)})"

    def _of_tritons(self, value: Any, tensors: Iterator[str] | None) -> str:
        import triton.language as tl

        if kind_of(value) == "TensorDescriptor":
            self.imports.add("from triton.tools.tensor_descriptor import TensorDescriptor")
            parts = [value.base, list(value.shape), list(value.strides), list(value.block_shape)]
            parts.append(getattr(value, "padding", "zero"))
            return f"TensorDescriptor({', '.join(self.of_value(p, tensors) for p in parts)})"
        if kind_of(value) == "TensorWrapper":
            self.imports.add("import triton")
            base = self.of_value(value.base, tensors)
            return f"triton.reinterpret({base}, {self.of_value(value.dtype)})"
        self.imports.add("import triton.language as tl")
        if kind_of(value) == "constexpr":
            return f"tl.constexpr({self.of_value(value.value)})"
        for name, known in vars(tl).items():
            if known is value or (kind_of(known) == kind_of(value) == "dtype" and known == value):
                return f"tl.{name}"
        raise NotRecorded(f"it takes a {kind_of(value)}")
