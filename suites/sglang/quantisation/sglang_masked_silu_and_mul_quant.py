"""SwiGLU on the rows that each expert has received, quantised to fp8 in groups."""

import torch
import torch.nn.functional as F
from _batches import ints
from _quantisation import FP8, quantise
from sglang.kernels.ops.moe.ep_moe_kernels import silu_and_mul_masked_post_quant_fwd


def kernel(x, out, scales, group, counts, limit):
    silu_and_mul_masked_post_quant_fwd(
        x, out, scales, group, counts, gemm1_clamp_limit=limit, post_silu_clamp=limit > 0
    )


def reference(x, out, scales, group, counts, limit):
    for expert, count in enumerate(counts.tolist()):
        if count:
            gate, up = x[expert, :count].float().unflatten(-1, (2, -1, group)).unbind(1)
            gate = F.silu(gate)
            if limit:
                gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
            values, scale = quantise(gate * up, least_peak=1e-10)
            out[expert, :count], scales[expert, :count] = values.flatten(-2), scale[..., 0]


def inputs(ROWS=2, D=16, GROUP=8, LIMIT=0.0):
    x, out = torch.randn(3, ROWS, 2 * D, dtype=torch.bfloat16), torch.randn(3, ROWS, D).to(FP8)
    return x, out, torch.randn(3, ROWS, D // GROUP), GROUP, ints([ROWS, 0, 1]), LIMIT
