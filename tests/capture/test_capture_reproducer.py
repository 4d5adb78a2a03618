"""A reproducer exits with 1 on the faulty task, and with 0 on its twin."""

import json
import os
import pickle
import subprocess
import sys
import textwrap

import pytest
import torch
from capturing import PRELUDE, marked_line, write_files

from lark_verify.reproducer.__main__ import main
from lark_verify.reproducer.concrete import Concrete
from lark_verify.reproducer.gpu import launching_on
from lark_verify.reproducer.results import Results, difference

# `{}` is where the faulty task and its twin differ.
CASES = {
    "a wrong value on the witness alone, in bfloat16 and under one config": {
        "source": """
            from triton.language.extra import libdevice

            @triton.autotune([triton.Config(dict(B=b)) for b in (4, 8)], key=[])
            @triton.jit
            def step(out, x, B: tl.constexpr):
                i = tl.program_id(0) * B + tl.arange(0, B)
                v = tl.load(x + i)
                tl.store(out + i, tl.where({}, v + v, libdevice.tanh(v.to(tl.float32))))

            def kernel(x):
                assert x.is_cuda
                out = torch.empty_like(x)
                step[lambda meta: (8 // meta["B"],)](out, x)
                return out

            def reference(x):
                return torch.where(x > 3, 2 * x, x.tanh())

            def inputs():
                return torch.randn(8, dtype=torch.bfloat16)
        """,
        "twins": ("v >= 3 if B == 8 else v > 3", "v > 3"),
        "kind": "wrong-value",
        "witness": {
            "config": "B=8, num_warps=4, num_stages=3",
            "output": 0,
            "index": [5],
            "got": "6",
            "want": "0.995",
            "inputs": [{"buffer": "x", "fill": 0, "values": [[5, 3]]}],
        },
        "shows": "result[5] is 6.0 from kernel(), and 0.99",
    },
    "a race on open integers that inputs() computes with": {
        "source": """
            @triton.jit
            def scatter(out, slots):
                tl.{}(out + tl.load(slots + tl.program_id(0)), 1.0)

            def kernel(out, slots, halves):
                scatter[(3,)](out, slots)

            def inputs():
                halves = indices(3, high=4, example=[0, 1, 2])
                return torch.zeros(8), halves * 2, halves
        """,
        "twins": ("store", "atomic_add"),
        "kind": "data-race",
        "witness": {
            "buffer": "out",
            "element": 6,
            "accesses": [{"program": [0, 0, 0]}, {"program": [2, 0, 0]}],
            "inputs": [{"buffer": "halves", "fill": 3, "values": [[1, 0]]}],
        },
        "shows": "program (2, 0, 0), lane 0 writes",
    },
    "a race inside one program": {
        "source": """
            @triton.jit
            def mirror(x):
                i = tl.arange(0, 8)
                tl.store(x + i, i)
                {}
                tl.store(x + 8, tl.sum(tl.load(x + 7 - i)))

            def kernel(x):
                mirror[(1,)](x)
        """,
        "twins": ("pass", "tl.debug_barrier()"),
        "kind": "data-race",
        "witness": {"buffer": "x", "element": 2, "accesses": [{"program": [0, 0, 0]}] * 2},
        "shows": "lane 5 reads",
    },
    "an overflow at a size that cannot be allocated": {
        "source": """
            @triton.jit
            def rows(x, stride):
                p = x + tl.program_id(0){} * stride  # here
                tl.store(p, tl.load(p) + 1)

            def kernel(x):
                rows[(len(x),)](x, x.stride(0))

            def inputs(N=1):
                return torch.randn(N, 4096)
        """,
        "twins": ("", ".to(tl.int64)"),
        "kind": "integer-overflow",
        "witness": {"sizes": {"N": 2**26}, "accesses": [{"program": [2**19, 0, 0]}]},
        "shows": "524288 * 4096 wraps to -2147483648",
    },
    "an undefined lane that NaN does not show, with no reference": {
        "source": """
            @triton.jit
            def count(out, x):
                i = tl.arange(0, 16)
                tl.store(out, tl.sum(tl.where(tl.load(x + i, mask=i < 12{}) > 0, 1.0, 0.0)))

            def kernel(x):
                out = torch.empty(1)
                count[(1,)](out, x)
                return out
        """,
        "twins": ("", ", other=0.0"),
        "kind": "uninitialized-read",
        "witness": {},
        "shows": "where undefined values are 1000.0",
    },
}


def generate(folder, capsys, finding, **request):
    files = {
        "request.json": {"format": 1, "task": str(folder / "task.py"), **request},
        "finding.json": finding,
    }
    write_files(folder, {name: json.dumps(content) for name, content in files.items()})
    assert main([str(folder / name) for name in files]) == 0
    (folder / "reproducer.py").write_text(text := capsys.readouterr().out)
    return text


def run(folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, folder / "reproducer.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", CASES)
def test_the_fault_shows_and_the_twin_passes(tmp_path, capsys, name):
    case, task = CASES[name], tmp_path / "task.py"
    faulty, fixed = (PRELUDE + textwrap.dedent(case["source"]).format(t) for t in case["twins"])
    task.write_text(faulty)
    witness = case["witness"] | {"origin": {"line": marked_line(task)}}
    generate(tmp_path, capsys, {"kind": case["kind"], "message": "two\nlines", "witness": witness})
    shown = run(tmp_path)
    assert shown.returncode == 1, shown.stdout + shown.stderr
    assert case["shows"] in shown.stdout
    task.write_text(fixed)
    passed = run(tmp_path)
    assert (passed.returncode, passed.stderr) == (0, ""), passed.stdout


@pytest.mark.parametrize("dtype", [torch.float8_e4m3fn, torch.uint32, torch.bfloat16])
def test_results_of_any_dtype_leave_the_process_that_made_them(dtype):
    got, want = (Results({}, {"x": torch.tensor([1, last]).to(dtype)}) for last in (8, 2))
    assert difference(pickle.loads(pickle.dumps(got)), want, {}) == ("x[1]", 8, 2)


def test_a_library_kernel_reads_out_of_bounds(tmp_path, capsys):
    kernels = """
        import absent
        import triton
        from . import parts

        @triton.jit
        def peek(x):
            parts.read(x + 12)
    """
    parts = (
        "import triton\nimport triton.language as tl\n@triton.jit\ndef read(p):\n    tl.load(p)\n"
    )
    task = PRELUDE + "from lib.kernels import peek\ndef kernel(x):\n    peek[(1,)](x)\n"
    write_files(
        tmp_path, {"root/lib/kernels.py": kernels, "root/lib/parts.py": parts, "task.py": task}
    )
    generate(tmp_path, capsys, {"kind": "out-of-bounds"}, library_root=str(tmp_path / "root"))
    shown = run(tmp_path)
    assert shown.returncode == 1, shown.stderr
    assert (
        "parts.py:5: program (0, 0, 0), lane 0 reads element 12 of x, which has 12" in shown.stdout
    )


def test_a_task_that_cannot_run_is_not_a_shown_fault(tmp_path, capsys):
    (tmp_path / "task.py").write_text(PRELUDE + "def kernel(x):\n    raise KeyError\n")
    generate(tmp_path, capsys, {"kind": "wrong-value"})
    assert run(tmp_path).returncode == 2


def test_no_file_for_a_false_hint_and_an_error_for_bad_input(tmp_path, capsys):
    assert generate(tmp_path, capsys, {"kind": "false-hint"}) == ""
    assert main([str(tmp_path / "request.json")] * 2) == 2
    assert "is not a finding" in capsys.readouterr().err


def test_a_launch_on_a_device_keeps_views_and_aliases_and_copies_back():
    def launch(function, row, *, whole, grid):
        assert type(row) is torch.Tensor and row.stride() == (3,)
        row += 10
        whole[0, 0] = whole[1, 1]

    tracer = Concrete([], junk=0)
    with tracer.tracing():
        x = torch.arange(6.0).view(2, 3)
        launching_on("cpu", tracer, launch)(None, x[:, 1], whole=x, grid=(1,))
        assert x.tolist() == [[14, 11, 2], [3, 14, 5]]
