#!/usr/bin/env python3
"""Compiles files into the programs.

embed.py table OUTPUT DEPFILE ROOT      the CPU and group files, as builtin.h declares them
embed.py strings OUTPUT HEADER FILE...  each file as a string: page.css becomes asset_page_css
"""

import sys
from pathlib import Path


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
    folders = [root / "cpus", root / "groups"]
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
    inputs = (str(path).replace(" ", "\\ ") for path in [root, *folders, *paths] if path.exists())
    depfile.write_text(f"{output}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    paths = map(Path, sys.argv[2:])
    if sys.argv[1] == "table":
        write_table(*paths)
    else:
        write_strings(*paths)
