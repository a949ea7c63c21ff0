#!/usr/bin/python3
"""Checks the shape of the product's C code. Usage: .ci/structure.py [FILE...]

Includes run one way between folders, the modules of a folder form no circle, and no struct tag is
defined twice. With FILEs, only the violations that involve them are reported.
"""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The folders of common/, lowest first. Each may include itself and those before it.
LIBRARY = ["include", "support", "machine", "placement", "launch", "data", "events", "results",
           "analysis", "document", "sources", "counting", "regions", "cli"]
TOOLS = ["topology", "pin", "measure"]
PRODUCT = ["common", *TOOLS, "compat"]
# Where the build looks for a header that is not beside the file that includes it.
SEARCHED = ["common", "common/include", "measure"]
REPORT = Path("measure/report")

COMMENT_OR_STRING = re.compile(r'''/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''',
                               re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
STRUCT = re.compile(r"\b(?:struct|union)\s+(?:__attribute__\s*\(\(.*?\)\)\s*)?(\w+)\s*\{")


@dataclass(frozen=True)
class Place:
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Include:
    place: Place
    header: Path

    def __str__(self) -> str:
        return f"{self.place} includes {self.header}"


@dataclass(frozen=True)
class Violation:
    files: set[Path]
    text: str


def read_product(root: Path) -> dict[Path, str]:
    """Each C file's text without its comments, by its path from the root. No line moves."""
    def without_comment(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n") if match[0].startswith("/") else match[0]

    paths = [path for folder in PRODUCT for pattern in ["*.[ch]", "*.h.in"]
             for path in (root / folder).rglob(pattern)]
    return {path.relative_to(root): COMMENT_OR_STRING.sub(without_comment, path.read_text())
            for path in sorted(paths)}


def find(pattern: re.Pattern[str], sources: dict[Path, str]) -> Iterator[tuple[Place, str]]:
    for file, text in sources.items():
        for match in pattern.finditer(text):
            yield Place(file, text.count("\n", 0, match.start()) + 1), match[1]


def find_includes(sources: dict[Path, str]) -> Iterator[Include]:
    """The includes of the product's own headers."""
    for place, name in find(INCLUDE, sources):
        for folder in [place.file.parent, *map(Path, SEARCHED)]:
            header = Path(os.path.normpath(folder / name))
            if header in sources:
                yield Include(place, header)
                break


def library_level(file: Path) -> int | None:
    top, folder = file.parts[:2]
    return LIBRARY.index(folder) if top == "common" and folder in LIBRARY else None


def unplaced_folders(sources: dict[Path, str]) -> Iterator[Violation]:
    files = defaultdict(set)
    for file in sources:
        if file.parts[0] == "common" and library_level(file) is None:
            files[Path(*file.parts[:2])].add(file)
    for folder, members in files.items():
        yield Violation(members, f"{folder} has no place in the order of .ci/structure.py")


def objection(file: Path, header: Path) -> str | None:
    """Why the file may not include the header, if it may not."""
    ours, theirs = file.parts[0], header.parts[0]
    if ours in TOOLS and theirs in TOOLS and ours != theirs:
        return "tools do not include one another"
    if PRODUCT.index(ours) < PRODUCT.index(theirs):
        return f"{theirs}/ stands on {ours}/"
    our_level, their_level = library_level(file), library_level(header)
    if our_level is not None and their_level is not None and our_level < their_level:
        return f"{LIBRARY[their_level]}/ stands on {LIBRARY[our_level]}/"
    in_folder_of_measure = theirs == "measure" and header.parent != Path("measure")
    if REPORT in file.parents and in_folder_of_measure and REPORT not in header.parents:
        return "the other folders of measure/ stand on report/"
    return None


def wrong_directions(includes: list[Include]) -> Iterator[Violation]:
    for include in includes:
        if reason := objection(include.place.file, include.header):
            yield Violation({include.place.file, include.header}, f"{include}, but {reason}")


def module(file: Path) -> Path:
    """x.c and x.h are one module."""
    return file.with_suffix("")


def shortest_circle(first: Include, leaving: dict[Path, list[Include]]) -> list[Include]:
    """The fewest includes that begin with `first` and lead back to its module, or none."""
    ways, seen = deque([[first]]), {module(first.header)}
    while ways:
        way = ways.popleft()
        if module(way[-1].header) == module(first.place.file):
            return way
        for step in leaving.get(module(way[-1].header), []):
            if module(step.header) not in seen:
                seen.add(module(step.header))
                ways.append([*way, step])
    return []


def circles(includes: list[Include]) -> Iterator[Violation]:
    """Every include that is part of a circle appears in at least one violation."""
    inner = [include for include in includes if include.place.file.parent == include.header.parent
             and module(include.place.file) != module(include.header)]
    leaving = defaultdict(list)
    for include in inner:
        leaving[module(include.place.file)].append(include)
    shown: set[Include] = set()
    for circle in sorted((shortest_circle(include, leaving) for include in inner), key=len):
        if not shown.issuperset(circle):
            shown.update(circle)
            files = {file for step in circle for file in (step.place.file, step.header)}
            yield Violation(files, "\n    ".join(["a circle of modules:", *map(str, circle)]))


def repeated_tags(sources: dict[Path, str]) -> Iterator[Violation]:
    definitions = defaultdict(list)
    for place, tag in find(STRUCT, sources):
        definitions[tag].append(place)
    for tag, places in definitions.items():
        if len(places) > 1:
            yield Violation({place.file for place in places},
                            f"struct {tag} is defined at " + " and ".join(map(str, places)))


def main(root: Path, names: list[str]) -> int:
    chosen = [Path(name).resolve() for name in names] or [root]
    sources = read_product(root)
    includes = list(find_includes(sources))
    status = 0
    for violation in [*unplaced_folders(sources), *wrong_directions(includes), *circles(includes),
                      *repeated_tags(sources)]:
        if any((root / file).is_relative_to(path) for file in violation.files for path in chosen):
            print(violation.text)
            status = 1
    return status


sys.exit(main(Path(__file__).resolve().parents[1], sys.argv[1:]))
