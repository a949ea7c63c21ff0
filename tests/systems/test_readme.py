"""The README's commands, on systems that have nothing installed for them."""

import re
import shutil

import pytest

FIRST_COMMAND = "./run measure -C N:0-1 -g MEM build/triad"


def assert_triad_was_measured(output):
    assert "triad: 2 threads" in output and "Runtime [s]" in output, output


@pytest.mark.parametrize("release", ["bullseye", "trixie"], ids=["debian-11", "debian-13"])
def test_both_commands_pass_without_a_warning(new_root, cpus, release):
    root = new_root(release)
    # The flags stay with the build folder.
    assert_triad_was_measured(root.run(FIRST_COMMAND, CFLAGS="-Werror -g0"))
    summary = root.run("./run test --tb=short")
    assert int(re.findall(r"(\d+) passed", summary)[-1]) > 1000, summary


def test_a_user_without_sudo_needs_only_a_compiler_and_micromamba(new_root, micromamba, cpus):
    root = new_root("bookworm", ["gcc", "libc6-dev"])
    shutil.copy(micromamba, root.folder / "usr/local/bin")
    root.run("useradd --create-home user && chown -R user .")
    as_user = "HOME=/home/user setpriv --reuid=user --regid=user --clear-groups"
    assert_triad_was_measured(root.run(f"{as_user} {FIRST_COMMAND}", CFLAGS="-O0 -g0"))
    # The environment serves the build, and stays out of the measured program's way.
    assert "conda" not in root.run(f"{as_user} ./run pin -c N:0 env")
