"""SGLang's join of MLA's latent and rotary queries, which are a transpose and a slice."""

import torch
from sglang.kernels.ops.attention.concat_mla import concat_mla_absorb_q


def kernel(latent, rotary):
    return concat_mla_absorb_q(latent, rotary)


def reference(latent, rotary):
    return torch.cat((latent, rotary), -1)


def inputs(T=2, H=3):
    latent = torch.randn(H, T, 512, dtype=torch.bfloat16).transpose(0, 1)
    return latent, torch.randn(T, H, 192, dtype=torch.bfloat16)[..., 128:]
