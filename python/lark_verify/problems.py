"""The reasons why a task cannot be captured, and the user's line that each belongs to."""

import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any, NamedTuple

type Json = dict[str, Any]

LIBRARY_NEEDS_IT = "a library's dependencies and compiled parts are not installed"
LIBRARY_LACKS_IT = "it may have been moved, renamed or removed"


class Place(NamedTuple):
    """A line of the user's source."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"

    def to_json(self) -> Json:
        return {"file": self.file, "line": self.line}


# The packages of our own environment. Each is the start of a name in site-packages.
_TOOLS = (
    *("torch/", "torch-", "torchgen/", "functorch/", "triton/", "triton-", "numpy", "sympy"),
    *("mpmath", "gmpy2", "optree", "networkx", "packaging", "typing_extensions", "psutil"),
    *("einops", "msgspec", "regex", "setuptools", "_distutils_hack"),
)


@cache
def _machinery() -> tuple[str, ...]:
    packages = sysconfig.get_path("purelib")
    tools = (os.path.join(packages, name) for name in _TOOLS)
    return (*tools, os.path.dirname(__file__) + os.sep)


def is_machinery(file: str) -> bool:
    return file.startswith(_machinery())


@cache
def is_user_file(file: str) -> bool:
    """Whether a file belongs to a task or a library, and not to Python, PyTorch, Triton or us."""
    if not os.path.isabs(file) or is_machinery(file):
        return False
    standard = file.startswith(sysconfig.get_path("stdlib") + os.sep)
    return not standard or file.startswith(sysconfig.get_path("purelib") + os.sep)


def here() -> Place:
    """The innermost line of user code that is running now."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if is_user_file(frame.f_code.co_filename):
            return Place(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return Place()


class Problem(BaseException):
    """Ends the capture. It is no `Exception`, so a wrapper's fallback path does not catch it."""

    status = "error"

    def __init__(self, message: str, place: Place | None = None) -> None:
        self.message = message
        self.place = place or here()
        super().__init__(message, self.place)

    def __str__(self) -> str:
        return self.message


class TaskError(Problem):
    """The task is wrong, and would be with a GPU too."""


class Unsupported(Problem):
    """The task does something that LARK has no meaning for."""

    status = "unsupported"

    # Even a bare `except:` must not hide one: what follows it is not what a GPU would run.
    raised: list[Problem] = []  # noqa: RUF012

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        Unsupported.raised.append(self)


class TooLarge(Unsupported):
    """Capture would have to hold the values of a tensor past its limits."""


class BuildError(RuntimeError):
    """C++ that does not compile."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.problem = TaskError(message, place)


@contextmanager
def building() -> Iterator[None]:
    """A fallback must not hide a failed build: nvcc may accept what clang does not."""
    try:
        yield
    except BuildError as error:
        Unsupported.raised.append(error.problem)
        raise


def place_of(error: BaseException) -> Place:
    """The innermost line of user code that an exception passed through."""
    if isinstance(error, SyntaxError) and error.filename and is_user_file(error.filename):
        return Place(error.filename, error.lineno or 0)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_user_file(frame.f_code.co_filename):
            return Place(frame.f_code.co_filename, line)
    return Place()


def lost_module(error: BaseException) -> str:
    """The part of a library that an import missed, unless a build would add it, like `_C`."""
    name = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
    parent, _, last = name.rpartition(".")
    module = sys.modules.get(parent)
    if not hasattr(type(module), "__is_library__"):
        return ""
    is_built = "__path__" in vars(module) and (last.startswith("_") or last.endswith("_C"))
    return "" if is_built else name


def describe(error: BaseException) -> str:
    """An exception as Python's last traceback line would show it."""
    if isinstance(error, Problem):
        return error.message
    if name := lost_module(error):
        return f"the library has no {name}"
    text = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def as_problem(error: BaseException, fallback: Place) -> Problem:
    """What to report for an exception that left user code."""
    problem = Unsupported.raised[0] if Unsupported.raised else error
    if isinstance(problem, BuildError):
        problem = problem.problem
    elif isinstance(problem, AttributeError) and "'_OpNamespace'" in str(problem):
        op = f"torch.ops.{getattr(problem.obj, 'name', '')}.{problem.name}"
        message = f"{op} is not registered, by the task or in its library's sources"
        if getattr(problem, "is_lost", bool)():
            problem = TaskError(f"{message}; {LIBRARY_LACKS_IT}", place_of(error))
        else:
            problem = Unsupported(message, place_of(error))
    elif LIBRARY_NEEDS_IT in getattr(problem, "__notes__", ()):
        problem = Unsupported(f"{describe(error)}; {LIBRARY_NEEDS_IT}", place_of(error))
    elif lost_module(problem):
        problem = TaskError(f"{describe(error)}; {LIBRARY_LACKS_IT}", place_of(error))
    elif not isinstance(problem, Problem):
        problem = TaskError(describe(error), place_of(error))
    if not problem.place.file:
        return type(problem)(problem.message, fallback)
    return problem
