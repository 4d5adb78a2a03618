"""The soft cap on logits that were gathered from several ranks, with padding dropped."""

import torch
from sglang.kernels.ops.activation.softcap import gathered_softcap_logits


def kernel(gathered, cap, out):
    gathered_softcap_logits(gathered, cap, out)


def reference(gathered, cap, out):
    logits = torch.cat(gathered.unbind(), -1)[: out.shape[0], : out.shape[1]].float()
    out.copy_((logits / cap).tanh() * cap if cap else logits)


def inputs(T=2, RANKS=3, SHARD=40, CAP=30.0):
    gathered = torch.randn(RANKS, T + 1, SHARD, dtype=torch.bfloat16)
    return gathered, CAP or None, torch.empty(T, RANKS * SHARD - 5)
