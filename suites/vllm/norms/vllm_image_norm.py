"""The scale and shift of each colour channel of image patches."""

import torch
from vllm.model_executor.layers.fusion.mm_input_norm import fused_mm_input_norm_triton


def kernel(patches, out, weight, bias):
    fused_mm_input_norm_triton(patches, out, weight, bias)


def reference(patches, out, weight, bias):
    out.copy_(patches * weight[:, None] + bias[:, None])


def inputs(P=2, L=196):
    return torch.randn(P, 3, L), torch.empty(P, 3, L), torch.randn(3), torch.randn(3)
