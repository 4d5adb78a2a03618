"""Stands in for the GPU. A launch that cannot be run spoils the tensors that it may write."""

import os
import sys
import threading
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from triton.runtime.autotuner import Autotuner
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import JITFunction

from lark_record import NotRecorded
from lark_record.launch import Launch
from lark_record.spool import Spool
from lark_record.stand_in import measuring
from lark_record.stand_in.devices import GpuMode, culprit, spoil
from lark_record.stand_in.interpreter import Interpreter, TooSlow
from lark_record.task import Task
from lark_verify.capture.request import LibraryBuild
from lark_verify.cuda import gpu
from lark_verify.devices import find_device
from lark_verify.launch import hooks
from lark_verify.launch.autotune import LabelledTuning
from lark_verify.library import cpp_ops, finder, ops
from lark_verify.problems import Problem, describe
from lark_verify.tensors import cuda


class _Binary:
    """In place of Triton's `CompiledKernel`."""

    n_regs, n_spills = hooks.REGISTERS, 0

    def __init__(self, kernel: Any, options: dict[str, Any]) -> None:
        self.name = kernel.fn.__name__
        self.metadata = SimpleNamespace(name=self.name, shared=hooks.SHARED_BYTES, **options)
        self._kernel, self._options = kernel, options

    def _init_handles(self) -> None:
        """Triton loads the binary here."""

    def __getitem__(self, grid: Any) -> Any:
        return lambda *args, stream=None: self._kernel[grid](*args, **self._options)


class Machine:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._lock = threading.Lock()  # The interpreter's state is global.
        device = self._device = find_device(spool.settings["device"])
        os.environ.setdefault("LARK_CACHE_DIR", spool.settings["cache"])
        cuda.install(device)
        gpu.show(device)
        hooks.install_driver(device)
        measuring.install()
        for library in spool.settings["libraries"]:
            build = LibraryBuild(tuple(library["flags"]), tuple(library["sources"]))
            self.load_on_demand(library["root"], build)
        tuning = LabelledTuning("")  # which takes the first config
        Autotuner.run = lambda tuner, /, *args, **kwargs: tuning.run(tuner, *args, **kwargs)
        for kind in (JITFunction, InterpretedFunction):
            kind.run = lambda kernel, /, *args, **kwargs: self._run(kernel, *args, **kwargs)
        self._mode = GpuMode()
        self._mode.__enter__()
        self._mode.follow_into_backward()

    @cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter()

    def load_on_demand(self, root: str, build: LibraryBuild | None = None) -> None:
        """Tests stay with pytest's loader, since it looks for them in a module's dict."""
        finder.install([Path(root)], Path.cwd(), self._device)
        ops.install(Path(root), build or LibraryBuild(), self._device)
        sys.meta_path.sort(key=lambda hook: not type(hook).__module__.startswith("_pytest."))

    def check(self, task: Task) -> None:
        """Made-up indices could show a fault that no GPU would."""
        kernels = (*map(culprit, task.inputs.steering), self._mode.misled_by())
        if kernel := next(filter(None, kernels), None):
            raise NotRecorded(f"it depends on integers from {kernel}, which could not be run here")

    @staticmethod
    def is_compiled(name: str) -> bool:
        return name in cpp_ops.declared

    def pass_over(self, launch: Launch) -> None:
        with torch._C.DisableTorchFunction():
            self._note_not_run(launch, "it is CUDA")
        if launch.schema.returns:
            raise NotImplementedError(f"{launch.name} needs a GPU to compute its result")

    def _run(self, kernel: Any, /, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> _Binary:
        for hook in kernel.pre_run_hooks:
            hook(*args, **kwargs)
        launch = Launch.of_kernel(kernel, (1,) if warmup else grid, args, kwargs)
        if not warmup and launch.has_effect():
            with self._lock, torch._C.DisableTorchFunction():
                self._interpret(launch)
        return _Binary(kernel, launch.options)

    def _interpret(self, launch: Launch) -> None:
        is_asked_for = os.environ.get("TRITON_INTERPRET", "0") != "0"
        try:
            if not self._interpreter.run(launch, is_unlimited=is_asked_for):
                self._note_not_run(launch, "it reached outside its tensors")
        except TooSlow:
            self._note_not_run(launch, "it is too large to interpret without TRITON_INTERPRET=1")
        except (Exception, Problem) as error:
            self._note_not_run(launch, f"the interpreter raised {describe(error)[:200]}")
        for name, tensor in launch.tensors:
            if name in launch.uses.read and (kernel := culprit(tensor)):
                self._spoil(launch, kernel)

    def _note_not_run(self, launch: Launch, reason: str) -> None:
        self._spool.count("not run", launch.name, reason)
        self._spoil(launch, launch.name)
        if launch.uses.makes_pointers:  # It may write to any tensor.
            self._mode.mislead(launch.name)

    @staticmethod
    def _spoil(launch: Launch, kernel: str) -> None:
        for name, tensor in launch.tensors:
            if name in launch.uses.written:
                spoil(tensor, kernel)
