import torch
import triton
import triton.language as tl


@triton.jit
def _layer_norm_fwd(
    Y, Y_stride, X, X_stride, Gamma, Beta, Rstd, n_cols, eps, BLOCK_SIZE: tl.constexpr
):
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK_SIZE)
    mask = cols < n_cols

    x = tl.load(X + row * X_stride + cols, mask=mask, other=0.0)
    gamma = tl.load(Gamma + cols, mask=mask, other=0.0)
    beta = tl.load(Beta + cols, mask=mask, other=0.0)

    mu = tl.sum(x, axis=0) / n_cols
    centred = x - mu
    rstd = tl.rsqrt(tl.sum(centred * centred, axis=0) / n_cols + eps)

    tl.store(Rstd + row, rstd)
    tl.store(Y + row * Y_stride + cols, centred * rstd * gamma + beta, mask=mask)


def kernel(x, gamma, beta, eps):
    rows, n_cols = x.shape
    y = torch.empty_like(x)
    rstd = torch.empty(rows, device=x.device, dtype=x.dtype)
    _layer_norm_fwd[(rows,)](
        y,
        y.stride(0),
        x,
        x.stride(0),
        gamma,
        beta,
        rstd,
        n_cols,
        eps,
        BLOCK_SIZE=triton.next_power_of_2(n_cols),
    )
    return y, rstd


def reference(x, gamma, beta, eps):
    y = torch.nn.functional.layer_norm(x, x.shape[-1:], gamma, beta, eps)
    return y, torch.rsqrt(x.var(dim=-1, unbiased=False) + eps)


def inputs(M=4, N=120):
    return torch.randn(M, N), torch.randn(N), torch.randn(N), 1e-5
