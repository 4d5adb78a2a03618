"""Stands in for the tools that a library's JIT build runs: ninja, nvcc and nvidia-smi.

A ninja build is only noted, with the commands that it would run. Nothing is written in its place,
so a later run on a GPU can never pick up a file of ours.
"""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lark_verify.cuda import library_cache, toolchain
from lark_verify.cuda.options import Options
from lark_verify.devices import Device
from lark_verify.problems import TaskError, Unsupported

_NVCC_VERSION = "Cuda compilation tools, release {0}.{1}, V{0}.{1}.0".format(
    *toolchain.CUDA_VERSION
)
_SOURCES = (".cu", ".cpp", ".cc", ".cxx")
_ABOUT_FILES = ("-c", "-MD", "-MMD", "--generate-dependencies-with-compile")


@dataclass
class Build:
    """A shared library that ninja was asked for."""

    units: list[tuple[Path, Options]] = field(default_factory=list)
    other_steps: list[str] = field(default_factory=list)  # inputs that are not compiled sources


builds: dict[Path, Build] = {}


def _take_value(words: list[str], option: str) -> str | None:
    if option not in words[:-1]:
        return None
    at = words.index(option)
    value = words[at + 1]
    del words[at : at + 2]
    return value


def _unit(words: list[str], folder: Path) -> tuple[Path, Options] | None:
    sources = [word for word in words if word.endswith(_SOURCES) and word[0] != "-"]
    if "-c" not in words or len(sources) != 1:
        return None
    first = next(at for at, word in enumerate(words) if word[0] == "-")  # past ccache and nvcc
    flags = [word for word in words[first:] if word not in (*_ABOUT_FILES, *sources)]
    _take_value(flags, "-MF")
    source = folder / sources[0]
    if source.parent == folder:  # The library may delete its build folder before we compile.
        source = library_cache.keep(source.name, source.read_text())
    options = Options.parse(map(shlex.quote, flags), folder)
    includes = tuple(path for path in options.includes if not toolchain.owns(f"{path}/"))
    return source, replace(options, includes=includes)


def _note_ninja(arguments: list[str], cwd: Path) -> None:
    folder = (cwd / (_take_value(arguments, "-C") or ".")).resolve()
    _take_value(arguments, "-j")
    file = _take_value(arguments, "-f") or "build.ninja"
    targets = [word for word in arguments[1:] if word[0] != "-"]
    listing = toolchain.run(
        [toolchain.tool("ninja"), "-C", folder, "-f", file, "-t", "commands", *targets]
    )
    if listing.returncode != 0:
        raise TaskError(f"ninja cannot read the build in {folder}: {listing.stderr.strip()}")
    objects: dict[Path, tuple[Path, Options]] = {}
    for words in map(shlex.split, listing.stdout.splitlines()):
        if (output := _take_value(words, "-o")) is None:
            continue
        if unit := _unit(words, folder):
            objects[folder / output] = unit
        elif "-shared" in words:
            inputs = [folder / word for word in words if word.endswith((".o", ".a"))]
            builds[(folder / output).resolve()] = Build(
                [objects[path] for path in inputs if path in objects],
                [path.name for path in inputs if path not in objects],
            )


def _answer(arguments: list[str], cwd: Path, device: Device) -> str | None:
    """What a command prints, if it is one of those that we stand in for."""
    match [Path(arguments[0]).name, *arguments[1:]]:
        case ["nvcc", "--version" | "-V"]:
            return _NVCC_VERSION
        case ["nvcc", *_]:
            raise Unsupported("the task runs nvcc itself; only builds through ninja are captured")
        case ["nvidia-smi", "--query-gpu=compute_cap", *_]:
            return "{}.{}".format(*device.capability)
        case ["ninja", *rest] if "tvm_ffi" in sys.modules and not {"-t", "--version"} & set(rest):
            _note_ninja(arguments, cwd)
            return ""
    return None


class Toolkit:
    """What libraries see in place of a CUDA installation. Tasks with no library see no change."""

    def __init__(self, device: Device, home: Path) -> None:
        self._device, self._home = device, home
        self._roots: list[Path] = []

    def offer_to(self, root: Path) -> None:
        if not self._roots and not self._device.is_hip:
            os.environ["CUDA_HOME"] = str(toolchain.home())
            self._stand_in_for_commands()
            self._move_home()
        self._roots.append(root)

    def _stand_in_for_commands(self) -> None:
        start = subprocess.Popen.__init__

        def starting(process: Any, args: Any, *rest: Any, **options: Any) -> None:
            if isinstance(args, list | tuple) and args:
                cwd = Path(options.get("cwd") or ".")
                answer = _answer([os.fsdecode(word) for word in args], cwd, self._device)
                args = args if answer is None else ["echo", answer]
            start(process, args, *rest, **options)

        subprocess.Popen.__init__ = starting  # type: ignore[assignment, method-assign]

    def _move_home(self) -> None:
        """Libraries keep their builds and logs in a folder of ours, and not in the user's."""
        expand = os.path.expanduser

        def expanding(path: Any) -> Any:
            text = os.fspath(path)
            is_home = isinstance(text, str) and text.partition("/")[0] == "~"
            if is_home and any(map(_caller().is_relative_to, self._roots)):
                return f"{self._home}{text[1:]}"
            return expand(path)

        os.path.expanduser = expanding


def _caller() -> Path:
    """The file that asked for the home folder, perhaps through pathlib."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pathlib"):
        frame = frame.f_back
    return Path(frame.f_code.co_filename)
