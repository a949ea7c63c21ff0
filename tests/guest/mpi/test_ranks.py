"""Ranks on the two sockets and four NUMA nodes of the x86 guest."""

import pytest

from lab.mpi import ENV, WHOLE_JOB, masks


@pytest.fixture
def networked(guest):
    guest.run("ip link set lo up && hostname localhost", status=0)
    return guest


@pytest.mark.parametrize("mpi, share", [("mpich", ["--threads", 2]),
                                        ("openmpi", ["--per-domain", "M:1"])])
def test_four_ranks_of_two_threads_land_on_the_four_nodes(networked, mpi, share):
    done = networked.measure("--mpi", mpi, "--np", 4, *share, "-m", "-g", "page-faults", "-O",
                             networked.program(f"mpi/hybrid-{mpi}"),
                             env={**ENV, "OMPI_MCA_mpi_yield_when_idle": 1}, status=0)
    assert masks(done) == {(rank, thread): [4 * rank + 2 * thread]
                           for rank in range(4) for thread in range(2)}
    assert done.csv.value("Calls", region="touch", **WHOLE_JOB) == 8
    assert 20000 <= done.csv.value("page-faults", region="touch", **WHOLE_JOB) < 20100


def test_two_ranks_on_each_socket_open_its_controllers_once(guest):
    node = guest.standin("icelake", faults={"uncore_imc_[01]": [0x0f04]})
    script = (
        "for rank in $RANKS; do PMI_RANK=$rank MPI_LOCALRANKID=$rank measure --per-domain M:1:1 "
        f"-g MEM -o results/ {guest.program('touch')} $PAGES || exit; done")
    job = {"PMI_SIZE": 4, "MPI_LOCALNRANKS": 4}
    node.run(script, env={**job, "RANKS": "1 2 3", "PAGES": 1}, status=0)
    assert node.opens() and not node.opens(config=0x0f04)
    node.run(script, env={**job, "RANKS": "0", "PAGES": 20000}, status=0)
    report = guest.measure("--report", "results", "-O", status=0).csv
    name = "Memory read data volume [GBytes]"
    assert {row["scope"] for row in report.select(name=name, rank="")} >= {"S0", "S1"}
    # Only rank 0 counts. The faults on CPU 0, with those of starting, reach two controllers.
    assert report.value(name, **WHOLE_JOB) == pytest.approx(2 * 20000 * 64e-9, rel=0.15)
    assert not [row for row in report.select(name=name) if row["rank"] and row["value"]]
