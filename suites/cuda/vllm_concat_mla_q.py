"""vLLM's join of MLA's latent and rotary queries, which are a transpose and a slice."""

import torch


def kernel(latent, rotary):
    out = latent.new_empty(*latent.shape[:2], latent.shape[2] + rotary.shape[2])
    torch.ops._C_cache_ops.concat_mla_q(latent, rotary, out)
    return out


def reference(latent, rotary):
    return torch.cat((latent, rotary), -1)


def inputs(T=3, H=3, dtype=torch.bfloat16):
    latent = torch.randn(H, T, 512, dtype=dtype).transpose(0, 1)
    return latent, torch.randn(T, H, 192, dtype=dtype)[..., 128:]
