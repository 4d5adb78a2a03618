"""`lark record`, and then `lark verify` and `lark scan` on what it wrote."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

HERE = Path(__file__).parent
LIBRARY = HERE / "library"


def verdicts_by_kernel(coverage):
    return {kernel["name"]: kernel["verdict"] for kernel in coverage["kernels"] if kernel["tasks"]}


def test_recorded_tasks_verify_as_they_are(lark, tmp_path):
    out = tmp_path / "tasks"
    out.mkdir()
    (out / "recorded.yaml").write_text("mine: true\n")
    command = ("--", "python", HERE / "program.py")
    done = lark.run("record", "--out", out, *command, env={"PYTHONPATH": str(LIBRARY)})
    assert (done.status, done.stdout) == (7, "done\n"), done.stderr
    assert "6 launches gave 4 tasks for 3 kernels" in done.stderr
    assert (out / "recorded.yaml").read_text() == "mine: true\n"
    text = "".join(file.read_text() for file in out.glob("*.py"))
    assert "1234.5" not in text
    assert "as_strided((20,), (2,), 1)" in text
    assert "[4, 3, 2, 1, 0]" in text  # which a kernel computed

    run = lark.verify(out, "--report", tmp_path / "report", cwd="/")
    assert sorted(run.verdicts) == ["refuted", "safe", "safe", "safe"]
    (finding,) = (finding for result in run.results for finding in result["findings"])
    assert (finding["kind"], Path(finding["file"]).name) == ("out-of-bounds", "ops.py")
    (coverage,) = json.loads((tmp_path / "report/results.json").read_text())["coverage"]
    expected = {"_scale": "safe", "_reversed_order": "safe", "_gather": "refuted"}
    assert verdicts_by_kernel(coverage) == expected
    assert (coverage["totals"]["kernels"], coverage["totals"]["uncovered"]) == (4, 1)
    scanned = lark.run("scan", LIBRARY, "--json", "--results", tmp_path / "report")
    assert json.loads(scanned.stdout)["coverage"][0]["kernels"] == coverage["kernels"]


def test_the_commands_status_and_environment_are_its_own(lark, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')\n")
    script = 'python -c "import sitecustomize"; echo "${CCACHE_MAXSIZE-unset}"; kill -TERM $$'
    env = {"PYTHONPATH": str(tmp_path), "CCACHE_MAXSIZE": ""}
    done = lark.run("record", "--out", tmp_path / "out", "--", "sh", "-c", script, env=env)
    assert (done.status, done.stdout) == (128 + 15, "theirs\nunset\n")
    assert "no launch was seen; the command ended with 143" in done.stderr
    assert not list((tmp_path / "out").iterdir())


def test_wrong_usage_is_refused_before_anything_runs(lark, tmp_path):
    (file := tmp_path / "file").touch()
    done = lark.run("record", "--out", file, "--", "echo", "ran")
    assert (done.status, done.stdout) == (2, "")
    assert f"cannot write to '{file}'" in done.stderr
    done = lark.run("record", "--out", tmp_path, "--", "no-such-command")
    assert done.status == 2
    assert "no-such-command" in done.stderr


@pytest.mark.long
def test_a_foreign_python_and_its_children_are_recorded(lark, tmp_path):
    """The launches run as they would without us: here in the interpreter."""
    venv = tmp_path / "venv"
    options = ("--system-site-packages", "--without-pip")
    subprocess.run([sys.executable, "-m", "venv", *options, venv], check=True)
    env = {"PATH": f"{venv}/bin:{os.environ['PATH']}", "TRITON_INTERPRET": "1"}
    out = tmp_path / "tasks"
    done = lark.run("record", "--out", out, "--", "python", HERE / "own_kernels.py", env=env)
    assert (done.status, done.stdout) == (0, f"{venv}\n"), done.stderr
    assert "LARK's" not in done.stderr
    assert "36 launches of add left out by --per-kernel" in done.stderr
    assert "it takes a Settings" in done.stderr
    assert len(list(out.glob("*.npz"))) == 1
    run = lark.verify(out)
    assert run.verdicts == ["safe"] * 6, [result["reason"] for result in run.results]


@pytest.mark.long
def test_made_up_integers_give_no_task_and_scan_captures_the_rest(lark, tmp_path):
    (script := tmp_path / "large.py").write_text(
        "import torch\n"
        "from tinylib import ops\n"
        "table = torch.randn(20000, 1)\n"
        "ops.gather(table, ops.reversed_order(20000)[:3] + 0)\n"
    )
    out = tmp_path / "tasks"
    for expected in ("wrote", "1 of them recorded before"):
        done = lark.run("record", "--out", out, "--library", LIBRARY, "--", "python", script)
        assert done.status == 0, done.stderr
        assert "_gather not recorded: it depends on integers from _reversed_order" in done.stderr
        assert expected in done.stderr
    (suite,) = out.glob("*.yaml")
    (failing := tmp_path / "failing.py").write_text(
        "import torch\n"
        "from tinylib import ops\n"
        "def kernel(x): return ops.scale(x, 2.0).sum().item()\n"
        "def inputs(): return torch.randn(4)\n"
    )
    done = lark.run("scan", LIBRARY, "--json", "--suite", suite, "--suite", failing)
    (coverage,) = json.loads(done.stdout)["coverage"]
    assert verdicts_by_kernel(coverage) == {"_reversed_order": None, "_scale": "unsupported"}


@pytest.mark.long
def test_a_projects_tests_are_recorded_without_its_dependencies(lark, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(LIBRARY, project)
    (project / "pyproject.toml").touch()
    (project / "tinylib/__init__.py").write_text("from not_installed import Engine\n")
    (project / "tests").mkdir()
    (project / "tests/__init__.py").touch()
    (project / "tests/test_ops.py").write_text(
        "import torch\n"
        "from tinylib import ops\n"
        "def test_misled():\n"
        "    ops.scale(torch.ones(3 + ops.reversed_order(20000)[0].item() % 2), 1.0)\n"
        "def test_afresh():\n"
        "    torch.set_default_device('cuda')\n"
        "    weight = torch.nn.Linear(3, 5).to('cuda').weight\n"
        "    assert torch.equal(ops.scale(weight.data[0], 2.0), weight[0] * 2)\n"
    )
    done = lark.run("record", "--out", "tasks", "--", "pytest", "-q", "tests", cwd=project)
    assert (done.status, "2 passed" in done.stdout) == (0, True), done.stdout + done.stderr
    assert "1 launch of _scale not recorded" in done.stderr
    assert "3 launches gave 2 tasks" in done.stderr


@pytest.mark.long
def test_a_program_that_times_and_trains_is_recorded(lark, tmp_path):
    (script := tmp_path / "training.py").write_text(
        "import torch, triton\n"
        "from tinylib import ops\n"
        "def run(n): return ops.scale(torch.ones(n, device='cuda'), 2.0)\n"
        "_, _ = triton.testing.do_bench(lambda: run(1), quantiles=[0.2, 0.8])\n"
        "assert triton.testing.do_bench_cudagraph(lambda: run(2), rep=5) > 0\n"
        "assert torch.cuda.Event().elapsed_time(torch.cuda.Event()) > 0\n"
        "torch.cuda.reset_peak_memory_stats()\n"
        "class Twice(torch.autograd.Function):\n"
        "    @staticmethod\n"
        "    def forward(ctx, x): return 2 * x\n"
        "    @staticmethod\n"
        "    def backward(ctx, grad):\n"
        "        assert grad.is_cuda\n"
        "        return run(3)\n"
        "x = torch.ones(3, device='cuda', requires_grad=True)\n"
        "Twice.apply(x).sum().backward()\n"
        "assert x.grad.tolist() == [2, 2, 2]\n"
    )
    done = lark.run("record", "--out", tmp_path / "t", "--library", LIBRARY, "--", "python", script)
    assert done.status == 0, done.stderr
    assert "3 launches gave 3 tasks" in done.stderr


@pytest.mark.long
def test_the_stand_in_loads_through_a_descriptor(lark, tmp_path):
    (script := tmp_path / "copying.py").write_text(
        "import torch, triton\n"
        "from triton.tools.tensor_descriptor import TensorDescriptor\n"
        "@triton.jit\n"
        "def copy(a, b): b.store([0, 0], a.load([0, 0]))\n"
        "pair = torch.randn(16, 16), torch.zeros(16, 16)\n"
        "copy[(1,)](*(TensorDescriptor.from_tensor(t, [16, 16]) for t in pair))\n"
        "assert torch.equal(*pair)\n"
    )
    done = lark.run("record", "--out", tmp_path / "tasks", "--", "python", script)
    assert done.status == 0, done.stderr


@pytest.mark.long
def test_kernels_of_vllm_and_sglang(lark, tmp_path):
    libraries = [f"--library={ROOT}/suites/{name}.yaml" for name in ("vllm", "sglang")]
    out = tmp_path / "tasks"
    done = lark.run("record", "--out", out, *libraries, "--", "python", HERE / "serving.py")
    assert done.status == 0, done.stderr
    (weights,) = out.glob("awq*.py")
    assert weights.read_text().count("data, which was not recorded") == 2
    run = lark.verify(out, "--report", tmp_path / "report")
    assert run.verdicts == ["safe"] * 7, [result["reason"] for result in run.results]
    coverage = json.loads((tmp_path / "report/results.json").read_text())["coverage"]
    safe = {library["library"]: library["totals"]["safe"] for library in coverage}
    assert safe == {"vllm": 4, "sglang": 3}
