"""SGLang's split decode attention over a token pool: an online softmax per split, then a merge.

With 133 keys the first split has 96, in two blocks of up to 64, and the second has 37. The other
request is so short that its second split is empty.
"""

import torch
from sglang.kernels.ops.attention.decode_attention import decode_attention_fwd


def kernel(q, keys, values, indptr, slots, splits, scale):
    B, H, D = q.shape
    out = torch.empty_like(q)
    partial = torch.empty(B, H, splits, D, device=q.device)
    partial_lse = torch.empty(B, H, splits, device=q.device)
    splits_of = torch.full((B,), splits, dtype=torch.int32, device=q.device)
    decode_attention_fwd(
        q,
        keys,
        values,
        out,
        indptr,
        slots,
        partial,
        partial_lse,
        splits_of,
        splits,
        scale,
        1.0,
        1.0,
    )
    return out


def reference(q, keys, values, indptr, slots, splits, scale):
    outputs = []
    for query, own in zip(q, slots.split(indptr.diff().tolist()), strict=True):
        scores = torch.einsum("hd,nhd->hn", query, keys[own]) * scale
        outputs.append(torch.einsum("hn,nhd->hd", scores.softmax(-1), values[own]))
    return torch.stack(outputs)


def inputs(LONG=133, SHORT=5, H=1, D=64, SPLITS=2, dtype=torch.bfloat16):
    pool = LONG + SHORT + 6
    keys, values = (torch.randn(pool, H, D, dtype=dtype) for _ in range(2))
    indptr = torch.tensor([0, LONG, LONG + SHORT], dtype=torch.int32)
    slots = torch.randperm(pool)[: LONG + SHORT]
    return torch.randn(2, H, D, dtype=dtype), keys, values, indptr, slots, SPLITS, D**-0.5
