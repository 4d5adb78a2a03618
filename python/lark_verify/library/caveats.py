"""How a library's loading here differed from an ordinary import, for the result's assumptions."""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """The value is the assumption's sentence."""

    ON_DEMAND = (
        "the modules of {} that the task does not use have no effect on it: they were not run"
    )
    MISSING = "the library is used as it is without these packages, which it looked for: {}"
    FAILED = "these top-level statements could not run here, and change nothing but the names in them: {}"
    REPLACED = "these answer from the device profile: {}"


class Caveat(NamedTuple):
    kind: Kind
    subject: str


noted: set[Caveat] = set()


def note(kind: Kind, subject: str) -> None:
    noted.add(Caveat(kind, subject))


def sentences() -> list[str]:
    subjects = {kind: sorted(c.subject for c in noted if c.kind is kind) for kind in Kind}
    return [kind.value.format(", ".join(names)) for kind, names in subjects.items() if names]
