"""Cases for Triton's memory operations, control flow, atomics and hints."""

import torch
import triton
import triton.language as tl
from triton.language.extra.cuda import gdc_launch_dependents, gdc_wait
from triton.tools.tensor_descriptor import TensorDescriptor
from triton_support import Case, between, integers, normal


@triton.jit
def masked_kernel(x, flags, out, negated, words, n, scale):
    i = tl.program_id(0) * 8 + tl.arange(0, 8)
    flag = tl.load(flags + i, mask=i < n, other=True)
    value = tl.load(x + n - 1 - i, mask=(i < n) & flag, other=-1.5, eviction_policy="evict_last")
    tl.store(out + i, value * scale + tl.load(x, cache_modifier=".cg"), mask=i != 3)
    tl.store(negated + i, ~flag, mask=i < n)
    halves = words.to(tl.pointer_type(tl.int16))
    tl.store(halves + i, tl.load(halves + i) + i, mask=i % 2 == 1)


def masked(x, flags, words, scale):
    out, negated, words = torch.zeros(24), torch.zeros_like(flags), words.clone()
    masked_kernel[(3,)](x, flags, out, negated, words, x.numel(), scale)
    return out, negated, words


@triton.jit
def grid_kernel(out):
    x, y, z = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    sizes = tl.num_programs(0) + 10 * tl.num_programs(1) + 100 * tl.num_programs(2)
    tl.store(out + (x * 3 + y) * 4 + z, sizes * 1000 + x + 10 * y + 100 * z)


def grid():
    out = torch.zeros(24, dtype=torch.int32)
    grid_kernel[(2, 3, 4)](out)
    return (out,)


@triton.jit
def block_kernel(x, out, rows, columns):
    source = tl.make_block_ptr(x, (rows, columns), (1, rows), (-1, 0), (8, 4), (0, 1))
    target = tl.make_block_ptr(out, (7, 11), (12, 1), (0, 0), (8, 4), (1, 0))
    for step in range(3):
        if step == 1:
            tile = tl.load(source, boundary_check=(0, 1), padding_option="nan")
        else:
            tile = tl.load(source, boundary_check=(0, 1), padding_option="zero")
        tl.store(target, tile + step, boundary_check=(0, 1))
        source, target = tl.advance(source, (1, 4)), tl.advance(target, (0, 4))
    whole = tl.make_block_ptr(x, (4,), (2,), (1,), (4,), (0,))
    tl.store(out + 84 + tl.arange(0, 4), tl.load(whole))


def blocks(x):
    out = torch.zeros(8, 12)
    block_kernel[(1,)](x, out, 5, 10)
    return (out,)


@triton.jit
def descriptor_kernel(source, out, rows):
    target = tl.make_tensor_descriptor(out, [rows, 12], [16, 1], [4, 8])
    at = [tl.program_id(0) * 4, tl.program_id(1) * 8]
    target.store(at, source.load(at) + 1)


def descriptors(x):
    out = torch.zeros(8, 16)
    descriptor_kernel[(2, 2)](TensorDescriptor.from_tensor(x, [4, 8]), out, 7)
    return (out,)


@triton.jit
def classify(n, tile):
    if n < 0:
        return tile * 0, n
    if n % 2 == 0:
        if n > 10:
            return tile + 100, n - 10
        n += 1
    return tile + n, n * 2


@triton.jit
def control_kernel(numbers, out):
    row = tl.program_id(0)
    n = tl.load(numbers + row)
    if n == 5:
        return
    tile, m = classify(n, tl.arange(0, 4))
    total = 0
    for i in range(n, m + 3, 2):
        for j in tl.range(i, 0, -3, num_stages=2):
            total += i * j
        tile += i
    steps = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    if steps > 5:
        tile = -tile
    tl.store(out + row * 6 + tl.arange(0, 4), tile)
    tl.debug_barrier()
    tl.store(out + row * 6 + 4, total + tl.load(out + row * 6 + 1))
    tl.store(out + row * 6 + 5, steps)


def control(numbers):
    out = torch.zeros(numbers.numel(), 6, dtype=torch.int32)
    control_kernel[(numbers.numel(),)](numbers, out)
    return (out,)


@triton.jit
def atomic_kernel(values, x, out, sums):
    i = tl.program_id(0) * 4 + tl.arange(0, 4)
    v, cell = tl.load(values + i), out + i % 2
    unsigned = cell.to(tl.pointer_type(tl.uint32))
    tl.atomic_add(cell, v, mask=i != 5)
    tl.atomic_and(cell + 2, v | 0x0F0F)
    tl.atomic_or(cell + 4, v & 0x1234, sem="relaxed")
    tl.atomic_xor(cell + 6, v, scope="sys")
    tl.atomic_max(cell + 8, v)
    tl.atomic_min(cell + 10, v)
    tl.atomic_max(unsigned + 12, v.to(tl.uint32))
    tl.atomic_min(unsigned + 14, v.to(tl.uint32))
    tl.atomic_add(sums + i % 3, tl.load(x + i))


def atomics(values, x):
    out, sums = torch.full((16,), 77, dtype=torch.int32), torch.ones(3)
    atomic_kernel[(4,)](values, x, out, sums)
    return out, sums


@triton.jit
def hinted_kernel(x, out, n):
    tl.assume(n > 0)
    tl.device_assert(n % 16 == 0, "ragged")
    for start in tl.range(0, n, 16, num_stages=3):
        start = tl.multiple_of(start, 16)
        i = tl.max_contiguous(tl.multiple_of(start + tl.arange(0, 16), 16), 16)
        pair = tl.max_constancy(i // 2, 2)
        rows = tl.multiple_of(x + tl.reshape(i, (4, 4)), (16, 16))
        rows = tl.max_contiguous(rows + 0, (1, 4))
        tl.store(tl.multiple_of(out + i, 16), tl.reshape(tl.load(rows), (16,)) + pair)
    tl.device_print("done", n)


def hinted(x):
    out = torch.zeros_like(x)
    hinted_kernel[(1,)](x, out, x.numel(), debug=True)
    return (out,)


@triton.jit
def dependent_kernel(x, out):
    gdc_wait()
    tl.store(out, tl.load(x) + 1)
    gdc_launch_dependents()


def dependent(x):
    out = torch.zeros(1)
    dependent_kernel[(1,)](x, out)
    return (out,)


@triton.jit
def optional_kernel(x, out):
    tl.store(out, x.to(tl.int1).to(tl.float32))


def optional(x):
    out = torch.zeros(2)
    optional_kernel[(1,)](x, out)
    optional_kernel[(1,)](x[:0], out[1:])
    return (out,)


def cases():
    flags = between(0, 2, 19, dtype=torch.bool)
    yield Case("masked", masked, [normal(19), flags, integers(torch.int32), 0.3])
    yield Case("grid", grid, [])
    yield Case("blocks", blocks, [normal(50)])
    yield Case("descriptors", descriptors, [normal(6, 12)])
    yield Case("control", control, [torch.tensor([-4, 0, 3, 5, 6, 7, 12], dtype=torch.int32)])
    yield Case("atomics", atomics, [integers(torch.int32), normal(16)])
    yield Case("optional", optional, [normal(2)], lambda x: [torch.tensor([1.0, 0.0])])
    yield Case("hinted", hinted, [normal(32)])
    yield Case("dependent", dependent, [normal(1)], lambda x: [x + 1])
