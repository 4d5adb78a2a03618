"""The semantics of the Torch ops agrees with PyTorch."""

import pytest
import torch
import torch_composites  # noqa: F401  (adds its cases)
from spec_runner import assert_same, listed, run
from torch.utils._pytree import tree_leaves
from torch_cases import CASES

from lark_verify.tensors.core_ops import CORE


def with_fresh_inputs(case):
    """A function that gives the results, and then the inputs, which the case may have changed."""
    torch.manual_seed(2611)
    inputs = case.inputs()
    return lambda: tree_leaves((case.function(*inputs), inputs))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_pytorch(case):
    outcome = run(with_fresh_inputs(case), [])
    (variant,) = outcome.capture["variants"]
    assert set(case.ops) <= {step.get("op") for step in variant["program"]["steps"]}

    expected = with_fresh_inputs(case)()
    results = zip(outcome.program, variant["program"]["outputs"], expected, strict=True)
    for number, (cells, view, want) in enumerate(results):
        assert (f"torch.{view['dtype']}", view["shape"]) == (str(want.dtype), list(want.shape))
        assert_same(cells, want, f"result {number}")


def test_every_op_has_a_case():
    assert listed("--list-torch-ops") == {op for case in CASES for op in case.ops}


def test_capture_records_exactly_the_ops_that_have_a_semantics():
    assert listed("--list-torch-ops") == CORE
