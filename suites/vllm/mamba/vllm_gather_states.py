"""Each sequence's cached state, or zeros if it has none."""

import torch
from vllm.model_executor.layers.mamba.ops.gather_initial_states import gather_initial_states


def kernel(states, slots, resumed):
    return gather_initial_states(states, slots, resumed)


def reference(states, slots, resumed):
    return states[slots].masked_fill(~resumed[:, None], 0)


def inputs(B=3, SLOTS=4, N=24):
    slots = SLOTS - 1 - torch.arange(B, dtype=torch.int32)
    return torch.randn(SLOTS, N + 8)[:, :N], slots, torch.arange(B) % 3 != 1
