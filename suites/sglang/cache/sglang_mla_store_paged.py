"""The store of MLA's latent and rotary parts into pages with gaps. Slot 0 is for padding."""

import torch
from sglang.kernels.ops.kvcache.mla_buffer import _set_mla_kv_buffer_impl


def kernel(cache, slots, latent, rotary):
    sharing = {"dcp_world_size": 1, "dcp_rank": 0}
    _set_mla_kv_buffer_impl(cache, slots, latent, rotary, reserved_skip_index=0, **sharing)


def reference(cache, slots, latent, rotary):
    real, rows = slots != 0, cache.flatten(0, 1).clone()
    rows[slots[real]] = torch.cat([latent, rotary], -1)[real]
    cache.copy_(rows.view_as(cache))


def inputs(LATENT=10, ROTARY=3):
    latent, rotary = (torch.randn(4, 1, n, dtype=torch.bfloat16) for n in (LATENT, ROTARY))
    cache = torch.randn(3, 3, 1, LATENT + ROTARY, dtype=torch.bfloat16)[:, :2]
    return cache, torch.tensor([5, 0, 2, 1]), latent, rotary
