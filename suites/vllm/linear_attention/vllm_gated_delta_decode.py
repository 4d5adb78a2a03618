"""A gated delta net's decode step with its gates, from a packed projection or from q, k and v."""

import torch
import torch.nn.functional as F
from _batches import ints, offsets
from _recurrences import gated_delta_rule, l2_norm
from vllm.third_party.flash_linear_attention.ops.fused_recurrent import (
    fused_recurrent_gated_delta_rule_packed_decode as packed_decode,
)
from vllm.third_party.flash_linear_attention.ops.fused_sigmoid_gating import (
    fused_sigmoid_gating_delta_rule_update as gating_update,
)


def kernel(q, k, v, a, b, A_log, dt_bias, scale, states, slots, packed):
    if packed:
        qkv, out = torch.cat([x.flatten(1) for x in (q, k, v)], 1), torch.empty_like(v)
        packed_decode(qkv, a, b, A_log, dt_bias, scale, states, out[:, None], slots, True)
        return out
    batch = {"cu_seqlens": offsets([1] * len(q)), "ssm_state_indices": slots}
    return gating_update(
        A_log,
        a,
        b,
        dt_bias,
        q[None],
        k[None],
        v[None],
        scale=scale,
        initial_state=states,
        use_qk_l2norm_in_kernel=True,
        **batch,
    )[0][0]


def reference(q, k, v, a, b, A_log, dt_bias, scale, states, slots, packed):
    log_decay = -A_log.exp() * F.softplus(a + dt_bias)
    tokens = l2_norm(q) * scale, l2_norm(k), v, log_decay[..., None], b.sigmoid()
    outputs = []
    for i, slot in enumerate(slots.tolist()):
        out, after = gated_delta_rule(states[slot], *(x[i, None] for x in tokens))
        if slot:  # Slot 0 is padding, for which the packed kernel gives zeros.
            states[slot] = after[0]
        outputs.append(out if slot else torch.zeros_like(out))
    return torch.cat(outputs)


def inputs(H=1, HV=2, K=3, V=3, PACKED=True, PADDED=False):
    gates = torch.randn(2, HV), torch.randn(2, HV), torch.randn(HV), torch.randn(HV)
    qkv = torch.randn(2, H, K), torch.randn(2, H, K), torch.randn(2, HV, V)
    return *qkv, *gates, 0.5, torch.randn(4, HV, V, K), ints([3, 0 if PADDED else 1]), PACKED
