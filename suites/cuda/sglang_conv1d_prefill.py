"""SGLang's Mamba convolution over packed sequences, in place. A slot of -1 is padding."""

import torch
from _meanings import causal_conv
from sglang.kernels.ops.mamba.causal_conv1d import causal_conv1d_fwd


def kernel(x, weight, bias, states, ends, slots, resumes):
    causal_conv1d_fwd(x, weight, bias, states, ends, slots, resumes, True, -1)


def reference(x, weight, bias, states, ends, slots, resumes):
    sequences = x.split(ends.diff().tolist(), -1)
    for part, slot, resume in zip(sequences, slots.tolist(), resumes.tolist(), strict=True):
        if slot >= 0:
            history = states[slot] if resume else torch.zeros_like(states[slot])
            part[:], states[slot] = causal_conv(history, part, weight, bias)


def inputs(C=2, W=4, L=10, dtype=torch.bfloat16):
    ends = torch.tensor([0, L, 1, 2]).cumsum(0).int()
    shapes = (C, L + 3), (C, W), (C,), (3, C, W - 1)
    slots, resumes = torch.tensor([2, -1, 0]).int(), torch.tensor([False, False, True])
    return *(torch.randn(shape, dtype=dtype) for shape in shapes), ends, slots, resumes
