"""Gated DeltaNet from its raw gates, over a few tokens of each request and a cache of states.

With PADDING the last request has no slot: it starts from zero, and its state is not kept.
"""

import torch
import torch.nn.functional as F
from _batches import ints, offsets, spans
from _recurrences import gated_delta_rule, l2_norm
from sglang.kernels.ops.attention.linear import fused_sigmoid_gating_recurrent


def kernel(q, k, v, a, b, log_rate, bias, scale, cache, slots, starts):
    return fused_sigmoid_gating_recurrent.fused_sigmoid_gating_delta_rule_update(
        log_rate,
        a,
        bias,
        1.0,
        20.0,
        q[None],
        k[None],
        v[None],
        b,
        cache,
        slots,
        scale,
        True,
        starts,
    )[0]


def reference(q, k, v, a, b, log_rate, bias, scale, cache, slots, starts):
    log_decay = (-log_rate.exp() * F.softplus(a + bias))[..., None]
    tokens, outputs = (l2_norm(q) * scale, l2_norm(k), v, log_decay, b.sigmoid()), []
    for slot, span in zip(slots.tolist(), spans(starts), strict=True):
        state = cache[slot] if slot >= 0 else torch.zeros_like(cache[0])
        out, states = gated_delta_rule(state, *(x[span] for x in tokens))
        if slot >= 0:
            cache[slot] = states[-1]
        outputs.append(out)
    return torch.cat(outputs)


def inputs(LONG=2, H=1, VH=2, K=3, V=5, PADDING=False):
    T = LONG + 1
    q, k, v = torch.randn(T, H, K), torch.randn(T, H, K), torch.randn(T, VH, V)
    gates = torch.randn(T, VH), torch.randn(T, VH), torch.randn(VH), torch.randn(VH)
    slots = ints([2, -1 if PADDING else 0])
    return q, k, v, *gates, 0.25, torch.randn(3, VH, V, K), slots, offsets([LONG, 1])
