"""Mutates the kernels that LARK proves, and checks its verdict on each mutant that is wrong.

Fails if one is proved, or if fewer than 95% are refuted. Other options go to `lark verify`.
"""

import argparse
import ast
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from campaigns.mutations import Mutation, mutations
from campaigns.oracle import Behaviour, judge
from campaigns.subjects import ROOT, Result, Subject, explanation, verify, verify_paths

_REFUTED_SHARE = 0.95


@dataclass(frozen=True)
class Mutant:
    original: Subject
    file: Path
    mutation: Mutation

    def __str__(self) -> str:
        change = self.mutation.describe(self.file.read_bytes())
        return f"{self.original.path}, {self.file.name} {change}"

    def write(self, folder: Path) -> Subject:
        """Mirrors the task's folder or its library in links, but for the changed file."""
        subject = replace(self.original, name=folder.name)
        source = self.mutation.apply(self.file.read_bytes())
        if subject.library is not None and self.file.is_relative_to(subject.library):
            _mirror(subject.library, folder, self.file).write_bytes(source)
            return replace(subject, library=folder)
        _mirror(subject.path.parent, folder, self.file).write_bytes(source)
        return replace(subject, path=folder / subject.path.name)


def _mirror(original: Path, copy: Path, changed: Path) -> Path:
    for part in changed.relative_to(original).parts:
        copy.mkdir()
        for entry in original.iterdir():
            if entry.name not in (part, "__pycache__"):
                (copy / entry.name).symlink_to(entry)
        original, copy = original / part, copy / part
    return copy


def _subject(result: Result) -> Subject:
    """The library's root is the folder above a package that the task imports and launches from."""
    path = Path(result["path"]).resolve()
    imported = {
        name.partition(".")[0]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    files = [Path(launch["file"]).resolve() for launch in result["launches"]]
    packages = (p for file in files for p in file.parents[::-1] if (p / "__init__.py").exists())
    roots = (package.parent for package in packages if package.name in imported)
    return Subject(result["name"], path, result["sizes"], next(roots, None))


def _in_turn[T](groups: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


def _mutants_of(subject: Subject, chance: random.Random) -> list[Mutant]:
    """On the lines that the task runs, shuffled, and with the kinds taking turns."""
    judgement = judge(subject, trace=True)
    if judgement.behaviour is Behaviour.WRONG:
        raise SystemExit(f"{subject.name} is proved, but the interpreter gives {judgement.why}")
    if judgement.behaviour is Behaviour.UNRUNNABLE:
        print(f"left out: the interpreter cannot run {subject.name}: {judgement.why}")
    kinds = defaultdict(list)
    for file in sorted({file for file, _ in judgement.lines}):
        lines = {line for other, line in judgement.lines if other == file}
        for mutation in mutations(Path(file).read_bytes(), lines):
            kinds[mutation.kind].append(Mutant(subject, Path(file).resolve(), mutation))
    groups = [chance.sample(group, len(group)) for group in kinds.values()]
    return list(_in_turn(chance.sample(groups, len(groups))))


def _wrong_mutants(
    candidates: Iterator[Mutant], count: int, folder: Path, judged: Counter[Behaviour]
) -> list[tuple[Mutant, Subject]]:
    wrong: list[tuple[Mutant, Subject]] = []
    while len(wrong) < count and (mutant := next(candidates, None)):
        subject = mutant.write(folder / f"mutant_{judged.total()}")
        behaviour = judge(subject).behaviour
        judged[behaviour] += 1
        if behaviour is Behaviour.WRONG:
            wrong.append((mutant, subject))
    return wrong


def _print_table(counted: Sequence[tuple[Mutant, Result]]) -> None:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for mutant, result in counted:
        rows[mutant.mutation.kind][result["verdict"]] += 1
    rows = dict(sorted(rows.items())) | {"all": sum(rows.values(), Counter())}
    print(f"{'kind':12}{'wrong':>8}{'refuted':>9}{'proved':>8}{'neither':>9}")
    for kind, row in rows.items():
        neither = row.total() - row["refuted"] - row["proved"]
        print(f"{kind:12}{row.total():8}{row['refuted']:9}{row['proved']:8}{neither:9}")


def _campaign(paths: list[Path], count: int, seed: int, folder: Path, options: list[str]) -> bool:
    chance = random.Random(seed)
    originals = []
    for result in verify_paths(paths, options):
        if result["verdict"] == "proved":
            originals.append(_subject(result))
        else:
            print(f"left out: {result['name']} is {result['verdict']}")
    candidates = _in_turn([_mutants_of(subject, chance) for subject in originals])

    judged: Counter[Behaviour] = Counter()
    counted: list[tuple[Mutant, Result]] = []
    while wrong := _wrong_mutants(candidates, count - len(counted), folder, judged):
        results = verify([subject for _, subject in wrong], folder, options)
        for (mutant, subject), result in zip(wrong, results, strict=True):
            if result["verdict"] != "refuted":
                print(f"{result['verdict']}: {subject.name}: {mutant}\n  {explanation(result)}")
            # The interpreter runs some kernels that the compiler rejects.
            if result["verdict"] != "error" or result["launches"]:
                counted.append((mutant, result))

    print(
        f"{judged.total()} mutants of {len({m.original.path for m, _ in counted})} tasks: "
        f"{judged[Behaviour.RIGHT]} behave as before, "
        f"{judged.total() - judged[Behaviour.RIGHT] - len(counted)} do not compile, "
        f"{len(counted)} are wrong"
    )
    _print_table(counted)
    verdicts = Counter(result["verdict"] for _, result in counted)
    return not verdicts["proved"] and verdicts["refuted"] >= _REFUTED_SHARE * len(counted) > 0


def main() -> int:
    everything = [ROOT / "examples", ROOT / "suites" / "quickstart.yaml"]
    everything += sorted(ROOT.glob("tests/cases/*/fixed.py"))
    parser = argparse.ArgumentParser("bench/mutants", description=__doc__, allow_abbrev=False)
    parser.add_argument("--tasks", nargs="+", type=Path, default=everything, metavar="PATH")
    parser.add_argument("--count", type=int, default=300, help="how many wrong mutants to verify")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the mutants")
    arguments, options = parser.parse_known_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        passed = _campaign(arguments.tasks, arguments.count, arguments.seed, folder, options)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
