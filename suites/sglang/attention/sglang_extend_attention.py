"""Prefill attention over a cached prefix and the new tokens. A query sees WINDOW earlier keys."""

import torch
from _batches import spans
from _prefill import pooled_attention, prefill_inputs
from sglang.kernels.ops.attention.extend_attention import extend_attention_fwd


def kernel(q, keys, values, q_starts, kv_starts, slots, scale, window, cap, sinks, temperature):
    lengths = q_starts.diff().tolist()
    own = [slots[span] for span in spans(kv_starts)]
    cached = torch.cat([s[:-n] for s, n in zip(own, lengths, strict=True)])
    new = torch.cat([s[-n:] for s, n in zip(own, lengths, strict=True)])
    out = q.new_empty(*q.shape[:2], values.shape[-1])
    tensors = q, keys[new], values[new], out, keys, values, q_starts, kv_starts - q_starts, cached
    options = {"logit_cap": cap, "sliding_window_size": window or -1, "sinks": sinks}
    options["xai_temperature_len"] = temperature or -1
    extend_attention_fwd(*tensors, None, True, None, max(lengths), 1.0, 1.0, scale, **options)
    return out


def reference(q, keys, values, q_starts, kv_starts, slots, scale, window, cap, sinks, temperature):
    options = {
        "window": window and window + 1,
        "cap": cap,
        "sinks": sinks,
        "temperature": temperature,
    }
    return pooled_attention(q, keys, values, q_starts, kv_starts, slots, scale, **options)


def inputs(CACHED=5, NEW=3, QH=3, KH=1, D=16, DV=16, WINDOW=0, CAP=0.0, SINKS=False, TEMPERATURE=0):
    batch = prefill_inputs([CACHED, 0], [NEW, 2], QH, KH, D, DV)
    return *batch, D**-0.5, WINDOW, CAP, torch.randn(QH) if SINKS else None, TEMPERATURE
