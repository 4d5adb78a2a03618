import torch
import triton
import triton.language as tl


@triton.jit
def log_softmax_bwd_kernel(
    y_ptr, dy_ptr, dx_ptr, M, N, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    cols = tl.arange(0, BLOCK_N)
    offsets = rows[:, None].to(tl.int64) * N + cols[None, :]
    mask = (rows[:, None] < M) & (cols[None, :] < N)

    y = tl.load(y_ptr + offsets, mask=mask).to(tl.float32)
    dy = tl.load(dy_ptr + offsets, mask=mask, other=0.0).to(tl.float32)

    total = tl.sum(dy, axis=1, keep_dims=True)
    dx = dy - tl.exp(y) * total
    tl.store(dx_ptr + offsets, dx.to(dx_ptr.dtype.element_ty), mask=mask)


def kernel(y, dy):
    M, N = y.shape
    dx = torch.empty_like(y)
    block_m = 4
    log_softmax_bwd_kernel[(triton.cdiv(M, block_m),)](
        y,
        dy,
        dx,
        M,
        N,
        BLOCK_M=block_m,
        BLOCK_N=triton.next_power_of_2(N),
        num_warps=4,
    )
    return dx


def reference(y, dy):
    return dy - y.exp() * dy.sum(dim=-1, keepdim=True)


def inputs(M=6, N=100):
    return torch.randn(M, N), torch.randn(M, N)
