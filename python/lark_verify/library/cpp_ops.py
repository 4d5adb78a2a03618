"""Ops that a library registers from C++. Naming one reads its schema, and calling it compiles it.

Only the op's own registration is compiled, into a private namespace, and then the files whose
functions it reaches. The op that the library's users see forwards to that one.
"""

import re
import shlex
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import torch

from lark_verify.cuda.extension import load_library
from lark_verify.cuda.library_cache import keep
from lark_verify.cuda.options import Options
from lark_verify.library import caveats
from lark_verify.library.cpp_text import CppFile
from lark_verify.library.cpp_tree import CppTree
from lark_verify.library.registrations import (
    EXTENSION_NAME,
    Block,
    Statement,
    compiled_statements,
    cut_down,
    find_blocks,
)
from lark_verify.problems import Unsupported

declared: set[str] = set()  # as `namespace::op`
_libraries: list[torch.library.Library] = []  # A collected one takes its registrations back.


def _library(namespace: str) -> torch.library.Library:
    _libraries.append(torch.library.Library(namespace, "FRAGMENT"))
    return _libraries[-1]


class _Registry:
    """A file with registrations."""

    def __init__(self, file: CppFile, flags: list[str]) -> None:
        self.file = file
        self.blocks = find_blocks(file)
        self.macros = [flag for flag in flags if flag.startswith(("-D", "-U"))]

    @cached_property
    def compiled(self) -> set[Statement]:
        return compiled_statements(self.file, self.blocks, self.macros)

    def pattern(self, block: Block) -> str:
        """The block's namespace. It has a wildcard if nothing names the extension."""
        prefix = f"-D{EXTENSION_NAME}="
        names = [flag.removeprefix(prefix) for flag in self.macros if flag.startswith(prefix)]
        extension = re.escape(names[-1]) if names else ".+"
        return "".join(extension if part == EXTENSION_NAME else part for part in block.namespace)


type _Found = dict[_Registry, list[Statement]]


class CppOps:
    def __init__(self, tree: CppTree) -> None:
        self._tree = tree

    @cached_property
    def _registries(self) -> list[_Registry]:
        files = (file for file in self._tree.files if "TORCH_LIBRARY" in file.text)
        return [_Registry(file, self._tree.flags(file.path)) for file in files]

    def has_namespace(self, namespace: str) -> bool:
        return any(r.pattern(b) == namespace for r in self._registries for b in r.blocks)

    def has_lost(self, namespace: str, op: str) -> bool:
        """Whether the sources may register ops in the namespace, and nowhere name this one."""
        blocks = [(r.pattern(b), b) for r in self._registries for b in r.blocks]
        return any(re.fullmatch(pattern, namespace) for pattern, _ in blocks) and not any(
            statement.op == op for _, block in blocks for statement in block.statements
        )

    def declare(self, namespace: str, op: str) -> bool:
        """Makes `torch.ops.namespace.op` exist, if the sources register it."""
        found = self._find(namespace, op)
        schemas = {s.text for statements in found.values() for s in statements if s.is_def}
        if not schemas:
            return False
        load = cache(partial(self._load, namespace, op, found))
        if not all("(" in schema for schema in schemas):  # PyTorch infers it from the function.
            overloads = [getattr(load(), name) for name in load().overloads()]
            schemas = {str(overload._schema).partition("::")[2] for overload in overloads}
        declared.add(f"{namespace}::{op}")
        library = _library(namespace)
        for schema in sorted(schemas):
            library.define(schema)
            name = schema.partition("(")[0].strip()
            overload = name.partition(".")[2] or "default"
            library.impl(name, partial(_forward, load, overload), "CUDA")
        return True

    def _find(self, namespace: str, op: str) -> _Found:
        exact = self.has_namespace(namespace)
        found: _Found = {}
        for registry in (r for r in self._registries if op in r.file.text):
            for block in registry.blocks:
                pattern = registry.pattern(block)
                if pattern == namespace if exact else re.fullmatch(pattern, namespace):
                    for s in block.statements:
                        if s.op == op and s.for_cuda and s in registry.compiled:
                            found.setdefault(registry, []).append(s)
        has_function = any(s.has_function for statements in found.values() for s in statements)
        return found if exact or has_function else {}

    def _load(self, namespace: str, op: str, found: _Found) -> Any:
        private = f"lark_{namespace}_{op}".replace("__", "_")
        implementing = {r: [s for s in found[r] if s.has_function] for r in found}
        implementing = {registry: kept for registry, kept in implementing.items() if kept}
        _check_one_implementation(f"torch.ops.{namespace}.{op}", implementing)
        bare = (s for statements in found.values() for s in statements if not s.has_function)
        for schema in sorted({statement.text for statement in bare}):
            _library(private).define(schema)
        for registry, kept in implementing.items():
            text = cut_down(registry.file, registry.blocks, set(kept), private)
            macros = " ".join(registry.macros) or "no macros defined"
            caveats.note(caveats.Kind.COMPILED, f"torch.ops.{namespace} is built with {macros}")
            source = keep(registry.file.path.name, text)
            load_library([(source, self._options(registry.file))], find=self._sources_of)
        return getattr(getattr(torch.ops, private), op)

    def _options(self, file: CppFile) -> Options:
        return Options.parse(map(shlex.quote, self._tree.flags(file.path)))

    def _sources_of(self, function: str) -> list[tuple[Path, Options]]:
        """Their own registrations are left out: each is compiled when its op is called."""
        qualified = re.split(r"[(<\[]", function)[0]
        sources = []
        for file in self._tree.defining(re.split(r"[:\s]", qualified)[-1]):
            path = file.path
            if blocks := find_blocks(file):
                path = keep(path.name, cut_down(file, blocks, set(), ""))
            sources.append((path, self._options(file)))
        return sources


def _forward(load: Any, overload: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(load(), overload)(*args, **kwargs)


def _check_one_implementation(name: str, implementing: _Found) -> None:
    if not implementing:
        raise Unsupported(f"the library's sources declare {name}, and give it no CUDA function")
    files: dict[str, Path] = {}
    for registry, statements in implementing.items():
        for statement in statements:
            path = registry.file.path
            if (other := files.setdefault(statement.text.partition("(")[0], path)) != path:
                raise Unsupported(
                    f"{name} is implemented in both {other} and {path}; "
                    "choose with the library's `sources` in the suite"
                )
