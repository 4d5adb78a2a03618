"""Decides which launches become tasks."""

from __future__ import annotations

import os
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import torch

from lark_record import NotRecorded
from lark_record.launch import Launch
from lark_record.names import root_of
from lark_record.spool import Spool
from lark_record.task import Task

# Comparing integers waits for the GPU, so a launch that keeps coming is soon let through unseen.
_MOST_LOOKS = 64
_MOST_REFUSALS_KEPT = 10_000
_MACHINERY = ("lark_record", "lark_verify", "torch", "triton")


def _caller() -> Any:
    frame: Any = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _MACHINERY:
        frame = frame.f_back
    return frame


def _is_capturing() -> bool:
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


def _profile() -> str | None:
    """LARK's nearest to the GPU in use."""
    if not torch.cuda.is_initialized():
        return None
    if torch.version.hip:
        return "mi300x"
    return "a100" if torch.cuda.get_device_capability()[0] < 9 else "h100"


class Recorder:
    def __init__(self, spool: Spool, check: Callable[[Task], None]) -> None:
        """`check` raises `NotRecorded` if a task's integers are not those of a run on a GPU."""
        self._spool, self._check = spool, check
        self._most: int = spool.settings["per_kernel"]
        self._tasks: defaultdict[Any, set[str]] = defaultdict(set)  # by kernel
        self._looks: Counter[Any] = Counter()  # by kernel and outline
        self._variants: Counter[Any] = Counter()
        self._settled: dict[Any, tuple[str, str]] = {}  # what its launches count as from now on
        self._refusals: Counter[Any] = Counter()
        self._begin()
        os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        self._lock = threading.RLock()

    def skip(self, name: str, reason: str) -> None:
        with self._lock:
            self._spool.count("skipped", name, reason)

    def see(self, name: str, describe: Callable[[], Launch]) -> None:
        """Never raises."""
        try:
            launch = describe()
            with self._lock, torch._C.DisableTorchFunction():
                if launch.has_effect():
                    kind, reason = self._judge(launch)
                    self._spool.count(kind, name, reason)
        except NotRecorded as reason:
            self.skip(name, str(reason))
        except Exception as error:
            self.skip(name, f"recording it raised {type(error).__name__}: {str(error)[:200]}")

    def _judge(self, launch: Launch) -> tuple[str, str]:
        kernel = launch.name if launch.grid is None else launch.callee.fn.__code__
        key = (getattr(launch.callee, "fn", kernel), launch.outline())
        if key in self._settled:
            return self._settled[key]
        if len(self._tasks[kernel]) >= self._most and key not in self._looks:
            return "limited", ""
        can_read = not _is_capturing()
        try:
            task = Task(launch, self._spool.settings["shared_folders"], can_read)
            self._check(task)
        except NotRecorded as reason:
            if len(self._refusals) > _MOST_REFUSALS_KEPT:
                self._refusals.clear()
            self._refusals[key] += can_read
            if self._refusals[key] >= _MOST_LOOKS:
                self._settled[key] = ("skipped", str(reason))
            raise
        self._looks[key] += 1
        if not task.inputs.with_values:
            self._settled[key] = ("repeated", "")
        elif self._looks[key] >= _MOST_LOOKS:
            self._settled[key] = ("limited", "")
        if task.name in self._tasks[kernel]:
            return "repeated", ""
        # Launches that differ only in their integers leave room for other shapes.
        if len(self._tasks[kernel]) >= self._most or 2 * self._variants[key] >= self._most:
            self._settled[key] = ("limited", "")
            return "limited", ""
        self._write(launch, task)
        self._tasks[kernel].add(task.name)
        self._variants[key] += 1
        return "recorded", ""

    def _write(self, launch: Launch, task: Task) -> None:
        caller = _caller()
        about: dict[str, Any] = {"kernel": launch.name, "device": _profile()}
        library = task.names.library
        if launch.grid is None:
            about["op"] = launch.schema.name.partition("::")[2]
            module = caller.f_globals.get("__name__", "")
            root = root_of(sys.modules.get(module))
            library = (module.partition(".")[0], root) if root else None
        else:
            about["defined_in"] = launch.callee.fn.__code__.co_filename
        if library is not None:
            about.update(package=library[0], root=str(library[1]))
        place = f"{os.path.basename(caller.f_code.co_filename)}:{caller.f_lineno}"
        self._spool.add_task(task.name, task.text(place), task.inputs.arrays, about)
