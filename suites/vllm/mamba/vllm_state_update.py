"""One step of Mamba's recurrence on cached states. Mamba 2 ties dt and A within a head."""

import torch
import torch.nn.functional as F
from _recurrences import selective_scan
from vllm.model_executor.layers.mamba.ops.mamba_ssm import selective_state_update


def kernel(states, x, dt, A, B, C, skip, dt_bias, gate, slots):
    out, real = torch.empty_like(x), (slots != 0).nonzero()[:, 0]
    selective_state_update(states, x, dt, A, B, C, skip, dt_bias, gate, True, slots, out=out)
    return out[real]  # Slot 0 is padding: its state stays, and its output is not used.


def reference(states, x, dt, A, B, C, skip, dt_bias, gate, slots):
    dt, outputs = F.softplus(dt + dt_bias), []
    for i, slot in enumerate(slots.tolist()):
        if not slot:
            continue
        y, after = selective_scan(states[slot], x[i, None], dt[i, None], A, B[i, None], C[i, None])
        states[slot] = after[0]
        outputs.append(y)
    real = slots != 0
    out = torch.cat(outputs) + skip * x[real]
    return out if gate is None else out * F.silu(gate[real])


def inputs(T=2, H=4, GROUPS=2, D=3, N=5, TIED=True, PADDED=False):
    P = 1 if TIED else D
    dt, dt_bias = torch.randn(T, H, P).expand(T, H, D), torch.randn(H, P).expand(H, D)
    A = torch.randn(H, P, 1 if TIED else N).expand(H, D, N)
    B, C = torch.randn(T, 2, GROUPS, N).unbind(1)
    gate, slots = None if TIED else torch.randn(T, H, D), T + 1 - torch.arange(T, dtype=torch.int32)
    if PADDED:
        slots[0] = 0
    return (
        torch.randn(T + 2, H, D, N),
        torch.randn(T, H, D),
        dt,
        A,
        B,
        C,
        torch.randn(H, D),
        dt_bias,
        gate,
        slots,
    )
