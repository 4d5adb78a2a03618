"""The text of a recorded task."""

from __future__ import annotations

import hashlib
import keyword
import re
import textwrap

from lark_record.inputs import Inputs
from lark_record.launch import Launch
from lark_record.names import Names

_WIDTH = 100
_DATA_FILE = "@DATA_FILE@"  # Its name depends on the hash of the rest.
_TAKEN_BY_TRITON = {"self", "grid", "warmup"}


def _listed(opening: str, items: list[str], closing: str) -> str:
    """On one line if it fits."""
    line = opening + ", ".join(items) + closing
    if len(line) <= _WIDTH:
        return line
    indent = re.split(r"\S", opening)[0]
    return "".join([opening, "\n", *(f"{indent}    {item},\n" for item in items), indent, closing])


def _wrapped(line: str) -> str:
    return textwrap.fill(line, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)


class Task:
    """Its `name` is a hash of all that it says, so equal launches have one."""

    def __init__(self, launch: Launch, shared_folders: list[str], can_read: bool) -> None:
        self._launch = launch
        self.names = Names(shared_folders)
        callee = launch.name
        if launch.grid is not None:
            callee = f"{self.names.of_kernel(launch.callee)}[{launch.grid}]"
        variables = self._variables()
        call = self._call(callee, variables)
        self.inputs = Inputs(launch, variables, can_read)
        lines = [_wrapped(line).lstrip() if "([" in line else line for line in self.inputs.lines]
        if self.inputs.arrays:
            self.names.imports |= {"import numpy", "from pathlib import Path"}
            lines.insert(0, f'recorded = numpy.load(Path(__file__).with_name("{_DATA_FILE}"))')
        returned = _listed("    return (", variables, ",)" if len(variables) == 1 else ")")
        parts = [
            "\n".join(sorted(self.names.imports, key=lambda line: (line[0] == "f", line))),
            *self.names.definitions,
            _listed("def kernel(", variables, "):") + "\n" + call,
            "\n".join(["def inputs():", *(f"    {line}" for line in lines), returned]),
        ]
        self._code = "\n\n\n".join(parts) + "\n"
        digest = hashlib.sha256(self._code.encode())
        for array in self.inputs.arrays.values():
            digest.update(array.tobytes() + str(array.shape).encode())
        # Files whose names start with an underscore are passed over.
        stem = re.sub(r"\W", "_", launch.name.removeprefix("torch.ops."), flags=re.ASCII).strip("_")
        self.name = f"{stem[:100] or 'kernel'}_{digest.hexdigest()[:8]}"

    def _variables(self) -> list[str]:
        variables: list[str] = []
        for name, _ in self._launch.tensors:
            chosen, number = name, 1
            while chosen in variables or self.names.is_taken(chosen) or keyword.iskeyword(chosen):
                number += 1
                chosen = f"{name}_{number}"
            variables.append(chosen)
        return variables

    def _call(self, callee: str, variables: list[str]) -> str:
        launch, tensors = self._launch, iter(variables)
        by_name = not any(n in _TAKEN_BY_TRITON or keyword.iskeyword(n) for n in launch.arguments)
        items = [
            f"{name}=" * by_name + self.names.of_value(value, tensors)
            for name, value in launch.arguments.items()
        ]
        items += [f"{name}={self.names.of_value(value)}" for name, value in launch.options.items()]
        return _listed(f"    {callee}(", items, ")")

    def text(self, place: str) -> str:
        heading = f"# A launch of {self._launch.name} at {place!r}, written by `lark record`.\n"
        heading += "# Floats stand for all finite values. Only safety is checked.\n"
        return heading + self._code.replace(_DATA_FILE, f"{self.name}.npz")
