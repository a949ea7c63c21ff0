"""The examples and the compiled bindings, against the installed copy."""

import json

import pytest

import lab
from cli.library.building import build
from lab.system import need

EXAMPLES = lab.SOURCE / "docs/examples"
PROGRAMS = lab.SOURCE / "tests/programs/library"

pytestmark = pytest.mark.usefixtures("uninstrumented")


@pytest.fixture
def fortran(prefix):
    if not (prefix / "lib/libcorewise-fortran.a").exists():
        pytest.skip("needs a build that found a Fortran compiler")


def check_sum_region(measure, program):
    outcome = measure("-m", "-O", "-g", "page-faults", program, status=0)
    assert "500000" in outcome.stdout
    assert outcome.csv.value("Calls", region="sum") == 1
    assert outcome.csv.value("declared_bytes", region="sum") == 8000000


def test_event_set_example(host):
    outcome = host.run([build(host, "cc", EXAMPLES / "counters.c", "corewise"), "faults"], status=0)
    _, count, status = outcome.stdout.splitlines()[0].split()
    assert int(count) > 0 and status == "measured"


def test_monitor_example(host, cpus):
    program = build(host, "cc", EXAMPLES / "monitor.c", "corewise")
    lines = host.run([program, "cpu-clock", cpus[1]], status=0).stdout.splitlines()
    assert [line.split()[:2] for line in lines[::2]] == [["total", "cpu-clock"],
                                                         [f"cpu{cpus[1]}", "cpu-clock"]]


def test_guards_end_regions_when_an_exception_passes(host, measure):
    program = build(host, "g++", PROGRAMS / "guards.cpp", "corewise", "-std=c++11", "-pedantic")
    outcome = measure("-m", "-O", "-g", "page-faults", program, status=0)
    assert outcome.csv.value("Calls", region="a name that is built at run time") == 3
    assert outcome.csv.value("Calls", region="all threads") == 1


def test_disabled_guards_need_no_library(host, prefix):
    need("g++")
    host.run(["g++", "-DCOREWISE_DISABLE", f"-I{prefix}/include", EXAMPLES / "regions.cpp"],
             status=0)
    assert host.run(["./a.out"], status=0).stdout == "500000\n"


def test_fortran_module(host, fortran, cpus, tmp_path):
    program = build(host, "gfortran", PROGRAMS / "whole_module.f90", "corewise-fortran", "-std=f95")
    outcome = host.run([program], input=f"{cpus[1]}\n", status=1)
    assert outcome.stdout.split() == ["T"] * 12
    assert "corewise: " in outcome.stderr and "no-such-event" in outcome.stderr
    assert '"filled"' in json.dumps(json.loads((tmp_path / "saved.json").read_text()))


def test_cmake_builds_the_examples(host, measure, prefix, fortran):
    need("cmake", "g++", "gfortran")
    host.run(["cmake", "-GNinja", "-S", EXAMPLES, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}"],
             status=0)
    host.run(["cmake", "--build", "."], status=0)
    check_sum_region(measure, "./regions-cpp")
    check_sum_region(measure, "./regions-fortran")
