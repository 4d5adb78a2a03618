"""A case for each core Torch op: a function that uses it in many ways, and its inputs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import torch
import torch.nn.functional as F
from torch_values import (
    DTYPES,
    FLOAT8,
    FLOATS,
    INTEGERS,
    SIGNED,
    edges,
    index,
    integers,
    normal,
    rows,
    small,
    strided,
)

aten = torch.ops.aten
BOTH = (False, True)


@dataclass(frozen=True)
class Case:
    name: str
    ops: tuple[str, ...]  # the steps that its capture must hold
    function: Callable
    inputs: Callable


CASES: list[Case] = []


def add(ops, function, inputs, name=None):
    names = tuple(f"aten.{op}" if "." in op else f"aten.{op}.default" for op in ops.split())
    CASES.append(Case(name or ops, names, function, inputs))


def case(ops, inputs):
    return lambda function: add(ops, function, inputs, function.__name__)


def each(function):
    return lambda *tensors: [function(x) for x in tensors]


def each_pair(function):
    """Every element of a tensor against every other, by broadcasting."""
    return each(lambda x: function(x[:, None], x))


def of(*dtypes):
    """The edge values of these dtypes, where `float` stands for those of floats."""
    return lambda: [edges() if dtype is float else integers(dtype) for dtype in dtypes]


# Pointwise ops


def float_operands():
    others = [torch.tensor([0, 1, 2, 7]).to(t) for t in DTYPES]
    return edges(), normal(), normal(0, 3), strided(2, 3), torch.tensor([-3]), *others


for op in (
    *("reciprocal", "sqrt", "rsqrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
    *("sin", "cos", "erf", "tanh", "sigmoid"),
):
    add(op, each(getattr(torch, op)), float_operands)
for op in ("neg", "abs", "floor", "ceil", "round", "trunc"):
    add(op, each(getattr(torch, op)), of(float, *INTEGERS))
for op in ("sign", "logical_not", "isnan", "isinf"):
    add(op, each(getattr(torch, op)), of(float, torch.bool, *INTEGERS))
add("bitwise_not", each(torch.bitwise_not), of(torch.bool, *INTEGERS))

for op in (
    *("add.Tensor", "mul.Tensor", "maximum", "minimum", "logical_and", "logical_or", "logical_xor"),
    *("eq.Tensor", "ne.Tensor", "lt.Tensor", "le.Tensor", "gt.Tensor", "ge.Tensor"),
):
    add(op, each_pair(getattr(torch, op.split(".")[0])), of(float, torch.bool, *INTEGERS))
add("sub.Tensor", each_pair(torch.sub), of(float, *INTEGERS))
add("div.Tensor", each_pair(torch.div), of(float, torch.bool, *INTEGERS))
for op in ("and", "or", "xor"):
    function = getattr(torch, f"bitwise_{op}")
    add(f"bitwise_{op}.Tensor", each_pair(function), of(torch.bool, *INTEGERS))


def shift_operands():
    amounts = torch.tensor([0, 1, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100, -1])
    return amounts, *of(*INTEGERS)()


@case("bitwise_left_shift.Tensor bitwise_right_shift.Tensor", shift_operands)
def shifts(amounts, *tensors):
    pairs = [(x[:, None], n) for x in tensors for n in (amounts.to(x.dtype), 3)]
    return [(torch.bitwise_left_shift(*p), torch.bitwise_right_shift(*p)) for p in pairs]


def division_operands():
    """Integers may not be divided by zero, nor the least of them by -1."""
    divisors = torch.tensor([1, 2, -2, 3, -3, 7, -100])
    pairs = [(edges(), edges()), (torch.arange(-3, 4), torch.tensor([-1]))]
    pairs += [(integers(t), divisors.to(t)) for t in INTEGERS]
    return [x for pair in pairs for x in pair]


def divisions(*functions):
    def divide(*tensors):
        pairs = zip(tensors[::2], tensors[1::2], strict=True)
        return [f(a[:, None], d) for a, b in pairs for d in (b, 3, -3) for f in functions]

    return divide


add("remainder.Tensor", divisions(torch.remainder), division_operands)
add("fmod.Tensor", divisions(torch.fmod), division_operands)
add(
    "div.Tensor_mode",
    divisions(torch.floor_divide, lambda a, b: a.div(b, rounding_mode="trunc"), torch.true_divide),
    division_operands,
)


@case("pow.Tensor_Scalar", of(float, *INTEGERS))
def powers_with_a_fixed_exponent(x, *tensors):
    exponents = (0, 1, 2, 3, 5, -1, -2, -3, 0.5, -0.5, 1.5, -2.5, 0.3, -0.75, 65, 66, math.inf)
    return [x**e for e in exponents], [n**e for n in tensors for e in (0, 1, 2, 5, 0.5)]


@case("pow.Scalar", lambda: (edges(), torch.arange(70)))
def powers_of_a_fixed_base(y, n):
    return [b**y for b in (2, 10000.0, 0.5, 1, 0, -1, -2.0)], 2**n, (-3) ** n, 0.5**n


@case("pow.Tensor_Tensor", lambda: (edges(), torch.arange(-3, 6), *of(*SIGNED)()))
def powers(x, n, *tensors):
    return x[:, None] ** x, [base[:, None] ** n.to(base.dtype) for base in tensors]


@case("add.Tensor sub.Tensor", lambda: (edges(), integers(torch.int8), integers(torch.bool)))
def alpha(x, n, b):
    return (
        [x.add(x[:, None], alpha=a) for a in (0, -2, 0.25)],
        (x.sub(3, alpha=0.5), n.sub(n[:, None], alpha=77), n.add(5, alpha=-3), 1 - n),
        [b.add(b[:, None], alpha=a) for a in BOTH],
    )


@case("mul.Tensor lt.Tensor", lambda: [small(t, 3) for t in DTYPES])
def promotion_between_tensors(*tensors):
    pairs = list(product(tensors, repeat=2))
    return [(a * (b * 31) if b.dtype in INTEGERS else a * b, a < b) for a, b in pairs]


@case("mul.Tensor lt.Tensor", of(torch.bool, *INTEGERS))
def promotion_with_no_dimensions(*tensors):
    """The last element is from the whole range, so it shows whether it was truncated."""
    return [(a * b[-1], a.lt(b[-1]), a[-2] * b[-1]) for a, b in product(tensors, repeat=2)]


@case("add.Tensor lt.Tensor eq.Tensor", lambda: [small(t, 6) for t in DTYPES])
def promotion_with_numbers(*tensors):
    return [(x + n, x < n, x == n) for x in tensors for n in (True, -2, 259, 0.75)]


@case("where.self", lambda: (small(torch.bool, 4, 1), edges(), integers(torch.uint8), normal()))
def where(c, x, n, s):
    return [
        torch.where(c, a, b)
        for a, b in ((x, s), (x, -math.inf), (n, n.to(torch.int8)), (n, 0.5), (1, 2), (c.T, False))
    ]


# Making and moving


@case("_to_copy", of(torch.bool, *INTEGERS))
def casts_of_integers(*tensors):
    targets = (torch.bool, *INTEGERS, torch.uint16, torch.uint32, torch.float64)
    widened = [tensors[-1].to(t).to(torch.float64) for t in (torch.uint16, torch.uint32)]
    return [x.to(t, copy=True) for x in tensors for t in targets], widened


@case("_to_copy", lambda: (edges(), normal(40) * 30, normal(200) * 2.0 ** index(5, 200, low=-18)))
def casts_of_floats(x, moderate, wide):
    """A cast to an integer out of its range is undefined in PyTorch."""
    return (
        [x.to(t, copy=True) for t in (torch.bool, *FLOATS)],
        [moderate.to(t) for t in SIGNED],
        moderate.abs().to(torch.uint8),
        [wide.to(t).double() for t in FLOAT8],
        [torch.arange(-40, 40).to(t).double() for t in FLOAT8],
    )


@case("_to_copy", lambda: (strided(3, 4), normal(4), normal(2, 3, 4), normal()))
def copies(x, row, target, scalar):
    target[1].copy_(row)
    return x.contiguous(), x.T.reshape(-1), row.repeat(2, 3), scalar.clone(), x[:0].clone()


@case("full", lambda: [strided(2, 3)])
def fills(x):
    x[:, 1].fill_(-math.inf)
    values = (True, 0, 7, 2.75)
    return (
        [torch.full((2,), v, dtype=t) for t in DTYPES for v in values],
        (torch.full((), -2.75, dtype=torch.int8), torch.full((1, 2), math.nan), torch.ones(0, 2)),
        torch.full((1,), -(2**63)),
        torch.full((1,), 0.3, dtype=torch.float8_e4m3fn).double(),
    )


@case("arange.start_step", list)
def ranges():
    spans = ((5,), (3, 3), (-4, 9, 3), (9, -4, -3), (0, 6, 2), (2**40, 2**40 + 2))
    others = torch.arange(4, dtype=torch.uint8), torch.arange(0.5, 2, 0.25), torch.arange(3.0)
    return [torch.arange(*span) for span in spans], others


@case("cat", lambda: (normal(2, 3, 2), strided(2, 1, 2), small(torch.int8, 2, 2, 2), normal(0)))
def cat(x, y, n, empty):
    return (
        [torch.cat([x, x * 2], dim) for dim in (0, 1, -1)],
        (torch.cat([y, x[:, :0], n, x], 1), torch.cat([empty, x], 2), torch.cat([n > 0, n])),
        (torch.cat([x]), torch.stack([x, x + 1], 2), torch.cat([empty, x[0, 0]])),
    )


@case("constant_pad_nd", lambda: (strided(2, 3, 4), small(torch.int16, 3)))
def pad(x, n):
    amounts = ((1, 2), (0, 1, 2, 0), (-1, 2, 1, -2, 1, 1), (-1, -2))
    return [F.pad(x, a, value=-math.inf) for a in amounts], F.pad(n, (2, 1), value=-5)


# Reductions and products

DIMS = (0, 1, -1, (0, 2), (2, 1), (0, 1, 2))


def reduction_operands():
    return rows(), normal(), strided(2, 3, 4), *(small(t, 2, 3, 4) for t in DTYPES[:-3])


def reductions(function, dims, over_nothing):
    def reduce(special, scalar, *tensors):
        results = [function(special, 1), function(special), function(scalar, 0), function(scalar)]
        results += [function(tensors[0], d, keepdim=k) for d in dims for k in BOTH]
        results += [function(x, 1) for x in tensors] + [function(special[:0], 1)]
        return results + ([function(special[:, :0], 1)] if over_nothing else [])

    return reduce


add("sum.dim_IntList", reductions(torch.sum, DIMS, True), reduction_operands)
add("prod.dim_int", reductions(torch.prod, DIMS[:3], True), reduction_operands)
add("amax", reductions(torch.amax, DIMS, False), reduction_operands)
add("amin", reductions(torch.amin, DIMS, False), reduction_operands)
for op in ("any", "all"):
    add(f"{op}.dims", reductions(getattr(torch, op), (*DIMS, ()), True), reduction_operands)
for op in ("argmax", "argmin"):
    add(
        op,
        reductions(getattr(torch, op), (*DIMS[:3], None), False),
        lambda: [x for x in reduction_operands() if x.dtype != torch.bool],
    )


@case("sum.dim_IntList prod.dim_int", lambda: (integers(torch.int32), normal(9) * 9))
def reductions_in_a_dtype(n, x):
    return n.sum(), n.sum(dtype=torch.int8), n[1:].prod(0), x.sum(0, dtype=torch.int32)


for op in ("cumsum", "cumprod"):
    add(
        op,
        each(lambda x, op=op: [getattr(torch, op)(x, dim) for dim in (0, -1)]),
        lambda: (*reduction_operands(), integers(torch.int64), normal(0, 2)),
    )


@case("sort.stable", lambda: (rows(), small(torch.int8, 2, 9, 2), small(torch.uint8, 12), normal()))
def stable_sort(*tensors):
    ways = product((0, -1), BOTH)
    return [x.sort(stable=True, dim=d, descending=down) for d, down in ways for x in tensors]


@case("topk", lambda: (rows(), strided(3, 6, 2)))
def topk(ties, x):
    """PyTorch does not say which of equal values it takes."""
    return [(ties.topk(k, largest=up).values, x.topk(k, 1, up)) for k in (1, 3) for up in BOTH]


@case("mm", lambda: (strided(3, 4), normal(4, 5), rows(), integers(torch.int32).view(3, 4)))
def mm(a, b, special, n):
    return a @ b, special @ b.T, a[:, :0] @ b[:0], n @ n.T


@case("bmm", lambda: (strided(2, 3, 4), normal(2, 4, 5), small(torch.int8, 2, 3, 9)))
def bmm(a, b, n):
    return a @ b, a @ b[:1], n @ n.mT


# Indexing


def index_operands():
    return strided(3, 4, 5, 2), index(3, 2, 1, low=-3), index(4, 3, low=-4).int(), index(2)


@case("index.Tensor", index_operands)
def advanced_indexing(x, i, j, k):
    return (
        (x[i], x[:, j], x[i, j], x[:, i, j], x[i, :, j], x[:, i, :, k[None]], x[i, j, j, k[None]]),
        (x[j[:0]], (x > 0)[..., j, :], aten.index(x, [None, k])),
    )


@case("index_put", index_operands)
def index_put(x, i, j, k):
    """Repeated indices get equal values."""
    results = []
    for indices in ([i], [None, j], [i, j], [None, i, j], [i, None, j], [j[:0]], [None, k]):
        results.append(aten.index_put(x, indices, aten.index(x, indices) * 2))
    x[:, j] = x[0, 0].clone()
    x[i, 1] = 0.5
    return results


@case("index_put", lambda: (*index_operands(), normal(2, 3, 4, 2), small(torch.int8, 3)))
def index_put_accumulating(x, i, j, k, values, n):
    crowded = torch.tensor([2, 0, 2, -1, 0, 2])
    return (
        aten.index_put(x, [i, None, j % 2], values, True),
        aten.index_put(x, [None, crowded], values[0, 0, 0], True),
        n.index_put([crowded], (crowded * 50).to(n.dtype), accumulate=True),
        (n > 0).index_put([crowded], crowded > 0, accumulate=True),
    )


@case("index_select", lambda: (strided(3, 4, 5), index(3, 6), index(3).int(), normal()))
def index_select(x, i, k, scalar):
    picked = [x.index_select(dim, j) for dim in (0, 1, -1) for j in (i, k, i[:0])]
    return picked, scalar.index_select(0, k * 0)


@case("index_copy index_add", lambda: (strided(3, 4, 5), normal(3, 3, 5), torch.randperm(4)[:3]))
def index_copy_and_add(x, source, i):
    return (
        (x.index_copy(1, i, source), x.index_copy(-2, i[0], source[:, :1])),
        (x.index_add(1, i // 2, source), x.index_add(0, i % 2, x * x, alpha=-0.5)),
    )


@case("gather", lambda: (strided(3, 4, 5), index(3, 2, 3, 4), index(3, 7, 4, 5), normal()))
def gather(x, i, longer, scalar):
    line, k = x[0, 0], i[0, 0, 0]
    return (
        [x.gather(dim, i) for dim in (0, 1, -1)],
        (x.gather(0, longer), line.gather(0, k), scalar.gather(0, i[0, 0] * 0), x.gather(1, i[:0])),
    )


def scatter_operands():
    return strided(3, 4, 5), normal(4, 4, 6), normal(2, 3, 3).argsort(-1), index(3, 2, 3, 4)


@case("scatter.src scatter.value", scatter_operands)
def scatter(x, source, distinct, i):
    return (
        [x.scatter(dim, distinct.movedim(-1, dim), source) for dim in (0, 1, 2)],
        [x.scatter(dim, i, -math.inf) for dim in (0, 1, -1)],
        (x.scatter(1, i[:0], source), x[0, 0].scatter(0, i[0, 0, 0], source[0, 0, 0])),
    )


@case("scatter_add", scatter_operands)
def scatter_add(x, source, distinct, i):
    counts = torch.zeros(3, dtype=torch.int64).scatter_add(0, i.flatten(), i.flatten() + 1)
    return [x.scatter_add(dim, i, source) for dim in (0, 1, -1)], counts


# Convolution and pooling


@case("convolution", lambda: (strided(2, 4, 5, 6), normal(6, 2, 2, 3), normal(6)))
def convolution(x, weight, bias):
    return (
        F.conv2d(x, weight, bias, stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2),
        F.conv2d(x[:1, :2], weight),
        F.conv1d(x[:, :, 0], weight[:4, :1, 0], padding=2, groups=4),
        F.conv3d(x[None], weight[:2, :, None], bias[:2], stride=2, padding=1),
    )


@case("convolution", lambda: (strided(2, 4, 3, 2), normal(4, 3, 2, 3), normal(6)))
def transposed_convolution(x, weight, bias):
    return (
        F.conv_transpose2d(x, weight, bias, (3, 2), (1, 0), (2, 1), groups=2, dilation=(2, 1)),
        F.conv_transpose1d(x[:, :, 0], weight[:, :, 0]),
    )


def pool_operands():
    return strided(1, 2, 5, 6), rows()[None], small(torch.float64, 1, 4, 5, 4)


@case("max_pool2d_with_indices max_pool3d_with_indices", pool_operands)
def max_pool(x, special, ties):
    return (
        F.max_pool2d(x, (3, 2), 2, 1, (1, 2), ceil_mode=True, return_indices=True),
        F.max_pool2d(special, 2, 1, return_indices=True),
        F.max_pool2d(special, (1, 5), return_indices=True),
        F.max_pool3d(ties, 2, padding=(1, 0, 1), return_indices=True),
        F.max_pool1d(x[0], 3, 2),
    )


@case("avg_pool2d avg_pool3d", pool_operands)
def average_pool(x, special, cube):
    return (
        [F.avg_pool2d(x, 3, 2, 1, up, padded) for up, padded in product(BOTH, BOTH)],
        (F.avg_pool2d(special, (2, 1), divisor_override=7), F.avg_pool1d(x[0], 2)),
        F.avg_pool3d(cube, (2, 3, 3), padding=1, ceil_mode=True),
    )
