"""What was released keeps working: functions, structs, constants and options."""

import re
import subprocess
from pathlib import Path

import pytest

import lab
from lab.system import need

HERE = Path(__file__).parent
HEADERS = lab.SOURCE / "common/include"


def test_the_library_is_compatible_with_the_recorded_abi(prefix):
    need("abidiff")
    done = subprocess.run(
        ["abidiff", "--no-added-syms", "--no-architecture", "--fail-no-debug-info",
         "--drop-private-types", "--headers-dir2", HEADERS, "--suppressions",
         HERE / "private.abignore", HERE / "libcorewise.abi", prefix / "lib/libcorewise.so"],
        capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_exactly_the_declared_functions_are_exported_and_recorded(host, prefix):
    declared = {name for header in HEADERS.glob("corewise/*.h")
                for name in re.findall(r"^CW_API [^(;]*\b(cw_\w+)\(", header.read_text(), re.M)}
    symbols = host.run(["nm", "-D", "--defined-only", prefix / "lib/libcorewise.so"], status=0)
    assert set(re.findall(r" [^A] (\w+)", symbols.stdout)) == declared
    recorded = re.findall(r"<elf-symbol name='(\w+)'", (HERE / "libcorewise.abi").read_text())
    assert set(recorded) == declared, "run tests/abi/record"


def test_constants_keep_their_values(host):
    host.run(["cc", "-fsyntax-only", f"-I{HEADERS}", HERE / "constants.c"], status=0)


@pytest.mark.parametrize("tool", ["topo", "pin", "measure"])
def test_options_stay_and_new_ones_are_recorded(host, tool):
    def shapes(lines):
        """The letter, the name, and whether it takes a value."""
        return {(letter, name, bool(value)) for line in lines for letter, name, value
                in re.findall(r"^ *(?:(-.), )?(--[a-z-]+)( \S+)?", line)}

    listed = [line for line in host.run([tool, "--help"], status=0).stdout.splitlines()
              if re.match(r"  (-., |    )--", line)]
    recorded = [line.removeprefix(tool) for line in (HERE / "options.txt").read_text().splitlines()
                if line.startswith(f"{tool} ")]
    assert shapes(listed) == shapes(recorded)
