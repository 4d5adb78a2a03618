"""`scaled_dot_product_attention` by its definition.

PyTorch's own decomposition multiplies q and k by a rounded square root of the scale.
"""

import math
from typing import Any

import torch

from lark_verify.problems import Unsupported


def attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> torch.Tensor:
    """As in PyTorch, a query that may attend to no key gives zeros."""
    if dropout_p != 0:
        raise Unsupported("scaled_dot_product_attention with dropout is random")
    if is_causal and attn_mask is not None:
        raise RuntimeError("attn_mask must not be set when is_causal=True")
    if enable_gqa:
        key = key.repeat_interleave(query.size(-3) // key.size(-3), -3)
        value = value.repeat_interleave(query.size(-3) // value.size(-3), -3)
    scores = query @ key.transpose(-2, -1)
    scores = scores * (1 / math.sqrt(query.size(-1)) if scale is None else scale)
    if is_causal:
        hidden = torch.arange(key.size(-2)) > torch.arange(query.size(-2))[:, None]
        scores = scores.masked_fill(hidden, -math.inf)
    if attn_mask is None:
        return scores.softmax(-1) @ value
    if attn_mask.dtype == torch.bool:
        hidden = ~attn_mask
        scores = scores.masked_fill(hidden, -math.inf)
    else:
        hidden = attn_mask == -math.inf
        scores = (scores + attn_mask).to(scores.dtype)
    return scores.softmax(-1).masked_fill(hidden.all(-1, keepdim=True), 0.0) @ value


def attention_like_query(query: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
    """PyTorch's fused kernels lay the result out in the order of the query's dimensions."""
    out = attention(query, *args, **kwargs)
    if query.dim() != 4 or out.dim() != 4 or query.is_contiguous():
        return out
    order = [*sorted(range(3), key=lambda dim: -query.stride(dim)), 3]
    return out.permute(order).contiguous().permute([order.index(dim) for dim in range(4)])
