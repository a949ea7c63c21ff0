"""Installs a build, with its test programs, where any user can run it."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

EXAMPLES = Path("tests/programs/common")


def check_output(*command: object, **options: Any) -> str:
    """Runs a step of the set-up, and shows what it printed if it fails."""
    done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
    return str(done.stdout)


def install(build: Path, prefix: Path) -> Path:
    """The files land away from the configured prefix, so every test checks relocation too."""
    destination = prefix.with_suffix(".destdir")
    check_output("meson", "install", "-C", build, "--no-rebuild",
                 env={**os.environ, "DESTDIR": str(destination)})
    next(destination.rglob("include/corewise/base.h")).parents[2].rename(prefix)
    shutil.rmtree(destination)
    for program in [*build.glob("tests/programs/*/*"), *build.glob("triad"), *build.glob("matmul")]:
        if program.is_file() and os.access(program, os.X_OK):
            folder = EXAMPLES if program.parent == build else program.parent.relative_to(build)
            (prefix / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(program, prefix / folder)
    return prefix
