"""Mamba 2's step sizes, and the running log of the decay in each chunk. Short chunks get zeros."""

import torch
import torch.nn.functional as F
from _batches import offsets, spans
from vllm.model_executor.layers.mamba.ops.ssd_chunk_state import _chunk_cumsum_fwd


def kernel(dt, A, size, starts, bias):
    return _chunk_cumsum_fwd(dt, A, size, starts, bias, dt_softplus=True)


def reference(dt, A, size, starts, bias):
    dt = F.softplus(dt + bias).T
    steps = torch.stack([F.pad(dt[:, s], (0, size - (s.stop - s.start))) for s in spans(starts)], 1)
    return (steps * A[:, None, None]).cumsum(-1), steps


def inputs(H=3, CHUNK=4):
    return torch.randn(CHUNK + 1, H), torch.randn(H), CHUNK, offsets([CHUNK, 1]), torch.randn(H)
