"""`torch.ops` resolves from a library's own registrations, and its JIT builds are followed."""

import subprocess
import sys
from pathlib import Path

import pytest
from capturing import capture_source, write_files

from lark_verify.capture.isolation import isolated
from lark_verify.capture.request import LibraryBuild
from lark_verify.devices import DEVICES
from lark_verify.library import jit
from lark_verify.library.cmake import read_project
from lark_verify.library.cpp_text import CppFile
from lark_verify.problems import Place

LIBRARY = {
    "toy/__init__.py": "",
    "toy/layers.py": """
        import torch

        def register(name, function):
            torch.library.custom_op(f"toy::{name}", function, mutates_args=())

        direct_register_custom_op = register

        def halve(x: torch.Tensor) -> torch.Tensor:
            return x / 2

        direct_register_custom_op(name="half_of", function=halve)
    """,
    "toy/unrelated.py": "import os\nos._exit(1)  # custom_op half_of\n",
    "CMakeLists.txt": """
        include_directories(csrc/include)
        if(GPU_LANG STREQUAL "CUDA")
          target_compile_definitions(toy PRIVATE GAIN=3 USE_CUDA)
          set(SOURCES csrc/bindings.cpp csrc/scale.cu csrc/launch.cu)
        elseif(GPU_LANG STREQUAL "HIP")
          set(SOURCES csrc/amd/bindings.cpp csrc/amd/scale.cu)
        endif()
    """,
    "csrc/include/ops.h": """
        #include <torch/csrc/stable/library.h>
        #include <torch/csrc/stable/tensor.h>
        using torch::stable::Tensor;
        void scale_impl(Tensor& x, int64_t extra);
        void never_written(Tensor& x);
        void launch(float* x, int n, int gain);
    """,
    "csrc/bindings.cpp": """
        #include "ops.h"
        STABLE_TORCH_LIBRARY_FRAGMENT(_toy, m) {
          m.def("scale(Tensor! x, "  // m.def("commented(Tensor x) -> ()");
                "int extra=0) -> ()");
          m.def("scale.twice(Tensor! x, int a, int b) -> ()");
          m.def("lost(Tensor! x) -> ()");
          m.def("on_host(Tensor! x) -> ()");
        #ifdef OPTIONAL_OPS
          m.def("optional(Tensor! x) -> ()");
        #endif
        }
        STABLE_TORCH_LIBRARY_IMPL(_toy, CUDA, m) {
          m.impl("scale", TORCH_BOX(&scale_impl));
          m.impl("lost", TORCH_BOX(&never_written));
          m.impl("broken", TORCH_BOX(&not_even_declared));
        }
        STABLE_TORCH_LIBRARY_IMPL(_toy, CPU, m) { m.impl("on_host", TORCH_BOX(&never_written)); }
    """,
    "csrc/scale.cu": """
        #include "ops.h"
        #include "beside.h"
        void scale_impl(Tensor& x, int64_t extra) {
          launch(static_cast<float*>(x.data_ptr()), x.numel(), GAIN + OFFSET + extra);
        }
        STABLE_TORCH_LIBRARY_FRAGMENT(_toy, m) { m.def("local(Tensor x) -> ()"); }
    """,
    "csrc/beside.h": "#define OFFSET 10\n",
    # nvcc needs no `template` keyword here, and runs the overload that the device's side chooses.
    "csrc/launch.cu": """
        #ifdef __CUDA_ARCH__
        template <class T> constexpr bool kFast = true;
        #else
        template <class T> constexpr bool kFast = false;
        #endif
        template <class T, int N> __global__ std::enable_if_t<!kFast<T>> scale_kernel(T*, int) {}
        template <class T> struct Ops {
          template <int N> static __device__ void times(T* x, int k) { *x *= N * k; }
        };
        template <class T, int N>
        __global__ std::enable_if_t<kFast<T>> scale_kernel(T* x, int gain) {
          Ops<T>::times<N>(x + threadIdx.x, gain);
        }
        void launch(float* x, int n, int gain) {
          scale_kernel<float, 1><<<1, n>>>(x, gain);  // here
        }
    """,
    "csrc/amd/scale.cu": "#error not for CUDA\nvoid scale_impl(Tensor& x, int64_t extra) {}\n",
    "csrc/amd/bindings.cpp": 'TORCH_LIBRARY_FRAGMENT(_toy, m) { m.def("amd(Tensor x) -> ()"); }\n',
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write_files(folder, LIBRARY)
    return folder


def capture(tmp_path, root, body, **build):
    source = f"def kernel(x):\n    {body}  # here\n"
    return capture_source(tmp_path, source, library_root=root, library_build=LibraryBuild(**build))


def test_an_op_compiles_the_files_that_it_reaches_with_the_macros_of_the_build(tmp_path, root):
    captured = capture(tmp_path, root, "torch.ops._toy.local; torch.ops._toy.scale(x, extra=100)")
    launch = captured.launch
    assert launch["args"][1] == {"int": 113}
    assert launch["block"] == [12, 1, 1]
    assert (launch["file"], launch["line"]) == (str(root / "csrc/launch.cu"), 16)
    (kernel,) = captured["kernels"]
    assert (kernel["name"], kernel["line"]) == ("scale_kernel<float, 1>", 12)
    assert "torch.ops._toy is built with -DGAIN=3 -DUSE_CUDA" in captured["assumptions"]


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ({}, "scale local"),
        ({"flags": ("-DOPTIONAL_OPS",)}, "scale local optional"),
        ({"sources": ("csrc/scale.cu", "csrc/amd/bindings.cpp")}, "local amd"),
    ],
)
def test_the_ops_that_exist_are_those_of_the_cuda_build(tmp_path, root, build, expected):
    names = ["scale", "local", "optional", "commented", "amd", "absent"]
    body = f"raise ValueError(' '.join(n for n in {names} if hasattr(torch.ops._toy, n)) + '.')"
    capture(tmp_path, root, body, **build).fails("error", f"ValueError: {expected}.")


def test_overloads_keep_their_schemas(tmp_path, root):
    body = "raise ValueError(torch.ops._toy.scale.twice._schema)"
    capture(tmp_path, root, body).fails(
        "error", "_toy::scale.twice(Tensor($0! -> ) x, int a, int b)"
    )


@pytest.mark.parametrize(
    ("op", "status", "text"),
    [
        ("absent", "error", "torch.ops._toy.absent is not registered"),
        ("on_host", "unsupported", "declare torch.ops._toy.on_host, and give it no CUDA function"),
    ],
)
def test_an_op_with_no_cuda_function_is_named(tmp_path, root, op, status, text):
    capture(tmp_path, root, f"torch.ops._toy.{op}(x)").fails(status, text)


def test_a_function_that_no_source_defines_is_named(tmp_path, root):
    result = capture(tmp_path, root, "torch.ops._toy.lost(x)").result
    assert result["status"] == "unsupported"
    assert "never_written" in result["problem"]["message"]


def test_an_op_with_two_implementations_is_not_guessed(tmp_path):
    block = 'TORCH_LIBRARY_FRAGMENT(_toy, m) { m.def("twin(Tensor x) -> ()", &twin); }\n'
    write_files(tmp_path / "root", {"a.cu": block, "b.cu": block})
    captured = capture(tmp_path, tmp_path / "root", "torch.ops._toy.twin(x)")
    captured.fails("unsupported", "is implemented in both")


def test_a_missing_source_is_an_error(tmp_path, root):
    result = capture(tmp_path, root, "pass", sources=("cuda",)).result
    assert result["status"] == "error"
    assert f"{root}/cuda, which is missing" in result["problem"]["message"]


def test_a_python_op_imports_only_the_module_that_registers_it(tmp_path, root):
    assert capture(tmp_path, root, "return torch.ops.toy.half_of(x)").names() == ["div"]


def test_a_required_library_is_importable(tmp_path, root):
    write_files(tmp_path / "other", {"helper/__init__.py": "import absent\nSTEP = 5\n"})
    body = "import helper; raise ValueError(helper.STEP)"
    capture(tmp_path, root, body, required_roots=(tmp_path / "other",)).fails("error", "Error: 5")


def test_cmake_conditions_are_true_false_or_unknown(tmp_path):
    files = {
        "CMakeLists.txt": """
            include(${CMAKE_CURRENT_LIST_DIR}/cmake/flags.cmake)  # add_definitions(-DCOMMENT)
            set(CMAKE_ARGS -DNOT_FOR_THE_COMPILER=ON)
            if(NOT (LANG STREQUAL "HIP" AND SOME_OPTION))
              add_compile_definitions(SURE NAME=${UNKNOWN})
            else()
              list(APPEND SRC amd.cu both.cu)
            endif()
            if(SOME_OPTION)
              add_definitions(-DMAYBE)
              list(APPEND SRC "both.cu")
            else()
              add_definitions(-DMAYBE_NOT)
            endif()
        """,
        "cmake/flags.cmake": """
            if(CUDA_VERSION VERSION_GREATER_EQUAL 13.0)
              list(APPEND GPU_FLAGS "-DNEW")
            elseif(CUDA_VERSION VERSION_GREATER_EQUAL 12.10 OR LANG STREQUAL "CUDA")
              set(GPU_FLAGS "${GPU_FLAGS} -O3 -DLEVEL=2")
            endif()
        """,
    }
    write_files(tmp_path, files)
    project = read_project(tmp_path)
    assert project.defines == ["LEVEL=2", "SURE"]
    assert (project.built, project.foreign) == ({tmp_path / "both.cu"}, {tmp_path / "amd.cu"})


@pytest.mark.parametrize(
    ("text", "defines"),
    [
        ("void ns::f(int a = g(1) /* ) */,\n char b = ')') noexcept {}", True),
        ("auto f() -> int { return 1'000; }", True),
        ("void f(int);\nvoid g() { if (f(1)) {} }", False),
        ('// void f() {}\nauto s = "void f() {}";', False),
        ("static void f() {}\n__global__ void f(int) {}", False),
    ],
)
def test_a_definition_is_told_from_other_mentions(tmp_path, text, defines):
    (tmp_path / "a.cu").write_text(text)
    assert CppFile(tmp_path / "a.cu").defines("f") == defines


def test_a_ninja_build_is_noted_with_each_files_flags_and_writes_nothing(tmp_path):
    files = {
        "build/all.ninja": """
            rule cuda
              command = ccache /no/bin/nvcc -MD -MF $out.d $flags -c $in -o $out
            rule link
              command = c++ $in -shared -o $out
            build a.o: cuda a.cu
              flags = -DA=1 -isystem '../my headers' -gencode=arch=compute_90a,code=sm_90a
            build b.o: cuda ../b.cu
              flags = -DB
            build module.so: link a.o b.o
        """,
        "build/a.cu": "// generated\n",
        "b.cu": "",
    }
    write_files(tmp_path, files)

    def run():
        jit.Toolkit(DEVICES["h100"], tmp_path / "home").offer_to(Path(__file__).parent)
        sys.modules["tvm_ffi"] = jit
        subprocess.run(["ninja", "-v", "-j", "4", "-C", tmp_path / "build", "-f", "all.ninja"])
        version = subprocess.check_output(["/no/bin/nvcc", "--version"], text=True)
        return jit.builds, version, Path.home()

    builds, version, home = isolated(run, "the build", Place())
    (a, for_a), (b, for_b) = builds[tmp_path / "build/module.so"].units
    assert (for_a.defines, for_a.includes) == (("A=1",), (tmp_path / "my headers",))
    assert (for_a.specific, for_b.specific, for_b.defines) == (True, False, ("B",))
    assert (a.read_text(), b.resolve()) == ("// generated\n", tmp_path / "b.cu")
    assert sorted(path.name for path in (tmp_path / "build").iterdir()) == ["a.cu", "all.ninja"]
    assert "release 12.9," in version
    assert home == tmp_path / "home"
