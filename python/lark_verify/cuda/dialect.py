"""Adds what nvcc does not ask for and clang needs: `template`, `typename`, and a `%` in `asm`.

Each goes where clang's error says that it is missing. They only tell the parser what nvcc works
out for itself, so the meaning stays, and so does every line number.
"""

import re
from pathlib import Path
from subprocess import CompletedProcess

from lark_verify.cuda import cache, toolchain

_ERROR = re.compile(r"^(/[^:\n]+):(\d+):(\d+): error: (.*)", re.MULTILINE)
_MEMBER = r"(?:(?<=::)|(?<=\.)|(?<=->))\s*"
_NAMED_REGISTER = re.compile(rb"(?<!%)%[A-Za-z_]{2}")  # One letter would modify an operand.
_READ_AS_COMPARISON = ("reference to overloaded function", "reference to non-static member")

_repaired: dict[tuple[str, bytes], bytes] = {}  # by file and its text; both sides need the same


def _insertion(message: str, line: bytes, column: int) -> tuple[int, bytes] | None:
    """The column is that of the name, or of the type that it is a member of."""
    if message.startswith("missing 'typename'"):
        return None if line[column:].startswith(b"typename") else (column, b"typename ")
    if message.startswith("invalid % escape"):
        starts = [m.start() for m in _NAMED_REGISTER.finditer(line) if m.start() <= column]
        return (starts[-1], b"%") if starts else None
    if named := re.match(r"(?:use|missing) 'template' keyword.*'(\w+)'", message):
        pattern = rf"{_MEMBER}{named[1]}\s*<"
    elif message.startswith(_READ_AS_COMPARISON):
        pattern = rf"{_MEMBER}\w+\s*<[^<>;]*>\s*\("
    else:
        return None
    member = re.compile(pattern.encode()).search(line, column)
    return (member.start(), b"template ") if member else None


def _current() -> dict[str, bytes]:
    """A repair of a file that has since been edited is void."""
    return {
        file: repaired
        for (file, original), repaired in list(_repaired.items())
        if Path(file).is_file() and Path(file).read_bytes() == original
    }


def _repair(errors: str) -> bool:
    """Whether any of these errors could be dealt with. A line gets one change at a time."""
    found = {(m[1], int(m[2]), int(m[3]), m[4]) for m in _ERROR.finditer(errors)}
    changed = set()
    for file, number, column, message in sorted(found):
        if (file, number) in changed or not Path(file).is_file():
            continue
        original = Path(file).read_bytes()
        lines = _repaired.get((file, original), original).split(b"\n")
        line = lines[number - 1] if number <= len(lines) else b""
        if (insertion := _insertion(message, line, column - 1)) is not None:
            at, word = insertion
            lines[number - 1] = line[:at] + word + line[at:]
            _repaired[file, original] = b"\n".join(lines)
            changed.add((file, number))
    return bool(changed)


def run_clang(command: list[str | Path]) -> CompletedProcess[str]:
    """Clang reads each repaired text under the file's own name."""
    while True:
        flags = []
        for file, text in _current().items():
            copy = cache.keep("repaired", text.decode(errors="surrogateescape"))
            flags += ["-Xclang=-remap-file", f"-Xclang={file};{copy}"]
        done = toolchain.run([*command, *flags])
        if done.returncode == 0 or not _repair(done.stderr):
            return done
