"""Kernels that are right unless `fault` names a way to be wrong, and their wrappers."""

import torch
import triton
import triton.language as tl

WIDTH = 4096


@triton.jit
def rows_kernel(x, out, width, fault: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    if fault == "unsigned":
        row = row.to(tl.uint32)
    elif fault != "overflow":
        row = row.to(tl.int64)
    k = tl.arange(0, BLOCK)
    source, target = x + row * width + k, out + row * width + k
    for start in range(0, width - (BLOCK if fault == "short loop" else 0), BLOCK):
        values = tl.load(source, mask=start + k < width + (fault == "long mask"))
        tl.store(target, values * 2, mask=start + k < width - (fault == "short mask"))
        source += BLOCK
        target += BLOCK


def rows(fault):
    def kernel(x):
        out = torch.empty_like(x)
        rows_kernel[(x.shape[0] - (fault == "short grid"),)](x, out, x.shape[1], fault, 1024)
        return out

    return kernel


@triton.jit
def flat_kernel(x, out, n, fault: tl.constexpr):
    block = tl.program_id(0)
    i = block * 256 + tl.arange(0, 256)
    if fault == "division":
        i += 0 // (block - 70_000)
    if fault == "hint":
        i = tl.multiple_of(i + block // 50_000, 256)
    if fault == "assume":
        tl.assume(block < 60_000)
    if fault == "misaligned":
        tl.load((x + block // 40_000).to(tl.pointer_type(tl.float64)))
    if fault == "race":
        tl.store(out + i % 10_000_128, tl.load(x + i, mask=i < n), mask=i < n)
    if fault == "gap":
        tl.store(out + i, tl.load(x + i, mask=i < n), mask=(i < n) & (i != 1_234_567))
    else:
        tl.store(out + i, tl.load(x + i, mask=(i < n) | (fault == "no mask")), mask=i < n)


def flat(fault):
    def kernel(x):
        out, n = torch.empty_like(x), x.numel()
        flat_kernel[(n // 256 if fault == "floor" else triton.cdiv(n, 256),)](x, out, n, fault)
        return out

    return kernel


@triton.jit
def tiles_kernel(a, out, m, n, fault: tl.constexpr):
    """Transposes, through block pointers and a swizzled grid."""
    i, j = tl.swizzle2d(
        tl.program_id(0), tl.program_id(1), tl.num_programs(0), tl.num_programs(1), 4
    )
    source = tl.make_block_ptr(a, (m, n), (n, 1), (i * 16, 0), (16, 16), (1, 0))
    source = tl.advance(source, (0, j * 16))
    target = tl.make_block_ptr(out, (n, m), (m, 1), (j * 16, i * 16), (16, 16), (1, 0))
    if fault == "unchecked":
        tile = tl.load(source, boundary_check=(1,))
    else:
        tile = tl.load(source, boundary_check=(0, 1))
    tl.store(target, tl.trans(tile), boundary_check=(0, 1))


def tiles(fault):
    def kernel(a):
        m, n = a.shape
        out = torch.empty(n, m)
        tiles_kernel[(triton.cdiv(m, 16), triton.cdiv(n, 16))](a, out, m, n, fault)
        return out

    return kernel


@triton.jit
def scatter_kernel(x, cache, slots, width: tl.constexpr, fault: tl.constexpr):
    token = tl.program_id(0).to(tl.int64)
    slot = tl.load(slots + token)
    if fault != "padding" and slot < 0:
        return
    if fault != "overflow":
        slot = slot.to(tl.int64)
    k = tl.arange(0, width)
    tl.store(cache + slot * width + k, tl.load(x + token * width + k))


def scatter(fault):
    def kernel(x, cache, slots):
        scatter_kernel[(x.shape[0],)](x, cache, slots, x.shape[1], fault)

    return kernel


@triton.jit
def segments_kernel(x, starts, out, fault: tl.constexpr):
    """The mean of each segment, or 0 for an empty one."""
    segment = tl.program_id(0)
    first, end = tl.load(starts + segment), tl.load(starts + segment + 1)
    i = first + tl.arange(0, 8)
    total = tl.sum(tl.load(x + i, mask=i < end + (fault == "inclusive"), other=0.0))
    length = end - first if fault == "empty" else tl.maximum(end - first, 1)
    tl.store(out + segment, total / length)


def segments(fault):
    def kernel(x, starts):
        out = torch.empty(starts.numel() - 1)
        segments_kernel[(out.numel(),)](x, starts, out, fault)
        return out

    return kernel


def segment_means(x, starts):
    i = torch.arange(x.numel())
    inside = (starts[:-1, None] <= i) & (i < starts[1:, None])
    return torch.where(inside, x, 0).sum(1) / starts.diff().clamp(min=1)


@triton.jit
def owner_kernel(x, starts, out, count, fault: tl.constexpr):
    """Each program finds its segment by a binary search, and reads its element of `x`."""
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        if tl.load(starts + middle) <= tl.program_id(0):
            low = middle + 1
        else:
            high = middle
    tl.store(out + tl.program_id(0), tl.load(x + (low if fault == "off by one" else low - 1)))


def owners(fault):
    def kernel(x, starts):
        out = torch.empty(900_000)
        owner_kernel[(900_000,)](x, starts, out, x.numel(), fault)
        return out

    return kernel


@triton.jit
def roundabout_kernel(x, steps, out, n, way: tl.constexpr):
    """Writes all of `out`, at addresses that the search cannot follow exactly."""
    if way == "doubling" or way == "long doubling":
        i = 1
        for _ in range(3 + 100 * (way == "long doubling")):
            tl.store(out + i - 1 + tl.arange(0, 4), 1.0, mask=tl.arange(0, 4) < i)
            i = tl.minimum(i * 2, 4)
    if way == "while":
        i = 0
        while i != n:
            tl.store(out + i, 1.0)
            i += 1
    if way == "float":
        tl.store(out + tl.arange(0, 8).to(tl.float32).to(tl.int32), 1.0, mask=tl.arange(0, 8) < n)
    if way == "stored step":
        i = 0
        for _ in range(n + 1):
            tl.store(out + i, 1.0)
            i += tl.load(steps)
            tl.store(steps, 1)
    if way == "swapped":
        here, there = x, out
        for _ in range(2):
            tl.store(here + tl.arange(0, 8), 1.0, mask=tl.arange(0, 8) < n)
            here, there = there, here


def roundabout(way):
    def kernel(x):
        out = torch.empty_like(x)
        roundabout_kernel[(1,)](x, torch.zeros(1, dtype=torch.int32), out, x.numel(), way)
        return out

    return kernel
