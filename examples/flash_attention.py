"""Causal flash attention: an online softmax in base 2, over blocks of keys."""

import math

import torch
import triton
import triton.language as tl

BLOCK = 16


@triton.jit
def attend(out_ptr, q_ptr, k_ptr, v_ptr, T, scale_log2, D: tl.constexpr, BLOCK: tl.constexpr):
    block, head = tl.program_id(0), tl.program_id(1)
    queries = block * BLOCK + tl.arange(0, BLOCK)
    features = head * T * D + tl.arange(0, D)[None, :]
    q = tl.load(q_ptr + features + queries[:, None] * D, mask=queries[:, None] < T, other=0.0)

    top = tl.full((BLOCK,), -float("inf"), tl.float32)
    norm = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, D), tl.float32)
    for start in range(0, (block + 1) * BLOCK, BLOCK):
        keys = start + tl.arange(0, BLOCK)
        k = tl.load(k_ptr + features + keys[:, None] * D, mask=keys[:, None] < T, other=0.0)
        v = tl.load(v_ptr + features + keys[:, None] * D, mask=keys[:, None] < T, other=0.0)
        scores = tl.dot(q, tl.trans(k)) * scale_log2
        scores = tl.where(keys[None, :] <= queries[:, None], scores, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights, rescale = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        norm = norm * rescale + tl.sum(weights, 1)
        total = total * rescale[:, None] + tl.dot(weights.to(v.dtype), v)
        top = new_top
    out = total / norm[:, None]
    tl.store(out_ptr + features + queries[:, None] * D, out, mask=queries[:, None] < T)


def kernel(q, k, v):
    H, T, D = q.shape
    out = torch.empty_like(q)
    scale_log2 = math.log2(math.e) / math.sqrt(D)
    attend[triton.cdiv(T, BLOCK), H](out, q, k, v, T, scale_log2, D=D, BLOCK=BLOCK)
    return out


def reference(q, k, v):
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def inputs(H=2, T=20, D=16, dtype=torch.float16):
    return tuple(torch.randn(H, T, D, dtype=dtype) for _ in range(3))
