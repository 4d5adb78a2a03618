"""Runs the reference's steps on the task's sample inputs, to refuse a claim that would be vacuous.

The theorem excuses a cell where the reference is NaN or divides by zero. Here floats are doubles,
and a division by zero gives NaN, so one test finds both.
"""

import math
from typing import Any

import torch

from lark_verify.capture.recording import Recording
from lark_verify.capture.session import Session
from lark_verify.problems import Json, Place, TaskError, describe
from lark_verify.tensors.memory import fits
from lark_verify.tensors.steps import decode_call

_ADVICE = (
    "Such cells are excused, so the claim could be empty. Give inputs() values on which the "
    "reference is defined, such as torch.rand(...) + 1, or handle the case in the reference"
)


class _CannotSampleError(Exception):
    """The check does not apply, for the reason given."""


def _dtype(name: str) -> torch.dtype:
    return getattr(torch, name)


def _widened(dtype: torch.dtype) -> torch.dtype:
    return torch.float64 if dtype.is_floating_point else dtype


def _zero_divisor(name: str, arguments: dict[str, Any]) -> Any:
    """Where an op divides by zero, as a mask or a boolean."""
    match name:
        case "div" | "remainder" | "fmod":
            return arguments["other"] == 0
        case "reciprocal" | "rsqrt":
            return arguments["self"] == 0
        case "pow":
            return (arguments["self"] == 0) & (arguments["exponent"] < 0)
    return False


class _Machine:
    def __init__(self, session: Session, reference: Recording) -> None:
        self._before = [allocation.at_start() for allocation in session.allocations]
        self._steps = session.derivation.steps + reference.steps
        self._reference = reference
        self._memory: dict[int, torch.Tensor] = {}
        self.first_nan: dict[int, Place] = {}  # by allocation: where its first NaN came from

    def view(self, view: Json) -> torch.Tensor:
        flat = self.storage(view["alloc"])
        if _dtype(view["dtype"]) != self._declared(view["alloc"]):
            if flat.is_floating_point() or _dtype(view["dtype"]).is_floating_point:
                raise _CannotSampleError("it reinterprets the bits of floats")
            flat = flat.view(_dtype(view["dtype"]))
        return flat.as_strided(view["shape"], view["strides"], view["offset"])

    def storage(self, index: int) -> torch.Tensor:
        if index not in self._memory:
            self._memory[index] = self._initial(index)
        return self._memory[index]

    def run(self) -> None:
        for step in self._steps:
            if step["kind"] == "torch":
                self._run(step)

    def _run(self, step: Json) -> None:
        place = Place(step["file"], step["line"])
        sources: list[int] = []

        def operand(view: Json) -> torch.Tensor:
            sources.append(view["alloc"])
            return self.view(view)

        op, arguments = decode_call(step, operand)
        if arguments.get("dtype") is not None:
            arguments["dtype"] = _widened(arguments["dtype"])
        try:
            results = op(**arguments)
        except (RuntimeError, IndexError) as error:
            raise TaskError(f"this fails on the sample inputs: {describe(error)}", place) from error
        results = [results] if isinstance(results, torch.Tensor) else results
        for result, output in zip(results, step["outputs"], strict=True):
            dtype = _dtype(output["dtype"])
            if dtype.is_floating_point:
                result = result.to(dtype) if dtype.itemsize == 1 else result
                zero = torch.as_tensor(_zero_divisor(op.overloadpacket.__name__, arguments))
                result = torch.where(zero, math.nan, result.double())
                if result.isnan().any():
                    origin = next(
                        (self.first_nan[i] for i in sources if i in self.first_nan), place
                    )
                    self.first_nan.setdefault(output["alloc"], origin)
            self.view(output).copy_(result)

    def _declared(self, index: int) -> torch.dtype:
        if index < len(self._before):
            return self._before[index].dtype
        return _dtype(self._reference.allocations[index - len(self._before)]["dtype"])

    def _initial(self, index: int) -> torch.Tensor:
        dtype = self._declared(index)
        if index < len(self._before):
            allocation = self._before[index]
            if not allocation.has_values:
                raise _CannotSampleError("the tensors are too large")
            return allocation.values(allocation.whole()).to(_widened(dtype), copy=True)
        entry = self._reference.allocations[index - len(self._before)]
        if not fits(entry["count"], dtype):
            raise _CannotSampleError("the tensors are too large")
        if entry["init"] == "unwritten":
            return torch.zeros(entry["count"], dtype=_widened(dtype))
        convert = float if dtype.is_floating_point else int
        return torch.tensor([convert(v) for v in entry["init"]["values"]], dtype=_widened(dtype))


def _check(nan: torch.Tensor, name: str, place: Place) -> None:
    if nan.any():
        first = nan.nonzero()[0].tolist()
        cells = f"{int(nan.sum())} of the {nan.numel()} cells of {name} (first at {first})"
        message = (
            f"on the sample inputs, reference() is NaN or divides by zero in {cells}. {_ADVICE}"
        )
        raise TaskError(message, place)


def check_not_vacuous(
    session: Session, reference: Recording, compared: set[int], place: Place
) -> list[str]:
    """Raises if the reference is excused anywhere. Returns what could not be checked."""
    machine = _Machine(session, reference)
    notes = []
    try:
        machine.run()
        for output in reference.outputs:
            if output.view is not None:
                origin = machine.first_nan.get(output.view["alloc"], place)
                _check(machine.view(output.view).isnan(), output.path, origin)
        for index in sorted(compared):
            allocation = session.allocations[index]
            if index in machine.first_nan:
                _check(
                    machine.storage(index).isnan(),
                    f"the storage of {allocation.name}",
                    machine.first_nan[index],
                )
            elif allocation.has_values and machine.storage(index).isnan().any():
                notes.append(
                    f"the cells of {allocation.name} that the reference leaves NaN are excused"
                )
    except _CannotSampleError as reason:
        return [
            "the reference is not NaN and does not divide by zero on the sample inputs "
            f"(not checked: {reason})"
        ]
    return notes


def check_premises(session: Session, premises: Recording, place: Place) -> list[str]:
    """Raises unless the sample shows that the premises can be met. Returns what was not checked."""
    if premises.written & {allocation.index for allocation in session.allocations}:
        raise TaskError("requires() changes a tensor that it did not make", place)
    if not premises.outputs:
        raise TaskError("requires() returns nothing; return the premises, as booleans", place)
    for output in premises.outputs:
        if output.view is None or output.view["dtype"] != "bool":
            raise TaskError(
                f"{output.path} of requires() is not a boolean or a tensor of them", place
            )
    machine = _Machine(session, premises)
    try:
        machine.run()
        met = [bool(machine.view(output.view).all()) for output in premises.outputs if output.view]
    except _CannotSampleError as reason:
        return [f"some inputs meet requires() (not checked: {reason})"]
    if not all(met):
        message = (
            f"the sample inputs do not meet premise {met.index(False) + 1} of requires(), so the "
            "claim could be empty. Give indices(..., example=...) or floats that meet it"
        )
        raise TaskError(message, place)
    return []
