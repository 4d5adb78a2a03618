"""Each scheduled token's position, and each sequence's new length. Padding gets length 0."""

import torch
from _batches import ints, offsets, spans
from vllm.v1.worker.gpu.input_batch import prepare_pos_seq_lens


def kernel(requests, starts, computed, positions, lengths):
    prepare_pos_seq_lens(requests, starts, computed, positions, lengths)


def reference(requests, starts, computed, positions, lengths):
    lengths.zero_()
    lengths[: len(requests)] = computed[requests] + starts.diff()
    for span, done in zip(spans(starts), computed[requests], strict=True):
        positions[span] = done + torch.arange(span.stop - span.start)


def inputs(LONGEST=5):
    outputs = torch.empty(LONGEST + 1, dtype=torch.int64), torch.empty(6, dtype=torch.int32)
    return torch.tensor([3, 0, 1]), offsets([1, LONGEST, 0]), ints([0, 4, 9, 17]), *outputs
