"""The folder of compiled files, which any number of captures may share and interrupt.

A product is found by its key: everything that is known before it is made. The key's manifest then
lists what the compiler turned out to read. A product's own name is a hash of both, so a path stands
for its contents, and may be part of another key. Files appear whole, by renaming.

In the sandbox a task writes only to a folder of its own. What depends on the toolchain alone is in
`shared`, which it can only read: it asks for what is missing there, and is run again. What
is compiled from a library's sources is in a third folder, for which see `library_cache`.
"""

import fcntl
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol

from lark_verify.capture import sources
from lark_verify.problems import Json, Problem, TaskError, Unsupported

_FORMAT = 1
_LIMIT_BYTES = 4 << 30
_IN_USE_SECONDS = 3600  # Another capture may be about to read what was touched since then.

_recipe: ContextVar[Json | None] = ContextVar("recipe", default=None)


class Inputs(Protocol):
    """Says whether what a product was made from is still the same."""

    def __call__(self, recorded: Json) -> bool: ...


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def root() -> Path:
    shared = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    base = os.environ.get("LARK_CACHE_DIR") or Path(shared, "lark")
    path = Path(os.path.abspath(base), f"cuda-{_FORMAT}")
    sources.ignored.add(f"{path}{os.sep}")
    return path


@contextmanager
def shared(recipe: Json) -> Iterator[None]:
    """What is made within is for all tasks. Given the recipe, `cuda.recipes` makes the same."""
    may_share = "LARK_WANTED" in os.environ or "LARK_TASK_CACHE" not in os.environ
    token = _recipe.set((_recipe.get() or recipe) if may_share else None)
    try:
        yield
    finally:
        _recipe.reset(token)


def folder(name: str = "files") -> Path:
    path = root() / "shared" / name if _recipe.get() else root() / name
    if path == root() / "files":
        path = Path(os.environ.get("LARK_TASK_CACHE", path))
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(error) from error
    return path


def of_library() -> Path | None:
    """The folder that the tasks of this one's libraries share, if there is one."""
    path = os.environ.get("LARK_LIBRARY_CACHE")
    return Path(path) if path else None


def _unwritable(error: OSError) -> Problem:
    if (recipe := _recipe.get()) and (wanted := os.environ.get("LARK_WANTED")):
        with open(wanted, "a") as file:
            file.write(json.dumps(recipe) + "\n")
        return Unsupported("a shared part of the CUDA toolchain is not built yet")
    return TaskError(f"cannot write to the cache of compiled CUDA (see --cache-dir): {error}")


@contextmanager
def locked(key: str) -> Iterator[None]:
    """The lock ends with its process, however that ends."""
    try:
        lock = (folder() / f"{key}.lock").open("w")
    except OSError as error:
        raise _unwritable(error) from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _write(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise _unwritable(error) from error


def is_kept(file: str) -> bool:
    """Whether `keep` made it, so that it never changes."""
    return os.path.dirname(file) in map(str, (folder(), of_library(), root() / "shared/files"))


def _mark_used(*paths: Path) -> None:
    with suppress(OSError):  # They may be shared.
        for path in paths:
            os.utime(path)


def _kept_name(name: str, text: str) -> str:
    return f"{digest(text)[:16]}-{name}"


def find_kept(place: Path, name: str, text: str) -> Path | None:
    path = place / _kept_name(name, text)
    with suppress(OSError):
        if path.read_bytes() == text.encode(errors="surrogateescape"):
            _mark_used(path)
            return path
    return None


def keep(name: str, text: str) -> Path:
    """A file that holds the text. Its name ends with `name`."""
    path = folder() / _kept_name(name, text)
    if not find_kept(path.parent, name, text):
        _write(path, text.encode(errors="surrogateescape"))
    return path


def _find(manifest: Path, unchanged: Inputs | None) -> Path | None:
    """A damaged entry is a miss."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        entry = json.loads(manifest.read_text())
        path = manifest.with_name(entry["file"])
        if path.stat().st_size == entry["size"] and (not unchanged or unchanged(entry["inputs"])):
            _mark_used(manifest, path)
            return path
    return None


def find_product(place: Path, key: Any, suffix: str, unchanged: Inputs) -> Path | None:
    return _find(place / f"{digest(key, suffix)}.manifest", unchanged)


def product(
    key: Any, suffix: str, make: Callable[[Path], Json | None], unchanged: Inputs | None = None
) -> Path:
    """`make` writes the file that it is given, and returns what `unchanged` is to check later."""
    name = digest(key, suffix)
    manifest = folder() / f"{name}.manifest"
    if path := _find(manifest, unchanged):
        return path
    with locked(name):
        if path := _find(manifest, unchanged):
            return path
        partial = manifest.with_name(f"{name}.{os.getpid()}.partial")
        try:
            inputs = make(partial)
            path = manifest.with_name(digest(name, inputs) + suffix)
            size = partial.stat().st_size
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _write(manifest, json.dumps({"file": path.name, "size": size, "inputs": inputs}).encode())
    if size > _LIMIT_BYTES >> 8 or name.startswith("0"):  # Listing the folder is slow.
        _prune()
    return path


def text_of(key: Any, make: Callable[[], str]) -> str:
    def write(path: Path) -> None:
        path.write_text(make())

    return product(key, ".txt", write).read_text()


def _prune() -> None:
    """Removes the least recently used files, and what an interrupted capture left."""
    files = []
    for entry in os.scandir(folder()):
        with suppress(OSError):
            files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    total = sum(size for _, size, _ in files)
    for used, size, path in sorted(files):
        if used > time.time() - _IN_USE_SECONDS:
            break
        if total > _LIMIT_BYTES or ".partial" in path or path.endswith(".lock"):
            Path(path).unlink(missing_ok=True)
            total -= size
