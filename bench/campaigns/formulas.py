"""Random float formulas, each written for Triton and, often in another form, for PyTorch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

# For Triton and for PyTorch. All are finite wherever their operands are, and grow slowly.
_FORMS = (
    ("{a} + {b}", "{b} + {a}"),
    ("{a} - {b}", "{a} - {b}"),
    ("{a} * {b}", "{a} * {b}"),
    ("{a} * {c}", "{c} * {a}"),
    ("{a} + {c}", "{a} + {c}"),
    ("{a} / {c}", "{a} / {c}"),
    ("-{a}", "-{a}"),
    ("({a} + {b}) * {c}", "{a} * {c} + {c} * {b}"),
    ("({a} - {b}) * ({a} + {b})", "{a} ** 2 - {b} ** 2"),
    ("tl.fma({a}, {b}, {a})", "{a} * ({b} + 1)"),
    ("{a} / (1 + {b} * {b})", "{a} * (1 + {b}.square()).reciprocal()"),
    ("{a} * tl.rsqrt({b} * {b} + 0.5)", "{a} / ({b}.square() + 0.5).sqrt()"),
    ("tl.abs({a})", "{a}.abs()"),
    ("tl.maximum({a}, {b})", "torch.maximum({b}, {a})"),
    ("tl.where({a} < {b}, {a}, {b})", "torch.minimum({a}, {b})"),
    ("tl.minimum(tl.maximum({a}, -1.0), 0.5)", "{a}.clamp(-1.0, 0.5)"),
    ("tl.where({a} > 0, {a}, {a} * 0.25)", "F.leaky_relu({a}, 0.25)"),
    ("tl.where({a} >= {c}, {b}, 0.0)", "{b}.masked_fill({a} < {c}, 0.0)"),
    ("tl.sigmoid({a})", "{a}.sigmoid()"),
    ("{a} / (1 + tl.exp(-{a}))", "F.silu({a})"),
    ("2 * tl.sigmoid(2 * {a}) - 1", "{a}.tanh()"),
    ("tl.log(1 + {a} * {a})", "{a}.square().log1p()"),
    ("tl.exp(-tl.abs({a}))", "1 / {a}.abs().exp()"),
    ("tl.sin({a})", "{a}.sin()"),
    ("tl.erf({a})", "{a}.erf()"),
)
_CONSTANTS = (0.25, 0.5, 1.5, 2.0, -0.75, -2.0)


@dataclass(frozen=True)
class Formula:
    triton: str
    torch: str


def formula(chance: random.Random, names: Sequence[str], depth: int) -> Formula:
    """A formula over variables that both sides know by the same names."""
    if depth == 0:
        name = chance.choice(names)
        return Formula(name, name)
    a, b = (formula(chance, names, chance.randrange(depth)) for _ in range(2))
    c = chance.choice(_CONSTANTS)
    for_triton, for_torch = chance.choice(_FORMS)
    return Formula(
        f"({for_triton.format(a=a.triton, b=b.triton, c=c)})",
        f"({for_torch.format(a=a.torch, b=b.torch, c=c)})",
    )
