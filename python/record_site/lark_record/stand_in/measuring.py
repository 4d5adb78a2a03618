"""Lets a program that measures the GPU go on. Its figures mean nothing."""

from collections.abc import Callable
from typing import Any

import torch
import triton

from lark_verify.tensors import streams

_MILLISECONDS = 1.0


def _bench(
    fn: Callable[[], Any],
    warmup: float = 0,
    rep: float = 0,
    grad_to_none: Any = None,
    quantiles: Any = None,
    return_mode: str = "mean",
) -> Any:
    """One call shows its launches."""
    fn()
    return triton.testing._summarize_statistics([_MILLISECONDS], quantiles, return_mode)


def install() -> None:
    triton.testing.do_bench = _bench
    triton.testing.do_bench_cudagraph = lambda fn, *args, **kwargs: _bench(fn, 0, *args, **kwargs)
    triton.runtime.driver.active.get_benchmarker = lambda: _bench
    event: Any = streams.Event
    event.elapsed_time = lambda start, end: _MILLISECONDS
    event.query = lambda _: True
    for name in ("peak_memory_stats", "accumulated_memory_stats", "max_memory_allocated"):
        setattr(torch.cuda, f"reset_{name}", lambda device=None: None)
