"""vLLM's RoPE of MLA's queries and keys, with the store of the keys. A slot of -1 is padding."""

import torch
from _meanings import rope
from vllm import _custom_ops as ops


def kernel(positions, q, k, latent, cos_sin, neox, slots, cache):
    one = torch.ones((), device="cuda")
    ops.concat_and_cache_mla_rope_fused(
        positions, q, k, latent, cos_sin, neox, slots, cache, "auto", one
    )


def reference(positions, q, k, latent, cos_sin, neox, slots, cache):
    real = slots >= 0
    for x in (q, k[:, None]):
        x[real] = rope(x, cos_sin[positions], neox)[real]
    cache.flatten(0, 1)[slots[real]] = torch.cat((latent, k), -1)[real]


def inputs(H=3, LATENT=32, ROTARY=16, NEOX=False, dtype=torch.bfloat16):
    q = torch.randn(3, H, 2 * ROTARY, dtype=dtype)[..., ROTARY:]
    latent, k = torch.randn(3, LATENT + ROTARY, dtype=dtype).split((LATENT, ROTARY), -1)
    cos_sin = torch.randn(8, ROTARY, dtype=dtype)
    cache = torch.randn(2, 2, LATENT + ROTARY, dtype=dtype)
    return torch.randperm(8)[:3], q, k, latent, cos_sin, NEOX, torch.tensor([3, -1, 0]), cache
