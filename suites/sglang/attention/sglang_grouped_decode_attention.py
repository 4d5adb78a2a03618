"""Split decode attention where query heads share a KV head. With MLA, V is the start of K."""

import torch
from _prefill import pooled_attention, prefill_inputs
from sglang.kernels.ops.attention.decode_attention import decode_attention_fwd


def kernel(q, keys, values, q_starts, kv_starts, slots, scale, cap, sinks, page, mla):
    (B, H, _), D, splits = q.shape, values.shape[-1], 2
    out, parts, lse = q.new_empty(B, H, D), torch.empty(B, H, splits, D), torch.empty(B, H, splits)
    batch = kv_starts, slots, parts, lse, torch.full((B,), splits, dtype=torch.int32), splits
    options = {"logit_cap": cap, "sinks": sinks, "page_size": page, "has_mla": mla}
    decode_attention_fwd(q, keys, values, out, *batch, scale, 1.0, 1.0, **options)
    return out


def reference(q, keys, values, q_starts, kv_starts, slots, scale, cap, sinks, page, mla):
    return pooled_attention(
        q, keys, values, q_starts, kv_starts, slots, scale, cap=cap, sinks=sinks
    )


def inputs(LONG=35, QH=6, KH=2, D=16, DV=16, CAP=0.0, SINKS=False, PAGE=1, MLA=False):
    q, keys, values, *batch = prefill_inputs([LONG, 2], [1, 1], QH, KH, D, DV)
    sinks = torch.randn(QH) if SINKS else None
    return q, keys, keys[..., :DV] if MLA else values, *batch, D**-0.5, CAP, sinks, PAGE, MLA
