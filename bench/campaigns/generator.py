"""Random small tasks that are right by construction: a shape of kernel, around random formulas.

Every kernel reads x and y, of M rows and N columns, and the distinct row numbers `rows`. The floats
are doubles, so that the interpreter shows small differences.
"""

import random
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from campaigns.formulas import Formula, formula

_TASK = """\
import torch
import torch.nn.functional as F
import triton
import triton.language as tl

BLOCK = {block}


@triton.jit
def generated(out_ptr, x_ptr, y_ptr, rows_ptr, M, N, x_row, x_column, BLOCK: tl.constexpr):
{body}


def kernel(x, y, rows):
    M, N = x.shape
    out = {out}
    generated[{grid}](out, x, y, rows, M, N, *x.stride(), BLOCK=BLOCK)
    return out


def reference(x, y, rows):
{reference}


def inputs(M={rows}, N={columns}):
    x = torch.randn({storage}, dtype=torch.float64){view}
    return x, torch.randn(M, N, dtype=torch.float64), torch.arange(M).roll({roll})
"""
# The storage of x, and its view of it.
_LAYOUTS = (("M, N", ""), ("N, M", ".T"), ("M, N + 3", "[:, 2:-1]"), ("M, 2 * N", "[:, ::2]"))
_LOADS = """\
x = tl.load(x_ptr + row * x_row + column * x_column, mask=inside, other=0.0)
y = tl.load(y_ptr + row * N + column, mask=inside, other=0.0)"""
_BLOCK_OF_A_ROW = """\
row, column = tl.program_id(0), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
inside = column < N
"""
_WHOLE_ROW = """\
row, column = tl.program_id(0), tl.arange(0, 16)
inside = column < N
"""
_BLOCKS = "M, triton.cdiv(N, BLOCK)"
_STORE = "tl.store(out_ptr + row * N + column, {}, mask=inside)"


@dataclass(frozen=True)
class _Kernel:
    body: str
    reference: str
    grid: str = "M,"
    out: str = "torch.empty_like(y)"


def _flat(chance: random.Random, f: Formula) -> _Kernel:
    body = f"""\
at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
row, column, inside = at // N, at % N, at < M * N
{_LOADS}
tl.store(out_ptr + at, {f.triton}, mask=inside)"""
    return _Kernel(body, f"return {f.torch}", "triton.cdiv(M * N, BLOCK),")


def _transposed_tiles(chance: random.Random, f: Formula) -> _Kernel:
    body = f"""\
row = (tl.program_id(0) * 2 + tl.arange(0, 2))[:, None]
column = (tl.program_id(1) * BLOCK + tl.arange(0, BLOCK))[None, :]
inside = (row < M) & (column < N)
{_LOADS}
tl.store(out_ptr + column * M + row, {f.triton}, mask=inside)"""
    grid = "triton.cdiv(M, 2), triton.cdiv(N, BLOCK)"
    return _Kernel(body, f"return {f.torch}.T", grid, "y.new_empty(N, M)")


def _in_place(chance: random.Random, f: Formula) -> _Kernel:
    body = f"{_BLOCK_OF_A_ROW}{_LOADS}\n{_STORE.format(f.triton)}"
    return _Kernel(body, f"return y.copy_({f.torch})", _BLOCKS, "y")


def _scattered_rows(chance: random.Random, f: Formula) -> _Kernel:
    body = f"""\
{_BLOCK_OF_A_ROW}{_LOADS}
tl.store(out_ptr + tl.load(rows_ptr + row) * N + column, {f.triton}, mask=inside)"""
    return _Kernel(body, f"return y.index_put([rows], {f.torch})", _BLOCKS)


def _reduction_loop(chance: random.Random, f: Formula) -> _Kernel:
    start, combine, finish, reference = chance.choice(
        (
            ("0.0", "total + term", "tl.sum(total)", "sum"),
            ("0.0", "total + term", "tl.sum(total) / N", "mean"),
            ('-float("inf")', "tl.maximum(total, term)", "tl.max(total)", "amax"),
            ('float("inf")', "tl.minimum(total, term)", "tl.min(total)", "amin"),
        )
    )
    body = f"""\
row = tl.program_id(0)
total = tl.full((BLOCK,), {start}, tl.float64)
for start in range(0, N, BLOCK):
    column = start + tl.arange(0, BLOCK)
    inside = column < N
{textwrap.indent(_LOADS, "    ")}
    term = tl.where(inside, {f.triton}, {start})
    total = {combine}
tl.store(out_ptr + row, {finish})"""
    return _Kernel(body, f"return {f.torch}.{reference}(1)", out="y.new_empty(M)")


def _atomic_sum(chance: random.Random, f: Formula) -> _Kernel:
    body = f"{_BLOCK_OF_A_ROW}{_LOADS}\ntl.atomic_add(out_ptr + column, {f.triton}, mask=inside)"
    return _Kernel(body, f"return {f.torch}.sum(0)", _BLOCKS, "y.new_zeros(N)")


def _whole_row(chance: random.Random, f: Formula) -> _Kernel:
    fill, result, reference = chance.choice(
        (
            ("0.0", "tl.cumsum(z, 0)", "z.cumsum(1)"),
            ("0.0", "z - tl.sum(z) / N", "z - z.mean(1, True)"),
            (
                "0.0",
                "z * tl.rsqrt(tl.sum(z * z) / N + 0.125)",
                "F.rms_norm(z, z.shape[1:], eps=0.125)",
            ),
            (
                '-float("inf")',
                "tl.exp(z - tl.max(z)) / tl.sum(tl.exp(z - tl.max(z)))",
                "z.softmax(1)",
            ),
            ('-float("inf")', "z - tl.log(tl.sum(tl.exp(z)))", "z.log_softmax(1)"),
        )
    )
    body = (
        f"{_WHOLE_ROW}{_LOADS}\nz = tl.where(inside, {f.triton}, {fill})\n{_STORE.format(result)}"
    )
    return _Kernel(body, f"z = {f.torch}\nreturn {reference}")


def _read_back(chance: random.Random, f: Formula) -> _Kernel:
    body = f"""\
{_WHOLE_ROW}{_LOADS}
{_STORE.format(f.triton)}
tl.debug_barrier()
mirrored = tl.load(out_ptr + row * N + N - 1 - column, mask=inside)
tl.debug_barrier()
{_STORE.format("mirrored - y")}"""
    return _Kernel(body, f"return {f.torch}.flip(1) - y")


def _product(chance: random.Random, f: Formula) -> _Kernel:
    body = f"""\
row, column = tl.arange(0, 16)[:, None], tl.arange(0, 16)[None, :]
inside = (row < M) & (column < N)
{_LOADS}
product = tl.dot(tl.where(inside, {f.triton}, 0.0), tl.trans(y), out_dtype=tl.float64)
tl.store(out_ptr + row * M + column, product, mask=(row < M) & (column < M))"""
    return _Kernel(body, f"return {f.torch} @ y.T", "1,", "y.new_empty(M, M)")


_SHAPES: tuple[Callable[[random.Random, Formula], _Kernel], ...] = (
    _flat,
    _transposed_tiles,
    _in_place,
    _scattered_rows,
    _reduction_loop,
    _atomic_sum,
    _whole_row,
    _read_back,
    _product,
)


def generate(chance: random.Random) -> str:
    kernel = chance.choice(_SHAPES)(chance, formula(chance, ("x", "y"), chance.randint(1, 4)))
    storage, view = chance.choice(_LAYOUTS)
    return _TASK.format(
        block=chance.choice((2, 4, 8)),
        body=textwrap.indent(kernel.body, "    "),
        reference=textwrap.indent(kernel.reference, "    "),
        grid=kernel.grid,
        out=kernel.out,
        rows=chance.randint(2, 4),
        columns=chance.randint(2, 11),
        storage=storage,
        view=view,
        roll=chance.randint(1, 3),
    )
