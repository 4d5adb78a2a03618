"""How many of each sequence's tokens a rank holds, when runs of tokens are dealt out in turn."""

import torch
from _batches import ints
from vllm.v1.worker.gpu.cp_utils import prepare_dcp_local_seq_lens


def kernel(out, lengths, ranks, rank, run):
    prepare_dcp_local_seq_lens(out, lengths, len(lengths), ranks, rank, run)


def reference(out, lengths, ranks, rank, run):
    out.zero_()
    for i, length in enumerate(lengths.tolist()):
        out[i] = sum(token // run % ranks == rank for token in range(length))


def inputs(RANKS=3, RANK=1, RUN=4):
    return torch.empty(8, dtype=torch.int32), ints([0, 1, 5, 8, 12, 31]), RANKS, RANK, RUN
