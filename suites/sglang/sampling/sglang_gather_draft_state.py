"""The rows of a batch in the draft model's buffers. With N = 0, it keeps no hidden states."""

import torch
from sglang.kernels.ops.speculative.gather_spec_extras import gather_spec_extras


def kernel(rows, buffers):
    return gather_spec_extras(rows, *buffers)


def reference(rows, buffers):
    return [None if buffer is None else buffer[rows] for buffer in buffers]


def inputs(TOP=3, N=1030):
    drafts, tokens = torch.randint(100, (3, TOP)), torch.randint(100, (3,))
    return torch.tensor([2, 0]), [
        torch.randn(3, TOP),
        drafts,
        tokens,
        torch.randn(3, N) if N else None,
    ]
