"""The FlashInfer backend's merge of two attention states, whose log-sum-exps are in base 2.

With this many heads it takes SGLang's Triton kernel in place of FlashInfer's.
"""

import torch
from sglang.srt.layers.attention.flashinfer_backend import _safe_merge_state


def kernel(new, new_lse, cached, cached_lse):
    return _safe_merge_state(new, new_lse, cached, cached_lse)[0]


def reference(new, new_lse, cached, cached_lse):
    a, b = new_lse.exp2()[..., None], cached_lse.exp2()[..., None]
    return ((a * new + b * cached) / (a + b)).to(new.dtype)


def inputs(T=1, H=96, D=128):
    new, cached = (torch.randn(T, H, D, dtype=torch.bfloat16) for _ in range(2))
    return new, torch.randn(T, H), cached, torch.randn(T, H)
