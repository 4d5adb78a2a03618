"""The soft cap on logits whose padding columns are dropped, written to an fp32 buffer."""

import torch
from sglang.kernels.ops.activation.softcap import softcap_to_float32_logits


def kernel(logits, cap, out):
    softcap_to_float32_logits(logits, cap, out)


def reference(logits, cap, out):
    logits = logits.float()
    out.copy_((logits / cap).tanh() * cap if cap else logits)


def inputs(T=2, V=40, CAP=30.0):
    return torch.randn(T, V + 3, dtype=torch.bfloat16)[:, :V], CAP or None, torch.empty(T, V)
