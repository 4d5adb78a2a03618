"""The request that each token of a packed batch belongs to. Padding gets request 0."""

import torch
from _batches import offsets, spans
from vllm.v1.attention.ops.metadata import compute_token_to_req_indices


def kernel(starts, out):
    compute_token_to_req_indices(starts, out, int(starts[-1]), len(out))


def reference(starts, out):
    out.zero_()
    for request, span in enumerate(spans(starts)):
        out[span] = request


def inputs(LONGEST=5, PADDING=2):
    starts = offsets([1, 0, LONGEST, 2, 0])
    return starts, torch.empty(LONGEST + 3 + PADDING, dtype=torch.int32)
