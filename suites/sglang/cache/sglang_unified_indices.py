"""Each request's cached slots followed by its new ones, for deterministic prefill."""

import torch
from _batches import offsets, spans
from sglang.kernels.ops.attention.extend_attention import build_unified_kv_indices


def kernel(cached_starts, cached, new_starts, new):
    lengths = new_starts.diff()
    return build_unified_kv_indices(cached_starts, cached, new_starts, lengths, new, len(lengths))


def reference(cached_starts, cached, new_starts, new):
    requests = zip(spans(cached_starts), spans(new_starts), strict=True)
    slots = torch.cat([torch.cat([cached[a], new[b]]) for a, b in requests])
    return (cached_starts + new_starts).long(), slots, cached_starts.diff()


def inputs(LONG=131):
    cached, new = torch.randperm(2 * LONG + 5).split([LONG + 2, LONG + 3])
    return offsets([LONG, 0, 2]), cached, offsets([1, LONG, 2]), new
