"""What is and is not done again after a checkout is edited or moved."""

import os
import shutil
import textwrap
from pathlib import Path

import pytest

TRITON = "import triton\nimport triton.language as tl\n"
KERNEL = """
@triton.jit
def {name}(x, out):
    i = tl.arange(0, 4)
    tl.store(out + i, {value})
"""
CUDA = """
#include "gain.h"
__global__ void gained(const float* x, float* out) { out[threadIdx.x] = x[threadIdx.x] * GAIN; }
__global__ void doubled(const float* x, float* out) { out[threadIdx.x] = x[threadIdx.x] * 2; }
"""
LIBRARY = {
    "toy/__init__.py": "",
    "toy/pair.py": TRITON
    + KERNEL.format(name="edited", value="tl.load(x + i) * 2.0")
    + KERNEL.format(name="shifted", value="2.0 * tl.load(x + i)"),
    "toy/calls.py": TRITON
    + "from toy.device import twice\n"
    + KERNEL.format(name="calls", value="twice(tl.load(x + i))"),
    "toy/device.py": TRITON + "@triton.jit\ndef twice(x):\n    return x + x\n",
    "toy/uses.py": TRITON
    + "from toy.constants import FACTOR\n"
    + KERNEL.format(name="uses", value="tl.load(x + i) * FACTOR"),
    "toy/constants.py": TRITON + "FACTOR = tl.constexpr(2.0)\n",
    "toy/apart.py": TRITON + KERNEL.format(name="apart", value="tl.load(x + i) / 0.5"),
    "toy/factor.txt": "2",
    "toy/csrc/pair.cu": CUDA,
    "toy/csrc/gain.h": "#define GAIN 2\n",
}
TASK = """
    import subprocess, torch, toy
    from lark_verify import cuda_kernel
    def inputs(): return (torch.randn(4),)
    def reference(x): return x * {factor}
    def kernel(x):
        out = torch.empty_like(x)
        {launch}
        return out
"""


def triton_task(module, name, factor="2"):
    # Two programs store the same, which is an assumption that names a line.
    launch = f"from toy.{module} import {name}; {name}[(2,)](x, out)"
    return TASK.format(launch=launch, factor=factor)


def cuda_task(name):
    kernel = f"cuda_kernel(toy.__path__[0] + '/csrc/pair' + '.cu', '{name}')"
    launch = f"{kernel}(grid=(1,), block=(4,), args=(x, out))"
    return TASK.format(launch=launch, factor="2")


# No Python of the task opens this file.
BY_A_SUBPROCESS = "int(subprocess.check_output(['cat', toy.__path__[0] + '/factor.txt']))"
TASKS = {
    "edited": triton_task("pair", "edited"),
    "shifted": triton_task("pair", "shifted"),
    "calls": triton_task("calls", "calls"),
    "uses": triton_task("uses", "uses"),
    "apart": triton_task("apart", "apart"),
    "apart_and_wrong": triton_task("apart", "apart", "3"),
    "helped": triton_task("apart", "apart", "__import__('_helper').FACTOR"),
    "native": triton_task("apart", "apart", BY_A_SUBPROCESS),
    "gained": cuda_task("gained"),
    "doubled": cuda_task("doubled"),
}
EDITS = [
    ("checkout/toy/pair.py", "tl.load(x + i) * 2.0", "tl.load(x + i)\n\n\n * 3.0"),
    ("checkout/toy/device.py", "x + x", "x - x"),
    ("checkout/toy/constants.py", "2.0", "3.0"),
    ("checkout/toy/factor.txt", "2", "3"),
    ("checkout/toy/csrc/gain.h", "2", "3"),
    ("tasks/_helper.py", "2", "3"),
]
BROKEN = ["edited", "calls", "uses", "helped", "native", "gained"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))


def kinds(result):
    return [job["kind"] for job in result["jobs"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights").resolve()
    for name, text in LIBRARY.items():
        write(folder / "checkout" / name, text)
    for name, text in TASKS.items():
        write(folder / "tasks" / f"{name}.py", text)
    write(folder / "tasks/_helper.py", "FACTOR = 2\n")
    return folder


@pytest.fixture(scope="module")
def verify(module_lark, folder):
    def run(*names, checkout="checkout"):
        tasks = [folder / "tasks" / f"{name}.py" for name in names or TASKS]
        return module_lark.verify(*tasks, "--library", folder / checkout)

    return run


@pytest.fixture(scope="module")
def first(verify):
    return verify()


@pytest.fixture(scope="module")
def second(verify, first, folder):
    for file, old, new in EDITS:
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new))
    return verify()


def test_the_first_night_is_as_the_tasks_say(first):
    wrong = [result["name"] for result in first.results if result["verdict"] != "proved"]
    assert wrong == ["apart_and_wrong"], [result["reason"] for result in first.results]


@pytest.mark.parametrize("name", BROKEN)
def test_an_edit_to_anything_that_a_task_uses_is_seen(second, name):
    assert (second[name]["verdict"], second[name]["cached"]) == ("refuted", False)


@pytest.mark.parametrize("name", ["apart", "apart_and_wrong"])
def test_a_task_that_opens_no_edited_file_is_not_even_captured(first, second, name):
    assert second[name] == first[name] | {"cached": True, "jobs": [], "seconds": 0}


@pytest.mark.parametrize("name", ["shifted", "doubled"])
def test_a_kernel_beside_the_edited_one_is_not_proved_again(second, name):
    result = second[name]
    assert (result["verdict"], result["cached"], kinds(result)) == ("proved", True, ["translate"])


def test_a_reused_proof_names_the_current_lines(first, second):
    before, after = (run["shifted"]["launches"][0]["line"] for run in (first, second))
    assert after == before + 3
    for run, line in ((first, before), (second, after)):
        (stores,) = (text for text in run["shifted"]["assumptions"] if "equal values" in text)
        assert stores.endswith(f"pair.py:{line + 2})")


def test_tasks_share_a_librarys_compiled_source(second, folder):
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    caches = Path(os.environ.get("LARK_CACHE_DIR") or Path(home, "lark"), "cuda-1")

    def compiled_in(kind):
        files = caches.glob(f"{kind}/*/files/*.bc")
        recent = (file for file in files if file.stat().st_mtime >= folder.stat().st_ctime - 1)
        return sum(os.fsencode(folder) in file.read_bytes() for file in recent)

    # Once for each night's header, and not for each task.
    assert (compiled_in("libraries"), compiled_in("tasks")) == (2, 0)


@pytest.mark.long
def test_a_moved_checkout_keeps_its_proofs_and_a_new_file_is_seen(second, verify, folder):
    shutil.copytree(folder / "checkout", folder / "moved")
    write(folder / "checkout/toy/apart/__init__.py", LIBRARY["toy/apart.py"].replace("0.5", "0.25"))
    assert verify("apart").result["verdict"] == "refuted"

    for result in verify("shifted", "doubled", checkout="moved").results:
        assert (result["verdict"], kinds(result)) == ("proved", ["translate"])
        assert "/moved/" in result["launches"][0]["file"]
        assert "/checkout/" not in str(result["assumptions"])
