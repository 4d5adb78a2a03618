"""vLLM's multimodal rotary embedding, in place on q and k, which are views of one fused tensor."""

import torch
from vllm.model_executor.layers.rotary_embedding.mrope import triton_mrope


def kernel(q, k, cos, sin, sections, head_size, neox):
    rotary_dim = 2 * cos.shape[-1]
    triton_mrope(
        q, k, cos, sin, sections, head_size, rotary_dim, mrope_interleaved=False, is_neox_style=neox
    )


def reference(q, k, cos, sin, sections, head_size, neox):
    # Time, height and width each give the angles of one section of the frequencies.
    cos, sin = (
        torch.cat([part[axis] for axis, part in enumerate(table.split(sections, -1))], -1)[:, None]
        for table in (cos, sin)
    )
    half = cos.shape[-1]
    for tensor in (q, k):
        rotated = tensor.unflatten(-1, (-1, head_size))[..., : 2 * half]
        x, y = rotated.chunk(2, dim=-1) if neox else (rotated[..., ::2], rotated[..., 1::2])
        turned = [x * cos - y * sin, y * cos + x * sin]
        rotated.copy_(torch.cat(turned, -1) if neox else torch.stack(turned, -1).flatten(-2))


def inputs(T=3, QH=3, KH=1, D=64, NEOX=True, dtype=torch.bfloat16):
    sections = [D // 8] * 3  # so a quarter of each head is not rotated
    q, k, _ = torch.randn(T, (QH + 2 * KH) * D, dtype=dtype).split([QH * D, KH * D, KH * D], -1)
    cos, sin = (torch.randn(3, T, sum(sections), dtype=dtype) for _ in range(2))
    return q, k, cos, sin, sections, D, NEOX
