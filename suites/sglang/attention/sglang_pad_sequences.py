"""Packed sequences, padded with zeros to one length, and the mask of their tokens."""

import torch
import torch.nn.functional as F
from _batches import offsets, spans
from sglang.kernels.ops.attention.pad import pad_sequence_with_mask


def kernel(x, starts, width):
    return pad_sequence_with_mask(x, starts[:-1], starts.diff(), width)[1:]


def reference(x, starts, width):
    padded = [F.pad(x[span], (0, 0, 0, width - len(x[span]))) for span in spans(starts)]
    return torch.stack(padded), (torch.arange(width) < starts.diff()[:, None]).flatten()


def inputs(LONG=5, N=12):
    return torch.randn(LONG + 2, N), offsets([2, 0, LONG]), LONG
