"""Says in words what the theorem leaves open and what it fixes."""

from typing import Any

from lark_verify.capture.initial import InitialMemory
from lark_verify.capture.structure import PLAIN
from lark_verify.tensors.memory import Allocation, Cell

_PHRASES = {
    "open": "for all finite {}",
    "declared": "{}",
    "given": "{} fixed as given",
    "seeded": "{} fixed to one seeded random sample",
    "unwritten": "{} unwritten at the start",
    "computed": "{} then computed as in inputs()",
}


def claim(
    memory: InitialMemory, tensors: dict[str, Allocation], leaves: dict[str, Any], requires: bool
) -> str:
    """`tensors` are the arguments and the other tensors that exist before the calls, by name."""
    groups: dict[str, list[str]] = {group: [] for group in _PHRASES}
    notes = ["where requires() holds"] if requires else []
    for name, allocation in tensors.items():
        initial = memory.describe(allocation.index)
        kinds = initial.kinds
        computed = allocation.index in memory.computed
        if allocation.domain is not None:
            groups["declared"] += [allocation.domain.describe(name)] * (name == allocation.name)
        elif Cell.OPEN in kinds:
            but = f" (but {initial.fixed} of {allocation.count} cells fixed as given)"
            groups["open"].append(name + but * bool(initial.fixed))
        elif Cell.SAMPLED in kinds:
            groups["seeded"].append(name)
        elif kinds and not computed and (allocation.is_named or allocation.start is None):
            groups["given" if Cell.CONSTANT in kinds else "unwritten"].append(name)
        if computed and allocation.is_named:
            groups["computed"].append(name)
        if name != allocation.name:
            notes.append(f"{name} shares memory with {allocation.name}")
        elif len(kinds) > 1 and Cell.UNWRITTEN in kinds and not computed:
            notes.append(f"part of {name} starts unwritten")
        if allocation.scratch:
            notes.append(f"the final contents of {name} are not compared")
    parts = [
        _PHRASES[group].format(("; " if group == "declared" else ", ").join(names))
        for group, names in groups.items()
        if names
    ]
    scalars = [f"{name} = {v!r}" for name, v in leaves.items() if v is None or isinstance(v, PLAIN)]
    return "; ".join(parts + [", ".join(scalars)] * bool(scalars) + notes) or "no inputs"
