import torch
import triton
import triton.language as tl


@triton.jit
def _offsets(BLOCK: tl.constexpr):
    return tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)


@triton.autotune([triton.Config({"BLOCK": 16}), triton.Config({"BLOCK": 32})], key=["n"])
@triton.heuristics({"EVEN": lambda args: args["n"] % args["BLOCK"] == 0})
@triton.jit
def _scale(x, out, n, stride, factor, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    i = _offsets(BLOCK)
    tl.store(out + i, tl.load(x + i * stride, mask=i < n) * factor, mask=i < n)


def scale(x, factor):
    out = torch.empty(len(x), device=x.device)
    _scale[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, out, len(x), x.stride(0), factor)
    return out


@triton.jit
def _reversed_order(out, n):
    i = tl.program_id(0)
    tl.store(out + i, n - 1 - i)


def reversed_order(n):
    out = torch.empty(n, dtype=torch.int32, device="cuda")
    _reversed_order[(n,)](out, n)
    return out


@triton.jit
def _gather(table, rows, out, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    row = tl.load(table + tl.load(rows + tl.program_id(0)) * WIDTH + columns)
    tl.store(out + tl.program_id(0) * WIDTH + columns, row)


def gather(table, rows):
    assert table.is_cuda
    out = table.new_empty(len(rows), table.shape[1])
    _gather[(len(rows),)](table, rows, out, table.shape[1], num_warps=1)
    return out


@triton.jit
def never_launched(out):
    tl.store(out, 0)
