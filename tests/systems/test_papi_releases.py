"""The other releases of PAPI, from Debian 11 and 13 and conda-forge, beside our libraries."""

import os
import re
from pathlib import Path

import pytest

import lab
from cli.compat.liblikwid import C_FLAGS, compat, on_ours
from cli.compat.test_papi import layouts
from cli.compat.test_papi_tools import CYCLES, INSTRUCTIONS, exports
from lab.images import Archive

DEBIANS = {"6.0": ("bullseye", "libpapi6.0"), "7.1": ("trixie", "libpapi7.1t64")}


def fetch(host, request, release):
    """Gives the folder with its bin, include and lib."""
    folder = Path("papi").absolute()
    if release not in DEBIANS:
        host.run([request.getfixturevalue("micromamba"), "create", "-qy", "--no-deps", "-p", folder,
                  "-c", "conda-forge", f"papi={release}"], env=dict(os.environ), status=0,
                 timeout=600)
        return folder
    debian, library = DEBIANS[release]
    Archive("amd64", folder / "apt", debian).unpack([library, "libpapi-dev", "papi-tools"], folder)
    return folder / "usr"


@pytest.mark.parametrize("release", ["6.0", "7.1", "7.2"])
def test_programs_of_a_release_run_on_ours(host, request, perf_events, release):
    theirs = fetch(host, request, release)
    version = int(release[0]) << 24 | int(release[2]) << 16
    real_layouts = layouts(host, theirs / "include", version)
    assert layouts(host, compat(host) / "include", version) == real_layouts
    ours = compat(host) / f"lib/libpapi.so.{release}"
    wanted = exports(host, next(theirs.glob(f"lib/**/libpapi.so.{release}")))
    assert exports(host, ours) >= {name for name in wanted if not name.startswith("papi_sde_")}

    node = host.standin("icelake", faults={"cpu": [INSTRUCTIONS, CYCLES]})
    host.run(["cc", *C_FLAGS, f"-I{theirs}/include", lab.SOURCE / "tests/programs/papi/count.c",
              ours, "-o", "count"], status=0)
    counted = node.run(["./count", "touch", 100, 1, "PAPI_TOT_INS"], env=on_ours(host), status=0)
    assert counted.stdout == "PAPI_TOT_INS 100\n"

    # Preloaded, since conda's programs have a path to their own library.
    env = {"LD_PRELOAD": ours,
           "LD_LIBRARY_PATH": f"{compat(host)}/lib:{theirs}/lib/x86_64-linux-gnu"}
    for tool, expected in [("papi_component_avail", r"Preset: [1-9]\d, Counters: 9\n +PMUs.* cpu"),
                           ("papi_avail", r"PAPI_LST_INS +0x8000003c +Yes +Yes +Loads and stores"),
                           ("papi_native_avail", r"\| page-faults ")]:
        output = node.run([theirs / "bin" / tool], env=env, status=0).stdout
        assert re.search(expected, output) and f": {release}.0.0" in output, output
