"""A gated delta net's prefill inputs: unit q and k, v, the log of the decay, and beta."""

import torch
import torch.nn.functional as F
from _recurrences import l2_norm
from vllm.third_party.flash_linear_attention.ops.fused_gdn_prefill_post_conv import (
    fused_post_conv_prep,
)


def kernel(qkv, a, b, A_log, dt_bias, H, D):
    return fused_post_conv_prep(qkv, a, b, A_log, dt_bias, H, D, D)


def reference(qkv, a, b, A_log, dt_bias, H, D):
    q, k, v = qkv.unflatten(1, (-1, D)).split([H, H, len(A_log)], 1)
    return l2_norm(q), l2_norm(k), v, -A_log.exp() * F.softplus(a + dt_bias), b.sigmoid()


def inputs(T=3, H=1, HV=2, D=6):
    a, b = torch.randn(T, 2 * HV).chunk(2, 1)
    return torch.randn(T, (2 * H + HV) * D), a, b, torch.randn(HV), torch.randn(HV), H, D
