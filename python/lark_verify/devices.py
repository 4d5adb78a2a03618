"""The GPUs that a wrapper can be shown, with the figures that their drivers report."""

from dataclasses import dataclass

from lark_verify.problems import Place, TaskError


@dataclass(frozen=True)
class Device:
    """One GPU model."""

    name: str
    backend: str
    arch: int | str
    capability: tuple[int, int]
    multiprocessors: int
    memory: int
    l2_cache: int
    shared_per_block: int
    shared_per_multiprocessor: int
    warp_size: int = 32
    registers_per_multiprocessor: int = 65536
    threads_per_block: int = 1024
    threads_per_multiprocessor: int = 2048
    max_grid: tuple[int, int, int] = (2**31 - 1, 65535, 65535)

    @property
    def is_hip(self) -> bool:
        return self.backend == "hip"


DEVICES = {
    "a100": Device(
        name="NVIDIA A100-SXM4-80GB",
        backend="cuda",
        arch=80,
        capability=(8, 0),
        multiprocessors=108,
        memory=80 << 30,
        l2_cache=40 << 20,
        shared_per_block=163 << 10,
        shared_per_multiprocessor=164 << 10,
    ),
    "h100": Device(
        name="NVIDIA H100 80GB HBM3",
        backend="cuda",
        arch=90,
        capability=(9, 0),
        multiprocessors=132,
        memory=80 << 30,
        l2_cache=50 << 20,
        shared_per_block=227 << 10,
        shared_per_multiprocessor=228 << 10,
    ),
    "mi300x": Device(
        name="AMD Instinct MI300X",
        backend="hip",
        arch="gfx942",
        capability=(9, 4),
        multiprocessors=304,
        memory=192 << 30,
        l2_cache=4 << 20,
        shared_per_block=64 << 10,
        shared_per_multiprocessor=64 << 10,
        warp_size=64,
    ),
}


def find_device(name: str) -> Device:
    """The profile that `--device` names."""
    if name not in DEVICES:
        raise TaskError(f"unknown device {name!r}; choose from {', '.join(DEVICES)}", Place())
    return DEVICES[name]
