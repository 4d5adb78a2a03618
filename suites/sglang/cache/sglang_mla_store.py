"""The store of MLA's latent and rotary parts. Slot 0 is for padding, and RANKS share the rest."""

import torch
from sglang.kernels.ops.kvcache.mla_buffer import _set_mla_kv_buffer_impl


def kernel(cache, slots, latent, rotary, ranks):
    sharing = {"dcp_world_size": ranks, "dcp_rank": 0}
    _set_mla_kv_buffer_impl(cache, slots, latent, rotary, reserved_skip_index=0, **sharing)


def reference(cache, slots, latent, rotary, ranks):
    own = (slots != 0) & (slots % ranks == 0)
    cache[slots[own] // ranks] = torch.cat([latent, rotary], -1)[own]


def inputs(LATENT=40, ROTARY=8, RANKS=2):
    latent, rotary = torch.randn(5, 1, LATENT + ROTARY, dtype=torch.bfloat16).split(
        [LATENT, ROTARY], -1
    )
    cache = torch.randn(7, 1, LATENT + ROTARY, dtype=torch.bfloat16)
    return cache, torch.tensor([6, 0, 3, 0, 2]), latent, rotary, RANKS
