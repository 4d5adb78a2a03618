"""The result cache, across runs."""

from harness import finish
from task_files import SCALE, write_task


def kinds(result):
    return [job["kind"] for job in result["jobs"]]


def test_a_result_is_reused_until_a_helper_module_changes(lark, tmp_path):
    helper = tmp_path / "_factor.py"
    helper.write_text("FACTOR = 2.0\n")
    changes = "from _factor import FACTOR\ndef kernel(x): return scale(x, FACTOR)"
    task = write_task(tmp_path, "task", changes)

    first, second = lark.verify(task).result, lark.verify(task).result
    assert (first["verdict"], first["cached"]) == ("proved", False)
    assert (second["verdict"], second["cached"]) == ("proved", True)
    assert kinds(second) == []
    assert second["theorems"] == first["theorems"]

    fresh = lark.verify(task, "--no-cache").result
    assert (fresh["cached"], kinds(fresh)) == (False, kinds(first))

    helper.write_text("FACTOR = 3.0\n")
    edited = lark.verify(task)
    assert (edited.status, edited.result["verdict"]) == (1, "refuted")
    assert not edited.result["cached"]


def test_two_runs_at_once_share_one_cache(lark):
    runs = [lark.start("verify", "--json", SCALE, "--size", f"N={n}", "--jobs=1") for n in (7, 20)]
    results = [finish(run).result for run in runs]
    assert [(r["verdict"], r["sizes"]["N"]) for r in results] == [("proved", 7), ("proved", 20)]
    assert lark.verify(SCALE, "--size", "N=7").result["cached"]
