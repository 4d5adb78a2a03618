"""Cases for the functions that capture decomposes into core ops, and for writes through views."""

import math

import torch
import torch.nn.functional as F
from torch_cases import BOTH, case
from torch_values import edges, index, integers, normal, rows, small, strided


@case("erf tanh sigmoid", lambda: [normal(24) * 12])
def activations(x):
    return (
        (F.gelu(x), F.gelu(x, approximate="tanh"), F.silu(x), F.mish(x), F.glu(x), F.logsigmoid(x)),
        (
            F.softplus(x),
            F.softplus(x, beta=2, threshold=3),
            F.elu(x, 0.5),
            F.selu(x),
            F.softsign(x),
        ),
        (F.leaky_relu(x, 0.125), F.hardswish(x), F.hardsigmoid(x), F.relu6(x), F.hardtanh(x)),
    )


@case("maximum minimum where.self", lambda: (edges(), integers(torch.int16)))
def clamps_and_masks(x, n):
    return (
        (x.relu(), x.clamp(-1, 2), x.clamp(2, -1), x.clamp(min=x[:, None]), x.isfinite()),
        (x.nan_to_num(0.5, 9, -9), x.masked_fill(x[:, None] > 0, -math.inf)),
        (n.clamp(0, 5), n.clamp(max=2.5), n.masked_fill(n < 0, 2.75), n // 3, n % -3),
    )


@case("exp log amax", lambda: (rows(), strided(3, 4, 2)))
def softmax(special, x):
    functions = torch.softmax, torch.log_softmax, torch.logsumexp
    return [(f(special, -1), f(x, 1)) for f in functions]


@case("amax argmax amin argmin", lambda: [rows()])
def extremes_with_indices(x):
    return x.max(1), x.min(0, keepdim=True), x[:2].max(), x[:2].min()


@case("sum.dim_IntList", lambda: [strided(3, 4, 2)])
def moments_and_norms(x):
    return (
        (x.mean(), x.mean((0, 2), keepdim=True), x.var(1), x.var(-1, unbiased=False), x.std(0)),
        [torch.linalg.vector_norm(x, order, 1) for order in (0, 1, 2, 3, math.inf)],
        F.normalize(x, dim=1),
    )


@case("rsqrt", lambda: (strided(2, 4, 6), normal(6), normal(6), normal(4), normal(4)))
def normalisations(x, weight, bias, mean, deviation):
    return (
        (F.layer_norm(x, (6,), weight, bias), F.layer_norm(x, (4, 6), eps=0.5)),
        (F.rms_norm(x, (6,), weight, 1e-6), F.group_norm(x, 2, mean, deviation)),
        F.batch_norm(x, mean, deviation * deviation),
    )


@case("mm bmm", lambda: (normal(2, 3, 4), normal(5, 4), normal(5)))
def products(x, weight, bias):
    return (
        (F.linear(x, weight, bias), torch.addmm(bias, x[0], weight.T, beta=0.5, alpha=-2)),
        (torch.einsum("bik,bjk->bij", x, x), weight @ x[0, 0], bias @ bias, bias.outer(bias)),
    )


def attention_operands():
    visible = small(torch.bool, 3, 5)
    visible[1] = False
    return normal(1, 4, 3, 6), normal(1, 2, 5, 6), normal(1, 2, 5, 2), visible, normal(3, 5)


@case("bmm exp", attention_operands)
def attention(q, k, v, visible, bias):
    """One query may attend to no key."""
    ways = (
        {},
        {"is_causal": True, "scale": 0.25},
        {"attn_mask": visible},
        {"attn_mask": bias.masked_fill(~visible, -math.inf)},
    )
    return [F.scaled_dot_product_attention(q, k, v, enable_gqa=True, **way) for way in ways]


@case("log", lambda: (normal(4, 5), normal(4, 5), index(5, 4)))
def losses(x, y, labels):
    return (
        F.cross_entropy(x, labels),
        F.mse_loss(x, y),
        F.smooth_l1_loss(x, y),
        F.one_hot(labels, 5),
    )


@case("index_select", lambda: (strided(4, 5), index(4, 2, 3)))
def rearrangements(x, ids):
    return (
        (x.flip(0, 1), x.roll(2, 1), x.repeat_interleave(2, 0), x.tril(), x.triu(-1), x.diag()),
        (F.embedding(ids, x), x.take_along_dim(ids[:1].T, 0), x[ids[0, :1].expand(4) >= 0]),
        [x.sort(0, descending=down) for down in BOTH],
    )


@case("add.Tensor", lambda: (strided(4, 5), normal(5), small(torch.int8, 4), integers(torch.int64)))
def writes_in_place(x, row, n, wide):
    x += row
    x[1:3, ::2].mul_(2).clamp_(-1, 1)
    x[0] = x[3] - x[0]
    torch.exp(x[1], out=row)
    x.masked_fill_(x > 1, 0.25)
    x.diagonal().zero_()
    n += wide[-4:]
    n.floor_divide_(wide[-4:].abs() % 300 + 1)
    return x.T, row[1:]


def overlapping_views():
    base = normal(10)
    return base[:6], base[3:9]


@case("mul.Tensor", overlapping_views)
def aliased_arguments(left, right):
    left.mul_(3)
    right.add_(left.clone())
    return left * right


@case("add.Tensor", lambda: (integers(torch.int32), integers(torch.bool)))
def views_as_other_dtypes(n, b):
    return n.view(torch.uint8) + 1, n.view(torch.int64) + 1, b.view(torch.int8) + 1
