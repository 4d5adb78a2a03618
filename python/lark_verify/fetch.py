"""python -m lark_verify.fetch NAME VERSION SHA256 CACHE_DIR | --tvm-ffi CACHE_DIR

Unpacks one pinned file of a release into a cache, and prints the folder that holds its package.
The index, certificates and proxies are pip's. `pip download` is not used, because it would run an
sdist's build code: nothing from the release is run or installed here.

`--choose NAME VERSION LIKE CACHE_DIR` prints the SHA256 for a release that nobody has pinned.
"""

import fcntl
import hashlib
import logging
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

TVM_FFI = (
    "apache-tvm-ffi",
    "0.1.11",
    "2843f084cdc94dedacd8b257a395a2b71b8a3dc7fc99711b148bf1d161983128",
)

_CACHE_FORMAT = 1
_MOST_GIB = 16
_MOST_FILES = 200_000
_ARCHIVES = (".whl", ".zip", ".tar.gz")
_SHA256 = re.compile(r"[0-9a-f]{64}")
_NO_RELEASE = "the package index has no such release, or cannot be reached"


class FetchError(Exception):
    """Its message is one line."""


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _is_release(filename: str, name: str, version: str) -> bool:
    for suffix in filter(filename.endswith, _ARCHIVES):
        stem = filename.removesuffix(suffix)
        stem = "-".join(stem.split("-")[:2]) if suffix == ".whl" else stem
        return _normalised(stem) == _normalised(f"{name}-{version}")
    return False


def _links(session: Any, options: Any, name: str) -> Iterator[Any]:
    """Every file that pip knows for a project, for whichever platform."""
    from pip._internal.index.collector import LinkCollector, parse_links

    collector = LinkCollector.create(session, options)

    def on_page(link: Any) -> list[Any]:
        page = collector.fetch_response(link)
        return [] if page is None else list(parse_links(page))

    found = collector.collect_sources(name, on_page)
    for source in filter(None, (*found.find_links, *found.index_urls)):
        yield from source.file_links()
        yield from source.page_candidates()


@contextmanager
def _index(name: str) -> Iterator[tuple[Any, Iterator[Any]]]:
    """A session, and the project's files."""
    from pip._internal.commands import create_command  # slow, and a cached release needs none of it
    from pip._internal.exceptions import PipError

    logging.getLogger("pip").setLevel(logging.CRITICAL)
    command = create_command("download")
    try:
        options, _ = command.parse_args(["--no-cache-dir", "--no-input"])
        with command.main_context():
            session = command.get_default_session(options)
            yield session, _links(session, options, name)
    except (PipError, OSError) as error:
        raise FetchError(f"the download failed: {' '.join(str(error).split())}") from error


def _download(name: str, version: str, sha256: str, folder: Path) -> Path:
    seen = []
    with _index(name) as (session, links):
        for link in links:
            if not _is_release(link.filename, name, version):
                continue
            seen.append(link.filename)
            if link.hash_name != "sha256" or link.hash == sha256:
                archive = folder / PurePosixPath(link.filename).name
                if _save(session, link.url_without_fragment, archive) == sha256:
                    return archive
    if not seen:
        raise FetchError(_NO_RELEASE)
    raise FetchError(f"none of its files has the sha256 {sha256} (tried {', '.join(seen)})")


def _wheel_tags(filename: str) -> set[str]:
    """Empty for an sdist."""
    return set(filename.split("-")[2:]) if filename.endswith(".whl") else set()


def _processors(tags: set[str]) -> set[str]:
    return set(re.findall(r"x86_64|aarch64|amd64|arm64|ppc64le|s390x", " ".join(tags)))


def _look_up(name: str, version: str, like: str) -> str:
    with _index(name) as (session, found):
        links = list(found)
        model = next((_wheel_tags(link.filename) for link in links if link.hash == like), set())

        def distance(link: Any) -> tuple[bool, bool, int, str]:
            tags = _wheel_tags(link.filename)
            is_foreign = _processors(tags) != _processors(model)
            return bool(tags) != bool(model), is_foreign, len(tags ^ model), link.filename

        files = [link for link in links if _is_release(link.filename, name, version)]
        if not files:
            raise FetchError(_NO_RELEASE)
        link = min(files, key=distance)
        if link.hash_name == "sha256":
            return str(link.hash)
        with tempfile.TemporaryDirectory() as work:
            return _save(session, link.url_without_fragment, Path(work, "archive"))


def _save(session: Any, url: str, path: Path) -> str:
    """Returns the file's SHA-256."""
    digest = hashlib.sha256()
    response = session.get(url, stream=True, headers={"Accept-Encoding": "identity"})
    with response, path.open("wb") as file:
        response.raise_for_status()
        for chunk in response.iter_content(1 << 20):
            digest.update(chunk)
            file.write(chunk)
            if file.tell() > _MOST_GIB << 30:
                raise FetchError(f"the download is larger than {_MOST_GIB} GiB")
    return digest.hexdigest()


class _Members:
    """Checks each member before it is written. Neither reader writes more than the stated size."""

    def __init__(self) -> None:
        self._count = self._bytes = 0

    def admit(self, name: str, size: int) -> None:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise FetchError(f"the archive would write outside its folder: {name!r}")
        self._count += 1
        self._bytes += max(size, 0)
        if self._count > _MOST_FILES:
            raise FetchError(f"the archive holds more than {_MOST_FILES} files")
        if self._bytes > _MOST_GIB << 30:
            raise FetchError(f"the archive holds more than {_MOST_GIB} GiB")


def _unpack(archive: Path, folder: Path) -> None:
    folder.mkdir()
    members = _Members()
    try:
        if archive.name.endswith(".tar.gz"):
            with tarfile.open(archive) as tar:
                for member in tar:
                    members.admit(member.name, member.size)
                    tar.extract(member, folder, filter="data")
        else:
            with zipfile.ZipFile(archive) as wheel:
                for info in wheel.infolist():
                    members.admit(info.filename, info.file_size)
                wheel.extractall(folder)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise FetchError(f"cannot unpack {archive.name}: {' '.join(str(error).split())}") from error


def _package_root(folder: Path, name: str) -> Path:
    """A wheel holds its packages at the top. An sdist has one folder, perhaps with `src` in it."""
    entries = list(folder.iterdir())
    package = _normalised(name)
    if len(entries) == 1 and entries[0].is_dir() and entries[0].name != package:
        folder = entries[0]
    for inner in (folder / "src", folder / "python"):
        if (inner / package).is_dir() and not (folder / package).is_dir():
            return inner
    return folder


def _target_prefix(name: str, version: str, cache: Path) -> Path:
    if not all(re.fullmatch(r"[A-Za-z0-9][\w.+!-]*", part) for part in (name, version)):
        raise FetchError("that is not a project's name and a version")
    return cache.absolute() / f"format-{_CACHE_FORMAT}" / f"{_normalised(name)}-{version}"


def choose(name: str, version: str, like: str, cache: Path) -> str:
    """The SHA-256 of the release's file that is most like the one, of any version, whose SHA-256 is
    `like`. With no such file, of its sdist if it has one. The index is asked only once.
    """
    choice = Path(f"{_target_prefix(name, version, cache)}.like-{like}")
    if choice.is_file() and _SHA256.fullmatch(sha256 := choice.read_text()):
        return sha256
    sha256 = _look_up(name, version, like)
    choice.parent.mkdir(parents=True, exist_ok=True)
    choice.write_text(sha256)
    return sha256


def fetch(name: str, version: str, sha256: str, cache: Path) -> Path:
    """Uses no network if the release is cached. Several processes may call it at once."""
    sha256 = sha256.lower()
    if not _SHA256.fullmatch(sha256):
        raise FetchError(f"a sha256 is 64 hexadecimal digits, not {sha256!r}")
    target = Path(f"{_target_prefix(name, version, cache)}-{sha256}")
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{target}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.is_dir():
                _fill(target, name, version, sha256)
    return _package_root(target, name)


def _fill(target: Path, name: str, version: str, sha256: str) -> None:
    """The target appears whole, or not at all."""
    prefix = f"{target.name}.partial-"
    for interrupted in target.parent.glob(f"{prefix}*"):
        shutil.rmtree(interrupted)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as work:
        _unpack(_download(name, version, sha256, Path(work)), Path(work, "files"))
        Path(work, "files").rename(target)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--tvm-ffi"]:
        arguments = [*TVM_FFI, *arguments[1:]]
    chooses = arguments[:1] == ["--choose"]
    arguments = arguments[chooses:]
    if len(arguments) != 4:
        print(f"usage: {(__doc__ or '').splitlines()[0]}", file=sys.stderr)
        return 2
    name, version, sha256, cache = arguments
    try:
        print((choose if chooses else fetch)(name, version, sha256, Path(cache)))
    except (FetchError, OSError) as error:
        print(f"cannot fetch {name} {version}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
