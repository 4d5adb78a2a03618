"""A tiled matrix product, ragged in all three dimensions, with a transposed right operand."""

import torch
import triton
import triton.language as tl

TILE = 16


@triton.jit
def matmul(c_ptr, a_ptr, b_ptr, M, N, K, b_stride_k, b_stride_n, TILE: tl.constexpr):
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, TILE):
        ks = start + tl.arange(0, TILE)
        a = tl.load(a_ptr + rows * K + ks[None, :], mask=(rows < M) & (ks[None, :] < K), other=0.0)
        bs = b_ptr + ks[:, None] * b_stride_k + columns * b_stride_n
        b = tl.load(bs, mask=(ks[:, None] < K) & (columns < N), other=0.0)
        total = tl.dot(a, b, total)
    tl.store(c_ptr + rows * N + columns, total, mask=(rows < M) & (columns < N))


def kernel(a, b):
    (M, K), N = a.shape, b.shape[1]
    c = a.new_empty(M, N)
    matmul[triton.cdiv(M, TILE), triton.cdiv(N, TILE)](c, a, b, M, N, K, *b.stride(), TILE=TILE)
    return c


def reference(a, b):
    return a @ b


def inputs(M=20, N=18, K=40, dtype=torch.float16):
    return torch.randn(M, K, dtype=dtype), torch.randn(N, K, dtype=dtype).T
