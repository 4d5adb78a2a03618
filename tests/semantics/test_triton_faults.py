"""What has no single meaning is unsupported; what is undefined or falsely promised is a fault."""

import inspect
import math

import pytest
import torch
import triton
import triton.language as tl
from spec_runner import Fault, run
from triton.language.extra import libdevice


@triton.jit
def subtract(a, b):
    return a - b


@triton.jit
def larger(a, b):
    return tl.where(a > b, a, b)


@triton.jit
def linear(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def crossed(a1, b1, a2, b2):
    return a1 + b2, b1 + a2


@triton.jit
def kernel(x_ptr, i_ptr, out, n, which: tl.constexpr):
    """Each `which` is one line, which ends in what should happen there."""
    k = tl.arange(0, 8)
    x, i = tl.load(x_ptr + k), tl.load(i_ptr + k)
    nan, grid = x / 0 * 0, k[:, None] + k[None, :]
    if which == 0:
        tl.reduce(x, 0, subtract)  # unsupported: associative and commutative
    if which == 1:
        tl.reduce((x, x), 0, linear)  # unsupported: associative and commutative
    if which == 2:
        tl.reduce((x, x), 0, crossed)  # unsupported: associative and commutative
    if which == 3:
        tl.associative_scan(x, 0, subtract)  # unsupported: not known to be associative
    if which == 4:
        tl.argmax(x, 0, tie_break_left=False)  # unsupported: associative and commutative
    if which == 5:
        tl.argmax(nan, 0)  # unsupported: may be NaN
    if which == 6:
        tl.reduce(nan, 0, larger)  # unsupported: may be NaN
    if which == 7:
        tl.associative_scan((x, x / 0), 0, linear)  # unsupported: may not be finite
    if which == 8:
        tl.store(out + k, tl.reshape(x, (8,), can_reorder=True))  # unsupported: up to the compiler
    if which == 9:
        tl.sum(tl.cat(x, x, can_reorder=True).reshape(4, 4), 0)  # unsupported: up to the compiler
    if which == 10:
        tl.store(out, tl.atomic_add(i_ptr, 1))  # unsupported: result is used
    if which == 11:
        tl.atomic_xchg(i_ptr, 1)  # unsupported: atomic_xchg
    if which == 12:
        tl.atomic_cas(i_ptr, 1, 2)  # unsupported: atomic_cas
    if which == 13:
        tl.atomic_add(i_ptr, 1, scope="cta")  # unsupported: scope cta
    if which == 14:
        x.to(tl.int32, bitcast=True) >> 23  # unsupported: bits of a float
    if which == 15:
        x.to(tl.float8e5, fp_downcast_rounding="rtz")  # unsupported: does not round to nearest
    if which == 16:
        libdevice.atan(x)  # unsupported: __nv_atanf
    if which == 17:
        x_ptr.to(tl.int64) % 16  # unsupported: tt.ptr_to_int
    if which == 18:
        tl.clamp(x, 1.0, 0.0)  # unsupported: bounds may cross
    if which == 19:
        tl.histogram(i, 4)  # unsupported: no bin
    if which == 20:
        tl.gather(x, i + 1, 0)  # out-of-bounds: element 8
    if which == 21:
        n // i  # integer-overflow: division
    if which == 22:
        i << (n + 29)  # integer-overflow: shift
    if which == 23:
        for _ in range(n, 0, -n):  # integer-overflow: step -3
            pass
    if which == 24:
        tl.assume(n > 3)  # false-hint: assume
    if which == 25:
        tl.device_assert(i < 7, "too far")  # false-hint: too far
    if which == 26:
        tl.store(out, tl.multiple_of(n * 4, 8))  # false-hint: multiple_of
    if which == 27:
        tl.sum(tl.multiple_of(k + 2, 8))  # false-hint: multiple_of
    if which == 28:
        tl.sum(tl.max_contiguous(tl.multiple_of(k + 8, 8), 4))  # false-hint: multiple_of
    if which == 29:
        tl.sum(tl.multiple_of(grid + 0, (1, 8)))  # false-hint: multiple_of
    if which == 30:
        tl.load(tl.multiple_of(x_ptr + 2, 16))  # false-hint: multiple_of
    if which == 31:
        tl.sum(tl.max_contiguous(k % 6, 4))  # false-hint: max_contiguous
    if which == 32:
        tl.sum(tl.max_constancy(k // 3, 2))  # false-hint: max_constancy
    if which == 33:
        for start in range(n, 20, 4):  # false-hint: multiple_of
            tl.store(out, tl.multiple_of(start, 4))
    if which == 34:
        tl.load(tl.make_block_ptr(x_ptr, (8,), (1,), (4,), (8,), (0,)))  # out-of-bounds: element 8
    if which == 35:
        tl.store(i_ptr, (x_ptr + 1).to(tl.int1))  # unsupported: tt.ptr_to_int
    if which == 36:
        tl.atomic_max(out, 1.0)  # unsupported: atomic_max


def launch(which):
    def wrapper(x, i):
        out = torch.zeros(8)
        kernel[(2,)](x, i, out, 3, which, debug=True)
        return out

    return run(wrapper, [torch.linspace(1, 2, 8), torch.arange(8, dtype=torch.int32)])


def expectations():
    lines, first = inspect.getsourcelines(kernel.fn)
    commented = [
        (first + k, line.split("  # ")[1]) for k, line in enumerate(lines) if "  # " in line
    ]
    return [
        (which, line, *text.strip().split(": ")) for which, (line, text) in enumerate(commented)
    ]


@pytest.mark.parametrize(("which", "line", "kind", "cause"), expectations())
def test_names_its_cause_and_the_users_line(which, line, kind, cause):
    with pytest.raises(Fault) as caught:
        launch(which)
    fault = caught.value
    assert (fault.kind, fault.file, fault.line) == (kind, __file__, line)
    assert cause in fault.message


@triton.jit
def unreached_kernel(x, out, n):
    value = tl.load(x)
    if n > 5:
        value = libdevice.atan(value) + 1
    tl.store(out, value + n)


def test_an_operation_with_no_semantics_matters_only_if_reached():
    def wrapper(x):
        out = torch.zeros(1)
        unreached_kernel[(1,)](x, out, 2)
        return out

    assert run(wrapper, [torch.ones(1)]).program == [[3.0]]


@triton.jit
def no_fill_kernel(x, out):
    k = tl.arange(0, 4)
    block = tl.make_block_ptr(x, (3,), (1,), (0,), (4,), (0,))
    tl.store(out + k, tl.load(x + k, mask=k < 2))
    tl.store(out + 4 + k, tl.load(block, boundary_check=(0,)))


def test_a_load_with_no_fill_gives_poison():
    def wrapper(x):
        out = torch.zeros(8)
        no_fill_kernel[(1,)](x, out)
        return out

    assert run(wrapper, [torch.ones(3)]).program == [[1, 1, None, None, 1, 1, 1, None]]


@triton.jit
def cast_kernel(i, out, n):
    k = tl.arange(0, 4)
    tl.store(out + k, (k + tl.program_id(0)).to(tl.float32) / n + tl.load(i + k).to(tl.float32))


def test_only_a_cast_that_may_round_is_an_assumption():
    def wrapper(i):
        out = torch.zeros(4)
        cast_kernel[(1,)](i, out, 4)
        return out

    assert run(wrapper, [torch.ones(4, dtype=torch.int16)]).assumptions == []
    (assumption,) = run(wrapper, [torch.ones(4, dtype=torch.int32)]).assumptions
    assert assumption.startswith("the cast from i32 to f32 at test_triton_faults.py:")


@triton.jit
def narrowing_kernel(i, out):
    tl.store(out, tl.load(i).to(tl.float32).to(tl.bfloat16).to(tl.int8))


def test_narrowing_an_integer_and_casting_to_8_bits_are_assumptions():
    def wrapper(i):
        out = torch.zeros(1, dtype=torch.int8)
        narrowing_kernel[(1,)](i, out)
        return out

    to_bf16, to_byte = run(wrapper, [torch.ones(1, dtype=torch.int16)]).assumptions
    assert to_byte.startswith("the cast from f32 to i8") and to_byte.endswith("stays in range")
    assert to_bf16.startswith("the cast from f32 to bf16") and to_bf16.endswith("is exact")


@triton.jit
def mask_kernel(x, out, use: tl.constexpr):
    k = tl.arange(0, 4)
    scores = tl.load(x + k, mask=k < 3, other=-1e30) * 0.5
    top = -1e30
    for _ in range(2):
        top = tl.maximum(top, tl.max(scores))
    if use == "guarded":
        top = tl.where(top == -math.inf, 0.0, top)
    weights = tl.exp(scores - top)
    total = tl.sum(weights)
    result = weights / total + (top + tl.log(total))
    if use == "tested":
        result = tl.where(total > 0, result, 0.0)
    if use == "stored":
        result = scores
    if use == "maximum":
        result = top
    if use == "bound":
        result = tl.maximum(tl.load(x), -1e30)
    if use == "factor":
        result = tl.exp(tl.load(x) * -1e30)
    tl.store(out + k, result)


def masked(use):
    def wrapper(x):
        out = torch.zeros(4)
        mask_kernel[(1,)](x, out, use)
        return out

    return wrapper


def reads_infinity(outcome):
    return any(assumption.endswith("is read as -inf") for assumption in outcome.assumptions)


@pytest.mark.parametrize(
    "use", ["mask", "guarded", "tested", "stored", "maximum", "bound", "factor"]
)
def test_a_huge_literal_is_infinite_only_where_it_masks(use):
    assert reads_infinity(run(masked(use), [torch.ones(3)])) == (use == "mask")


def test_a_huge_literal_is_followed_into_torch_steps():
    def softmax(x):
        return x.masked_fill(torch.arange(3) > 1, -1e30).softmax(0)

    x = [torch.ones(3)]
    assert reads_infinity(run(softmax, x))
    assert not reads_infinity(run(lambda x: x.masked_fill(torch.arange(3) > 1, -1e30), x))
    assert not reads_infinity(run(lambda x: softmax(x).nan_to_num(), x))
    assert not reads_infinity(run(lambda x: masked("mask")(x) == -math.inf, x))
