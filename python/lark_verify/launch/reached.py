"""The kernels that a capture has set out to launch, so that a failure is still put down to them."""

from typing import NamedTuple

from lark_verify.problems import Json, Place


class Reached(NamedTuple):
    name: str
    place: Place
    language: str  # empty for Triton


noted: set[Reached] = set()


def note(name: str, place: Place, language: str = "") -> None:
    noted.add(Reached(name, place, language))


def to_json() -> list[Json]:
    return [{"name": k.name, **k.place.to_json(), "language": k.language} for k in sorted(noted)]
