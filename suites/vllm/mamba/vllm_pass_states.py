"""The state after each chunk: the one before it, decayed, plus the chunk's own."""

import torch
from _batches import ints
from vllm.model_executor.layers.mamba.ops.ssd_state_passing import _state_passing_fwd


def kernel(own, log_decay, last_chunks, initial):
    return _state_passing_fwd(own, log_decay, last_chunks, initial)


def reference(own, log_decay, last_chunks, initial):
    after = []
    for sequence, last in enumerate(last_chunks.tolist()):
        state = 0 if initial is None else initial[sequence]
        for chunk in range(len(after), last + 1):
            state = log_decay[:, chunk, -1:].exp() * state + own[chunk]
            after.append(state)
    return torch.stack(after)


def inputs(H=2, N=6, RESUMED=True):
    return (
        torch.randn(3, H, N),
        torch.randn(H, 3, 4),
        ints([1, 2]),
        torch.randn(2, H, N) if RESUMED else None,
    )
