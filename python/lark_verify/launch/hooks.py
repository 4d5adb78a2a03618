"""Replaces Triton's driver and its launch path, so that launches are recorded."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

import torch
import triton
from triton.compiler import CompiledKernel
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction, get_jit_fn_file_line

from lark_verify.cuda import gpu
from lark_verify.devices import Device
from lark_verify.launch import reached
from lark_verify.launch.arguments import (
    Pointer,
    argument_json,
    checked_grid,
    flatten,
    for_compiling,
    with_pointers,
)
from lark_verify.launch.autotune import Choices, ExploringTuning
from lark_verify.launch.compiler import CannotRunError, Compiled, Compiler, target_of
from lark_verify.problems import Place, TaskError, Unsupported, here
from lark_verify.sizes.symbolic import varies
from lark_verify.tensors.memory import Allocation, Cell, Location, untraced
from lark_verify.tensors.recorder import Recorder

# Only the whole compiler knows a kernel's resources, and some wrappers size their grid by them.
REGISTERS, SHARED_BYTES = 32, 1024


def _refuse(message: str) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise Unsupported(message)

    return refuse


def install_driver(device: Device) -> None:
    """Gives Triton a driver that answers from the device's profile."""
    properties = {
        "max_shared_mem": device.shared_per_block,
        "max_num_regs": device.registers_per_multiprocessor,
        "multiprocessor_count": device.multiprocessors,
        "warpSize": device.warp_size,
        "max_threads_per_sm": device.threads_per_multiprocessor,
        "arch": str(device.arch),
    }
    driver = SimpleNamespace(
        get_current_target=lambda: target_of(device),
        get_current_device=lambda: 0,
        set_current_device=lambda index: None,
        get_current_stream=lambda index=None: 0,
        get_active_torch_device=lambda: torch.device("cuda", 0),
        get_device_interface=lambda: torch.cuda,
        get_device_capability=lambda index=None: device.capability,
        get_benchmarker=_refuse("the wrapper times kernels itself"),
        utils=SimpleNamespace(get_device_properties=lambda index: dict(properties)),
    )
    triton.runtime.driver.set_active(driver)
    triton.testing.do_bench = driver.get_benchmarker
    CompiledKernel.__init__ = triton.compile = triton.compiler.compile = _refuse(
        "a kernel is compiled ahead of its launch, with triton.compile"
    )


def follow_powers_of_two() -> None:
    """Triton's `next_power_of_2` smears bits, which would make a case of every size."""
    plain = triton.next_power_of_2.fn

    def by_length(n: Any) -> Any:
        return 1 << (n - 1).bit_length() if varies(n) and 0 < n <= 1 << 63 else plain(n)

    triton.next_power_of_2.fn = by_length


def forbid_launches(message: str) -> None:
    JITFunction.run = Autotuner.run = _refuse(message)
    gpu.record_to(message)


def _by_name(function: JITFunction, args: Any, kwargs: Any) -> dict[str, Any]:
    """A launch's arguments, without its options."""
    signature = function.signature
    named = signature.bind(*args, **{k: v for k, v in kwargs.items() if k in signature.parameters})
    named.apply_defaults()
    return dict(named.arguments)


class KernelHandle:
    """What a launch or a warm-up returns, in place of Triton's `CompiledKernel`."""

    n_spills = 0

    def __init__(self, launcher: "Launcher", function: JITFunction, compiled: Compiled) -> None:
        self.name = compiled.kernel.name
        self.leaves_trace = False  # whether running it before another config could matter
        self._launcher, self._function, self._compiled = launcher, function, compiled

    def _init_handles(self) -> None:
        """Triton loads the binary here."""

    @property
    def n_regs(self) -> int:
        self._launcher.assume(f"{self.name} uses {REGISTERS} registers a thread")
        return REGISTERS

    @property
    def metadata(self) -> SimpleNamespace:
        self._launcher.assume(f"{self.name} uses {SHARED_BYTES} bytes of shared memory")
        return SimpleNamespace(**vars(self._compiled.options), name=self.name, shared=SHARED_BYTES)

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        def launch(*args: Any, stream: Any = None) -> None:
            options = vars(self._compiled.options)
            kept = {name: options[name] for name in ("num_warps", "num_stages", "num_ctas")}
            again = self._launcher.run(self._function, *args, grid=grid, warmup=False, **kept)
            if again._compiled.kernel != self._compiled.kernel or stream:
                raise Unsupported(f"{self.name} was compiled for other arguments than it is given")

        return launch

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("asm", "run", "function", "kernel", "module", "packed_metadata"):
            raise Unsupported(f"the wrapper uses the binary of {self.name} (.{name})")
        raise AttributeError(name)


class Launcher:
    """Stands in for `JITFunction.run`."""

    def __init__(self, recorder: Recorder, device: Device) -> None:
        self._recorder = recorder
        self._device = device
        self._compiler = Compiler(device)

    def install(self, choices: Choices) -> None:
        gpu.record_to(self._recorder)
        tuning = ExploringTuning(choices)
        JITFunction.run = lambda function, /, *args, **kwargs: self.run(function, *args, **kwargs)
        Autotuner.run = lambda tuner, /, *args, **kwargs: tuning.run(tuner, *args, **kwargs)

    def assume(self, text: str) -> None:
        self._recorder.tape.assumptions.append(f"the wrapper is told that {text}")

    def run(
        self, function: JITFunction, /, *args: Any, grid: Any, warmup: bool, **kwargs: Any
    ) -> KernelHandle:
        reached.note(function.__name__, Place(*get_jit_fn_file_line(function)))
        for hook in function.pre_run_hooks:
            hook(*args, **kwargs)
        with untraced():
            pointer_args = with_pointers(args, self._recorder.adopt)
            pointer_kwargs = {k: with_pointers(v, self._recorder.adopt) for k, v in kwargs.items()}
        plain = for_compiling(function, pointer_args, pointer_kwargs)
        compiled, signature = self._compiler.compile(function, *plain)
        self._check_threads(compiled)
        bound = _by_name(function, pointer_args, pointer_kwargs)
        values = [item for name, kind in signature.items() for item in flatten(bound[name], kind)]
        pointers = {i: v.allocation for i, v in enumerate(values) if isinstance(v, Pointer)}
        written = [pointers[i] for i in pointers if i in compiled.effects.writes]
        handle = KernelHandle(self, function, compiled)
        read = [pointers[i] for i in pointers if i in compiled.effects.reads]
        with untraced():
            handle.leaves_trace = any(
                a in read or a.uniform() is not Cell.UNWRITTEN for a in written
            )
        if warmup:
            return handle

        if callable(grid):
            grid = grid(_by_name(function, args, kwargs))
        extents = checked_grid(grid, self._device)
        arguments = [
            argument_json(*pair) for pair in zip(values, compiled.parameter_types, strict=True)
        ]
        for allocation in pointers.values():
            self._check_location(allocation)
        if 0 not in extents:  # Triton skips an empty grid
            step = {"grid": extents, **here().to_json(), "args": arguments}
            self._recorder.tape.launch(compiled.kernel, step, list(pointers.values()), written)
        return handle

    def _check_location(self, allocation: Allocation) -> None:
        if allocation.location is Location.HOST:
            raise TaskError(f"a kernel is given {allocation.name}, which is on the CPU")
        if allocation.location is Location.UNSTATED:
            note = f"the {allocation.name}, with no device=, is on the GPU"
            self._recorder.tape.assumptions.append(note)

    def _check_threads(self, compiled: Compiled) -> None:
        threads, limit = (
            compiled.options.num_warps * self._device.warp_size,
            self._device.threads_per_block,
        )
        if threads > limit:
            message = (
                f"{compiled.kernel.name} is launched with {threads} threads a program "
                f"(num_warps={compiled.options.num_warps}), "
                f"and the {self._device.name} allows {limit}"
            )
            raise CannotRunError(message, here(), skipped_by_autotuner=True)
