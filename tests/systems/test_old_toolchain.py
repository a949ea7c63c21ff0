"""A build with the compiler, glibc and kernel headers of RHEL 8, which conda-forge has."""

import os
import platform
import re

import pytest

import lab
from lab import profiles, stage
from lab.stage import check_output
from lab.system import Host

PACKAGES = ["gcc_impl_linux-64=8", "sysroot_linux-64=2.28", "libhwloc=2.4", "jansson>=2.11",
            "cmocka", "elfutils"]
TARGET = "x86_64-conda-linux-gnu"


def test_gcc_8_and_glibc_2_28_give_tools_that_count(micromamba, tmp_path, cpus, perf_events):
    if platform.machine() != "x86_64":
        pytest.skip("optional: the old toolchain is for x86-64")
    conda, build = tmp_path / "conda", tmp_path / "build"
    check_output(micromamba, "create", "-y", "-p", conda, "--override-channels",
                 "-c", "conda-forge", *PACKAGES)
    env = {**os.environ, "CC": f"{conda}/bin/{TARGET}-gcc", "FC": "false",
           "PKG_CONFIG_LIBDIR": f"{conda}/lib/pkgconfig",
           "LDFLAGS": f"-Wl,-rpath,{conda}/lib "
                      f"-Wl,-rpath-link,{conda}/lib:{conda}/{TARGET}/sysroot/lib64"}
    check_output("meson", "setup", build, lab.SOURCE, "-Dwerror=true", "-Doptimization=0",
                 "-Ddebug=false", env=env)
    check_output("ninja", "-C", build, "-k", "0", env=env)
    check_output("meson", "test", "-C", build, "--no-rebuild", "--print-errorlogs", "-t", "5")

    old = Host(stage.install(build, tmp_path / "prefix"))
    versions = re.findall(r"GLIBC_2\.(\d+)", check_output("readelf", "-V",
                                                          old.prefix / "bin/measure"))
    assert max(map(int, versions)) <= 28
    report = old.measure("-O", "-C", "N:0-1", "-g", "page-faults", old.program("touch"), 5000,
                         status=0).csv
    assert 5000 <= report.value("page-faults") < 5500
    profile = profiles.take(old, "-g", "page-faults", old.program("profile/hot"), "leaf", 40)
    assert profile.hottest() == "leaf"
