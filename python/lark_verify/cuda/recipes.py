"""python -m lark_verify.cuda.recipes WANTED

Builds the shared parts of the cache that a capture asked for, one on each line of the file. It runs
apart from the task, and sees none of its files. A task may have written the lines, so they only
choose among our own headers, with plain macros.
"""

import json
import sys
from pathlib import Path

from lark_verify.cuda import cache, gpu, runtime, toolchain
from lark_verify.cuda.compiler import Prefix, Side
from lark_verify.cuda.options import Options
from lark_verify.problems import Json


def _prefix(recipe: Json) -> Prefix:
    options = Options.from_json(recipe["options"])
    if not options.are_plain():
        raise ValueError(f"a shared header cannot have {options}")
    return Prefix(
        options,
        bool(recipe["is_cuda"]),
        Side[recipe["side"]],
        bool(recipe["has_torch"]),
        bool(recipe["has_torch_cuda"]),
    )


def build(recipe: Json) -> None:
    toolchain.home()
    if recipe["what"] == "runtime":
        runtime.build()
    elif recipe["what"] == "prefix":
        if recipe["is_cuda"]:
            gpu.show_architecture(recipe["arch"])
        with cache.shared(recipe):
            _prefix(recipe).precompiled()


if __name__ == "__main__":
    for line in dict.fromkeys(Path(sys.argv[1]).read_text().splitlines()):
        build(json.loads(line))
