"""The integers that a task computes from ranged sizes: PyTorch's `SymInt`, over our own nodes.

Arithmetic builds an expression. A comparison gives a plain boolean, and anything else a plain
number, under a condition on the path. PyTorch's own nodes assume facts that nothing checks.
"""

import math
import operator
import re
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

import torch
from torch import SymInt

from lark_verify.problems import Unsupported, describe, is_machinery, is_user_file
from lark_verify.sizes import path
from lark_verify.sizes.expression import Condition, Expr
from lark_verify.tensors.nested import items

_EXACT_IN_A_DOUBLE = 1 << 53
_ABOUT_TRACING = re.compile(r"Sym(Int|Float|Bool)|symbolic|_Integer|_Float|_Boolean")


class _Node:
    """What PyTorch's Python and C++ ask of every node."""

    shape_env = None

    def is_int(self) -> bool:
        return isinstance(self, _Integer)

    def is_bool(self) -> bool:
        return isinstance(self, _Boolean)

    def is_float(self) -> bool:
        return isinstance(self, _Float)

    def is_nested_int(self) -> bool:
        return False

    def is_constant(self) -> bool:
        return False

    def is_symbolic(self) -> bool:
        """PyTorch would look for a SymPy expression. It treats the others as it does integers."""
        return False

    def has_hint(self) -> bool:
        return True

    def clone(self) -> Any:
        return self

    def wrap_int(self, value: int) -> "_Integer":
        return _Integer(Expr.of(value))

    def wrap_bool(self, value: bool) -> "_Boolean":
        return _Boolean(value)

    def wrap_float(self, value: float) -> "_Float":
        return _Float(lambda: value)

    def _graph_repr(self) -> Any:
        return repr(self)

    def str(self) -> Any:
        return repr(self)


class _Boolean(_Node):
    def __init__(self, value: bool) -> None:
        self.value = self.hint = value

    def __repr__(self) -> str:
        return repr(self.value)

    def is_constant(self) -> bool:
        return True

    def bool_(self, *place: Any) -> bool:
        return self.value

    guard_bool = expect_true = guard_size_oblivious = bool_
    guard_or_false = guard_or_true = statically_known_true = bool_

    def sym_not(self) -> "_Boolean":
        return _Boolean(not self.value)

    def sym_and(self, other: "_Boolean") -> "_Boolean":
        return _Boolean(self.value and other.value)

    def sym_or(self, other: "_Boolean") -> "_Boolean":
        return _Boolean(self.value or other.value)

    def sym_ite(self, chosen: _Node, otherwise: _Node) -> _Node:
        return chosen if self.value else otherwise


def _holds(a: Expr | int, relation: str, b: Expr | int) -> bool:
    return path.active().holds(Condition.of(a, relation, b))


def _is_mask(value: int | None) -> bool:
    return value is not None and value >= 0 and value & (value + 1) == 0


class _Integer(_Node):
    def __init__(self, value: Expr) -> None:
        self.value = value

    def __repr__(self) -> str:
        return self.value.words(path.active().names)

    def pinned(self, use: str) -> int:
        constant = self.value.constant
        return path.active().pin(self.value, use) if constant is None else constant

    def int_(self, *place: Any) -> int:
        return self.pinned("used as a plain integer, as by range(), a list's index or NumPy")

    guard_int = int_
    hint = property(int_)

    def is_constant(self) -> bool:
        return self.value.constant is not None

    def maybe_as_int(self) -> int | None:
        return self.value.constant

    def neg(self) -> "_Integer":
        return _Integer(-self.value)

    def abs(self) -> "_Integer":
        return self if _holds(0, "<=", self.value) else self.neg()

    pos = floor = ceil = trunc = _Node.clone

    def add(self, other: "_Integer") -> "_Integer":
        return _Integer(self.value + other.value)

    def sym_sum(self, terms: list["_Integer"]) -> "_Integer":
        return _Integer(sum((term.value for term in terms), Expr.of(0)))

    def sub(self, other: "_Integer") -> "_Integer":
        return _Integer(self.value - other.value)

    def mul(self, other: "_Integer") -> "_Integer":
        return _Integer(self.value * other.value)

    def _sign_as_divisor(self) -> int:
        """The task's text divides only by positive numbers."""
        if _holds(self.value, "=", 0):
            raise ZeroDivisionError("division by zero")
        return 1 if _holds(1, "<=", self.value) else -1

    def int_floordiv(self, other: "_Integer") -> "_Integer":
        sign = other._sign_as_divisor()
        return _Integer((self.value * sign) // (other.value * sign))

    floordiv = int_floordiv

    def mod(self, other: "_Integer") -> "_Integer":
        sign = other._sign_as_divisor()
        return _Integer((self.value * sign) % (other.value * sign) * sign)

    def pow_by_natural(self, other: "_Integer") -> "_Integer":
        powers = [self.value] * other.pinned("an exponent")
        return _Integer(math.prod(powers, start=Expr.of(1)))

    def lshift(self, other: "_Integer") -> "_Integer":
        return _Integer(self.value * (1 << other.pinned("the amount of a shift")))

    def rshift(self, other: "_Integer") -> "_Integer":
        return _Integer(self.value // (1 << other.pinned("the amount of a shift")))

    def _bitwise(self, function: Callable[[int, int], int], other: "_Integer") -> "_Integer":
        return self.wrap_int(function(*(n.pinned("taken apart in bits") for n in (self, other))))

    def bitwise_and(self, other: "_Integer") -> "_Integer":
        for value, mask in ((self.value, other.value.constant), (other.value, self.value.constant)):
            if mask is not None and _is_mask(mask):
                return _Integer(value % (mask + 1))
            if mask is not None and _is_mask(~mask):
                return _Integer(value // -mask * -mask)
        return self._bitwise(operator.and_, other)

    def bitwise_or(self, other: "_Integer") -> "_Integer":
        return self._bitwise(operator.or_, other)

    def bitwise_xor(self, other: "_Integer") -> "_Integer":
        return self._bitwise(operator.xor, other)

    def eq(self, other: "_Integer") -> _Boolean:
        return _Boolean(_holds(self.value, "=", other.value))

    def ne(self, other: "_Integer") -> _Boolean:
        return self.eq(other).sym_not()

    def le(self, other: "_Integer") -> _Boolean:
        return _Boolean(_holds(self.value, "<=", other.value))

    def gt(self, other: "_Integer") -> _Boolean:
        return self.le(other).sym_not()

    def ge(self, other: "_Integer") -> _Boolean:
        return other.le(self)

    def lt(self, other: "_Integer") -> _Boolean:
        return other.gt(self)

    def _ordered(self, other: "_Integer") -> tuple["_Integer", "_Integer"]:
        """A tie needs no case of its own."""
        if path.active().region.implies(Condition.of(other.value, "<=", self.value)):
            return other, self
        return (self, other) if self.le(other).value else (other, self)

    def sym_min(self, other: "_Integer") -> "_Integer":
        return self._ordered(other)[0]

    def sym_max(self, other: "_Integer") -> "_Integer":
        return self._ordered(other)[1]

    def sym_float(self) -> "_Float":
        return self.int_truediv(self.wrap_int(1))

    def int_truediv(self, other: "_Integer") -> "_Float":
        use = "used in float arithmetic"
        sign = other._sign_as_divisor()
        ratio = (self.value * sign, other.value * sign)
        return _Float(lambda: self.pinned(use) / other.pinned(use), ratio)

    def is_contiguous(self, shape: list["_Integer"], strides: list["_Integer"]) -> _Boolean:
        return _Boolean(_is_dense(shape[::-1], strides[::-1]))

    def is_non_overlapping_and_dense(
        self, shape: list["_Integer"], strides: list["_Integer"]
    ) -> _Boolean:
        dims = [d for d, extent in enumerate(shape) if not _holds(extent.value, "=", 1)]
        dims.sort(key=lambda d: SymInt(strides[d]))
        return _Boolean(_is_dense([shape[d] for d in dims], [strides[d] for d in dims]))


def _is_dense(shape: list[_Integer], strides: list[_Integer]) -> bool:
    """Whether the dimensions, the innermost first, leave no gaps."""
    if any(_holds(extent.value, "=", 0) for extent in shape):
        return True
    expected = Expr.of(1)
    for extent, stride in zip(shape, strides, strict=True):
        if not _holds(stride.value, "=", expected) and not _holds(extent.value, "=", 1):
            return False
        expected *= extent.value
    return True


class _Float(_Node):
    """Only the rounding of a quotient of integers is followed, as in `math.ceil(n / 128)`."""

    def __init__(
        self, compute: Callable[[], float], ratio: tuple[Expr, Expr] | None = None
    ) -> None:
        self._compute, self._ratio = compute, ratio

    def __repr__(self) -> str:
        return repr(self._compute())

    def guard_float(self, *place: Any) -> float:
        return self._compute()

    def bool_(self) -> bool:
        return bool(self._compute())

    def _rounded(self, function: Callable[[float], int]) -> _Integer:
        if self._ratio is not None:
            a, b = self._ratio
            small = _holds(a, "<=", _EXACT_IN_A_DOUBLE) and _holds(b, "<=", _EXACT_IN_A_DOUBLE)
            if small and _holds(0, "<=", a):
                return _Integer((a + b - 1) // b if function is math.ceil else a // b)
        return self.wrap_int(function(self._compute()))

    def floor(self) -> _Integer:
        return self._rounded(math.floor)

    def ceil(self) -> _Integer:
        return self._rounded(math.ceil)

    def trunc(self) -> _Integer:
        return self._rounded(math.trunc)

    def __getattr__(self, name: str) -> Callable[..., _Node]:
        """Python's own operation, on the plain values."""
        function = getattr(operator, name.removeprefix("float_"))

        def computed(*others: _Float) -> _Node:
            result = function(*(node._compute() for node in (self, *others)))
            return _Boolean(result) if isinstance(result, bool) else self.wrap_float(result)

        return computed


def integer(expression: Expr) -> Any:
    return SymInt(_Integer(expression)) if expression.constant is None else expression.constant


def expression_of(value: Any) -> Expr:
    return value.node.value if isinstance(value, SymInt) else Expr.of(operator.index(value))


def index(value: Any) -> Any:
    """`operator.index`, for a place that can take an expression."""
    return integer(value.node.value) if isinstance(value, SymInt) else operator.index(value)


def pinned(value: Any, use: str) -> Any:
    """A value that cannot be an expression."""
    if isinstance(value, SymInt):
        return value.node.pinned(use)
    return float(value) if isinstance(value, torch.SymFloat) else value


def always_positive(value: Any) -> bool:
    """Whether an integer is above zero at every size of the present case. It adds no guard."""
    if not varies(value):
        return bool(value > 0)
    return path.active().region.implies(Condition.of(1, "<=", expression_of(value)))


def varies(*values: Any) -> bool:
    """Whether a number or a tensor's layout, anywhere in some nests, depends on a ranged size."""
    if path.current is None:
        return False
    return any(
        varies(tuple(item.shape), item.stride(), item.storage_offset())
        if isinstance(item, torch.Tensor)
        else isinstance(item, SymInt) and not item.node.is_constant()
        for item in items(values)
    )


def _bit_length(value: SymInt) -> int:
    magnitude = value.node.abs().value
    bits: int = magnitude.at(path.active().point).bit_length()
    path.active().rely_on(Condition.of(1 << bits >> 1, "<=", magnitude))
    path.active().rely_on(Condition.of(magnitude, "<=", (1 << bits) - 1))
    return bits


def _writes_for_its_caller(file: str) -> bool:
    """The standard library, and code that it makes, such as the `repr` of a named tuple."""
    return not is_user_file(file) and not is_machinery(file)


def _shown(value: SymInt, spec: str = "") -> str:
    """PyTorch writes many messages that it never shows. A task could compute with the text."""
    frame = sys._getframe(1)
    while frame.f_back is not None and _writes_for_its_caller(frame.f_code.co_filename):
        frame = frame.f_back
    by_task = is_user_file(frame.f_code.co_filename)
    return format(pinned(value, "written as text"), spec) if by_task else repr(value.node)


def _note_raised(code: CodeType, offset: int, error: BaseException) -> None:
    """A wrapper's fallback must not hide a failure that plain sizes would not meet."""
    if not isinstance(error, AttributeError | RuntimeError | TypeError):
        return
    message = describe(error).partition("\n")[0]
    if _ABOUT_TRACING.search(message) and is_user_file(code.co_filename):
        Unsupported(f"PyTorch or Python cannot trace a size through this: {message}")


def install() -> None:
    """Makes a `SymInt` do what an `int` does, and PyTorch decide what it would with plain sizes."""
    from torch.fx.experimental import symbolic_shapes

    methods = {
        "__hash__": lambda n: hash(pinned(n, "a key of a dict, a set or a cache")),
        "__invert__": lambda n: -n - 1,
        "__divmod__": lambda a, b: (a // b, a % b),
        "__rdivmod__": lambda b, a: (a // b, a % b),
        "__round__": lambda n, digits=None: n if digits is None else round(int(n), digits),
        "__repr__": _shown,
        "__str__": _shown,
        "__format__": _shown,
        "bit_length": _bit_length,
    }
    for name, method in methods.items():
        setattr(SymInt, name, method)
    monitoring, tool = sys.monitoring, sys.monitoring.OPTIMIZER_ID
    monitoring.use_tool_id(tool, "lark")
    monitoring.register_callback(tool, monitoring.events.RAISE, _note_raised)
    monitoring.set_events(tool, monitoring.events.RAISE)
    symbolic_shapes._static_eval_sym_bool = bool
    symbolic_shapes._sym_node_hint_disproves = lambda node, target: False
