"""Bad tasks get a message with a place, and the command keeps its contract."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from capturing import PRELUDE, capture_source, write_files
from triton.runtime.jit import JITFunction

from lark_verify.capture.run import capture_functions

PYTHON = Path(__file__).parents[2] / "python"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:  # here", "SyntaxError"),
        ("import not_installed  # here", "ModuleNotFoundError"),
        ("raise SystemExit(3)  # here", "SystemExit"),
        ("del kernel", "does not define kernel()"),
        ("del inputs", "does not define inputs()"),
        ("kernel = copy", "kernel is a Triton kernel"),
        ("reference = None", "reference must be a function"),
        ("def inputs(N):  # here\n    pass", "the size N has no default"),
        ("def inputs():  # here\n    pass", "inputs() returns nothing"),
        ("def inputs():\n    return 1 // 0  # here", "ZeroDivisionError"),
        ("def kernel(x, y):  # here\n    pass", "missing a required argument: 'y'"),
        ("def kernel(x):\n    assert x.dim() == 2, 'a matrix'  # here", "AssertionError: a matrix"),
        ("def kernel(x):  # here\n    import os; os.abort()", "ended the process (SIGABRT)"),
        ("def kernel(x):  # here\n    pass", "nothing to check"),
        ("def reference(x):\n    return x.no_such_op()  # here", "AttributeError"),
        (
            "def reference(x):  # here\n    return x, x",
            "returns 1 value, but reference() returns 2",
        ),
        (
            "def reference(x):  # here\n    return x[1:]",
            "(12,) from kernel(), but a float32 tensor",
        ),
        (
            "def reference(x):  # here\n    return x.half()",
            "float16 tensor of shape (12,) from ref",
        ),
        (
            "def reference(x):  # here\n    return torch.empty(12)",
            "leaves part of result unwritten",
        ),
        (
            "def kernel(x):  # here\n    copied(x)\ndef reference(x):\n    x + 1",
            "nothing to compare",
        ),
        ("kernel = lambda x: {'a': x}\nreference = lambda x: {'b': x}", "gives result['a']"),
        ("kernel = lambda x: (x, 'a')\nreference = lambda x: (x, 'b')", "result[1] is 'a'"),
    ],
)
def test_a_broken_task_is_an_error(tmp_path, source, message):
    capture_source(tmp_path, source + "\n").fails("error", message)


def test_an_unknown_size_or_device_is_an_error(tmp_path):
    capture_source(tmp_path, "", sizes={"M": 3}).fails("error", "no size named M; its sizes are N")
    problem = capture_source(tmp_path, "", device="tpu").result["problem"]
    assert problem["message"] == "unknown device 'tpu'; choose from a100, h100, mi300x"


def test_only_the_wrapper_may_launch(tmp_path):
    capture_source(tmp_path, "reference = copied").fails("unsupported", "reference() launches")
    capture_source(tmp_path, "copied(torch.ones(3))").fails("unsupported", "outside kernel()")


def test_returned_numbers_and_tensors_put_into_arguments_are_outputs(tmp_path):
    variant = capture_source(
        tmp_path,
        """
        def kernel(x, state):
            state["y"] = copied(x)
            return 3, None

        def reference(x, state):
            state["y"] = x
            return 4

        def inputs():
            return torch.randn(12), {}
    """,
    ).variant
    for side, number in (("program", 3), ("reference", 4)):
        scalar, stored = variant[side]["outputs"]
        assert variant["allocations"][scalar["alloc"]]["init"] == {"values": [number]}
        assert stored["shape"] == [12]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = x.sqrt()  # here\n    return y + 1", "cells of result"),
        ("y = -1 / (x - x)  # here\n    return y.exp()", "12 of the 12 cells of result"),
        ("return (x * 0).rsqrt()  # here", "divides by zero"),
        (
            "x[3:5] = math.nan  # here\n    return x[:1].expand(12)",
            "the storage of x (first at [3])",
        ),
        ("return x[torch.arange(12) + 1]  # here", "fails on the sample inputs"),
    ],
)
def test_a_reference_that_is_excused_on_the_sample_is_an_error(tmp_path, body, message):
    capture_source(tmp_path, f"def reference(x):\n    {body}\n").fails("error", message)


def test_the_sample_follows_inputs_and_only_results_count(tmp_path):
    captured = capture_source(
        tmp_path,
        """
        def reference(x):
            return torch.where(x > 0, x.log(), x / 0) + (x * 60000).exp2().clamp(max=1)

        def inputs():
            return torch.randn(12).abs().half() + 1
    """,
    )
    assert (captured["claim"], captured["assumptions"]) == ("for all finite x", [])


def test_functions_are_captured_without_changing_this_process():
    run = JITFunction.run
    result = capture_functions(
        kernel=lambda x: x + 1, reference=torch.neg, inputs=lambda: torch.rand(2)
    )
    assert result["variants"][0]["reference"]["steps"][0]["op"] == "aten.neg.default"
    assert JITFunction.run is run
    assert not torch.cuda.is_available()


def run_command(*arguments, lines=()):
    command = [sys.executable, "-m", "lark_verify.capture", *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": str(PYTHON), "TRITON_INTERPRET": "1"}
    given = "".join(f"{line}\n" for line in lines)
    return subprocess.run(
        command, input=given, env=environment, capture_output=True, text=True, check=False
    )


def test_the_command_applies_the_request_and_lists_what_it_read(tmp_path):
    source = """
import os, pathlib, sys, _helper
print("a task's print")

def reference(x):
    y = x.softmax(0) * _helper.SCALE * float(os.environ["GAIN"])
    assert "torch._dynamo" not in sys.modules
    return y * float((pathlib.Path(__file__).parent / "factor.txt").read_text())
"""
    files = {"task.py": PRELUDE + source, "_helper.py": "SCALE = 2.0", "factor.txt": "5"}
    write_files(tmp_path, files)
    # Python would take this bytecode, since the source's size and time stay the same.
    helper = tmp_path / "_helper.py"
    subprocess.run([sys.executable, "-m", "py_compile", helper], check=True)
    written = helper.stat()
    helper.write_text("SCALE = 3.0")
    os.utime(helper, ns=(written.st_atime_ns, written.st_mtime_ns))
    request = {
        "format": 1,
        "task": str(tmp_path / "task.py"),
        "sizes": {"N": 9},
        "env": {"GAIN": "4"},
    }
    (tmp_path / "request.json").write_text(json.dumps(request))

    process = run_command(tmp_path / "request.json", tmp_path / "out.json")
    result = json.loads((tmp_path / "out.json").read_text())
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "a task's print\n")
    assert (result["format"], result["status"], result["sizes"]) == (1, "ok", {"N": 9})
    assert result["sources"] == sorted(str(tmp_path / name) for name in files)
    steps = result["variants"][0]["reference"]["steps"]
    assert [step["args"]["other"]["float"] for step in steps[-3:]] == [3.0, 4.0, 5.0]


def test_the_command_refuses_another_format(tmp_path):
    (tmp_path / "request.json").write_text('{"format": 2}')
    process = run_command(tmp_path / "request.json", tmp_path / "out.json")
    assert process.returncode == 2
    assert "not a capture request of format 1" in process.stderr


def test_the_server_answers_each_job_and_keeps_nothing_of_it(tmp_path):
    leaks = (
        "assert not hasattr(torch, 'mark') and 'GAIN' not in os.environ and not sys.stdin.read()"
    )
    tasks = {
        "first": ("torch.mark = os.environ['GAIN']; print('hello')", {"GAIN": "1"}),
        "dies": ("os.abort()", {}),
        "clean": (leaks, {}),
        "early": ("assert triton.knobs.runtime.debug", {"TRITON_DEBUG": "1"}),
    }
    jobs = ["not JSON"]
    for name, (source, env) in tasks.items():
        request = {"format": 1, "task": str(tmp_path / f"{name}.py"), "env": env}
        files = {f"{name}.py": f"{PRELUDE}import os, sys\n{source}\n"}
        write_files(tmp_path, files | {f"{name}.request": json.dumps(request)})
        paths = {key: str(tmp_path / f"{name}.{key}") for key in ("request", "out", "log")}
        jobs.append(json.dumps(paths))

    process = run_command("--serve", lines=jobs)
    assert (process.returncode, process.stdout.split()) == (0, ["2", "0", "-6", "0", "0"])
    assert (tmp_path / "first.log").read_text() == "hello\n"
    for name in ("first", "clean", "early"):
        result = json.loads((tmp_path / f"{name}.out").read_text())
        assert (result["status"], result["sources"]) == ("ok", [str(tmp_path / f"{name}.py")])


WITH_OUT = """
def kernel(x, out):
    copy[(1,)](out, x, 12, 16)

def inputs():
    return torch.randn(12), torch.empty(12)

def reference(x, out):
    %s
"""


@pytest.mark.parametrize(
    "body",
    [
        "out += x  # here",
        "y = out * 0  # here\n    out.copy_(x + y)",
        "x[:2] = out[:2]  # here",
        "out[:6] = x[:6]; x[0] = out.sum()  # here",
        "out.index_add_(0, torch.arange(12), x)  # here",
        "x.copy_(out[x.argsort()])  # here",
    ],
)
def test_a_reference_that_computes_with_unwritten_memory_is_an_error(tmp_path, body):
    capture_source(tmp_path, WITH_OUT % body).fails("error", "from unwritten memory")


@pytest.mark.parametrize(
    "body",
    [
        "out[torch.tensor([1, 5])] = x[:2]",
        "out[x.argsort()] = x",
        "out[:6] = x[:6]; x[:6] = (out * 2)[:6]",
        "out[:6] = x[:6]; x[:2] = out[torch.tensor([1, 5])]",
        "out.copy_(torch.where(torch.arange(12) < 99, x, out))",
    ],
)
def test_a_reference_may_leave_or_skip_unwritten_memory(tmp_path, body):
    assert capture_source(tmp_path, WITH_OUT % body).steps("reference")
