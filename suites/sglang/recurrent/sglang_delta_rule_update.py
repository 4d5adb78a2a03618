"""The gated delta rule over a cache of states. CHUNKED takes the kernels of prefill."""

import torch
from _batches import ints, offsets, spans
from _recurrences import gated_delta_rule
from sglang.kernels.ops.attention.fla.chunk import chunk_gated_delta_rule
from sglang.kernels.ops.attention.fla.fused_recurrent import fused_recurrent_gated_delta_rule_update

from lark_verify import floats


def kernel(q, k, v, log_decay, beta, scale, cache, slots, starts, chunked):
    arguments = *(x[None] for x in (q, k, v, log_decay, beta)), scale, cache, slots, starts
    if chunked:
        return chunk_gated_delta_rule(*arguments)[0][0]
    return fused_recurrent_gated_delta_rule_update(*arguments)[0]


def reference(q, k, v, log_decay, beta, scale, cache, slots, starts, chunked):
    outputs = []
    for slot, s in zip(slots.tolist(), spans(starts), strict=True):
        out, states = gated_delta_rule(
            cache[slot], q[s], k[s], v[s], log_decay[s, :, None], beta[s]
        )
        cache[slot] = states[-1]
        outputs.append(out * scale)
    return torch.cat(outputs).to(v.dtype)


def inputs(LONG=3, H=1, VH=2, K=3, V=5, CHUNKED=False):
    T = LONG + 1
    q, k, v = (torch.randn(T, *shape, dtype=torch.bfloat16) for shape in ((H, K), (H, K), (VH, V)))
    gates = floats((T, VH), high=0), floats((T, VH), low=0, high=1)
    return (
        q,
        k,
        v,
        *gates,
        0.25,
        torch.randn(3, VH, V, K),
        ints([2, 0]),
        offsets([LONG, 1]),
        CHUNKED,
    )
