"""Mamba 2's scan in chunks, over packed sequences that start inside a chunk."""

import torch
from _batches import ints, offsets, spans
from _recurrences import selective_scan
from sglang.kernels.ops.mamba.triton_ops.ssd_combined import mamba_chunk_scan_combined

from lark_verify import floats


def kernel(x, dt, A, B, C, skip, starts, chunk):
    out = torch.empty_like(x)
    owners = ints([[i for i, n in enumerate(starts.diff().tolist()) for _ in range(n)]])
    batch = {"seq_idx": owners, "cu_seqlens": starts, "return_varlen_states": True}
    return out, mamba_chunk_scan_combined(x, dt, A, B, C, chunk, skip, out=out, **batch)


def reference(x, dt, A, B, C, skip, starts, chunk):
    empty, steps = x.new_zeros(*x.shape[2:], B.shape[-1]), dt[..., None]
    runs = [
        selective_scan(empty, x[0, s], steps[0, s], A[:, None, None], B[0, s], C[0, s])
        for s in spans(starts)
    ]
    out = torch.cat([y for y, _ in runs]) + skip[:, None] * x
    return out, torch.stack([states[-1] for _, states in runs])


def inputs(LONG=7, H=2, D=2, N=3, CHUNK=4):
    T = LONG + 3
    x, dt, A = torch.randn(1, T, H, D), floats((1, T, H), low=0), floats(H, high=0)
    B, C = (torch.randn(1, T, 1, N) for _ in range(2))
    return x, dt, A, B, C, torch.randn(H), offsets([3, LONG]), CHUNK
