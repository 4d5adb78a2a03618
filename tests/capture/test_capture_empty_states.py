"""From `floats(also=-inf)` to a verdict: a merge of two empty attention states."""

import subprocess

from harness import ROOT

MERGE = ROOT / "examples/merge_states.py"


def test_the_guarded_merge_is_proved(lark):
    result = lark.verify(MERGE).result
    assert result["verdict"] == "proved", result["reason"]
    assert "may also be -inf" in result["claim"]


def test_the_unguarded_merge_is_refuted_and_reproduced(lark, tmp_path):
    result = lark.verify(MERGE, "--size", "GUARD=0", "--reproducers", tmp_path).result
    assert [finding["kind"] for finding in result["findings"]] == ["undefined-value"]
    (reproducer,) = tmp_path.iterdir()
    shown = subprocess.run([reproducer], capture_output=True, text=True, check=False)
    assert shown.returncode == 1, shown.stderr
    assert "is nan from kernel(), and 0.0 from reference()" in shown.stdout
