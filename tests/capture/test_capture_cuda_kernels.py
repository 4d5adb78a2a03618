"""`cuda_kernel`: names, arguments, limits, compile errors and the cache."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from capturing import capture_source, write_files

from lark_verify.cuda import cache, compiler, dialect, inline_lines, toolchain
from lark_verify.cuda.options import Options

DIRECT = Path(__file__).with_name("cuda") / "direct.cu"
PRELUDE = """
import torch
from lark_verify import cuda_kernel

def inputs():
    return torch.randn(12)
"""


@pytest.fixture
def launch(tmp_path):
    def run(name, args, shape="grid=(2,), block=(4, 2)", file=DIRECT, flags=(), **request):
        source = f"""
            def kernel(x):
                cuda_kernel({str(file)!r}, {name!r}, flags={flags})({shape}, args={args})  # here
        """
        return capture_source(tmp_path, source, PRELUDE, **request)

    return run


def pointer(offset=0):
    return {"pointer": {"alloc": 0, "offset": offset}}


@pytest.mark.parametrize(
    ("name", "args", "symbol", "value"),
    [
        ("ns::fill<float, 2 * 64>", "(x, 3)", "_ZN2ns4fillIfLi128EEEvPT_S1_", [{"float": 3.0}]),
        ("unmangled", "(x, 2**32 - 1)", "unmangled", [{"int": 2**32 - 1}]),
        ("hidden", "(x,)", "_ZL6hiddenPf", []),
        ("dialect", "(x, x)", "_Z7dialectPfPKf", [pointer()]),
        ("overloaded", "(x, 0.5)", "_Z10overloadedPff", [{"float": 0.5}]),
        ("overloaded(float*, int)", "(x, 1)", "_Z10overloadedPfi", [{"int": 1}]),
    ],
)
def test_a_name_finds_its_kernel(launch, name, args, symbol, value):
    captured = launch(name, args)
    assert captured["kernels"][0]["symbol"] == symbol
    assert captured.launch["args"] == [pointer(), *value]
    assert (captured.launch["grid"], captured.launch["block"]) == ([2, 1, 1], [4, 2, 1])


def test_inline_ptx_may_name_a_register_with_one_percent_sign(tmp_path, monkeypatch):
    monkeypatch.setattr(dialect, "_repaired", {})  # later captures are forks of this process
    source = tmp_path / "lanes.cu"
    source.write_text("""
        __global__ void lanes(int* y, int size) {
          asm("mad.lo.s32 %0, %laneid, %1, %%tid.y; add.s32 %0, %0, %ntid.x;"
              : "=r"(*y) : "r"(9 %size));
        }
    """)
    bitcode = compiler.bitcode(compiler.Unit(source))
    text = toolchain.run([*toolchain.clang(), "-S", "-emit-llvm", "-o", "-", bitcode]).stdout
    assert "mad.lo.s32 $0, %laneid, $1, %tid.y; add.s32 $0, $0, %ntid.x;" in text


def test_a_struct_is_a_tuple_and_none_is_null(launch):
    args = launch("gather", "(x, ((1, 2), x[3:]), None, True)").launch["args"]
    assert args == [pointer(), {"int": 1}, {"int": 2}, pointer(12), {"int": 0}, {"int": 1}]


def test_padding_is_not_given(launch):
    args = launch("padded", "(x, (), (2.0,))").launch["args"]
    assert [arg for arg in args if "undefined" not in arg] == [pointer(), {"float": 2.0}]


def test_the_architecture_follows_the_device(launch):
    assert launch("only_on_a100", "(x,)", device="a100").launch
    launch("only_on_a100", "(x,)").fails("error", "has no kernel only_on_a100")
    launch("hidden", "(x,)", device="mi300x").fails("error", "CUDA does not run on the AMD")


GATHER = "(x, (1, 2, x), None, True)"


@pytest.mark.parametrize(
    ("name", "args", "text"),
    [
        (
            "gathr",
            "()",
            "its kernels are dialect, gather, hidden, overloaded, padded, unmangled, fill<...>",
        ),
        ("ns::fill<float>", "()", "direct.cu has no kernel ns::fill<float>"),
        ("helper", "()", "not a __global__ function"),
        ("overloaded", "(x, 1)", "fit several overloads"),
        ("hidden", "(x, 1)", "hidden(float*) takes 1 arguments, and is given 2"),
        ("hidden", "x", "args is a tuple"),
        ("hidden", "(x.half(),)", "(float* y) is given a tensor of float16"),
        ("hidden", "(1.0,)", "takes a tensor or None"),
        ("hidden", "(x.cpu(),)", "which is on the CPU"),
        ("unmangled", "(x, 1.0)", "argument 2 of unmangled (unsigned int n) takes an integer"),
        ("unmangled", "(x, -1)", "holds 0 to 4294967295, and is given -1"),
        ("overloaded(float*, int)", "(x, 2**31)", "holds -2147483648 to 2147483647"),
        ("gather", "(x, (1, x), None, True)", "has 3 field(s), and is given 2"),
        ("gather", "(x, (1, 2, 3), None, True)", "has a field 3 that takes a tensor"),
    ],
)
def test_a_wrong_name_or_argument_is_named(launch, name, args, text):
    launch(name, args).fails("error", text)


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        ("grid=(0,), block=1", "0 blocks on axis x"),
        ("grid=(1, 65536), block=1", "65536 blocks on axis y"),
        ("grid=1, block=(1, 1, 65)", "65 threads a block on axis z"),
        ("grid=1, block=(64, 32)", "2048 threads a block, and the NVIDIA H100"),
        ("grid=1, block=129", "__launch_bounds__ allow 128"),
        ("grid=1, block=1, shared_mem=227 << 10", "and 1024 of static"),
        ("grid=(1.5,), block=1", "a grid is a tuple of one to three integers"),
    ],
)
def test_a_launch_past_a_limit_is_named(launch, shape, text):
    launch("gather", GATHER, shape).fails("error", text)


@pytest.mark.parametrize(
    ("source", "status", "text"),
    [
        ("int v = w;", "error", "k.cuh:2:9: error: use of undeclared identifier 'w'"),
        ("#include <cudnn.h>", "unsupported", "uses cudnn.h"),
        ("__device__ __managed__ int v; int w = v;", "unsupported", "uses __managed__"),
    ],
)
def test_a_compile_error_has_its_line(tmp_path, launch, source, status, text):
    write_files(tmp_path, {"k.cu": '#include "k.cuh"', "k.cuh": f"\n{source}  // # here"})
    launch("k<1>", "()", file="k.cu").fails(status, text, tmp_path / "k.cuh")


def test_a_fallback_does_not_hide_a_compile_error(tmp_path):
    write_files(tmp_path, {"k.cu": "int v = w;"})
    source = """
        try:
            cuda_kernel("k.cu", "k")
        except Exception:
            kernel = torch.relu
    """
    capture_source(tmp_path, source, PRELUDE).fails("error", "undeclared", tmp_path / "k.cu")


def test_a_launch_from_another_thread_is_unsupported(tmp_path):
    source = f"""
        from concurrent.futures import ThreadPoolExecutor

        def kernel(x):
            k = cuda_kernel({str(DIRECT)!r}, "hidden")
            with ThreadPoolExecutor() as pool:
                pool.submit(lambda: k(1, 1, (x,)))  # here
    """
    capture_source(tmp_path, source, PRELUDE).fails("unsupported", "another thread")


def test_constant_memory_is_limited(tmp_path, launch):
    source = "__constant__ float t[16385];\n__global__ void k(float* y) { *y = t[threadIdx.x]; }"
    write_files(tmp_path, {"k.cu": source})
    launch("k", "(x,)", file="k.cu").fails("error", "65540 bytes of __constant__ memory")


def test_code_for_nvcc_alone_is_an_assumption_also_once_cached(tmp_path, launch):
    write_files(tmp_path, {"k.cu": "#ifdef __NVCC__\n#endif\n__global__ void k() {}"})
    for _ in range(2):
        assumptions = launch("k", "()", file="k.cu")["assumptions"]
        assert assumptions == ["k.cu means the same without __NVCC__ defined"]


def test_an_edit_to_a_header_that_clang_needs_repaired_misses_the_cache(tmp_path, launch):
    header = "template <class T> struct Box { using U = T; };\n"
    header += "template <class T> __device__ void f() { Box<T>::U v; }\n#define BOUND "
    source = '#include "k.cuh"\n__global__ void __launch_bounds__(BOUND) k() { f<int>(); }'
    for bound in (32, 64):
        write_files(tmp_path, {"k.cu": source, "k.cuh": f"{header}{bound}"})
        assert launch("k", "()", file="k.cu")["kernels"][0]["max_threads"] == bound


def test_a_missing_file_and_a_failed_instantiation_are_errors(launch):
    launch("k", "()", file="none.cu").fails("error", "cannot read")
    launch("ns::fill<float, 0>", "()").fails("error", "N must be positive", DIRECT)


def test_flags_and_headers_reach_the_kernel(tmp_path, launch):
    kernel = "#include <size.h>\n__global__ void __launch_bounds__(A + B) k() {}"
    write_files(tmp_path, {"k.cu": kernel, "a b/size.h": "#define A 30"})
    captured = launch("k", "()", file="k.cu", flags=["-I 'a b'", "-DB=2", "-O3"])
    assert captured["kernels"][0]["max_threads"] == 32
    assert captured["sources"] == [str(tmp_path / f) for f in ("a b/size.h", "k.cu", "task.py")]


@pytest.fixture
def unit(tmp_path):
    source = """
        #include <size.h>
        #if __has_include("extra.h")
        #include "extra.h"
        #endif
        __global__ void k(int* y) { *y = SIZE; }
    """
    write_files(tmp_path, {"k.cu": source, "second/size.h": "#define SIZE 1", "first/other.h": ""})
    return compiler.Unit(tmp_path / "k.cu", Options((tmp_path / "first", tmp_path / "second")))


def test_whatever_changes_what_is_read_misses_the_cache(tmp_path, unit):
    header = tmp_path / "second/size.h"
    seen = [compiler.bitcode(unit)]
    assert compiler.bitcode(unit).stat().st_ino == seen[0].stat().st_ino
    times = header.stat().st_atime_ns, header.stat().st_mtime_ns
    for name, size in (("second/size.h", 2), ("first/size.h", 3), ("extra.h", 4)):
        write_files(tmp_path, {name: f"#define SIZE {size}"})
        os.utime(header, ns=times)
        seen.append(compiler.bitcode(unit))
    assert len({path.read_bytes() for path in seen}) == 4


def test_a_damaged_entry_is_made_again(unit):
    path = compiler.bitcode(unit)
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    assert compiler.bitcode(unit).read_bytes() == whole


def test_a_product_is_made_once_and_appears_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("LARK_CACHE_DIR", str(tmp_path))
    made = []

    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    def make(path):
        made.append(path.write_text("whole"))

    with pytest.raises(KeyboardInterrupt):
        cache.product("key", ".txt", interrupted)
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: cache.product("key", ".txt", make), range(8)))
    assert [path.read_text() for path in paths] == ["whole"]
    assert len(made) == 1


def test_flags_are_read_as_nvcc_reads_them():
    flags = [
        "-Xcompiler -DA=1,-fPIC",
        "-isystem",
        "/x",
        "-DB",
        "-UB",
        "-Xptxas",
        "-v",
        "-arch=sm_90a",
    ]
    assert Options.parse(flags) == Options((Path("/x"),), ("A=1",), ("B",), specific=True)


def test_no_line_directive_lands_inside_a_comment_a_macro_or_a_raw_string(monkeypatch):
    text = 'a /*\nb */ R"(\nc)" \\\nd\ne'
    monkeypatch.setattr(inline_lines, "_origin", lambda _: ("f.py", {i: 9 * i for i in range(5)}))
    placed = '#line 1 "f.py"\n' + text.replace("\ne", '\n#line 37 "f.py"\ne')
    assert inline_lines.with_lines(text) == placed


def test_over_a_range_grids_and_arguments_are_expressions(tmp_path):
    source = f"""
        def kernel(x):
            k = cuda_kernel({str(DIRECT)!r}, "unmangled")
            k(grid=(len(x) // 2,), block=(4,), args=(x[len(x) - 1 :], 3 * len(x)))

        def inputs(N):
            return torch.randn(N)
    """
    (case,) = capture_source(tmp_path, source, PRELUDE, ranges={"N": range(2, 1 << 20)}).cases
    (step,) = case["program"]["steps"]
    numbers = step["grid"][0], step["args"][0]["pointer"]["offset"], step["args"][1]["int"]
    expected = ["(// (size 0) 2)", "(- (* 4 (size 0)) 4)", "(* 3 (size 0))"]
    assert [number["expression"] for number in numbers] == expected
