"""Verdicts, exit statuses and the two forms of output."""

import json
import os
import pty
import re
from pathlib import Path

import pytest
from harness import ROOT, finish
from task_files import SCALE, line_of, write_task

TASKS = {
    "good": "",
    "safety_only": "del reference",
    "no_kernel": "def kernel(x): return x * 2.0",
    "raises": "def kernel(x): raise ValueError('no such layout')",
    "syntax": "def kernel(x:",
    "no_inputs": "del inputs",
    "shapes": "def reference(x): return (x * 2.0)[:-1]",
    "untraceable": "def reference(x): return x * 2.0 if x.sum().item() > 0 else x",
    "no_semantics": "def reference(x): return torch.special.bessel_j0(x)",
    "crash": "os.kill(os.getpid(), signal.SIGSEGV)",
    "noisy": "print('not JSON'); os.write(2, b'\\xff' * 100000)",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("tasks with spaces")
    for name, changes in TASKS.items():
        write_task(folder, name, changes)
    return folder


@pytest.fixture(scope="module")
def mixed(module_lark, folder):
    """One run of good tasks among bad ones."""
    (folder.parent / "broken.yaml").write_text("format: 1\ntask: []\n")
    return module_lark.verify(folder, folder / "gone.py", folder.parent / "broken.yaml")


def test_bad_tasks_do_not_stop_good_ones(mixed):
    assert mixed.status == 2
    assert [result["name"] for result in mixed.results] == [*sorted(TASKS), "gone", "broken"]
    assert mixed["good"]["verdict"] == mixed["noisy"]["verdict"] == "proved"
    assert mixed["safety_only"]["verdict"] == "safe"


def test_a_result_has_the_documented_fields(mixed, folder):
    assert json.loads(mixed.stdout)["schema"] == 1
    result = mixed["good"]
    expected = {
        "path": str(folder / "good.py"),
        "language": "triton",
        "scope": "launch",
        "sizes": {"N": 40},
        "trust": "kernel+compiler",
        "findings": [],
        "device": "h100",
        "claim": "for all finite x",
        "assumptions": [],
        "warnings": [],
        "reason": None,
        "segments": 1,
        "tokens": 0,
    }
    assert {key: result[key] for key in expected} == expected
    (launch,) = result["launches"]
    assert (launch["kernel"], launch["grid"]) == ("scale_kernel", [3, 1, 1])
    assert launch["file"] == str(folder / "_scale.py")
    assert result["seconds"] > 0
    assert "propext" in result["theorems"][0]["axioms"]


@pytest.mark.parametrize(
    ("name", "verdicts", "cause", "on_its_line"),
    [
        ("raises", {"error"}, "no such layout", True),
        ("syntax", {"error"}, "SyntaxError", True),
        ("no_inputs", {"error"}, "inputs", False),
        ("shapes", {"error"}, "39", False),
        ("untraceable", {"error", "unsupported"}, "", True),
        ("no_semantics", {"unsupported"}, "bessel_j0", True),
        ("crash", {"error"}, "signal 11", False),
        ("gone", {"error"}, "no such file", False),
    ],
)
def test_bad_input_names_its_cause_and_place(mixed, folder, name, verdicts, cause, on_its_line):
    result = mixed[name]
    path = folder / f"{name}.py"
    assert result["verdict"] in verdicts
    assert result["trust"] is None
    assert cause in result["reason"]
    assert result["reason"].startswith(str(path))
    if on_its_line:
        assert result["problem"]["line"] == line_of(path, TASKS[name])


def test_nothing_passes_from_one_task_to_the_next(lark, tmp_path):
    changes = "assert not hasattr(torch, 'visited'); torch.visited = True"
    tasks = [write_task(tmp_path, name, changes) for name in ("first", "second")]
    assert lark.verify(*tasks, "--jobs=1").verdicts == ["proved", "proved"]


def test_a_bad_suite_names_its_line(mixed):
    assert mixed["broken"]["reason"].endswith(":2: unknown key 'task'; did you mean 'tasks'?")


def test_a_task_with_no_kernel_says_so(mixed):
    assert mixed["no_kernel"]["launches"] == []
    assert "launches no kernel" in mixed["no_kernel"]["warnings"][0]


def test_require_kernel_fails_only_the_task_without_one(module_lark, folder):
    run = module_lark.verify(folder / "no_kernel.py", folder / "good.py", "--require-kernel")
    assert (run.status, run.verdicts) == (2, ["error", "proved"])


def test_kernel_trust_takes_no_evaluation_from_the_cache(module_lark):
    assert module_lark.verify(SCALE).result["trust"] == "kernel+compiler"
    result = module_lark.verify(SCALE, "--trust", "kernel").result
    assert (result["verdict"], result["trust"], result["cached"]) == ("proved", "kernel", False)


def test_a_suite_gives_sizes_device_environment_and_library(lark, tmp_path):
    (tmp_path / "checkout" / "ops").mkdir(parents=True)
    (tmp_path / "checkout" / "ops" / "__init__.py").write_text("FACTOR = 2.0\n")
    changes = """
        from ops import FACTOR
        assert os.environ["FLAVOUR"] == "plain"
        def kernel(x):
            assert torch.cuda.get_device_capability() == (8, 0)
            return scale(x, FACTOR)
    """
    write_task(tmp_path, "task", changes)
    (tmp_path / "suite.yaml").write_text(f"""
        libraries:
          ops: {{path: checkout}}
          lost: {{pypi: not a name, version: 1, sha256: {"0" * 64}}}
        device: a100
        env: {{FLAVOUR: plain}}
        tasks:
          - {{path: task.py, library: ops, matrix: {{N: [5, 17]}}}}
          - {{path: task.py, library: lost}}
    """)
    run = lark.verify("suite.yaml", cwd=tmp_path)
    assert run.verdicts == ["proved", "proved", "error"]
    assert [result["sizes"] for result in run.results[:2]] == [{"N": 5}, {"N": 17}]
    assert run.results[0]["device"] == "a100"
    assert run.results[2]["reason"].startswith("suite.yaml:4: cannot fetch")


def test_text_goes_to_stdout_and_plain_progress_to_stderr(module_lark, folder):
    run = module_lark.run("verify", "good.py", "raises.py", "--no-cache", cwd=folder)
    assert run.status == 2
    assert re.search(r"^PROVED  good  \(N=40\)  [\d.]+ s.*\n  for all finite x\n", run.stdout, re.M)
    assert f"    raises.py:5  {TASKS['raises']}\n" in run.stdout
    assert re.search(r"2 tasks in [\d.]+ s: 1 proved, 1 error\n$", run.stdout)
    assert "good: capturing\n" in run.stderr
    assert "\x1b" not in run.stdout + run.stderr


def test_progress_is_redrawn_on_a_terminal(module_lark):
    screen, terminal = pty.openpty()
    process = module_lark.start(
        "verify", SCALE, "--no-cache", stderr=terminal, env={"TERM": "xterm"}
    )
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError), open(screen, "rb", buffering=0) as reader:  # EIO, once all is read
        while chunk := reader.read(4096):
            shown += chunk
    run = finish(process)
    assert (run.status, run.stdout[:6]) == (0, "PROVED")
    assert b"scale: capturing" in shown
    assert shown.endswith(b"\x1b[J")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "verify"),
        (["verify"], "PATH is required"),
        (["verify", SCALE, "--frobnicate"], "--frobnicate"),
        (["verify", SCALE, "--size", "N"], "NAME=VALUE"),
        (["verify", SCALE, "--jobs", "0"], "--jobs: jobs must be a whole number from 1"),
        (["verify", SCALE, "--device", "h10"], "did you mean 'h100'"),
        (["verify", SCALE, "--library", "gone"], "'gone' is not a folder"),
        (["verify", SCALE, "--config", "gone.yaml"], "gone.yaml: cannot read"),
        (["verify", SCALE, "--coordinator", "nonsense"], "not an address"),
        (["verify", SCALE, "--files", "gone"], "no file or folder 'gone'"),
        (["verify", SCALE, "--detach"], "--detach needs a running farm"),
        (["verify", SCALE, "--attach", "1"], "--attach takes no PATH"),
        (["verify", "--attach", "1", "--timeout", "5"], "--attach takes no --timeout"),
        (["verify", SCALE, "--api-key=hush"], "set LARK_API_KEY"),
        (["coordinator", "--redis-password", "hush"], "set LARK_REDIS_PASSWORD"),
        (["status"], "status needs a running farm"),
        (["status", "--timeout", "5"], "--timeout"),
        (["cancel"], "RUN is required"),
        (["lean-worker", "--model", "m"], "--model"),
        (["lean-worker"], "needs --coordinator"),
    ],
)
def test_wrong_usage_exits_2_with_nothing_on_stdout(lark, arguments, message):
    run = lark.run(*arguments)
    assert (run.status, run.stdout) == (2, "")
    assert message in run.stderr
    assert "hush" not in run.stderr


def test_the_launcher_works_through_a_link_from_elsewhere(lark, tmp_path):
    (tmp_path / "link").symlink_to(ROOT / "lark")
    run = lark.run("--version", executable=tmp_path / "link", cwd=tmp_path)
    assert re.fullmatch(r"lark \d+\.\d+\.\d+\n", run.stdout)
