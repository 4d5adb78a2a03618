"""vLLM's padded blocks over the rows that each expert holds in its own batch."""

import torch
from _meanings import expert_blocks
from vllm.model_executor.layers.fused_moe.moe_align_block_size import batched_moe_align_block_size


def kernel(counts, rows, block):
    return batched_moe_align_block_size(rows, block, counts)


def reference(counts, rows, block):
    groups = [list(range(e * rows, e * rows + n)) for e, n in enumerate(counts.tolist())]
    return expert_blocks(groups, block, len(counts) * -(-rows // block), len(counts) * rows)


def inputs(ROWS=10, BLOCK=4):
    return torch.tensor([3, 0, ROWS, BLOCK], dtype=torch.int32), ROWS, BLOCK
