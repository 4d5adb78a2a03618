"""Calls the wrapper or the reference under the recorder, and collects what it did."""

import gc
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy
import torch

from lark_verify.capture import sources
from lark_verify.capture.structure import PLAIN, walk, walk_named
from lark_verify.capture.task import Arguments
from lark_verify.launch import reached
from lark_verify.launch.autotune import Choices
from lark_verify.launch.compiler import CannotRunError
from lark_verify.launch.hooks import KernelHandle
from lark_verify.library import caveats
from lark_verify.problems import Json, Place, Problem, TaskError, Unsupported, as_problem
from lark_verify.sizes import path as sizes_path
from lark_verify.sizes.symbolic import pinned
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
    least_known: Cell = Cell.CONSTANT


@dataclass
class Recording:
    """Allocations are numbered on from those that existed before the call."""

    problem: Problem | None = None
    steps: list[Json] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    allocations: list[Json] = field(default_factory=list)
    kernels: list[Kernel] = field(default_factory=list)
    written: set[int] = field(default_factory=set)
    undefined_at: dict[int, Place] = field(default_factory=dict)  # see `Tape`
    kept: list[str] = field(default_factory=list)  # new tensors that outlive the call
    assumptions: list[str] = field(default_factory=list)
    noted: set[caveats.Caveat] = field(default_factory=set)
    launched: set[reached.Reached] = field(default_factory=set)
    opened: set[str] = field(default_factory=set)
    choices: Choices = field(default_factory=Choices)
    guards: sizes_path.Guards = field(default_factory=dict)


def _identity(leaf: Any) -> Any:
    if isinstance(leaf, Traced):
        return leaf.to_json()
    return repr(leaf) if isinstance(leaf, PLAIN) else id(leaf)


def _host_randomness() -> tuple[Any, ...]:
    _, keys, position, *_ = numpy.random.get_state()
    return random.getstate(), keys.tobytes(), position


def _output(recorder: Recorder, path: str, leaf: Any) -> Output:
    leaf = leaf.item() if isinstance(leaf, numpy.generic) else leaf
    leaf = pinned(leaf, "returned as a number")
    if type(leaf) in _SCALAR_TYPES:
        leaf = recorder.constant(torch.tensor(leaf, dtype=_SCALAR_TYPES[type(leaf)]))
    if isinstance(leaf, torch.Tensor):
        tensor = recorder.adopt(leaf)
        return Output(path, tensor.to_json(), least_known=tensor.allocation.least_known(tensor))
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


def _call(
    recorder: Recorder, call: Callable[[], Any], named: dict[str, Any], place: Place
) -> list[Output]:
    first_new = len(recorder.allocations)
    before, randomness = identities(named), _host_randomness()
    with recorder.tracing():
        result = call()
    if Unsupported.raised:
        raise Unsupported.raised[0]
    if _host_randomness() != randomness:
        raise Unsupported("this function draws random numbers; draw them in inputs()", place)
    for allocation in recorder.allocations[first_new:]:
        if allocation.domain is not None:
            raise TaskError("floats() and indices() belong in inputs()", allocation.place)
    with untraced():
        outputs = [_output(recorder, *leaf) for leaf in results_of(result, before, named)]
    recorder.finish([output.view["alloc"] for output in outputs if output.view], place)
    return outputs


def _kept(first_new: int, outputs: list[Output]) -> list[str]:
    """The new tensors that something still holds, once the results are dropped."""
    gc.collect()
    held = {item.allocation for item in gc.get_objects() if type(item) is Traced}
    stored = {o.view["alloc"] for o in outputs if o.view and not o.path.startswith("result")}
    return sorted({a.name for a in held if a.index >= first_new and a.index not in stored})


def record(
    recorder: Recorder,
    function: Callable[..., Any],
    arguments: Arguments,
    named: dict[str, Any],
    place: Place,
) -> Recording:
    """Never raises: what went wrong is the recording's `problem`."""
    recording = Recording(opened=sources.opened, noted=caveats.noted, launched=reached.noted)
    if sizes_path.current is not None:
        recording.guards = sizes_path.current.guards
    first_new, tape = len(recorder.allocations), recorder.tape
    call = partial(function, *arguments.positional, **arguments.keyword)
    try:
        recording.outputs = _call(recorder, call, named, place)
    except BaseException as error:
        cause = error.problem if isinstance(error, CannotRunError) else error
        recording.problem = as_problem(cause, place)
        return recording
    recording.steps, recording.kernels = tape.steps, tape.kernels
    recording.written, recording.assumptions = tape.ordering.written(), tape.assumptions
    recording.kept = _kept(first_new, recording.outputs)
    with untraced():
        recording.undefined_at = {
            index: origin
            for index, origin in tape.undefined_at.items()
            if recorder.allocations[index].has_undefined_cells()
        }
    recording.allocations = [
        allocation.to_json(recorder.constants.get(allocation.index, "unwritten"))
        for allocation in recorder.allocations[first_new:]
    ]
    return recording
