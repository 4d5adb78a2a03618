"""Indexing by boolean masks, as indexing by integers or as `where`."""

from typing import Any

import torch
from torch._ops import OpOverload

from lark_verify.tensors.memory import untraced
from lark_verify.tensors.tape import require_known
from lark_verify.tensors.traced import Traced

aten = torch.ops.aten


def _is_mask(index: Traced | None) -> bool:
    return index is not None and index.dtype in (torch.bool, torch.uint8)


def indexes_by_mask(op: OpOverload, args: Any) -> bool:
    return op in (aten.index.Tensor, aten.index_put.default) and any(map(_is_mask, args[1]))


def without_masks(op: OpOverload, tensor: Traced, indices: list[Any], *update: Any) -> Any:
    """`update` is `index_put`'s values, and perhaps whether it accumulates."""
    alone = sum(index is not None for index in indices) == 1
    sets_one_value = bool(update) and update[0].numel() == 1 and not any(update[1:])
    plain: list[Any] = []
    for index in indices:
        if not _is_mask(index):
            plain.append(index)
            continue
        end = len(plain) + index.dim()
        if index.shape != (covered := tensor.shape[len(plain) : end]):
            raise IndexError(f"a mask of shape {list(index.shape)} indexes {list(covered)}")
        if alone and sets_one_value:  # which works for a mask that depends on open floats too
            spread = index.bool().reshape((*index.shape, *[1] * (tensor.dim() - end)))
            return torch.where(spread, update[0].reshape(()).to(tensor.dtype), tensor)
        with untraced():
            require_known(index, "indexing by a mask needs")
        plain += index.nonzero().unbind(1)
    return op(tensor, plain, *update)
