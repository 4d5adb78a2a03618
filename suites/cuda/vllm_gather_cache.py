"""vLLM's gathers of sequences out of a paged MLA cache, from mid-page and with an empty one."""

import torch
from _meanings import paged_rows
from vllm import _custom_ops as ops

LENS, STARTS = (3, 0, 2), (1, 0, 2)


def kernel(cache, block_table, ends, starts, op):
    out = cache.new_empty(sum(LENS), cache.shape[-1])
    if op == "cp_gather_cache":
        ops.cp_gather_cache(cache, out, block_table, ends, len(LENS), starts)
    else:
        owners = torch.tensor([i for i, n in enumerate(LENS) for _ in range(n)], device="cuda")
        arguments = owners.int(), len(out), "auto", torch.ones((), device="cuda"), starts
        ops.gather_and_maybe_dequant_cache(cache, out, block_table, ends, *arguments)
    return out


def reference(cache, block_table, ends, starts, op):
    return paged_rows(cache, block_table, LENS, STARTS)


def inputs(OP="cp_gather_cache", N=320, GAP=0, dtype=torch.bfloat16):
    cache = torch.randn(6, 2, N + GAP, dtype=dtype)[..., :N]
    ends, starts = torch.tensor((0, *LENS)).cumsum(0), torch.tensor(STARTS)
    return cache, torch.randperm(6).view(3, 2).int(), ends.int(), starts.int(), OP
