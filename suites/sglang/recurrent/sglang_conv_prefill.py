"""Mamba's causal convolution over packed sequences, some shorter than the history that it keeps."""

import torch
import torch.nn.functional as F
from _batches import ints, offsets, spans
from _recurrences import causal_conv
from sglang.kernels.ops.mamba.causal_conv1d_triton import causal_conv1d_fn


def kernel(x, weight, bias, cache, starts, slots, resumed):
    lengths = starts.diff().tolist()
    return causal_conv1d_fn(x.T, weight, bias, cache, starts, lengths, slots, resumed).T


def reference(x, weight, bias, cache, starts, slots, resumed):
    outputs = []
    for span, slot, resume in zip(spans(starts), slots.tolist(), resumed.tolist(), strict=True):
        history = cache[slot].T if resume else torch.zeros_like(cache[slot].T)
        outputs.append(F.silu(causal_conv(x[span], history, weight, bias)))
        cache[slot] = torch.cat([history, x[span]])[-len(history) :].T
    return torch.cat(outputs)


def inputs(LONG=18, C=3, WIDTH=4):
    x, weight, cache = torch.randn(LONG + 3, C), torch.randn(C, WIDTH), torch.randn(4, C, WIDTH - 1)
    batch = offsets([LONG, 1, 2]), ints([3, 0, 2]), torch.tensor([True, True, False])
    return x, weight, torch.randn(C), cache, *batch
