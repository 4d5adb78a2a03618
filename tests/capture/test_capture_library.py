"""A library loads without its dependencies, and means what it does after an ordinary import."""

import subprocess
import sys

import pytest
from capturing import capture_source, write_files

RETURNS_VALUE = """
def kernel(x):
    return value()  # here
"""


def load(tmp_path, files, source):
    write_files(tmp_path / "root", {"lib/__init__.py": "", **files})
    return capture_source(tmp_path, source + "\n" + RETURNS_VALUE, library_root=tmp_path / "root")


def returned(captured):
    (output,) = captured.variant["program"]["outputs"]
    return captured.variant["allocations"][output["alloc"]]["init"]["values"][0]


def test_a_kernel_loads_although_its_module_and_package_need_missing_ones(tmp_path):
    files = {
        "lib/__init__.py": "import absent_server\nfrom .engine import Engine\n",
        "lib/engine.py": "raise RuntimeError('never needed')\n",
        "lib/parts.py": """
            import triton
            import triton.language as tl
            GAIN = tl.constexpr(2.5)

            @triton.jit
            def scaled(v):
                return v * GAIN
        """,
        "lib/ops/scale.py": """
            import absent_config
            import triton
            import triton.language as tl
            from absent_models import Layer
            from ..parts import scaled

            DEFAULTS = absent_config.load()

            class Scale(Layer):
                pass

            @triton.jit
            def scale_kernel(p, FANCY: tl.constexpr):
                if FANCY:
                    absent_config.fancy(p)
                tl.store(p, scaled(tl.load(p)))

            def scale(x, layer: Layer | None = None):
                scale_kernel[(1,)](x, False)
        """,
    }
    source = "from lib.ops.scale import scale\nvalue = lambda: scale(torch.ones(1).cuda())"
    captured = load(tmp_path, files, source)
    assert captured["kernels"][0]["literals"] == [2.5]
    assert captured.launch["file"] == str(tmp_path / "root/lib/ops/scale.py")
    read = {path.removeprefix(f"{tmp_path}/") for path in captured["sources"]}
    assert read == {"task.py", *(f"root/{name}" for name in files if name != "lib/engine.py")}
    assert captured["assumptions"][0].startswith("lib was loaded on demand, without absent_config")


SAME_AS_IMPORT = {
    "rebinding": {"lib/a.py": "B = 1\ndef value(b=B): return b * 10 + B\nB = 2"},
    "mutation": {
        "lib/a.py": "T = {'b': 1}\ndef value(): return T['b']\nT.update(b=2)\nT['b'] += 1"
    },
    "redefinition": {
        "lib/a.py": """
            def value(): return 1
            old = value
            if old():
                def value(): return old() + 1
        """,
    },
    "class body": {"lib/a.py": "B = [1]\nclass C:\n    b = B[0]\nB[0] = 2\nvalue = lambda: C.b"},
    "global": {"lib/a.py": "B = 1\ndef up():\n    global B\n    B = 2\nup()\nvalue = lambda: B"},
    "builtin hidden": {"lib/a.py": "def max(a, b): return 7\ndef value(): return max(1, 2)"},
    "globals()": {
        "lib/a.py": "def f_1(): return 4\ndef value(): return globals().get('f_1', int)()"
    },
    "decorator": {
        "lib/a.py": "from .b import T, register\n@register\ndef f(): pass\nvalue = lambda: len(T)",
        "lib/b.py": "T = []\ndef register(f): T.append(f)",
    },
    "import for effect": {
        "lib/a.py": """
            from . import patch
            import lib.more
            from .b import T
            value = lambda: sum(T)
        """,
        "lib/b.py": "T = [1]",
        "lib/patch.py": "from .b import T\nT.append(2)",
        "lib/more.py": "from .b import T\nT.append(4)",
    },
    "value at import": {
        "lib/a.py": "from .b import B, up\nup()\nvalue = lambda: B",
        "lib/b.py": "B = 1\ndef up():\n    global B\n    B = 2",
    },
    "patched later": {
        "lib/a.py": """
            from .b import f
            from . import b
            b.f = lambda: 2
            value = lambda: f() * 10 + b.f()
        """,
        "lib/b.py": "def f(): return 1",
    },
    "star": {"lib/a.py": "from .b import *", "lib/b.py": "def value(): return 3"},
    "function named like its module": {
        "lib/a/__init__.py": "from .value import value",
        "lib/a/value.py": "def value(): return 5",
    },
    "fallback": {
        "lib/a.py": """
            try:
                import absent
                B = 1
            except ImportError:
                B = 2
            value = lambda: B
        """,
    },
}


@pytest.mark.parametrize("case", SAME_AS_IMPORT)
def test_the_result_is_that_of_an_ordinary_import(tmp_path, case):
    captured = load(tmp_path, SAME_AS_IMPORT[case], "from lib.a import value")
    command = [sys.executable, "-c", "from lib.a import value; print(value())"]
    assert returned(captured) == int(subprocess.check_output(command, cwd=tmp_path / "root"))


@pytest.mark.parametrize(
    "statement",
    [
        "T = absent.table()",
        "T['b'] = absent.B",
        "T.update(absent.table())",
        "absent.fill(T)",
        "fill(absent.B)",
        "if absent.FAST:\n    T = {}",
        "@fill\ndef f(b=absent.B): pass",
    ],
)
@pytest.mark.parametrize("owner", ["a", "b"])
def test_a_name_that_a_failed_statement_may_change_is_refused(tmp_path, statement, owner):
    table = "T = {'b': 1}\ndef fill(b): T['b'] = b\n"
    start = table if owner == "a" else "from .b import T, fill\n"
    user = f"import absent\n{start}{statement}\ndef value():\n    return T['b']  # here\n"
    captured = load(tmp_path, {"lib/a.py": user, "lib/b.py": table}, "from lib.a import value")
    captured.fails("unsupported", "No module named 'absent'", tmp_path / "root/lib/a.py")


def test_a_missing_name_or_folder_is_an_error(tmp_path):
    source = "from lib.a import valeu  # here"
    load(tmp_path, {"lib/a.py": ""}, source).fails("error", "cannot import name 'valeu'")
    load(tmp_path, {}, "import lib.moved  # here").fails("error", "the library has no lib.moved;")
    capture_source(tmp_path, "", library_root=tmp_path / "nowhere").fails("error", "does not exist")


@pytest.mark.parametrize(
    ("source", "status", "named"),
    [
        ("from .b import part\ndef value(): return part", "error", "lib.b.part"),
        ("from .moved import part\ndef value(): return part", "error", "lib.moved"),
        ("def value(): import lib.moved", "error", "lib.moved"),
        ("from ._C import part\ndef value(): return part", "unsupported", "lib._C"),
        ("def value(): torch.ops.lib.gone()\nimport torch", "error", "torch.ops.lib.gone"),
        ("def value(): torch.ops.other.op()\nimport torch", "unsupported", "torch.ops.other.op"),
    ],
)
def test_a_lost_part_of_the_library_is_an_error_unlike_an_unbuilt_one(
    tmp_path, source, status, named
):
    captured = load(tmp_path, {"lib/a.py": source, "lib/b.py": ""}, "from lib.a import value")
    captured.fails(status, named, tmp_path / "root/lib/a.py")


def test_a_dependency_that_the_wrapper_imports_is_unsupported(tmp_path):
    files = {"lib/a.py": "def value():\n    import absent  # here\n"}
    captured = load(tmp_path, files, "from lib.a import value")
    captured.fails("unsupported", "No module named 'absent'", tmp_path / "root/lib/a.py")


def test_threads_that_need_one_name_at_once_both_get_it(tmp_path):
    files = {
        "lib/slow.py": "import time\ntime.sleep(0.1)\nPART = 4\n",
        "lib/pool.py": """
            from concurrent.futures import ThreadPoolExecutor
            from lib.slow import PART

            def value():
                with ThreadPoolExecutor(2) as pool:
                    return sum(pool.map(lambda _: PART, range(2)))
        """,
    }
    assert returned(load(tmp_path, files, "from lib.pool import value")) == 8


def test_a_package_has_the_submodules_that_it_imports_from(tmp_path):
    files = {
        "lib/__init__.py": "from .part import first\nfrom .same import same\n",
        "lib/part.py": "first, second = 1, 20\n",
        "lib/same.py": "same = 300\n",
    }
    source = "import lib\nvalue = lambda: lib.first + lib.part.second + lib.same"
    assert returned(load(tmp_path, files, source)) == 321
