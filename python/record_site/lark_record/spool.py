"""The folder through which the program's processes hand their tasks and counts to `lark record`."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import time
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

FORMAT = 1
_EXACT_COUNTS = 100


class Spool:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self.settings: dict[str, Any] = json.loads((self._folder / "settings.json").read_text())
        self._begin()
        os.register_at_fork(after_in_child=self._begin)
        atexit.register(self._write_counts)

    def _begin(self) -> None:
        self._process = uuid.uuid4().hex
        self._counts: Counter[tuple[str, str, str]] = Counter()

    def count(self, kind: str, kernel: str, reason: str = "") -> None:
        """A process may end with no notice, so counts are written as they grow."""
        self._counts[kind, kernel, reason] += 1
        count = self._counts[kind, kernel, reason]
        if count <= _EXACT_COUNTS or count & (count - 1) == 0:
            self._write_counts()

    def add_task(self, name: str, text: str, arrays: dict[str, Any], about: dict[str, Any]) -> None:
        if arrays:
            import numpy

            draft = self._folder / f"{self._process}.npz"
            numpy.savez_compressed(draft, **arrays)
            draft.replace(self._folder / f"{name}.npz")
        self._write(f"{name}.task", {"name": name, "text": text, "time": time.time(), **about})

    def _write_counts(self) -> None:
        rows = [
            {"kind": kind, "kernel": kernel, "reason": reason, "count": count}
            for (kind, kernel, reason), count in list(self._counts.items())
        ]
        with contextlib.suppress(OSError):  # This process may have outlived the recording.
            self._write(f"{self._process}.counts", {"counts": rows})

    def _write(self, name: str, content: dict[str, Any]) -> None:
        draft = self._folder / f"{self._process}.draft"
        draft.write_text(json.dumps({"format": FORMAT, **content}))
        draft.replace(self._folder / name)
