"""libpapi beside Debian's, in the guest: on a CPU that it does not know, that counts nothing."""

import re

import pytest

import lab
from cli.compat.liblikwid import on_ours
from cli.compat.test_papi import COMPAT, build_for_debians, report
from cli.library.building import build

PROGRAMS = lab.SOURCE / "tests/programs/papi"
C_FLAGS = ["-D_GNU_SOURCE", f"-I{lab.SOURCE}/tests/programs/common"]
INSTRUCTIONS, CYCLES = 0xc0, 0x3c
EVENTS = {"PAPI_EVENTS": "perf::PAGE-FAULTS,perf::MINOR-FAULTS=instant"}


@pytest.fixture(autouse=True)
def counting_allowed(guest):
    """PAPI gives up at Debian's default, even for root."""
    with guest.sysctl("kernel.perf_event_paranoid", 2):
        yield


@pytest.fixture
def on_both(host, guest):
    """Builds a program against the real PAPI, and gives its output there and on our library."""
    def run(compiler, source, *flags):
        peer = build_for_debians(host, compiler, source, *flags)
        return [guest.run([peer], env={**env, "PAPI_OUTPUT_DIRECTORY": folder}, status=0).stdout
                for folder, env in [("real", EVENTS), ("ours", on_ours(guest, **EVENTS))]]
    return run


def outline(value, key=""):
    """A report with its faults in hundreds, and without the values that differ from run to run."""
    if isinstance(value, dict):
        return [(name, outline(inner, key if name.startswith(("read_", "region_value")) else name))
                for name, inner in value.items()]
    if key in ("cycles", "real_time_nsec", "cpu_info") or key.endswith("mhz"):
        return type(value)
    return int(value) // 100 if key.endswith("FAULTS") else value


def test_the_c_sequence_is_as_on_real_papi(guest, program, on_both):
    real, ours = on_both("cc", PROGRAMS / "sequence.c", *C_FLAGS)
    assert "accum: 16 hundred faults" in real
    assert ours == real == guest.run([program("papi/sequence")], status=0).stdout


def test_the_other_calls_are_as_on_real_papi(host, guest):
    """PAPI attaches and sets options only where it can open an event of the core's PMU."""
    node = guest.standin("icelake", faults={"cpu": [INSTRUCTIONS, CYCLES]})
    peer = build_for_debians(host, "cc", PROGRAMS / "interface.c", *C_FLAGS)
    real, ours = (node.run([peer], env=env, status=0).stdout for env in ({}, on_ours(guest)))
    assert "overflows: 0 50" in real and "10 hundred instructions, 1.0 a cycle" in real
    assert ours == real


def test_every_call_is_compared():
    header = (lab.SOURCE / "compat/papi/papi.h.in").read_text()
    compared = "".join((PROGRAMS / name).read_text()
                       for name in ("sequence.c", "interface.c", "regions.c"))
    calls = set(re.findall(r"(?m)^[a-z].*\b(PAPI_[a-z_]+)\(", header))
    assert len(calls) > 85
    assert {call for call in calls if f"{call}(" not in compared} == {"PAPI_perror"}


def test_the_fortran_sequence_is_as_on_real_papi(host, guest, on_both):
    real, ours = on_both("gfortran", PROGRAMS / "sequence.F90", "-I/usr/include",
                         '-DCONSTANTS="f90papi.h"')
    assert ours == real and re.search(r"accum +0 +3\n", real)
    for flags in [], ['-DCONSTANTS="f77papi.h"'], ['-DCONSTANTS="f90papi.h"']:
        rebuilt = build(host, "gfortran", PROGRAMS / "sequence.F90", "papi", "-Wno-unused", *flags,
                        folder=f"{COMPAT}/lib")
        assert guest.run([rebuilt], env=EVENTS, status=0).stdout == real


def test_regions_are_reported_as_by_real_papi(on_both):
    real, ours = on_both("cc", PROGRAMS / "regions.c", *C_FLAGS)
    assert ours == real
    assert outline(report("ours")) == outline(report("real"))
