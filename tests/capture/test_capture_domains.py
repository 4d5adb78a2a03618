"""`floats`, `indices` and `requires`."""

import math

import pytest
import torch
from capturing import capture_source
from replaying import Replay

from lark_verify import floats, indices


def task(*lines, requires=""):
    """`kernel()` returns what `inputs()` made."""
    inputs = "def inputs():\n" + "".join(f"    {line}\n" for line in lines)
    return f"def kernel(x, y=None):\n    return x + 0, y\n{inputs}{requires}\n"


def test_domains_are_recorded_and_said_in_words(tmp_path):
    captured = capture_source(
        tmp_path,
        task(
            "x = floats((2, 3), low=0, high=1.5, also=(-math.inf,), dtype=torch.bfloat16)",
            "y = indices((2, 2), low=1, high=9, distinct=True, sorted=True, padding=-1)",
            "return x, y.cuda()",
        ),
    )
    assert captured.allocation("x")["init"] == {"floats": {"low": 0, "high": 1.5, "also": ["-inf"]}}
    assert captured.allocation("x")["dtype"] == "bfloat16"
    init = captured.allocation("y")["init"]["indices"]
    first, second, third, last = init.pop("example")
    assert 1 <= first < second < third < 9 and last == -1
    assert init == {"low": 1, "high": 9, "padding": -1, "distinct": True, "sorted": True}
    assert captured["claim"] == (
        "for all finite 0 <= x <= 1.5 (each may also be -inf); "
        "for all distinct sorted integers 1 <= y < 9 (each may also be -1)"
    )
    assert captured.variant["premises"] is None


def test_what_inputs_computes_from_open_integers_follows_them(tmp_path):
    captured = capture_source(
        tmp_path,
        task(
            "lens = indices(3, high=5, dtype=torch.int32)",
            "starts = torch.zeros(4, dtype=torch.int32)",
            "starts[1:] = lens.cumsum(0)",
            "return starts, lens",
        ),
    )
    assert Replay(captured.variant, "program", {"y": [4, 0, 2]}).outputs[0].tolist() == [0, 4, 4, 6]
    assert captured["claim"] == "for all integers 0 <= y < 5; x then computed as in inputs()"


def test_a_changed_or_converted_domain_keeps_its_meaning(tmp_path):
    source = task("x = floats(3, also=[-math.inf])", "x[0] = 5", "return x.half()")
    captured = capture_source(tmp_path, source)
    (leaf,) = (a for a in captured.variant["allocations"] if "floats" in a["init"])
    replay = Replay(captured.variant, "program", {leaf["name"]: torch.tensor([1, -math.inf, 2])})
    assert replay.outputs[0].tolist() == [5, -math.inf, 2]
    assert f"{leaf['name']} (each may also be -inf)" in captured["claim"]


def test_huge_domains_stay_cheap(tmp_path):
    source = task("return floats(2**33, low=0), indices(4, high=2**40, distinct=True)")
    captured = capture_source(tmp_path, source)
    assert captured.allocation("x")["count"] == 2**33
    assert len(set(captured.allocation("y")["init"]["indices"]["example"])) == 4


@pytest.mark.parametrize(
    "source",
    [
        task("x = indices(3, high=5)", "return torch.randn(int(x.max()))  # here"),
        task("return indices(3, high=5)") + "def kernel(x):\n    return x.tolist()  # here",
        task("return indices(3, high=5) + 1") + "def kernel(x):\n    return x[x > 1]  # here",
        task("return indices(3, high=5)") + "def reference(x):\n    return x.bincount()  # here",
    ],
)
def test_open_integers_are_never_taken_from_the_example(tmp_path, source):
    capture_source(tmp_path, source).fails("unsupported", "left open")


def test_premises_are_recorded_like_a_reference(tmp_path):
    requires = "def requires(y):\n    return y[-1] == 4, y.diff() <= 3, len(y) == 3"
    source = task("return torch.randn(4), indices(3, high=5, example=[0, 1, 4])", requires=requires)
    captured = capture_source(tmp_path, source)
    assert captured["claim"].endswith("; where requires() holds")
    replay = Replay(captured.variant, "premises", {"y": [0, 4, 4]})
    assert [premise.tolist() for premise in replay.outputs] == [True, [False, True], True]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x >= 0, x > 9", "do not meet premise 2"),
        ("return x", "not a boolean"),
        ("pass", "returns nothing"),
        ("return x.zero_() == 0", "changes a tensor"),
    ],
)
def test_bad_premises_are_errors(tmp_path, body, message):
    source = task("return indices(3, high=5)", requires=f"def requires(x):  # here\n    {body}")
    capture_source(tmp_path, source).fails("error", message)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("floats(2, low=1, high=0)", "low=1 is above high=0"),
        ("floats(2, also=[3.0])", "also= takes only"),
        ("floats(2, low=math.nan)", "no bound"),
        ("floats(2, dtype=torch.int32)", "not a float type"),
        ("indices(2, high=0)", "no integer with"),
        ("indices(2, high=2.5)", "must be integers"),
        ("indices(2, high=200, dtype=torch.int8)", "int8 cannot hold"),
        ("indices(3, high=2, distinct=True)", "do not fit"),
        ("indices(2, high=5, example=[1])", "of shape (2,)"),
        ("indices(2, high=5, example=[1, 5])", "not within"),
        ("indices(2, high=5, distinct=True, example=[1, 1])", "not distinct"),
        ("indices(3, high=5, sorted=True, padding=-1, example=[2, -1, 1])", "not sorted"),
    ],
)
def test_bad_domains_are_errors(tmp_path, call, message):
    capture_source(tmp_path, task(f"return {call}  # here")).fails("error", message)


def test_a_wrapper_cannot_declare_a_domain(tmp_path):
    source = "def kernel(x):\n    return indices(1, high=5, example=[1])  # here"
    capture_source(tmp_path, source).fails("error", "belong in inputs()")


def test_outside_a_capture_they_give_ordinary_examples():
    assert indices(5, high=5, distinct=True).sort().values.tolist() == [0, 1, 2, 3, 4]
    sample = floats(100, low=2, high=3, also=[math.inf])
    assert 2 <= sample.min() <= sample.max() <= 3
