"""Triton's function objects, by the attributes that its releases and its interpreter share."""

from __future__ import annotations

import ast
import functools
import inspect
import textwrap
from typing import Any


def is_jit(value: Any) -> bool:
    """A `@triton.jit` function or the like, with no tuner around it."""
    from_triton = any(kind.__module__.startswith("triton.") for kind in type(value).__mro__)
    return from_triton and inspect.isfunction(
        vars(value).get("fn") if hasattr(value, "__dict__") else None
    )


def is_tritons_own(function: Any) -> bool:
    return str(function.__module__).startswith("triton.")


@functools.cache
def source_of(function: Any) -> tuple[str, ast.FunctionDef]:
    """A Python function's text from `def` on, and its tree."""
    lines = textwrap.dedent(inspect.getsource(function)).splitlines(keepends=True)
    tree = ast.parse("".join(lines)).body[0]
    assert isinstance(tree, ast.FunctionDef)
    tree.decorator_list = []
    return "".join(lines[tree.lineno - 1 :]), tree


def look_up(function: Any, name: str, otherwise: Any = None) -> Any:
    """The value of a name that a Python function does not bind itself."""
    if name in function.__code__.co_freevars:
        return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    scope = function.__globals__
    runner = getattr(scope.get("__builtins__"), "runner", None)
    if runner is not None and name in runner.waiting:  # LARK loads a library's names on demand.
        from lark_verify.library.module import attempt

        attempt(lambda: runner.resolve(name))
    return scope.get(name, otherwise)
