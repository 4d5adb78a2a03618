"""The causal convolution of new tokens, in place, and the shift of its cache. Slot 0 is padding."""

import torch
import torch.nn.functional as F
from _batches import ints
from _recurrences import causal_conv
from vllm.model_executor.layers.mamba.ops.causal_conv1d import causal_conv1d_update


def kernel(x, cache, weight, bias, slots):
    causal_conv1d_update(x.mT, cache.mT, weight, bias, "silu", slots)


def reference(x, cache, weight, bias, slots):
    for tokens, slot in zip(x, slots.tolist(), strict=True):
        if slot:
            out = F.silu(causal_conv(tokens, cache[slot], weight, bias))
            cache[slot] = torch.cat([cache[slot], tokens])[len(tokens) :]
            tokens.copy_(out)


def inputs(T=1, D=3, WIDTH=4, SLOTS=4):
    cache = torch.randn(SLOTS, WIDTH - 1, D)
    return torch.randn(3, T, D), cache, torch.randn(D, WIDTH), torch.randn(D), ints([3, 0, 1])
