"""Writes small tasks that build on tasks/scale.py."""

import shutil
import textwrap
from pathlib import Path

SCALE = Path(__file__).parent / "tasks" / "scale.py"

_HEADER = """\
import os, signal, subprocess, time
import torch, triton
import triton.language as tl
from _scale import inputs, kernel, reference, scale
"""


def write_task(folder: Path, name: str, changes: str = "") -> Path:
    """The task of scale.py, followed by code that may define any of its functions anew."""
    shutil.copy(SCALE, folder / "_scale.py")
    path = folder / f"{name}.py"
    path.write_text(_HEADER + textwrap.dedent(changes))
    return path


def line_of(path: Path, text: str) -> int:
    """The number of the one line that holds the text."""
    lines = path.read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number
