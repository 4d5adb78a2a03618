"""The prefill attention of deterministic inference, which reads all keys from the pool.

Grok sharpens the attention of a query at a position p past TEMPERATURE by log p / log TEMPERATURE.
"""

import math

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
    if temperature:
        requests = zip(q_starts.diff().tolist(), kv_starts.diff().tolist(), strict=True)
        positions = torch.cat([torch.arange(total - new, total) for new, total in requests])
        factors = positions.clamp(min=temperature).log2() / math.log2(temperature)
        q = (q * factors[:, None, None]).to(q.dtype)
    window = window and window + 1
    return pooled_attention(q, keys, values, q_starts, kv_starts, slots, scale, window=window)


def inputs(CACHED=5, NEW=3, QH=3, KH=1, D=16, WINDOW=0, TEMPERATURE=0):
    return *prefill_inputs([CACHED, 0], [NEW, 2], QH, KH, D, D), D**-0.5, WINDOW, TEMPERATURE
