"""The slot of each request's last cached token, or -1. SAFE takes the kernel that ROCm uses."""

import torch
from _requests import request_table
from sglang.kernels.ops.memory.common import get_last_loc_triton, get_last_loc_triton_safe


def kernel(table, rows, cached, safe):
    return (get_last_loc_triton_safe if safe else get_last_loc_triton)(table, rows, cached)


def reference(table, rows, cached, safe):
    return torch.where(cached > 0, table[rows, cached - 1], -1).long()


def inputs(B=260, WIDTH=4, SAFE=False):
    return *request_table(B, WIDTH), torch.arange(B) % (WIDTH + 1), SAFE
