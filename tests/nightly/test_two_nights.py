"""A library in a git repository is verified on two nights, with a commit in between."""

import json
import subprocess

import pytest

KERNEL = """\
import torch
import triton
import triton.language as tl


@triton.jit
def {name}_kernel(x, y, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, mask=i < n) * 2, mask=i < n)


def {name}(x):
    y = torch.empty_like(x)
    {name}_kernel[(1,)](x, y, len(x), 8)
    return y
"""
TASK = """\
import torch
from tiny.{name} import {name} as kernel

def reference(x): return x + x
def inputs(N=5): return (torch.randn(N),)
"""
SUITE = """\
libraries:
  tiny: {git: origin, ref: main}
tasks: [steady.py, breaks.py, known.py]
"""
KNOWN = KERNEL.format(name="known").replace("* 2, mask=i < n)", "* 2, mask=i <= n)")


class Nights:
    def __init__(self, lark, folder):
        self.lark, self.folder, self.origin = lark, folder, folder / "origin"
        (self.origin / "tiny").mkdir(parents=True)
        (folder / "suite.yaml").write_text(SUITE)
        self.git("init", "--initial-branch=main")
        sources = {name: KERNEL.format(name=name) for name in ("steady", "breaks", "known")}
        for name in sources:
            (folder / f"{name}.py").write_text(TASK.format(name=name))
        self.commit(**sources | {"known": KNOWN, "__init__": ""})
        self.first = self.verify("--baseline", "last", "--report", "first")
        self.second_commit = self.commit(
            breaks=sources["breaks"].replace("* 2", "* 3"),
            known='"""Now documented."""\n\n' + KNOWN.replace("y + i, ", "\n        y + i, "),
        )
        self.second = self.verify("--baseline", "last", "--report", "second")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=n", "-c", "user.email=n@example.org", *arguments]
        return subprocess.check_output(command, cwd=self.origin, text=True).strip()

    def commit(self, **sources):
        for name, text in sources.items():
            (self.origin / "tiny" / f"{name}.py").write_text(text)
        self.git("add", ".")
        self.git("commit", "--message=today")
        return self.git("rev-parse", "HEAD")

    def verify(self, *arguments):
        return self.lark.verify("suite.yaml", "--cache-dir", "cache", *arguments, cwd=self.folder)


@pytest.fixture(scope="module")
def nights(module_lark, tmp_path_factory):
    return Nights(module_lark, tmp_path_factory.mktemp("nights"))


def test_the_second_night_fails_on_the_broken_kernel_alone(nights):
    first, second = nights.first, nights.second
    assert (first.status, first.verdicts) == (1, ["proved", "proved", "refuted"]), first.stderr
    assert "no earlier run" in first.stderr

    assert (second.status, second.verdicts) == (1, ["proved", "refuted", "refuted"])
    assert [r["change"] for r in second.results] == ["same", "regressed", "same"]
    assert [r["fails"] for r in second.results] == [False, True, False]
    assert "FAILS  regressed  breaks (N=5): a new finding: wrong-value" in second.stderr
    assert second["steady"]["cached"] and not second["breaks"]["cached"]

    (was,), (now,) = first["known"]["findings"], second["known"]["findings"]
    assert (now["id"], now["new"], now["source"]) == (was["id"], False, "tiny/known.py")
    assert now["line"] > was["line"]
    excerpt = now["excerpts"][0]
    assert "y + i" in excerpt["lines"][excerpt["line"] - excerpt["first_line"]]

    document = json.loads((nights.folder / "second/results.json").read_text())
    assert document == json.loads(second.stdout)
    (library,) = document["run"]["libraries"]
    assert (library["ref"], library["commit"]) == ("main", nights.second_commit)

    third = nights.verify("--baseline", "last", "--skip", "steady")
    assert (third.status, [r["change"] for r in third.results]) == (0, ["same", "same"])

    waivers = [
        {"finding": second["breaks"]["findings"][0]["id"], "reason": "reported"},
        {"task": "known", "kind": "data-race", "reason": "not selected"},
        {"task": "breaks", "kind": "data-race", "reason": "long fixed"},
    ]
    (nights.folder / "suite.yaml").write_text(f"{SUITE}waivers: {json.dumps(waivers)}\n")
    waived = nights.verify("--baseline", "first", "--only", "br*")
    assert (waived.status, waived.result["waiver"]["reason"]) == (0, "reported")
    assert [w["stale"] for w in json.loads(waived.stdout)["waivers"]] == [False, False, True]
    assert "stale waiver: suite.yaml:4" in waived.stderr
