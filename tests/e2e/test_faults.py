"""Limits, dying workers, and what a run leaves behind."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import PATIENCE_SECONDS, finish
from task_files import SCALE, write_task

# Starts a detached process, says so, and never ends.
HANGS = """
    subprocess.Popen(["sleep", "3000"], start_new_session=True)
    open(os.path.join(os.path.dirname(__file__), "started"), "w").close()
    time.sleep(3000)
"""


@pytest.fixture
def temp():
    """A TMPDIR for one run, short enough to hold a socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


def processes_using(temp: Path) -> dict[int, str]:
    """Command lines by process id. Redis overwrites its environment, but works in the folder."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            marked = f"TMPDIR={temp}".encode() in (entry / "environ").read_bytes()
            if marked or (entry / "cwd").readlink().is_relative_to(temp):
                found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
        except OSError:
            continue  # it has ended, or is someone else's
    return found


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS / 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start_hanging_run(lark, folder, temp, *options):
    task = write_task(folder, "hangs", HANGS)
    process = lark.start("verify", "--json", task, *options, env={"TMPDIR": str(temp)})
    wait_until(lambda: (folder / "started").exists() or process.poll() is not None)
    return process


def assert_nothing_left(temp):
    assert processes_using(temp) == {}
    assert list(temp.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signalled_client_leaves_nothing(lark, tmp_path, temp, number):
    process = start_hanging_run(lark, tmp_path, temp)
    running = " | ".join(processes_using(temp).values())
    for part in ("redis-server", "lark coordinator", "lark agent-worker", "lark lean-worker"):
        assert part in running
    assert "sleep 3000" in running

    process.send_signal(number)
    run = finish(process)
    assert run.status == -number
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_using(temp))
    else:
        assert (run.result["verdict"], run.result["reason"]) == ("unknown", "interrupted")
    assert_nothing_left(temp)


@pytest.mark.parametrize("part", ["redis-server", "lark keep-farm"])
def test_a_dead_farm_is_an_error_and_leaves_nothing(lark, tmp_path, temp, part):
    process = start_hanging_run(lark, tmp_path, temp)
    (victim,) = (pid for pid, command in processes_using(temp).items() if part in command)
    os.kill(victim, signal.SIGKILL)
    run = finish(process)
    assert (run.status, run.result["reason"]) == (2, "the farm stopped before the task was done")
    assert_nothing_left(temp)


def test_a_job_is_retried_when_its_worker_dies_but_not_forever(lark, tmp_path, temp):
    worker = "int(open(f'/proc/{os.getppid()}/stat').read().split()[3])"  # past the capture server
    kill_worker = f"os.kill({worker}, signal.SIGKILL); time.sleep(3000)"
    once = f"""
        if not os.path.exists(__file__ + ".killed"):
            open(__file__ + ".killed", "w").close()
            {kill_worker}
    """
    tasks = write_task(tmp_path, "once", once), write_task(tmp_path, "always", kill_worker)
    run = lark.verify(*tasks, "--attempts=2", env={"TMPDIR": str(temp)})
    assert (run.status, run.verdicts) == (3, ["proved", "unknown"])
    assert [job["lost"] for job in run["once"]["jobs"][:2]] == [True, False]
    assert "after 2 attempts: the worker died" in run["always"]["reason"]
    assert_nothing_left(temp)


def test_the_time_limit_gives_unknown(lark, tmp_path, temp):
    task = write_task(tmp_path, "hangs", HANGS)
    run = lark.verify(task, "--timeout=1", env={"TMPDIR": str(temp)})
    assert (run.status, run.result["verdict"]) == (3, "unknown")
    assert "time limit of 1 s ran out while capturing" in run.result["reason"]
    assert_nothing_left(temp)


def test_the_memory_limit_gives_unknown_and_other_tasks_go_on(lark, tmp_path):
    hog = write_task(tmp_path, "hog", "held = b'x' * (2500 << 20); time.sleep(3000)")
    run = lark.verify(hog, SCALE, "--memory-limit=2000")
    assert (run.status, run.verdicts) == (3, ["unknown", "proved"])
    assert "memory limit of 2000 MiB" in run["hog"]["reason"]


def test_a_farm_started_by_hand_serves_a_client(lark, temp):
    redis, address = temp / "redis.sock", f"ipc://{temp}/farm.sock"
    server = ["redis-server", "--port", "0", "--unixsocket", redis, "--save", ""]
    parts = [
        subprocess.Popen(server, stdout=subprocess.DEVNULL),
        lark.start("coordinator", "--listen", address, "--redis", f"unix://{redis}"),
        lark.start("agent-worker", "--coordinator", address),
        lark.start("lean-worker", "--coordinator", address, "--name", "by-hand"),
    ]
    try:
        result = lark.verify(SCALE, "--coordinator", address).result
    finally:
        statuses = []
        for part in reversed(parts):
            part.terminate()
            statuses.append(finish(part).status)
    assert (result["verdict"], result["jobs"][-1]["worker"]) == ("proved", "by-hand")
    assert statuses == [0, 0, 0, 0]
