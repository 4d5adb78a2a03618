"""The prefill attention of deterministic inference, which reads all keys from the pool."""

import torch
from _prefill import pooled_attention, prefill_inputs
from sglang.kernels.ops.attention.extend_attention import extend_attention_fwd_unified


def kernel(q, keys, values, q_starts, kv_starts, slots, scale, window, temperature):
    out, new = torch.empty_like(q), q_starts.diff()
    batch = q_starts, kv_starts, slots, kv_starts.diff() - new, max(new.tolist())
    options = {"sliding_window_size": window or -1, "xai_temperature_len": temperature or -1}
    extend_attention_fwd_unified(q, out, keys, values, 1.0, 1.0, *batch, sm_scale=scale, **options)
    return out


def reference(q, keys, values, q_starts, kv_starts, slots, scale, window, temperature):
    options = {"window": window and window + 1, "temperature": temperature}
    return pooled_attention(q, keys, values, q_starts, kv_starts, slots, scale, **options)


def inputs(CACHED=5, NEW=3, QH=3, KH=1, D=16, WINDOW=0, TEMPERATURE=0):
    return *prefill_inputs([CACHED, 0], [NEW, 2], QH, KH, D, D), D**-0.5, WINDOW, TEMPERATURE
