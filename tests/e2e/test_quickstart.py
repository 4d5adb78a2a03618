"""The quickstart suite and the examples are proved. The libraries are downloaded on first use."""

from collections import Counter

from harness import ROOT


def test_the_quickstart_proves_kernels_of_both_libraries(lark):
    run = lark.verify("suites/quickstart.yaml")
    assert {r["name"]: r["reason"] for r in run.results if r["verdict"] != "proved"} == {}
    assert run.status == 0
    kernels = {(launch["file"], launch["kernel"]) for r in run.results for launch in r["launches"]}
    by_library = Counter(
        library for file, _ in kernels for library in ("vllm", "sglang") if f"{library}/" in file
    )
    assert by_library["vllm"] >= 5
    assert by_library["sglang"] >= 5


def test_the_examples_are_proved(lark):
    run = lark.verify("examples")
    assert len(run.results) == len(list((ROOT / "examples").glob("*.py")))
    assert {r["name"]: r["reason"] for r in run.results if r["verdict"] != "proved"} == {}
