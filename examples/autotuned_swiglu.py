"""An autotuned kernel. Timing decides which config a user gets, so each one is proved."""

import torch
import triton
import triton.language as tl


@triton.autotune(
    configs=[
        triton.Config({"BLOCK": 64}, num_warps=2),
        triton.Config({"BLOCK": 128}, num_warps=4),
        triton.Config({"BLOCK": 512}, num_warps=8),
    ],
    key=["count"],
)
@triton.jit
def swiglu(out_ptr, gate_ptr, up_ptr, count, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < count
    gate = tl.load(gate_ptr + offsets, mask=inside)
    up = tl.load(up_ptr + offsets, mask=inside)
    tl.store(out_ptr + offsets, gate / (1 + tl.exp(-gate)) * up, mask=inside)


def kernel(gate, up):
    out, count = torch.empty_like(gate), gate.numel()
    swiglu[lambda meta: (triton.cdiv(count, meta["BLOCK"]),)](out, gate, up, count)
    return out


def reference(gate, up):
    return torch.nn.functional.silu(gate) * up


def inputs(M=3, N=100):
    return torch.randn(M, N), torch.randn(M, N)
