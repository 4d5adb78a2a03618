"""Mamba's causal convolution for a few new tokens of each request. The last request is padding."""

import torch
import torch.nn.functional as F
from _batches import ints
from _recurrences import causal_conv
from sglang.kernels.ops.mamba.causal_conv1d_triton import causal_conv1d_update


def kernel(x, weight, bias, cache, slots):
    return causal_conv1d_update(x.mT, cache, weight, bias, "silu", conv_state_indices=slots).mT[:-1]


def reference(x, weight, bias, cache, slots):
    outputs = []
    for tokens, slot in zip(x[:-1], slots[:-1].tolist(), strict=True):
        outputs.append(F.silu(causal_conv(tokens, cache[slot].T, weight, bias)))
        cache[slot] = torch.cat([cache[slot].T, tokens])[len(tokens) :].T
    return torch.stack(outputs)


def inputs(T=1, C=3, WIDTH=4):
    x, weight, cache = torch.randn(3, T, C), torch.randn(C, WIDTH), torch.randn(4, C, WIDTH - 1)
    return x, weight, torch.randn(C), cache, ints([3, 1, -1])
