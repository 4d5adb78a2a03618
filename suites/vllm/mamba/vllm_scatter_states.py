"""Each sequence's final state goes to its slot, and all other slots must stay."""

import torch
from vllm.model_executor.layers.mamba.ops.scatter_states import scatter_states


def kernel(states, final, slots):
    scatter_states(states, final, slots)


def reference(states, final, slots):
    states[slots] = final


def inputs(B=3, SLOTS=4, N=24):
    slots = SLOTS - 1 - torch.arange(B, dtype=torch.int32)
    return torch.randn(SLOTS, N + 8)[:, :N], torch.randn(B, N), slots
