"""Each request's tokens, moved one place back in place, with a new last token."""

import torch
from _batches import offsets, spans
from sglang.kernels.ops.speculative.multi_layer_eagle import rotate_input_ids


def kernel(tokens, starts, new):
    rotate_input_ids(tokens, starts, starts.diff(), new)


def reference(tokens, starts, new):
    for span, token in zip(spans(starts), new, strict=True):
        tokens[span] = torch.cat([tokens[span], token[None]])[1:]


def inputs(LONG=6):
    tokens, new = torch.randperm(LONG + 4), 100 + torch.arange(3)
    return tokens, offsets([LONG, 0, 4]), new
