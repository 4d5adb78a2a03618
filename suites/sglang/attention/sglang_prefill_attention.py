"""Attention within packed sequences that have no cache, as in vision encoders."""

import torch
from _attention import attend
from _batches import offsets, spans
from sglang.kernels.ops.attention.prefill_attention import context_attention_fwd


def kernel(q, k, v, starts, causal):
    out, lengths = torch.empty_like(q), starts.diff()
    context_attention_fwd(q, k, v, out, starts, lengths, max(lengths.tolist()), causal)
    return out


def reference(q, k, v, starts, causal):
    scale = q.shape[-1] ** -0.5
    return torch.cat([attend(q[s], k[s], v[s], scale, causal=causal)[0] for s in spans(starts)])


def inputs(LONG=5, QH=2, KH=1, D=12, CAUSAL=True):
    q, k, v = (torch.randn(LONG + 2, heads, D, dtype=torch.bfloat16) for heads in (QH, KH, KH))
    return q, k, v, offsets([LONG, 2]), CAUSAL
