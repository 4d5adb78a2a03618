"""Mamba's step over cached states. With TIED, a head has one decay. The last request is padding."""

import torch
import torch.nn.functional as F
from _batches import ints
from _recurrences import selective_scan
from sglang.kernels.ops.mamba.triton_ops.mamba_ssm import selective_state_update


def kernel(cache, x, dt, A, B, C, skip, z, dt_bias, slots):
    out = torch.empty_like(x)
    selective_state_update(cache, x, dt, A, B, C, skip, z, dt_bias, True, slots, out=out)
    return out[:-1]


def reference(cache, x, dt, A, B, C, skip, z, dt_bias, slots):
    outputs = []
    for i, slot in enumerate(slots[:-1].tolist()):
        y, states = selective_scan(cache[slot], x[i], F.softplus(dt[i] + dt_bias), A, B[i], C[i])
        cache[slot] = states[-1]
        outputs.append((y + skip * x[i]) * F.silu(z[i]))
    return torch.stack(outputs)


def inputs(T=1, H=4, GROUPS=2, D=3, N=5, TIED=True):
    x, z = (torch.randn(3, T, H, D) for _ in range(2))
    B, C = (torch.randn(3, T, GROUPS, N) for _ in range(2))
    d, n = (1, 1) if TIED else (D, N)
    dt, A = torch.randn(3, T, H, d).expand_as(x), torch.randn(H, d, n).expand(H, D, N)
    skip, dt_bias = (torch.randn(H, d).expand(H, D) for _ in range(2))
    return torch.randn(3, H, D, N), x, dt, A, B, C, skip, z, dt_bias, ints([2, 0, -1])
