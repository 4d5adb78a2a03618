"""A batch whose segments use a full-rank adapter, a smaller one, or none. One is empty."""

import torch
from _batches import ints, offsets, spans
from sglang.srt.lora.utils import LoRABatchInfo


def adapter_batch(long, rank, shuffled):
    """The batch, which has long + 3 tokens and 3 adapters."""
    lengths = [long, 0, 1, 2]
    return LoRABatchInfo(
        use_cuda_graph=False,
        bs=4,
        num_segments=4,
        seg_indptr=offsets(lengths),
        weight_indices=ints([2, 1, 0, 1]),
        lora_ranks=ints([0, rank // 2, rank]),
        scalings=torch.randn(3),
        max_len=max(long, 16),
        seg_lens=ints(lengths),
        permutation=torch.randperm(long + 3).to(torch.int32) if shuffled else None,
    )


def segments(batch):
    """The rows, the adapter and the rank of each segment that has an adapter."""
    order = batch.permutation
    if order is None:
        order = torch.arange(int(batch.seg_indptr[-1]))
    ranks = batch.lora_ranks.tolist()
    pairs = zip(spans(batch.seg_indptr), batch.weight_indices.tolist(), strict=True)
    return [(order[span], i, ranks[i]) for span, i in pairs if ranks[i] and len(order[span])]


def shrink(x, weights, batch, slices):
    """Each segment's product with its adapter's A, which holds that of each slice."""
    return [x[rows] @ weights[i, : slices * rank].T for rows, i, rank in segments(batch)]


def expand(x, weights, batch, out, starts):
    """Adds to each slice of the output the scaled product of its own part of x with its B."""
    for rows, i, rank in segments(batch):
        parts = x[rows].split(rank, -1)
        products = [parts[n] @ weights[i, span, :rank].T for n, span in enumerate(spans(starts))]
        out[rows] += torch.cat(products, -1) * batch.scalings[i]
