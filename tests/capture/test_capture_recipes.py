"""A sandboxed task asks for shared headers and compiled sources, and what it may ask for."""

import json
from dataclasses import asdict, replace

import pytest

from lark_verify.cuda import cache, library_builder, recipes
from lark_verify.cuda.compiler import Prefix, Side
from lark_verify.cuda.options import Options
from lark_verify.problems import Unsupported

PLAIN = Prefix(Options(defines=("NDEBUG", "_X=1")), True, Side.HOST, False, False)


@pytest.mark.parametrize(
    "options",
    [
        Options(flags=("-include", "/some/file")),
        Options(flags=("-Xclang=-load",)),
        Options(defines=('__device__=asm(".incbin")',)),
        Options(undefines=("A\n#include <x>",)),
    ],
)
def test_a_recipe_cannot_name_a_file_or_hold_code(options):
    assert PLAIN.options.are_plain()
    with pytest.raises(ValueError, match="a shared header cannot have"):
        recipes.build(replace(PLAIN, options=options).recipe())


def test_a_task_writes_to_its_own_folder_and_asks_for_the_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("LARK_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("LARK_TASK_CACHE", str(tmp_path / "own"))
    monkeypatch.setenv("LARK_WANTED", str(tmp_path / "wanted"))
    monkeypatch.setattr(Unsupported, "raised", [])
    assert cache.keep("a.h", "").parent == tmp_path / "own"

    cache.root().mkdir()
    (cache.root() / "shared").touch()  # so that even root can write nothing below it
    with pytest.raises(Unsupported), cache.shared({"what": "runtime"}):
        cache.keep("a.h", "")
    assert json.loads((tmp_path / "wanted").read_text()) == {"what": "runtime"}

    monkeypatch.delenv("LARK_WANTED")
    with cache.shared({"what": "runtime"}):
        assert cache.keep("a.h", "").parent == tmp_path / "own"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("-fplugin=a.so", Options()),
        ("/a.cu", Options(flags=("-Xclang=-load",))),
        ("/a.cu", Options(flags=("-include", "a.h", "-o", "/elsewhere"))),
        ("/a.cu", Options(flags=("-include",))),
        ("/a.cu", Options(defines=("",))),
        ("/a.cu", Options(includes=("relative",))),
    ],
)
def test_the_builder_of_a_library_takes_only_a_source_and_its_inputs(source, options):
    assert Options.parse(["-include a.h -I/a -DX=f(1) -UY -fwrapv"]).name_only_inputs()
    with pytest.raises(ValueError, match="cannot be compiled with"):
        library_builder.carry_out({"source": source, "options": asdict(options)})


def test_the_builder_keeps_a_text_only_in_its_folder():
    with pytest.raises(ValueError, match="plain name"):
        library_builder.carry_out({"name": "a/../b", "text": ""})
