"""One step of Gated DeltaNet, or with KDA of Kimi's form, whose keys' features each have a decay.

It starts from the packed projection and the raw gates. A padding request gives zeros.
"""

import torch
import torch.nn.functional as F
from _batches import ints
from _recurrences import gated_delta_rule, l2_norm
from sglang.kernels.ops.attention.fla import fused_recurrent


def kernel(qkv, a, b, log_rate, bias, scale, cache, slots):
    out = qkv.new_empty(len(qkv), 1, *cache.shape[1:3])
    step = (
        fused_recurrent.fused_recurrent_gated_delta_rule_packed_decode
        if a.shape == b.shape
        else fused_recurrent.fused_recurrent_kda_packed_decode
    )
    step(qkv, a, b, log_rate, bias, scale, cache, out, slots, True)
    return out


def reference(qkv, a, b, log_rate, bias, scale, cache, slots):
    VH, V, K = cache.shape[1:]
    q, k = l2_norm(qkv[:, None, : -VH * V].unflatten(-1, (2, -1, K))).unbind(2)
    v = qkv[:, None, -VH * V :].unflatten(-1, (VH, V))
    log_decay = -log_rate.exp()[:, None] * F.softplus(a + bias).view(len(a), 1, VH, -1)
    out, beta = torch.zeros_like(v), b.sigmoid()[:, None]
    for i, slot in enumerate(slots.tolist()):
        if slot >= 0:
            y, states = gated_delta_rule(cache[slot], q[i], k[i], v[i], log_decay[i], beta[i])
            out[i], cache[slot] = y * scale, states[-1]
    return out


def inputs(H=2, VH=4, K=3, V=5, KDA=False):
    qkv, decays = torch.randn(3, 2 * H * K + VH * V), VH * K if KDA else VH
    gates = torch.randn(3, decays), torch.randn(3, VH), torch.randn(VH), torch.randn(decays)
    return qkv, *gates, 0.25, torch.randn(3, VH, V, K), ints([2, -1, 0])
