"""The fetcher, against a package index that the test serves on the loopback interface."""

import gzip
import hashlib
import io
import os
import subprocess
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2] / "python"


def wheel(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def sdist(files, links=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()


def bomb():
    member = tarfile.TarInfo("zeros")
    member.size = 1 << 40
    return gzip.compress(member.tobuf() + bytes(1 << 16))


class Index:
    """One project, `my-lib`. pip learns of the index from a configuration file."""

    def __init__(self, folder):
        self.requests = requests = []
        self.cache, self.project = folder / "cache", folder / "index/my-lib"
        self.project.mkdir(parents=True)

        class Handler(SimpleHTTPRequestHandler):
            def log_message(self, *args):
                requests.append(self.path)

        handler = partial(Handler, directory=folder / "index")
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        config = folder / "pip.conf"
        url = f"http://127.0.0.1:{self.server.server_port}"
        config.write_text(f"[download]\nindex-url = {url}\nextra-index-url =\nretries = 0\n")
        self.environment = {"PYTHONPATH": str(PYTHON), "PIP_CONFIG_FILE": str(config)}
        self.environment |= {"HOME": str(folder), "PATH": os.environ["PATH"]}

    def publish(self, filename, content, listed_hash=None):
        sha256 = listed_hash or hashlib.sha256(content).hexdigest()
        (self.project / filename).write_bytes(content)
        with (self.project / "index.html").open("a") as page:
            page.write(f'<a href="{filename}#sha256={sha256}">{filename}</a>\n')
        return sha256

    def start(self, sha256, version="1.0", options=()):
        command = [sys.executable, "-m", "lark_verify.fetch", *options]
        command += ["My.Lib", version, sha256, self.cache]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.environment, text=True, **pipes)

    def root(self, process):
        out, err = process.communicate()
        assert process.returncode == 0, err
        return Path(out.strip())

    def failure(self, sha256, version="1.0"):
        process = self.start(sha256, version)
        out, err = process.communicate()
        assert (process.returncode, out, len(err.splitlines())) == (2, "", 1), err
        assert not [path for path in self.cache.glob("*/*") if path.is_dir()]
        return err


@pytest.fixture
def index(tmp_path):
    index = Index(tmp_path)
    yield index
    index.server.shutdown()
    index.server.server_close()


def test_the_pinned_wheel_is_downloaded_once_whatever_its_platform(index):
    index.publish("my_lib-1.0-py3-none-any.whl", wheel({"my_lib/__init__.py": "other"}))
    name = "my_lib-1.0-cp27-cp27m-win32.whl"
    sha256 = index.publish(name, wheel({"my_lib/__init__.py": "pinned"}))
    first, second = map(index.root, [index.start(sha256), index.start(sha256)])
    assert first == second == index.root(index.start(sha256))
    assert (first / "my_lib/__init__.py").read_text() == "pinned"
    assert index.requests == ["/my-lib/", f"/my-lib/{name}"]


def test_another_version_is_chosen_of_the_pinned_kind_and_remembered(index):
    def publish(filename):
        return index.publish(filename, filename.encode())

    def choose(like):
        return str(index.root(index.start(like, "2.0", ["--choose"])))

    pinned = publish("my_lib-1.0-cp38-abi3-linux_x86_64.whl")
    publish("my_lib-2.0-cp38-abi3-linux_aarch64.whl")
    similar = publish("my_lib-2.0-cp39-abi3-linux_x86_64.whl")
    source = publish("my_lib-2.0.tar.gz")
    assert [choose(pinned), choose("-"), choose(pinned)] == [similar, source, similar]
    assert index.requests == ["/my-lib/"] * 2


def test_an_sdist_is_unpacked_and_not_built(index, tmp_path):
    setup = f"open({str(tmp_path / 'built')!r}, 'w')"
    files = {"my_lib-1.0/setup.py": setup, "my_lib-1.0/src/my_lib/__init__.py": "source"}
    root = index.root(index.start(index.publish("my_lib-1.0.tar.gz", sdist(files))))
    assert (root / "my_lib/__init__.py").read_text() == "source"
    assert not (tmp_path / "built").exists()


def test_a_wrong_hash_or_version_is_refused(index):
    sha256 = index.publish("my_lib-1.0-py3-none-any.whl", wheel({"a.py": ""}), listed_hash="a" * 64)
    assert f"none of its files has the sha256 {sha256}" in index.failure(sha256)
    assert "no such release" in index.failure(sha256, version="2.0")
    assert "64 hexadecimal digits" in index.failure("abc")
    assert "not a project's name and a version" in index.failure(sha256, version="../1")


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("my_lib-1.0-py3-none-any.whl", wheel({"../escaped": ""}), "outside its folder"),
        ("my_lib-1.0.tar.gz", sdist({"a/../../escaped": ""}), "outside its folder"),
        ("my_lib-1.0.tar.gz", sdist({}, {"link": "../../elsewhere"}), "cannot unpack"),
        ("my_lib-1.0.tar.gz", b"not an archive", "cannot unpack"),
        ("my_lib-1.0.tar.gz", bomb(), "more than 16 GiB"),
    ],
    ids=["wheel path", "sdist path", "link", "damaged", "bomb"],
)
def test_a_bad_archive_leaves_nothing(index, filename, content, message):
    assert message in index.failure(index.publish(filename, content))
