"""Builds the project for arm64, with warnings as errors. `python3 -m lab.cross` does only that."""

import shutil
from pathlib import Path

import lab
from lab import images
from lab.stage import check_output


def build_for_arm64():
    build = lab.SOURCE / "build-arm64"
    root = images.image("arm64") / "root"
    launcher = ["ccache"] if shutil.which("ccache") else []
    constants = f"[constants]\nroot = {str(root)!r}\nlauncher = {launcher!r}\n"
    constants_file = build / "constants.ini"
    if not (build / "build.ninja").exists() or constants_file.read_text() != constants:
        shutil.rmtree(build, ignore_errors=True)
        build.mkdir()
        constants_file.write_text(constants)
        check_output("meson", "setup", build, lab.SOURCE, "-Dwerror=true", "-Ddebug=false",
                     "--cross-file", constants_file,
                     "--cross-file", Path(__file__).with_name("arm64.ini"))
    check_output("ninja", "-C", build)
    return build


if __name__ == "__main__":
    build_for_arm64()
