"""SGLang's Mamba convolution on each sequence's next tokens, in place. A slot of -1 is padding."""

import torch
from _meanings import causal_conv
from sglang.kernels.ops.mamba.causal_conv1d import causal_conv1d_update


def kernel(x, states, weight, bias, slots):
    causal_conv1d_update(x, states, weight, bias, True, None, slots, -1)


def reference(x, states, weight, bias, slots):
    for part, slot in zip(x, slots.tolist(), strict=True):
        if slot >= 0:
            part[:], states[slot] = causal_conv(states[slot], part, weight, bias)


def inputs(C=66, W=4, L=1, SLOTS=4, dtype=torch.bfloat16):
    shapes = (3, C, L), (SLOTS, C, W - 1), (C, W), (C,)
    slots = torch.tensor([SLOTS - 1, -1, 1], dtype=torch.int32)
    return *(torch.randn(shape, dtype=dtype) for shape in shapes), slots
