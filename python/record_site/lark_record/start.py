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


class _Watcher:
    """An import hook that finds nothing itself."""

    def __init__(self, folder: str, has_stand_in: bool, roots: list[str]) -> None:
        self._folder, self._has_stand_in, self._roots = folder, has_stand_in, roots
        self._depth = 0
        self._recorder: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in _WATCHED:
            spec = self._find_elsewhere(name)
            if spec is not None and spec.loader is not None:
                self._follow(spec.loader, name)
            return spec
        is_early = self._has_stand_in and self._recorder is None and self._depth == 0
        if is_early and path is None and PathFinder.find_spec(name, self._roots) is not None:
            importlib.import_module("torch")  # which installs the loader of libraries
            return self._find_elsewhere(name)
        return None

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

            self._recorder = self._recorder or Hooks(self._folder, self._has_stand_in)
            self._recorder.install()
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
