"""The slot of each request's last cached token, or -1. SAFE takes the kernel that ROCm uses."""

import torch
from _requests import request_table
from sglang.kernels.ops.memory.common import get_last_loc_triton, get_last_loc_triton_safe


def kernel(table, rows, cached, safe):
    return (get_last_loc_triton_safe if safe else get_last_loc_triton)(table, rows, cached)


def reference(table, rows, cached, safe):
    return torch.where(cached > 0, table[rows, cached - 1], -1).to(cached.dtype)


def inputs(B=260, WIDTH=4, SAFE=False, dtype=torch.int64):
    return *request_table(B, WIDTH), torch.arange(B, dtype=dtype) % (WIDTH + 1), SAFE
