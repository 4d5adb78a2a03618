"""Shows the recorder each launch before it runs."""

from __future__ import annotations

import atexit
import functools
import importlib
import os
import sys
import threading
from typing import Any

from lark_record.spool import Spool

_OWN_NAMESPACES = {"aten", "prim", "prims", "profiler", "quantized", "inductor", "symm_mem"}
_PYTHON_KERNELS = ("CUDA", "CompositeExplicitAutograd", "CompositeImplicitAutograd", "")
# Packages that launch kernels where no hook can see it.
_UNSEEN = {"tvm_ffi": "tvm-ffi", "cutlass": "CuTe DSL", "tilelang": "TileLang", "cupy": "CuPy"}
_UNSEEN["torch._inductor.runtime.triton_heuristics"] = "torch.compile"


class _Thread(threading.local):
    is_quiet = False  # within an autotuner's trial, or a call that has been seen


class Hooks:
    def __init__(self, folder: str, has_stand_in: bool) -> None:
        self._spool = Spool(folder)
        self._thread = _Thread()
        self._hooked: set[str] = set()
        self.stand_in: Any = None
        self._is_compiled = functools.cache(self._find_compiled)
        if has_stand_in:
            sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
            from lark_record.stand_in.machine import Machine

            self.stand_in = Machine(self._spool)
        atexit.register(self._note_unseen)

    @functools.cached_property
    def _recorder(self) -> Any:
        from lark_record.recorder import Recorder

        return Recorder(self._spool, self.stand_in.check if self.stand_in else lambda task: None)

    def install(self) -> None:
        """For those of the two packages that have been imported."""
        for package, hook in (("torch", self._hook_ops), ("triton", self._hook_triton)):
            if package in sys.modules and package not in self._hooked:
                self._hooked.add(package)
                hook()

    def _note_unseen(self) -> None:
        for module, name in _UNSEEN.items():
            if module in sys.modules:
                self._spool.count("unseen", name)

    def _quietly(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        before, self._thread.is_quiet = self._thread.is_quiet, True
        try:
            return function(*args, **kwargs)
        finally:
            self._thread.is_quiet = before

    def _hook_triton(self) -> None:
        runtime = sys.modules["triton"].runtime
        self._hook_run(runtime.JITFunction)
        if self.stand_in or os.environ.get("TRITON_INTERPRET", "0") != "0":
            self._hook_interpreter()
        else:
            self._hook_interpreter_later()
        bench = runtime.Autotuner._bench
        runtime.Autotuner._bench = lambda *args, **kwargs: self._quietly(bench, *args, **kwargs)
        compiled = sys.modules["triton"].compiler.CompiledKernel
        launcher_of = compiled.__getitem__

        def counting_launcher(kernel: Any, grid: Any) -> Any:
            self._recorder.skip(kernel.name, "it is launched through its compiled binary")
            return launcher_of(kernel, grid)

        compiled.__getitem__ = counting_launcher

    def _hook_interpreter(self) -> None:
        self._hook_run(importlib.import_module("triton.runtime.interpreter").InterpretedFunction)

    def _hook_interpreter_later(self) -> None:
        """A program may set TRITON_INTERPRET after the import. A launch begins with `[grid]`."""
        interface = sys.modules["triton"].runtime.KernelInterface
        with_grid = interface.__getitem__

        def hooking(kernel: Any, grid: Any) -> Any:
            if "triton.runtime.interpreter" in sys.modules:
                interface.__getitem__ = with_grid
                self._hook_interpreter()
            return with_grid(kernel, grid)

        interface.__getitem__ = hooking

    def _hook_run(self, kind: Any) -> None:
        run = kind.run

        @functools.wraps(run)
        def recording_run(kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
            if not kwargs.get("warmup") and not self._thread.is_quiet and "torch" in sys.modules:
                from lark_record.launch import Launch

                rest = {key: kwargs[key] for key in kwargs if key not in ("grid", "warmup")}
                describe = functools.partial(
                    Launch.of_kernel, kernel, kwargs.get("grid"), args, rest
                )
                self._recorder.see(kernel.fn.__name__, describe)
            return run(kernel, *args, **kwargs)

        kind.run = recording_run

    def _find_compiled(self, name: str) -> bool:
        """Whether `namespace::op` is C++ from outside PyTorch. Python's is followed instead."""
        namespace, _, op = name.partition("::")
        if namespace in _OWN_NAMESPACES or "c10d" in namespace:
            return False
        if self.stand_in:
            return bool(self.stand_in.is_compiled(name))
        keys = (key.split("/") for key in list(sys.modules["torch"].library._impls))
        return not any(
            (key[0], key[1].partition(".")[0]) == (namespace, op) and key[2] in _PYTHON_KERNELS
            for key in keys
        )

    def _hook_ops(self) -> None:
        ops = sys.modules["torch"]._ops
        self._hook_call(ops.OpOverload, "overloadpacket")
        self._hook_call(ops.OpOverloadPacket, None)

    def _hook_call(self, kind: Any, to_packet: str | None) -> None:
        call = kind.__call__

        @functools.wraps(call)
        def recording_call(op: Any, /, *args: Any, **kwargs: Any) -> Any:
            name = (getattr(op, to_packet) if to_packet else op)._qualified_op_name
            if self._thread.is_quiet or not self._is_compiled(name):
                return call(op, *args, **kwargs)
            from lark_record.launch import Launch, tensors_in

            describe = functools.partial(Launch.of_op, op, args, kwargs)
            if self.stand_in or any(t.is_cuda for t in tensors_in([*args, *kwargs.values()])):
                self._quietly(self._recorder.see, f"torch.ops.{name.replace('::', '.')}", describe)
            if self.stand_in:
                return self.stand_in.pass_over(describe())
            return self._quietly(call, op, *args, **kwargs)

        kind.__call__ = recording_call
