"""Calls the wrapper or the reference under the recorder, and collects what it did."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy
import torch

from lark_verify.capture import sources
from lark_verify.capture.structure import PLAIN, walk, walk_named
from lark_verify.capture.task import Arguments
from lark_verify.launch.autotune import Choices
from lark_verify.launch.compiler import CannotRunError
from lark_verify.launch.hooks import KernelHandle
from lark_verify.library import caveats
from lark_verify.problems import Json, Place, Problem, TaskError, Unsupported, as_problem
from lark_verify.tensors.memory import Cell, untraced
from lark_verify.tensors.recorder import Recorder
from lark_verify.tensors.steps import Kernel
from lark_verify.tensors.traced import Traced

_SCALAR_TYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}


@dataclass(frozen=True)
class Output:
    """A returned value, or one that was put into an argument. Numbers are views of constants."""

    path: str
    view: Json | None = None
    text: str = ""  # of a value that is neither a tensor nor a number
    comparable: bool = True
    unwritten: bool = False


@dataclass
class Recording:
    """Allocations are numbered on from those that existed before the call."""

    problem: Problem | None = None
    steps: list[Json] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    allocations: list[Json] = field(default_factory=list)
    kernels: list[Kernel] = field(default_factory=list)
    written: set[int] = field(default_factory=set)
    assumptions: list[str] = field(default_factory=list)
    noted: set[caveats.Caveat] = field(default_factory=set)
    opened: set[str] = field(default_factory=set)
    choices: Choices = field(default_factory=Choices)


def _identity(leaf: Any) -> Any:
    if isinstance(leaf, Traced):
        return leaf.to_json()
    return repr(leaf) if isinstance(leaf, PLAIN) else id(leaf)


def _host_randomness() -> tuple[Any, ...]:
    _, keys, position, *_ = numpy.random.get_state()
    return random.getstate(), keys.tobytes(), position


def _output(recorder: Recorder, path: str, leaf: Any) -> Output:
    leaf = leaf.item() if isinstance(leaf, numpy.generic) else leaf
    if type(leaf) in _SCALAR_TYPES:
        leaf = recorder.constant(torch.tensor(leaf, dtype=_SCALAR_TYPES[type(leaf)]))
    if isinstance(leaf, torch.Tensor):
        tensor = recorder.adopt(leaf)
        unwritten = tensor.allocation.least_known(tensor) is Cell.UNWRITTEN
        return Output(path, tensor.to_json(), unwritten=unwritten)
    if isinstance(leaf, PLAIN):
        return Output(path, text=repr(leaf))
    return Output(path, text=f"a {type(leaf).__name__}", comparable=False)


def identities(named: dict[str, Any]) -> dict[str, Any]:
    """What the arguments' lists, dicts and attributes refer to."""
    return {path: _identity(leaf) for path, leaf in walk_named(named).items()}


def results_of(result: Any, before: dict[str, Any], named: dict[str, Any]) -> list[tuple[str, Any]]:
    """What was returned, then what was put in an argument's lists, dicts or public attributes."""
    returned = [] if isinstance(result, KernelHandle) else list(walk(result, "result"))
    stored = [
        (path, leaf)
        for path, leaf in walk_named(named).items()
        if "._" not in path and before.get(path) != _identity(leaf)
    ]
    return [(path, leaf) for path, leaf in returned + stored if leaf is not None]


def record(
    recorder: Recorder,
    function: Callable[..., Any],
    arguments: Arguments,
    named: dict[str, Any],
    place: Place,
) -> Recording:
    """Never raises: what went wrong is the recording's `problem`."""
    recording = Recording()
    first_new = len(recorder.allocations)
    before = identities(named)
    randomness = _host_randomness()
    try:
        with recorder.tracing():
            result = function(*arguments.positional, **arguments.keyword)
        if Unsupported.raised:
            raise Unsupported.raised[0]
        if _host_randomness() != randomness:
            raise Unsupported("this function draws random numbers; draw them in inputs()", place)
        for allocation in recorder.allocations[first_new:]:
            if allocation.domain is not None:
                raise TaskError("floats() and indices() belong in inputs()", allocation.place)
        with untraced():
            results = results_of(result, before, named)
            recording.outputs = [_output(recorder, path, leaf) for path, leaf in results]
        recorder.finish(
            [output.view["alloc"] for output in recording.outputs if output.view], place
        )
    except CannotRunError as error:
        recording.problem = as_problem(error.problem, place)
    except BaseException as error:
        recording.problem = as_problem(error, place)
    else:
        recording.steps, recording.kernels = recorder.tape.steps, recorder.tape.kernels
        recording.written, recording.assumptions = (
            recorder.tape.ordering.written(),
            recorder.tape.assumptions,
        )
        recording.allocations = [
            allocation.to_json(recorder.constants.get(allocation.index, "unwritten"))
            for allocation in recorder.allocations[first_new:]
        ]
    recording.opened, recording.noted = sources.opened, caveats.noted
    return recording
