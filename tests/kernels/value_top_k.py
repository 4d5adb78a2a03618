"""proved: a router that masks each winner in turn, against `topk`."""

import torch
import triton
import triton.language as tl


@triton.jit
def _kernel(weights, experts, logits):
    i = tl.arange(0, 8)
    scores = tl.softmax(tl.load(logits + i))
    for k in tl.static_range(2):
        best, at = tl.max(scores, 0, return_indices=True)
        tl.store(weights + k, best)
        tl.store(experts + k, at)
        scores = tl.where(i == at, -float("inf"), scores)


def kernel(logits):
    weights, experts = logits.new_empty(2), logits.new_empty(2, dtype=torch.int32)
    _kernel[(1,)](weights, experts, logits)
    return weights, experts


def reference(logits):
    weights, experts = logits.softmax(0).topk(2)
    return weights, experts.int()


def inputs():
    return (torch.randn(8),)
