"""Writes a compilation database with exactly one command for each C file named on stdin.

The build's own has several for some files, which misleads the analyser, and none for those that
only tests or other architectures compile.
"""

import json
import sys
from pathlib import Path


def plain_command(source: Path, file: Path) -> dict[str, object]:
    folders = [source / "common", source / "measure", source / "tests/programs/common",
               source / "common/include", source / "compat/liblikwid/include"]
    target = ["--target=aarch64-linux-gnu"] if file.stem == "aarch64" else []
    return {
        "directory":
        str(source),
        "file":
        str(file),
        "arguments": [
            "cc", "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-fopenmp", *target,
            *(f"-I{folder}" for folder in folders), "-c",
            str(file)
        ]
    }


def main(build: Path, folder: Path) -> None:
    entries = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["directory"], entry["file"]).resolve(): entry for entry in entries[::-1]}
    files = [Path(name).resolve() for name in sys.stdin.read().splitlines()]
    commands = [known.get(file) or plain_command(Path.cwd(), file) for file in files]
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(commands))


main(Path(sys.argv[1]), Path(sys.argv[2]))
