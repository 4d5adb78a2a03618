"""Replays the model-written proofs of suites/proofs.yaml, with no model."""

import pytest
from harness import ROOT


@pytest.mark.long
def test_each_task_is_proved_with_its_proof_file(lark):
    run = lark.verify(ROOT / "suites" / "proofs.yaml", "--no-search", "--prover=builtin")
    assert run.verdicts == ["proved"] * 3, [result["reason"] for result in run.results]
    for result in run.results:
        assert (result["trust"], result["tokens"], result["warnings"]) == ("kernel", 0, [])
        assert "model" in result["proved_by"]
