"""Every choice that an autotuner may make is a variant."""

from capturing import capture_source, step_names

from lark_verify.capture.run import MAX_VARIANTS

TUNED = """
def tuned(function, *blocks, **options):
    configs = [triton.Config({"BLOCK": block}) for block in blocks]
    return triton.autotune(configs, key=["n"], **options)(function)

def run(function, out, x, n):
    function[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](out, x, n)
    return out
"""


def grids(captured):
    return [
        [step["grid"][0] for step in variant["program"]["steps"] if step["kind"] == "launch"]
        for variant in captured["variants"]
    ]


def test_launches_with_one_key_share_a_config_and_other_keys_choose_freely(tmp_path):
    captured = capture_source(
        tmp_path,
        TUNED
        + """
tuner = tuned(copy, 2, 4)

def kernel(x):
    return [run(tuner, torch.empty(n), x, n) for n in (12, 12, 8)]
""",
    )
    assert grids(captured) == [[6, 6, 4], [6, 6, 2], [3, 3, 4], [3, 3, 2]]
    options = "num_warps=4, num_stages=3"
    assert captured["variants"][1]["label"] == f"BLOCK=2, {options}; BLOCK=4, {options}"
    assert len(captured["kernels"]) == 2


def test_pruning_and_each_configs_pre_hook(tmp_path):
    captured = capture_source(
        tmp_path,
        TUNED
        + """
configs = [
    triton.Config({"BLOCK": 2}),
    triton.Config({"BLOCK": 4}, pre_hook=lambda args: args["dst"].zero_()),
    triton.Config({"BLOCK": 64}),
]
small = lambda configs, args, **kwargs: [c for c in configs if c.kwargs["BLOCK"] < args["n"]]
tuner = triton.autotune(configs, key=["n"], prune_configs_by={"early_config_prune": small})(copy)

def kernel(x):
    return run(tuner, torch.empty_like(x), x, 12)
""",
    )
    assert [step_names(v) for v in captured["variants"]] == [["launch"], ["full", "launch"]]


def test_the_first_call_is_a_variant_when_its_trials_leave_a_trace(tmp_path):
    source = (
        TUNED
        + """
tuner = tuned(copy, 2, 4, %s)

def kernel(x):
    run(tuner, x, x, 12)
"""
    )
    captured = capture_source(tmp_path, source % "")
    assert grids(captured) == [[6], [6, 3, 6], [3], [6, 3, 3]]
    assert captured["variants"][1]["label"].endswith("first call")
    restored = capture_source(tmp_path, source % "restore_value=['dst']")["variants"][1]
    assert step_names(restored) == ["_to_copy", "launch", "_to_copy"] * 2 + ["launch"]


def test_trials_matter_for_memory_that_held_something_and_once_for_each_tiling(tmp_path):
    source = (
        TUNED
        + """
configs = [triton.Config({"BLOCK": b}, num_warps=w) for b in (2, 4) for w in (1, 2)]

def kernel(x):
    return run(triton.autotune(configs, key=[])(copy), torch.zeros_like(x), x, 12)
"""
    )
    assert grids(capture_source(tmp_path, source)) == [[6], [6, 3, 6], [6], [3], [6, 3, 3], [3]]


def test_reset_to_zero_acts_on_the_first_call_only(tmp_path):
    captured = capture_source(
        tmp_path,
        TUNED
        + """
tuner = tuned(copy, 2, 4, reset_to_zero=["dst"])

def kernel(x):
    return run(tuner, torch.empty_like(x), x, 12)
""",
    )
    first_call = ["full", "launch"] * 3
    assert [step_names(v) for v in captured["variants"]] == [["launch"], first_call] * 2


def test_configs_that_fail_a_static_assertion_are_never_chosen(tmp_path):
    source = (
        TUNED
        + """
@triton.jit
def picky(dst, src, n, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK >= 4, "too small")  # here
    copy(dst, src, n, BLOCK)

def kernel(x):
    return run(tuned(picky, %s), torch.empty_like(x), x, 12)
"""
    )
    assert grids(capture_source(tmp_path, source % "2, 4")) == [[3]]
    capture_source(tmp_path, source % "1, 2").fails("error", "no autotune config can run")


def test_an_error_names_its_config(tmp_path):
    capture_source(
        tmp_path,
        TUNED
        + """
def kernel(x):
    return run(tuned(copy, 4, 6), torch.empty_like(x), x, 12)
""",
    ).fails("error", "with the config BLOCK=6")


def test_too_many_combinations_are_unsupported(tmp_path):
    capture_source(
        tmp_path,
        TUNED
        + """
tuner = tuned(copy, 1, 2, 4, 8, 16)

def kernel(x):  # here
    return [run(tuner, torch.empty(n), x, n) for n in (3, 4, 5)]
""",
    ).fails("unsupported", f"more than {MAX_VARIANTS} ways")
