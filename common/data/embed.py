#!/usr/bin/env python3
"""Compiles files into the programs.

embed.py table OUTPUT DEPFILE ROOT      the CPU, group and name files, as builtin.h declares them
embed.py events OUTPUT DEPFILE ROOT     the event tables, likewise
embed.py strings OUTPUT HEADER FILE...  each file as a string: page.css becomes asset_page_css
"""

import sys
from pathlib import Path
from typing import Dict, Iterable


def literal(data: bytes) -> str:
    plain = set(range(32, 127)) - set(b'"\\?')
    lines = (
        "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in line)
        for line in data.splitlines(keepends=True)
    )
    return "\n".join(f'"{line}"' for line in lines) or '""'


def write_strings(output: Path, header: Path, *paths: Path) -> None:
    strings = (
        f"const char asset_{path.name.replace('.', '_')}[] =\n{literal(path.read_bytes())};\n"
        for path in paths
    )
    output.write_text(f'#include "{header}"\n\n{"".join(strings)}')


def write_table(output: Path, depfile: Path, root: Path) -> None:
    folders = [root / "cpus", root / "groups", root / "likwid"]
    paths = [path for folder in folders for path in sorted(folder.glob("*.txt"))]
    rows = (
        f'{{"{path.parent.name}", "{path.stem}",\n{literal(path.read_bytes())}}},\n'
        for path in paths
    )
    output.write_text(
        '#include "data/builtin.h"\n\n'
        f'const struct builtin_file builtin_files[] = {{\n{"".join(rows)}{{0}},\n}};\n'
    )
    # A folder's own time changes when a file is added to it.
    write_depfile(output, depfile, [root, *folders, *paths])


def write_depfile(output: Path, depfile: Path, paths: Iterable[Path]) -> None:
    inputs = (str(path).replace(" ", "\\ ") for path in paths if path.exists())
    depfile.write_text(f"{output}: {' '.join(inputs)}\n")


def folded_name(line: str) -> str:
    return line.split()[0].lower().replace(".", "_").replace(":", "_")


def write_events(output: Path, depfile: Path, root: Path) -> None:
    """Related CPUs share half of their lines, so each line is kept once."""
    origin, *index = (root / "tables/index").read_text().splitlines()
    starts: Dict[str, int] = {}
    size = 0
    arrays: Dict[Path, str] = {}
    rows = []
    for name, cpus in map(str.split, index):
        path = root / "tables" / f"{Path(name).name}.txt"
        lines = sorted(path.read_text().splitlines()[1:], key=folded_name)
        for line in lines:
            if starts.setdefault(line, size) == size:
                size += len(line.encode()) + 1
        array = path.stem.replace("-", "_")
        numbers = ",".join(str(starts[line]) for line in lines)
        arrays[path] = f"static const uint32_t {array}[] = {{{numbers}}};\n"
        rows.append(f'{{"{name}", "{cpus}", {array}, {len(lines)}}},\n')
    text = "\n".join(literal(line.encode() + b"\0") for line in starts)
    output.write_text(
        f'#include "data/builtin.h"\n\n{"".join(arrays.values())}'
        f'const struct builtin_table builtin_tables[] = {{\n{"".join(rows)}{{0}},\n}};\n'
        f'const char builtin_table_origin[] = "{" ".join(origin.split()[2:4]).rstrip(",")}";\n'
        f'const char builtin_table_text[] =\n{text} "";\n'
    )
    write_depfile(output, depfile, [root / "tables/index", *arrays])


if __name__ == "__main__":
    paths = map(Path, sys.argv[2:])
    if sys.argv[1] == "table":
        write_table(*paths)
    elif sys.argv[1] == "events":
        write_events(*paths)
    else:
        write_strings(*paths)
