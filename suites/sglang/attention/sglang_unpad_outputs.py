"""The attention outputs of each request's accepted tokens, packed."""

import torch
from _batches import offsets
from sglang.kernels.ops.attention.pad import unpad_draft_extend_output


def kernel(padded, starts):
    return unpad_draft_extend_output(padded, starts, starts.diff(), int(starts[-1]))


def reference(padded, starts):
    return torch.cat([row[:n] for row, n in zip(padded, starts.diff().tolist(), strict=True)])


def inputs(H=3, D=72):
    return torch.randn(3, 2, H, D), offsets([2, 0, 1])
