"""Each task in tests/kernels/cuda gets the verdict that its docstring opens with.

The docstring reads "VERDICT [KIND]: why". A comment `here`, in the task or in the kernel that it
names, marks each line that may be reported. A race must name them all. The reason for an
`unsupported` must hold the docstring's quoted words. Tasks share a .cu file to compile it once.
"""

import ast
import re
from pathlib import Path

import pytest
from harness import ROOT

FOLDER = ROOT / "tests" / "kernels" / "cuda"
TASKS = sorted(FOLDER.glob("[!_]*.py"))
SOFTMAX = ROOT / "examples" / "cuda_softmax.py"


@pytest.fixture(scope="module")
def run(module_lark):
    return module_lark.verify(FOLDER)


def marked_places(task):
    lines = task.read_text().splitlines()
    if own := {(task.name, n) for n, line in enumerate(lines, 1) if line.endswith("# here")}:
        return own
    file, kernel = re.search(r'cuda_kernel\("(.+?)", "(\w+)', task.read_text()).groups()
    lines = (FOLDER / file).read_text().splitlines()
    (start,) = (n for n, line in enumerate(lines) if f"void {kernel}(" in line)
    body = range(start, lines.index("}", start))
    return {(file, n + 1) for n in body if lines[n].endswith("// here")}


def place(located):
    return Path(located["file"]).name, located["line"]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.stem)
def test_verdict(run, task):
    expected, why = ast.get_docstring(ast.parse(task.read_text())).split(":", 1)
    verdict, *kinds = expected.split()
    result = run[task.stem]
    assert result["verdict"] == verdict, result["reason"] or result["findings"]
    assert [finding["kind"] for finding in result["findings"]] == kinds
    for finding in result["findings"]:
        assert place(finding) in marked_places(task)
        if finding["kind"] == "data-race":
            assert set(map(place, finding["witness"]["accesses"])) == marked_places(task)
    if verdict == "unsupported":
        assert {place(result["problem"])} == marked_places(task)
        assert all(word in result["reason"] for word in re.findall(r"`(.+?)`", why))


def test_a_witness_gives_the_extent_of_one_copy_of_a_shared_variable(run):
    assert run["shared_no_barrier"]["findings"][0]["witness"]["extent"] == 64


def test_equal_stores_are_listed_as_an_assumption(run):
    assert any("equal values" in note for note in run["shared_equal_stores"]["assumptions"])
    assert run["shared_static"]["assumptions"] == []


def test_an_endless_loop_meets_the_time_limit(lark):
    result = lark.verify(FOLDER / "_endless.py", "--timeout", 8).result
    assert (result["verdict"], result["reason"].split(":")[0]) == ("unknown", "timeout")


def test_a_discarded_load_races_with_the_store_to_the_last_column(lark):
    (finding,) = lark.verify(SOFTMAX, "--size", "GUARD=0").result["findings"]
    assert (finding["kind"], finding["witness"]["element"] % 100) == ("data-race", 99)
    lines = SOFTMAX.with_suffix(".cu").read_text().splitlines()
    accesses = {access["action"]: access for access in finding["witness"]["accesses"]}
    assert "= out[min(C - 1, k)]" in lines[accesses["reads"]["line"] - 1]
    assert "out[k] = weights[u] / total" in lines[accesses["writes"]["line"] - 1]
