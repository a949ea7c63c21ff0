"""Our libraries beside LIKWID 5.1 of Debian 11 and 5.4 of Debian 13, which need no guest."""

import re
import shutil

import pytest

from cli.compat.liblikwid import compat, layouts, on_ours, our_flags
from lab import images
from lab.dropin import exported, groups_with_unknown_names

MINORS = {"bullseye": 1, "trixie": 4}
# The vendors' tables have no such events for these CPUs.
UNKNOWN = {"bullseye": dict.fromkeys(["zen", "zen2"], ["DATA_FROM_LOCAL_DRAM_CHANNEL",
                                                       "DATA_TO_LOCAL_DRAM_CHANNEL"]),
           "trixie": {}}


@pytest.fixture(scope="module", params=MINORS)
def release(request):
    if not shutil.which("apt-get"):
        pytest.skip("needs apt-get")
    return request.param, images.files_of(request.param, "likwid", "libc6") / "usr"


def test_its_structs_and_functions_are_ours(host, release):
    name, root = release
    minor = MINORS[name]
    without = ["dieId", "numDies"] * (minor < 2)
    assert layouts(host, [f"-I{root}/include"], without) == layouts(
        host, [*our_flags(host), f"-DCOREWISE_LIKWID_MINOR={minor}"], without)
    (theirs,) = root.glob(f"lib/**/liblikwid.so.5.{minor}")
    assert exported(host, theirs) - exported(host, compat(host) / "lib" / theirs.name) <= {
        "luaopen_liblikwid", "_loadData"}


def test_its_likwid_bench_runs_on_our_library(host, release):
    """Debian 13's needs its own C library."""
    root = release[1]
    loader = next(root.glob("lib/*/ld-linux-*"), None)
    start = [loader, "--library-path", f"{compat(host)}/lib:{loader.parent}"] if loader else []
    outcome = host.run([*start, root / "bin/likwid-bench", "-t", "copy", "-i", 50, "-w", "N:1MB:1"],
                       env=on_ours(host), status=0)
    assert float(re.search(r"MByte/s:\s+(\S+)", outcome.stdout)[1]) > 0


def test_the_names_in_its_groups_are_known(host, release, tmp_path):
    name, root = release
    assert groups_with_unknown_names(host, root / "share/likwid/perfgroups",
                                     tmp_path) == UNKNOWN[name]
