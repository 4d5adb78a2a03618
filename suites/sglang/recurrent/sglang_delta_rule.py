"""The gated delta rule, token by token, over packed sequences. FRESH ones start from zero."""

import torch
from _batches import offsets, spans
from _recurrences import gated_delta_rule
from sglang.kernels.ops.attention.fla.fused_recurrent import fused_recurrent_gated_delta_rule


def kernel(q, k, v, log_decay, beta, scale, states, starts):
    batch = (x[None] for x in (q, k, v, log_decay, beta))
    out, last = fused_recurrent_gated_delta_rule(*batch, scale, states, True, starts)
    return out[0], last


def reference(q, k, v, log_decay, beta, scale, states, starts):
    if states is None:
        states = v.new_zeros(len(starts) - 1, *v.shape[1:], k.shape[-1])
    runs = [
        gated_delta_rule(state, q[s] * scale, k[s], v[s], log_decay[s, :, None], beta[s])
        for state, s in zip(states, spans(starts), strict=True)
    ]
    return torch.cat([out for out, _ in runs]), torch.stack([steps[-1] for _, steps in runs])


def inputs(LONG=3, H=1, VH=3, K=3, V=5, FRESH=False):
    T = LONG + 1
    q, k, v = torch.randn(T, H, K), torch.randn(T, H, K), torch.randn(T, VH, V)
    gates = torch.randn(T, VH), torch.randn(T, VH)
    states = None if FRESH else torch.randn(2, VH, V, K)
    return q, k, v, *gates, 0.25, states, offsets([LONG, 1])
