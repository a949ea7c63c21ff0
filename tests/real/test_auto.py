"""--auto under other compilers and runtimes, with MPI and Kokkos, and beside other tools."""

import sys

import pytest

from lab import automatic, mpi
from lab.automatic import compile_with, notices, only_region
from lab.mpi import WHOLE_JOB
from lab.system import need

pytestmark = pytest.mark.usefixtures("perf_events")
families = pytest.mark.parametrize("family", ["openmpi", "mpich"])


def job(host, family, *command, env=(), output=("-O",)):
    return host.measure("--mpi", family, "--np", 2, "--auto", "-g", "faults", *output, *command,
                        env={**mpi.ENV, **dict(env)}, status=0)


def test_llvms_runtime(host, measure):
    need("clang")
    region = automatic.check_exact_counts(measure, compile_with(host, "clang", "teams.c"))
    assert region.startswith("omp:lopsided@teams.c:")


def test_gccs_code_on_llvms_runtime_counts_once(host, measure):
    need("clang")
    compile_with(host, "gcc", "teams.c", "-c", output="teams.o")
    host.run("clang -fopenmp teams.o -o teams", status=0)
    report = measure("--auto", "-O", "-g", "faults", "./teams", "lopsided", status=0).csv
    assert report.value("Calls", region=only_region(report, "omp:")) == 2


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_runtime_that_python_loads_late(host, measure, compiler):
    need(compiler)
    library = compile_with(host, compiler, "teams.c", "-shared", "-fPIC", output="teams.so")
    script = ("import ctypes; words = (ctypes.c_char_p * 2)(b'', b'turns')\n"
              f"ctypes.CDLL('{library}').main(2, words)")
    report = measure("--auto", "-O", "-g", "faults", sys.executable, "-c", script, status=0).csv
    assert report.value("Calls", region=only_region(report, "omp:in_turns@")) == 2


def test_a_region_in_a_constructor(host, measure):
    library = compile_with(host, "gcc", "plugin.c", "-DEARLY", "-shared", "-fPIC", output="a.so")
    script = f"from ctypes import *; print(c_long.in_dll(CDLL('{library}'), 'early_sum').value)"
    assert measure("--auto", sys.executable, "-c", script, status=0).stdout == "1000\n"


def test_a_library_keeps_its_runtime_when_another_is_loaded(host, measure):
    need("clang")
    compile_with(host, "gcc", "plugin.c", "-shared", "-fPIC", output="a.so")
    compile_with(host, "clang", "plugin.c", "-shared", "-fPIC", output="b.so")
    script = ("from ctypes import *; a = CDLL('./a.so'); b = CDLL('./b.so', RTLD_GLOBAL)\n"
              "print(a.sum(), b.sum())")
    assert measure("--auto", sys.executable, "-c", script, status=0).stdout == "1000 1000\n"


@pytest.mark.parametrize("way", ["linked", "preloaded", "listed", "disabled"])
def test_another_ompt_tool_keeps_its_place(host, measure, program, way):
    need("clang")
    tool = program("auto/other-tool.so")
    teams = compile_with(host, "clang", "teams.c",
                         *[automatic.SOURCES / "other_tool.c"] * (way == "linked"))
    env = {"preloaded": {"LD_PRELOAD": tool}, "listed": {"OMP_TOOL_LIBRARIES": tool},
           "disabled": {"OMP_TOOL": "disabled"}}.get(way)
    outcome = measure("--auto", "-o", "result.json", teams, "brief", env=env, status=0)
    assert outcome.stdout == ("" if way == "disabled" else "other tool\n")
    assert ("ompt-off" if way == "disabled" else "other-ompt-tool") in notices("result.json")


@families
def test_calls_of_c(host, family):
    need(f"mpicc.{family}")
    outcome = job(host, family, host.program(f"mpi/ranks-{family}"), 0, 0, 99999)
    report = outcome.csv
    assert outcome.stdout == "1\n"
    for name, calls in {"Init": 1, "Sendrecv": 1, "Iprobe": 99999, "Finalize": 1}.items():
        assert report.value("Calls", region=f"mpi:MPI_{name}", rank="1") == calls
    assert report.status("faults", region="mpi:MPI_Iprobe", **WHOLE_JOB) == "scaled"
    assert report.select(name="Rank load balance [%]", **WHOLE_JOB)
    assert not report.select(name="Rank load balance [%]", rank="0")


@families
@pytest.mark.parametrize("binding", ["mpi", "mpi_f08"])
def test_calls_of_fortran(host, family, binding):
    need(f"mpif90.{family}")
    outcome = job(host, family,
                  compile_with(host, f"mpif90.{family}", "ranks.F90", f"-DBINDING={binding}"))
    assert outcome.stdout.split() == ["10100"] * 2
    for name in "Init", "Allreduce", "Barrier", "Finalize":
        assert outcome.csv.value("Calls", region=f"mpi:MPI_{name}", **WHOLE_JOB) == 2
    assert only_region(outcome.csv, "omp:").startswith("omp:physics::relax@ranks.F90:")
    assert 0 < outcome.csv.value("Thread load balance [%]", **WHOLE_JOB) <= 100


@pytest.mark.parametrize("is_linked, code",
                         [(True, "other-pmpi-tool"), (False, "shared-pmpi-tool")])
def test_another_pmpi_tool_still_runs(host, program, is_linked, code):
    need("mpicc.mpich")
    tool = automatic.SOURCES / "other_tool.c" if is_linked else program("auto/other-tool.so")
    outcome = job(host, "mpich", compile_with(host, "mpicc.mpich", "ranks.c", tool),
                  output=["-o", "job.json"])
    assert outcome.stdout.count("other tool") == 2 and code in notices("job.json")
    balance = host.measure("--report", "job.json", "-O").csv.row("Rank load balance [%]",
                                                                 **WHOLE_JOB)
    assert balance["status"] == ("not-counted" if is_linked else "measured")


def test_kokkos_and_cpp(host, measure):
    need("g++")
    kernels = compile_with(host, "g++", "kernels.cpp", "-I/usr/include/trilinos",
                           "-ltrilinos_kokkoscore")
    outcome = measure("--auto", "-O", "-g", "faults", kernels, status=0)
    report = outcome.csv
    assert outcome.stdout == "4950\n"
    assert report.value("Calls", region="kokkos:fill <a>") == 3
    assert 1200 <= report.value("faults", region="kokkos:fill <a>") < 1250
    assert report.value("Calls", region="kokkos:sum") == 1
    assert only_region(report, "omp:").startswith("omp:solver::smooth<long>@kernels.cpp:")
    # The team's other thread works for the region too.
    assert 500 <= report.value("faults", "thread1", region="kokkos:step") < 550
    assert report.value("Calls", region="kokkos:step") == 1
