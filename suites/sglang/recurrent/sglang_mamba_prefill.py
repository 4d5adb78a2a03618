"""Mamba 2's scan in chunks, over packed sequences that start inside a chunk.

With CONTINUED they start from saved states, and with BIAS a step is softplus(dt + bias).
"""

import torch
import torch.nn.functional as F
from _batches import ints, offsets, spans
from _recurrences import selective_scan
from sglang.kernels.ops.mamba.triton_ops.ssd_combined import mamba_chunk_scan_combined

from lark_verify import floats


def kernel(x, dt, A, B, C, skip, starts, chunk, bias, initial):
    out = torch.empty_like(x)
    owners = ints([[i for i, n in enumerate(starts.diff().tolist()) for _ in range(n)]])
    batch = {"seq_idx": owners, "cu_seqlens": starts, "return_varlen_states": True}
    if bias is not None:
        batch |= {"dt_bias": bias, "dt_softplus": True}
    if initial is not None:
        cuts = ints(sorted({*range(0, x.shape[1], chunk), *starts[:-1].tolist()}))
        batch |= {"chunk_indices": cuts // chunk, "chunk_offsets": cuts % chunk}
        batch |= {"initial_states": initial}
    return out, mamba_chunk_scan_combined(x, dt, A, B, C, chunk, skip, out=out, **batch)


def reference(x, dt, A, B, C, skip, starts, chunk, bias, initial):
    steps = (dt if bias is None else F.softplus(dt + bias))[..., None]
    if initial is None:
        initial = [x.new_zeros(*x.shape[2:], B.shape[-1])] * (len(starts) - 1)
    runs = [
        selective_scan(state, x[0, s], steps[0, s], A[:, None, None], B[0, s], C[0, s])
        for state, s in zip(initial, spans(starts), strict=True)
    ]
    out = torch.cat([y for y, _ in runs]) + skip[:, None] * x
    return out, torch.stack([states[-1] for _, states in runs])


def inputs(LONG=7, H=2, D=2, N=3, CHUNK=4, GROUPS=1, BIAS=False, CONTINUED=False):
    T = LONG + 3
    x, dt, A = torch.randn(1, T, H, D), floats((1, T, H), low=0), floats(H, high=0)
    B, C = (torch.randn(1, T, GROUPS, N) for _ in range(2))
    bias, initial = torch.randn(H) if BIAS else None, torch.randn(2, H, D, N) if CONTINUED else None
    return x, dt, A, B, C, torch.randn(H), offsets([3, LONG]), CHUNK, bias, initial
