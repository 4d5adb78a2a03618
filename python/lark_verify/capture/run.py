"""One capture, from the request to the JSON that the readers take."""

import gc
import inspect
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch.fx.experimental.symbolic_shapes  # here, or each fork would import it again

from lark_verify.capture import sources
from lark_verify.capture.compare import check_not_empty, check_outputs
from lark_verify.capture.initial import InitialMemory, claim
from lark_verify.capture.isolation import isolated
from lark_verify.capture.recording import Recording, record
from lark_verify.capture.request import FORMAT, Request
from lark_verify.capture.sample import check_not_vacuous
from lark_verify.capture.structure import walk_named
from lark_verify.capture.task import Task, seed
from lark_verify.capture.variant import VariantBuilder
from lark_verify.devices import find_device
from lark_verify.launch import hooks
from lark_verify.launch.autotune import Choices, ConfigSkipped
from lark_verify.library import caveats, finder
from lark_verify.problems import Json, Place, Problem, TaskError, Unsupported, as_problem
from lark_verify.tensors import cuda, streams
from lark_verify.tensors.memory import Allocation
from lark_verify.tensors.recorder import Recorder
from lark_verify.tensors.setup import Setup
from lark_verify.tensors.steps import Kernel
from lark_verify.tensors.traced import Traced

MAX_VARIANTS = 64


def capture_functions(device: str = "h100", **functions: Callable[..., Any] | None) -> Json:
    """Captures `kernel`, `inputs` and `reference` given as functions, in a forked process."""
    given = {name: function for name, function in functions.items() if function is not None}
    request = Request(Path(inspect.getfile(given["kernel"])), device=device)
    return isolated(lambda: capture(request, given), "the capture", Place(str(request.task)))


def capture(request: Request, definitions: dict[str, Any] | None = None) -> Json:
    """Changes PyTorch, Triton and the import system for good, so a process captures one task."""
    result: Json = {"format": FORMAT, "status": "ok", "sizes": request.sizes, "claim": ""}
    result |= {"assumptions": [], "kernels": [], "variants": []}
    try:
        _Capture(request, definitions, result).run()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        problem = as_problem(error, Place(str(request.task)))
        result["status"] = problem.status
        result["problem"] = {"message": problem.message, **problem.place.to_json()}
    return result | {"sources": sources.listed()}


def _size_json(value: Any) -> Any:
    if isinstance(value, bool | int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value).removeprefix("torch.")


class _Capture:
    def __init__(self, request: Request, definitions: dict[str, Any] | None, result: Json) -> None:
        self._result = result
        self._device = find_device(request.device)
        self._allocations: list[Allocation] = []
        self._assumptions: list[str] = []
        torch.set_num_threads(1)  # A thread pool does not survive a fork.
        sources.watch()
        cuda.install(self._device)
        gc.freeze()  # A collection in a fork would copy all of PyTorch's pages.
        hooks.install_driver(self._device)
        hooks.forbid_launches("a kernel is launched outside kernel()")
        if request.library_root is not None:
            finder.install(request.library_root, request.task.parent, self._device)
        seed()
        setup = Setup(self._allocations)
        with setup.tracing():
            self._task = Task(request.task, definitions)
            sizes = self._task.all_sizes(request.sizes)
            result["sizes"] = {name: _size_json(value) for name, value in sizes.items()}
            self._arguments = self._task.make_arguments(sizes)
        if Unsupported.raised:
            raise Unsupported.raised[0]
        streams.synchronize()
        self._named = self._task.name_arguments(self._arguments)
        self._leaves = walk_named(self._named)
        self._tensors = self._mark_arguments()

    def run(self) -> None:
        task = self._task
        place = task.place_of(task.reference or task.kernel)
        programs = self._record_variants()
        reference = self._record_reference()
        shared = self._name_shared_state(programs, reference)
        compared = {a.index for a in self._allocations if a.argument and not a.scratch}
        for program in programs:
            if reference is not None:
                check_outputs(program, reference, place)
            check_not_empty(program, reference, compared, task.place_of(task.kernel))

        memory = InitialMemory(self._allocations)
        kernels: list[Kernel] = []
        variants = []
        arguments = [a.index for a in self._allocations if a.argument]
        for program in programs:
            builder = VariantBuilder(memory, len(self._allocations), kernels)
            variants.append(builder.build(arguments, program, reference))
            for allocation in (shared[index] for index in builder.used if index in shared):
                self._tensors[allocation.name] = allocation
        if reference is not None:
            self._assumptions += check_not_vacuous(self._allocations, reference, compared, place)
        self._result["claim"] = claim(memory, self._tensors, self._leaves)
        self._result["assumptions"] = list(dict.fromkeys(self._assumptions + caveats.sentences()))
        self._result["kernels"] = [kernel.to_json() for kernel in kernels]
        self._result["variants"] = variants

    def _mark_arguments(self) -> dict[str, Allocation]:
        tensors = {}
        for name, leaf in self._leaves.items():
            if isinstance(leaf, Traced):
                allocation = tensors[name] = leaf.allocation
                allocation.argument, allocation.name = True, allocation.name or name
            elif isinstance(leaf, torch.Tensor):
                message = f"the argument {name} was made in a way that capture does not follow"
                raise Unsupported(message, self._task.place_of(self._task.inputs))
        return tensors

    def _name_shared_state(
        self, programs: list[Recording], reference: Recording | None
    ) -> dict[int, Allocation]:
        """Names the tensors that were made before the calls but are not arguments."""
        for name, value in self._task.definitions.items():
            if isinstance(value, Traced) and not value.allocation.name:
                value.allocation.name = name
        shared = {a.index: a for a in self._allocations if not a.argument}
        for index, allocation in shared.items():
            allocation.name = allocation.name or f"tensor {index} (made at {allocation.place})"
            if reference is not None and index in reference.written:
                allocation.argument = True  # so that it is compared
            if any(index in program.written for program in programs):
                self._assumptions.append(
                    f"kernel() has not been called before: it changes {allocation.name}, "
                    "which outlives the call"
                )
        return shared

    def _record_variants(self) -> list[Recording]:
        """One recording for each way that the autotuners may choose."""
        place = self._task.place_of(self._task.kernel)
        recordings: list[Recording] = []
        skipped: list[Problem] = []
        pending: list[tuple[int, ...]] = [()]
        while pending:
            recording = self._record_wrapper(Choices(pending.pop(0)), place)
            pending[:0] = recording.choices.unexplored()
            if isinstance(recording.problem, ConfigSkipped):
                skipped.append(recording.problem)
            elif recording.problem is not None:
                label = "; ".join(recording.choices.labels)
                note = f" (with the config {label})" if label else ""
                raise type(recording.problem)(
                    recording.problem.message + note, recording.problem.place
                )
            else:
                recordings.append(recording)
            if len(recordings) + len(pending) > MAX_VARIANTS:
                message = f"the autotuners can choose in more than {MAX_VARIANTS} ways"
                raise Unsupported(f"{message}; give them fewer configs", place)
        if not recordings:
            raise TaskError(f"no autotune config can run: {skipped[0].message}", skipped[0].place)
        return recordings

    def _record_wrapper(self, choices: Choices, place: Place) -> Recording:
        def run() -> Recording:
            recorder = Recorder(self._allocations)
            hooks.Launcher(recorder, self._device).install(choices)
            recording = record(recorder, self._task.kernel, self._arguments, self._named, place)
            recording.choices = choices
            return recording

        return self._merge(isolated(run, "kernel()", place))

    def _record_reference(self) -> Recording | None:
        function = self._task.reference
        if function is None:
            return None
        place = self._task.place_of(function)

        def run() -> Recording:
            hooks.forbid_launches("reference() launches a kernel; write it with Torch ops alone")
            return record(
                Recorder(self._allocations), function, self._arguments, self._named, place
            )

        recording = self._merge(isolated(run, "reference()", place))
        if recording.problem is not None:
            raise recording.problem
        return recording

    def _merge(self, recording: Recording) -> Recording:
        """Takes over what a forked process learnt."""
        Unsupported.raised.clear()  # Unpickling its problem has listed that here.
        sources.opened |= recording.opened
        caveats.noted |= recording.noted
        self._assumptions += recording.assumptions
        return recording
