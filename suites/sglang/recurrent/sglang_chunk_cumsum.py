"""The sums of gates from the start of each chunk, or with REVERSE from its end.

With FEATURES, each head has several gates.
"""

import torch
from _batches import chunks, offsets
from sglang.kernels.ops.attention.fla.cumsum import chunk_local_cumsum


def kernel(gates, size, starts, reverse):
    return chunk_local_cumsum(gates, size, reverse, cu_seqlens=starts)


def reference(gates, size, starts, reverse):
    parts = [gates[:, chunk] for chunk in chunks(starts, size)]
    return torch.cat([x.flip(1).cumsum(1).flip(1) if reverse else x.cumsum(1) for x in parts], 1)


def inputs(LONG=19, H=2, FEATURES=0, REVERSE=False):
    shape = (H, FEATURES) if FEATURES else (H,)
    return torch.randn(1, LONG + 2, *shape), 16, offsets([LONG, 2]), REVERSE
