"""SwiGLU and then quantisation to fp8 by groups, with column-major scales for DeepGEMM."""

import torch
import torch.nn.functional as F
from _quantisation import quantise
from vllm.model_executor.layers.quantization.utils.fp8_utils import (
    silu_mul_per_token_group_quant_fp8_colmajor as swiglu_quantise,
)


def kernel(x, group, limit):
    return swiglu_quantise(x, use_ue8m0=False, clamp_limit=limit, group_size=group)


def reference(x, group, limit):
    gate, up = x.chunk(2, -1)
    if limit is not None:
        gate, up = gate.clamp(max=limit), up.clamp(-limit, limit)
    quantised, scales = quantise((F.silu(gate) * up).unflatten(1, (-1, group)), least_peak=1e-10)
    return quantised.flatten(1), scales[..., 0]


def inputs(T=16, GROUPS=2, GROUP=8, CLAMP=False):
    return torch.randn(T, 2 * GROUPS * GROUP), GROUP, 7.0 if CLAMP else None
