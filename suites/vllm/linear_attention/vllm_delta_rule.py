"""The gated delta rule on drafts: it resumes at the last accepted one, and keeps each state."""

import torch
from _batches import ints, offsets, spans
from _recurrences import gated_delta_rule, l2_norm
from vllm.third_party.flash_linear_attention.ops.fused_recurrent import (
    fused_recurrent_gated_delta_rule,
)


def kernel(q, k, v, log_decay, beta, scale, states, starts, slots, accepted, normalise):
    tokens = (x[None] for x in (q, k, v, log_decay, beta))
    # Slot 0 is padding, whose output is not used.
    real = slots[:, 0].repeat_interleave(starts.diff()).nonzero()[:, 0]
    return fused_recurrent_gated_delta_rule(
        *tokens, scale, states, True, starts, slots, accepted, normalise
    )[0][0, real]


def reference(q, k, v, log_decay, beta, scale, states, starts, slots, accepted, normalise):
    if normalise:
        q, k = l2_norm(q), l2_norm(k)
    outputs = []
    for s, own, count in zip(spans(starts), slots, accepted.tolist(), strict=True):
        if not own[0]:
            continue
        state = states[int(own[count - 1])]
        out, after = gated_delta_rule(
            state, q[s] * scale, k[s], v[s], log_decay[s, :, None], beta[s]
        )
        states[own[: len(after)]] = after
        outputs.append(out)
    return torch.cat(outputs)


def inputs(H=1, HV=2, K=3, V=3, NORMALISE=True, PADDED=False):
    tokens = (
        torch.randn(3, H, K),
        torch.randn(3, H, K),
        torch.randn(3, HV, V),
        torch.randn(3, HV),
        torch.randn(3, HV),
    )
    return (
        *tokens,
        0.5,
        torch.randn(5, HV, V, K),
        offsets([2, 1]),
        ints([[0, 0] if PADDED else [4, 1], [2, 3]]),
        ints([2, 1]),
        NORMALISE,
    )
