"""The causal convolution of packed prompts, each after its cached tokens or after zeros."""

import torch
import torch.nn.functional as F
from _batches import ints, offsets, spans
from _recurrences import causal_conv
from vllm.model_executor.layers.mamba.ops.causal_conv1d import causal_conv1d_fn


def kernel(x, weight, bias, cache, starts, slots, resumed):
    return causal_conv1d_fn(x.T, weight, bias, cache.mT, starts, slots, resumed).T


def reference(x, weight, bias, cache, starts, slots, resumed):
    outputs = []
    for span, slot, resumes in zip(spans(starts), slots.tolist(), resumed.tolist(), strict=True):
        history = cache[slot] if resumes else torch.zeros_like(cache[slot])
        outputs.append(F.silu(causal_conv(x[span], history, weight, bias)))
        cache[slot] = torch.cat([history, x[span]])[-len(history) :]
    return torch.cat(outputs)


def inputs(D=3, WIDTH=4, LONGEST=10):
    batch = offsets([2, LONGEST, 1]), ints([3, 1, 4]), torch.tensor([True, True, False])
    return (
        torch.randn(LONGEST + 3, D),
        torch.randn(D, WIDTH),
        torch.randn(D),
        torch.randn(5, WIDTH - 1, D),
        *batch,
    )
