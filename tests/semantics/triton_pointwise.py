"""Cases for Triton's arithmetic, comparisons and casts, and for libdevice and inline assembly."""

import torch
import triton
import triton.language as tl
from torch import bfloat16, float16, float32, float64, int8, int16, int32, int64
from triton.language.extra import libdevice
from triton_support import Case, applying, between, floats, integers, normal, pairs


@triton.jit
def integer_arithmetic(a, b):
    bits: tl.constexpr = a.dtype.primitive_bitwidth
    shift = b & (bits - 1)
    divisor = tl.where((b == 0) | (b + 1 == 0), 3, b)
    return (
        (a + b, a - b, a * b, a // divisor, a % divisor, a & b, a | b, a ^ b, -a, tl.abs(a))
        + (a << shift, a >> shift, tl.maximum(a, b), tl.minimum(a, b), a == b, a != b, a < b)
        + (a <= b, a > b, a >= b)
    )


@triton.jit
def unsigned_arithmetic(a, b):
    unsigned: tl.constexpr = tl.uint64 if a.dtype == tl.int64 else tl.uint32
    return integer_arithmetic(a.to(unsigned), b.to(unsigned))


@triton.jit
def high_product(a, b):
    return (tl.umulhi(a.to(tl.uint32), b.to(tl.uint32)),)


@triton.jit
def boolean_arithmetic(a, b):
    return a & b, a | b, a ^ b, ~a, a == b, a < b, a.to(tl.float32), tl.where(a, 3, 4)


@triton.jit
def float_arithmetic(a, b):
    nan: tl.constexpr = tl.PropagateNan.ALL
    return (
        (a + b, a - b, a * b, a / b, -a, tl.where(a > 0, a, b), a % b, tl.maximum(a, b, nan))
        + (tl.minimum(a, b, nan), tl.clamp(a, -1.0, 0.75, nan), a == b, a != b, a < b, a <= b)
        + (a > b, a >= b)
    )


@triton.jit
def ignoring_nan(a, b):
    return tl.maximum(a, b), tl.minimum(a, b), tl.clamp(a, -1.0, 0.75)


def ignoring_nan_oracle(a, b):
    return a.fmax(b), a.fmin(b), a.fmax(torch.tensor(-1.0)).fmin(torch.tensor(0.75))


@triton.jit
def float_functions(x):
    return (
        (tl.abs(x), tl.sqrt(x), tl.rsqrt(x), tl.exp(x), tl.exp2(x), tl.log(x), tl.log2(x))
        + (tl.sin(x), tl.cos(x), tl.erf(x), tl.floor(x), tl.ceil(x), tl.sigmoid(x))
        + (tl.fma(x, x + 1, x - 2),)
    )


@triton.jit
def precise_functions(a, b):
    return tl.div_rn(a, b), tl.sqrt_rn(a)


@triton.jit
def integer_casts(a):
    unsigned = a.to(tl.uint32)
    return (a.to(tl.int8), a.to(tl.uint8), a.to(tl.int16), a.to(tl.int1), a.to(tl.int64)) + (
        unsigned.to(tl.int64),
        a.to(tl.float64),
        unsigned.to(tl.float64),
    )


@triton.jit
def float_casts(x):
    return (
        (x.to(tl.int32), x.to(tl.int8), x.to(tl.int64), tl.abs(x).to(tl.uint32), x.to(tl.int1))
        + (x.to(tl.float16), x.to(tl.float64))
        + (x.to(tl.int32, bitcast=True).to(tl.float32, bitcast=True),)
    )


@triton.jit
def narrow_casts(x):
    return x.to(tl.float8e4nv).to(tl.float32), x.to(tl.float8e5).to(tl.float32), x.to(tl.bfloat16)


@triton.jit
def narrow_amd_casts(x):
    return x.to(tl.float8e4b8).to(tl.float32), x.to(tl.float8e5b16).to(tl.float32)


def rounded_to(*dtypes):
    return lambda x: [x.to(dtype).to(dtype if dtype == bfloat16 else float32) for dtype in dtypes]


@triton.jit
def computed_bits(a):
    return (a + 0).to(tl.float32, bitcast=True), (a >> 16).to(tl.int16).to(tl.float16, bitcast=True)


@triton.jit
def constants(x):
    return (
        (x * 0.1, x + float("-inf"), x * float("nan"), x * 1.44269504, x / 768)
        + (x * -(128**-0.5), x.to(tl.float16) + 1e-9, x * 3.0e38 / 1.0e38)
        + (tl.zeros(x.shape, tl.float8e5).to(tl.float32),)
    )


@triton.jit
def random_numbers(a):
    return tl.randint(7, a), tl.rand(7, a)


@triton.jit
def library(a, b):
    f: tl.constexpr = libdevice
    return (
        (f.abs(a), f.sqrt(a), f.rsqrt(a), f.exp(a), f.exp2(a), f.expm1(a), f.log(a), f.log2(a))
        + (f.log10(a), f.log1p(a), f.sin(a), f.cos(a), f.tan(a), f.sinh(a), f.cosh(a), f.tanh(a))
        + (f.erf(a), f.erfc(a), f.floor(a), f.ceil(a), f.trunc(a), f.nearbyint(a), f.round(a))
        + (f.isnan(a), f.isinf(a), f.pow(a, b), f.fmod(a, b), f.fma(a, b, a))
    )


def library_oracle(a, b):
    names = "abs sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh erf erfc"
    results = [getattr(torch, name)(a) for name in f"{names} floor ceil trunc round".split()]
    results += [(a + 0.5 * a.sign()).trunc(), a.isnan(), a.isinf(), a.pow(b), a.fmod(b), a * b + a]
    return [result.to(a.dtype) for result in results]


@triton.jit
def nvidia_library(a, b):
    f: tl.constexpr = libdevice
    return (
        (f.add_rn(a, b), f.sub_rn(a, b), f.mul_rn(a, b), f.div_rn(a, b), f.fma_rn(a, b, a))
        + (f.rcp_rn(a), f.sqrt_rn(a), f.rint(a), f.exp10(a))
        + (f.finitef(a) if a.dtype == tl.float32 else f.isfinited(a),)
        + (f.llrint(tl.where(tl.abs(a) < 100, a, 0)),)
    )


def nearest(a):
    return torch.where(a.abs() < 100, a, 0).round()


def nvidia_library_oracle(a, b):
    finite = a.isfinite().to(a.dtype)
    return (
        a + b,
        a - b,
        a * b,
        a / b,
        a * b + a,
        1 / a,
        a.sqrt(),
        a.round(),
        10**a,
        finite,
        nearest(a),
    )


@triton.jit
def nvidia_fast_library(a, b):
    f: tl.constexpr = libdevice
    return (
        (f.fast_dividef(a, b), f.fast_expf(a), f.fast_exp10f(a), f.fast_logf(a))
        + (f.fast_log2f(a), f.fast_log10f(a), f.fast_sinf(a), f.fast_cosf(a), f.fast_tanf(a))
        + (f.rsqrt_rn(a), f.float2int_rn(tl.where(tl.abs(a) < 100, a, 0)))
    )


def nvidia_fast_library_oracle(a, b):
    logs = a.log(), a.log2(), a.log10()
    return a / b, a.exp(), 10**a, *logs, a.sin(), a.cos(), a.tan(), a.rsqrt(), nearest(a)


@triton.jit
def amd_fast_library(a, b):
    f: tl.constexpr = libdevice
    return (f.fast_dividef(a, b), f.fast_expf(a), f.fast_tanhf(a)) + (
        f.llrint(tl.where(tl.abs(a) < 100, a, 0)),
    )


@triton.jit
def instruction(text: tl.constexpr, operands):
    constraints: tl.constexpr = "=f" + ",f" * len(operands)
    return tl.inline_asm_elementwise(text, constraints, operands, tl.float32, True, 1)


@triton.jit
def assembly(a, b):
    return (
        instruction("add.rn.f32 $0, $1, $2;", (a, b)),
        instruction("sub.rn.f32 $0, $1, $2;", (a, b)),
        instruction("mul.rn.f32 $0,$1,$2;", (a, b)),
        instruction("fma.rn.f32 $0, $1, $2, $3;", (a, b, a)),
        instruction("\n  tanh.approx.f32 $0, $1;  // a comment\n", (a,)),
        instruction("div.rn.f32 $0, $1, $2;", (a, b)),
        instruction("div.full.f32 $0, $1, $2;", (a, b)),
        instruction("div.approx.f32 $0, $1, $2;", (a, b)),
        instruction("rcp.approx.f32 $0, $1;", (a,)),
        instruction("sqrt.approx.f32 $0, $1;", (a,)),
        instruction("rsqrt.approx.f32 $0, $1;", (a,)),
        instruction("ex2.approx.f32 $0, $1;", (a,)),
        instruction("lg2.approx.f32 $0, $1;", (a,)),
        instruction("div.approx.ftz.f32 $0, $1, $2;", (a, b)),
        instruction("rcp.approx.ftz.f32 $0, $1;", (a,)),
        instruction("sqrt.approx.ftz.f32 $0, $1;", (a,)),
        instruction("rsqrt.approx.ftz.f32 $0, $1;", (a,)),
        instruction("ex2.approx.ftz.f32 $0, $1;", (a,)),
        instruction("lg2.approx.ftz.f32 $0, $1;", (a,)),
    )


def assembly_oracle(a, b):
    approximate = a / b, 1 / a, a.sqrt(), a.rsqrt(), a.exp2(), a.log2()
    return a + b, a - b, a * b, a * b + a, a.tanh(), a / b, a / b, *approximate, *approximate


def case(function, dtypes, inputs, oracle=None, device="h100"):
    name = f"{function.__name__}-{device}-{str(inputs[0].dtype).removeprefix('torch.')}"
    return Case(name, applying(function, dtypes), inputs, oracle, device)


def cases():
    for dtype in (int8, int16, int32, int64):
        yield case(integer_arithmetic, [dtype] * 20, pairs(integers(dtype)))
    for dtype in (int32, int64):
        yield case(unsigned_arithmetic, [dtype] * 20, pairs(integers(dtype)))
    yield case(high_product, [int32], pairs(integers(int32)))
    yield case(boolean_arithmetic, [int32] * 8, pairs(between(0, 2, 16, dtype=torch.bool)))
    yield case(integer_casts, [int64] * 6 + [float64] * 2, [integers(int32)])
    yield case(float_casts, [int64] * 5 + [float16, float64, float32], [30 * normal(64)])
    special = torch.tensor([0, 1, 0x7F800000, -0x800000, 0x7FC00000, 0x7C000000, 0x3F800000, -1])
    yield case(computed_bits, [float32] * 2, [torch.cat([special.int(), integers(int32)[8:]])])
    yield case(constants, [float32] * 6 + [float16] + [float32] * 2, [normal(16) / 4])
    yield case(random_numbers, [int32, float32], [integers(int32)])
    yield case(precise_functions, [float32] * 2, pairs(floats()))
    for dtype in (float16, float32, float64):
        yield case(float_arithmetic, [dtype] * 16, pairs(floats(dtype)))
    for dtype in (float32, float64):
        inputs = pairs(floats(dtype))
        yield case(float_functions, [dtype] * 14, [floats(dtype)])
        yield case(nvidia_library, [dtype] * 11, inputs, nvidia_library_oracle)
        for device in ("h100", "mi300x"):
            yield case(library, [dtype] * 28, inputs, library_oracle, device)

    inputs = pairs(floats())
    yield case(nvidia_fast_library, [float32] * 11, inputs, nvidia_fast_library_oracle)
    amd_oracle = lambda a, b: (a / b, a.exp(), a.tanh(), nearest(a))  # noqa: E731
    yield case(amd_fast_library, [float32] * 4, inputs, amd_oracle, "mi300x")
    yield case(assembly, [float32] * 19, inputs, assembly_oracle)

    # The interpreter's maximum lets NaN through, and its casts to 8 bits do not round ties to even.
    yield case(ignoring_nan, [float32] * 3, inputs, ignoring_nan_oracle)
    ties = torch.arange(-64, 64) / 16
    x = [torch.cat([ties, ties / 64, 40 * normal(128), normal(128) / 100])]
    e4m3, e5m2 = torch.float8_e4m3fn, torch.float8_e5m2
    yield case(narrow_casts, [float32, float32, bfloat16], x, rounded_to(e4m3, e5m2, bfloat16))
    amd_formats = rounded_to(torch.float8_e4m3fnuz, torch.float8_e5m2fnuz)
    yield case(narrow_amd_casts, [float32] * 2, x, amd_formats, "mi300x")
