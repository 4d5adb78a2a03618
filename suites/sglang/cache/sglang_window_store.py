"""The scaled store into a sliding window's fp8 cache. A slot outside the window maps to -1."""

import torch
from _quantisation import FP8
from sglang.kernels.ops.kvcache.cache_ops import launch_reshape_and_cache_flash

from lark_verify import floats


def kernel(new, caches, slots, window_slots, scales):
    launch_reshape_and_cache_flash(*new, *caches, slots, window_slots, *scales)


def reference(new, caches, slots, window_slots, scales):
    slots = window_slots[slots]
    kept = slots >= 0
    for x, cache, scale in zip(new, caches, scales, strict=True):
        cache.flatten(0, 1)[slots[kept]] = (x[kept] / scale).to(FP8)


def inputs(H=2, D=6):
    new = torch.randn(3, 2 * H, D, dtype=torch.bfloat16).chunk(2, 1)
    caches = [torch.randn(2, 2, H, D).to(FP8) for _ in new]
    scales = [floats(1, low=2**-10) for _ in new]
    return new, caches, torch.tensor([4, 0, 2]), torch.tensor([-1, 0, 1, -1, 3]), scales
