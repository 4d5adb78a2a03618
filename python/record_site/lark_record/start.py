"""Waits for the program to import PyTorch or Triton. A Python that does neither pays nothing."""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # Importing `typing` takes longer than all of this.
if TYPE_CHECKING:
    from typing import Any

_WATCHED = ("torch", "triton")
_OF_PROJECTS = ("pyproject.toml", "setup.py", "PKG-INFO", ".dist-info")


def _project_with(package: str) -> str | None:
    """The folder of a library on the program's own path, whose dependencies LARK's Python lacks."""
    spec = PathFinder.find_spec(package)
    if spec is None or spec.origin is None or spec.submodule_search_locations is None:
        return None
    root = os.path.dirname(os.path.dirname(os.path.abspath(spec.origin)))
    if package.startswith("lark_") or os.path.realpath(root).startswith(sys.prefix + os.sep):
        return None
    names = os.listdir(root) if os.access(root + os.sep, os.R_OK) else ()
    return root if any(name.endswith(_OF_PROJECTS) for name in names) else None


class _Watcher:
    """An import hook that finds nothing itself."""

    def __init__(self, folder: str, has_stand_in: bool, roots: list[str]) -> None:
        self._folder, self._has_stand_in, self._roots = folder, has_stand_in, roots
        self._depth = 0
        self._hooks: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in _WATCHED:
            spec = self._find_elsewhere(name)
            if spec is not None and spec.loader is not None:
                self._follow(spec.loader, name)
            return spec
        if not self._has_stand_in or path is not None or self._depth > 0:
            return None
        is_named = PathFinder.find_spec(name, self._roots) is not None
        root = None if is_named else _project_with(name)
        if not is_named and root is None:
            return None
        importlib.import_module("torch")  # which brings the stand-in, and its loader of libraries
        if root is not None and self._hooks is not None:
            self._roots.append(root)
            self._hooks.stand_in.load_on_demand(root)
        return self._find_elsewhere(name)

    def _find_elsewhere(self, name: str) -> ModuleSpec | None:
        for finder in sys.meta_path:
            if finder is not self and hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, None)
                if spec is not None:
                    return spec
        return None

    def _follow(self, loader: Any, name: str) -> None:
        execute = loader.exec_module

        def execute_and_hook(module: Any) -> None:
            if module.__name__ != name:
                execute(module)
                return
            self._depth += 1
            try:
                execute(module)
                if self._depth == 1:  # Either may import the other.
                    self._hook()
            finally:
                self._depth -= 1

        loader.exec_module = execute_and_hook

    def _hook(self) -> None:
        try:
            from lark_record.hooks import Hooks

            self._hooks = self._hooks or Hooks(self._folder, self._has_stand_in)
            self._hooks.install()
        except Exception as error:
            print(f"lark: this Python's launches are not recorded: {error!r}", file=sys.stderr)


def when_imported() -> None:
    folder = os.environ.get("_LARK_RECORD_FOLDER")
    if not folder:
        return
    is_ours = os.path.realpath(sys.prefix) == os.environ["_LARK_RECORD_PREFIX"]
    roots = [root for root in os.environ["_LARK_RECORD_ROOTS"].split(os.pathsep) if root]
    if not is_ours:
        sys.path.extend(roots)  # An installed release comes first, since it has its binaries.
    sys.meta_path.insert(0, _Watcher(folder, is_ours, roots))
