"""Attention within packed sequences, as for encoders and prompts with no cached prefix."""

import torch
from _attention import attend
from _batches import offsets, spans
from vllm.v1.attention.ops.triton_prefill_attention import context_attention_fwd


def kernel(q, k, v, starts, scale, causal, window, sinks):
    out, lengths = q.new_empty(q.shape), starts.diff()
    reach = window - 1 if window else None
    context_attention_fwd(
        q,
        k,
        v,
        out,
        starts[:-1],
        lengths,
        max(lengths.tolist()),
        causal,
        scale,
        reach,
        reach,
        sinks,
    )
    return out


def reference(q, k, v, starts, scale, causal, window, sinks):
    options = {"causal": causal, "window": window, "sinks": sinks}
    return torch.cat(
        [attend(q[s], k[s], v[s], scale, **options)[0] for s in spans(starts) if s.start < s.stop]
    )


def inputs(H=3, KH=1, D=12, LENGTH=5, CAUSAL=True, WINDOW=0, SINKS=False):
    q, k, v = torch.randn(LENGTH + 2, H + 2 * KH, D).split([H, KH, KH], 1)
    return q, k, v, offsets([2, 0, LENGTH]), 0.25, CAUSAL, WINDOW, torch.randn(H) if SINKS else None
