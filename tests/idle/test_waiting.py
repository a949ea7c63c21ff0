"""The times of --auto, for threads and ranks that take naps of known length."""

import pytest

from lab import automatic, mpi
from lab.automatic import only_region

pytestmark = pytest.mark.usefixtures("perf_events", "cpus")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_work_is_told_from_waiting(host, measure, compiler):
    teams = automatic.compile_with(host, compiler, "teams.c")
    for scene, work, imbalance, serial, balance, communication in [
            ("lopsided", 0.2, 50, 0, 50, 100), ("turns", 0.4, 0, 0, 100, 50),
            ("critical", 0.4, 0, 0, 100, 50), ("group", 0.2, 50, 0, 50, 100),
            ("serial", 0.4, 0, 50, 200 / 3, 75)]:
        report = measure("--auto", "-O", teams, scene, env={"OMP_WAIT_POLICY": "active"}).csv
        region = only_region(report, "omp:")
        assert [report.value(name, region=region) for name in ["Work [s]", "Waiting [s]"]] == (
            pytest.approx([work, work], rel=0.3)), scene
        assert report.value("CPU time [s]", region=region) < 0.1
        assert [report.value("Imbalance [%]", region=region), *(
            report.value(f"{name} [%]", region="") for name in [
                "Serial share", "Thread load balance", "Thread communication efficiency"])] == (
            pytest.approx([imbalance, serial, balance, communication], abs=15)), scene


@pytest.mark.parametrize("launch", [
    ["measure", "--mpi", "mpich", "--np", 2, "--auto", "-O"],
    ["measure", "--auto", "-O", "mpiexec.hydra", "-n", 2]], ids=["job", "launcher"])
def test_spinning_in_mpi_is_no_work(host, launch):
    ranks = host.program("mpi/ranks-mpich")
    report = host.run([*launch, ranks, 800, 200], env=mpi.ENV, status=0).csv
    whole = mpi.WHOLE_JOB if "--np" in launch else {}
    assert [report.value(f"Rank {name} [%]", region="", **whole) for name in [
        "load balance", "communication efficiency", "parallel efficiency"]] == pytest.approx(
            [62.5, 100, 62.5], abs=10)
    assert report.value("MPI time [s]", region="", **whole) == pytest.approx(0.6, abs=0.15)
    assert report.value("CPU time [s]", region="mpi:MPI_Barrier", **whole) > 0.3
    assert report.value("CPU time [s]", region="mpi:[outside]", **whole) < 0.2
