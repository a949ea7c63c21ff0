"""Each finding of --advise comes first for a program with that fault, and not for its twin."""

import re
from pathlib import Path

import pytest

import lab
from lab import mpi
from lab.automatic import findings
from lab.probes import cpus_of

pytestmark = pytest.mark.usefixtures("perf_events", "cpus", "profiler")

TWO = {"OMP_NUM_THREADS": 2, "OMP_SCHEDULE": "dynamic"}
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": 0, "MALLOC_TRIM_THRESHOLD_": -1}


@pytest.fixture
def advise(no_pmu, program, cpus):
    def run(scene, env=(), options=(), wrapper=(), node=no_pmu):
        node.run(["taskset", "-c", f"{cpus[0]},{cpus[1]}", *wrapper, "measure", "--advise", "-o",
                  "advice.json", *options, program("auto/faults"), *scene.split()],
                 env={**TWO, **dict(env)}, status=0)
        return findings()
    return run


def first(found):
    return next(iter(found), None)


def is_small(twin, faulty):
    """Virtual CPUs differ in speed from moment to moment, which is a true if slight imbalance."""
    return not twin or (twin["code"].startswith("openmp-")
                        and twin["saving_seconds"] < faulty["saving_seconds"] / 2)


def test_nothing_stands_out_in_a_healthy_program(advise):
    assert advise("even") == {}


@pytest.mark.parametrize("scene, code, place", [
    ("serial", "serial", "set_up"), ("barriers", "openmp-waiting", "omp:relax@faults.c:"),
    ("brief", "openmp-overhead", "omp:update@faults.c:"), ("bind", "shared-cpu", ""),
    ("kernel", "kernel-time", ""), ("sleep", "blocked", ""),
    ("stages", "openmp-many-regions", "omp:run_stages@")])
def test_a_fault_in_the_code(advise, scene, code, place):
    found = advise(scene)
    assert first(found) == code and (found[code]["place"] or "").startswith(place), found
    assert is_small(advise(f"{scene} sound").get(code), found[code])


@pytest.mark.parametrize("scene, faulty, code, remedy", [
    ("uneven", {"OMP_SCHEDULE": "static"}, "openmp-imbalance", {"OMP_SCHEDULE": "dynamic"}),
    ("even", {"OMP_NUM_THREADS": 6}, "more-threads-than-cpus", {"OMP_NUM_THREADS": 2}),
    ("malloc", {}, "page-faults", KEEP_MEMORY)])
def test_the_advised_setting_mends_it(advise, scene, faulty, code, remedy):
    found = advise(scene, faulty)
    assert first(found) == code, found
    assert all(f"{name}={value}" in found[code]["next"] for name, value in remedy.items())
    assert code not in advise(scene, remedy)


def test_idle_cpus(advise, cpus):
    """Two threads of one core would leave no core idle."""
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpus[0]}/topology/thread_siblings_list")
    if cpus[1] in cpus_of(siblings.read_text().strip()):
        assert "idle-cpus" not in advise("even", {"OMP_NUM_THREADS": 1})
    else:
        assert first(advise("even", {"OMP_NUM_THREADS": 1})) == "idle-cpus"


def test_starvation(advise, host, program, cpus):
    with host.start(["taskset", "-c", cpus[0], program("spin"), 100000]) as other:
        try:
            assert first(advise("compute", options=["-C", cpus[0]])) == "starved"
        finally:
            other.kill()
    assert "starved" not in advise("compute", options=["-C", cpus[0]])


def test_waiting_for_input(advise):
    def fed(pause):
        producer = f"for i in 1 2 3 4; do head -c 1M /dev/zero; sleep {pause}; done"
        return advise("read", wrapper=["sh", "-c", f'{producer} | "$@"', "sh"])
    assert first(fed(0.1)) == "waiting-for-io"
    assert "waiting-for-io" not in fed(0)


# Sapphire Rapids' codes. Each chosen event counts the program's page faults, and the others 0.
CYCLES, REFERENCE, INSTRUCTIONS = 0x3c, 0x300, 0xc0
SLOTS, RETIRING, SPECULATION, FRONT_END, BACK_END, MEMORY = (
    0x400, 0x8000, 0x8100, 0x8200, 0x8300, 0x8700)
SOUND = [CYCLES, REFERENCE, INSTRUCTIONS, SLOTS, RETIRING]


@pytest.mark.parametrize("code, events", [
    ("memory-bound", [*SOUND, BACK_END, MEMORY]), ("branches", [*SOUND, SPECULATION]),
    ("front-end", [*SOUND, FRONT_END]), ("tlb", [*SOUND, 0x1001012]),
    ("scalar-arithmetic", [*SOUND, 0x3c7]), ("low-clock", SOUND[1:]), (None, SOUND)])
def test_a_fault_in_the_core(advise, host, cpus, code, events):
    # A function's share of an event needs many samples.
    scene = "compute-long" if code == "scalar-arithmetic" else "compute"
    found = advise(scene, options=["-C", cpus[0]],
                   node=host.standin("sapphire", faults={"cpu": events}))
    assert [other for other in found if other != "starved"] == [code] * bool(code), found
    if code in ("scalar-arithmetic", "front-end"):
        assert found[code]["place"] == "compute"
    if code == "memory-bound":
        assert found[code]["figures"]["ceiling"] == 0


def advise_job(host, *command):
    return host.measure("--mpi", "openmpi", "--np", 2, "--advise", "-o", "advice.json", *command,
                        env=mpi.ENV, status=0), findings()


def test_time_in_mpi(host):
    ranks = host.program("mpi/ranks-openmpi")
    _, found = advise_job(host, ranks, 0, 0, 10000000)
    assert found["mpi-communication"]["place"] == "mpi:MPI_Iprobe"
    assert "mpi-communication" not in advise_job(host, ranks, 500, 500)[1]


def test_lammps_with_all_atoms_on_one_rank(host):
    def run(block):
        text = (lab.SOURCE / "tests/real/inputs/melt.lmp").read_text().replace("run 50", "run 400")
        text = text.replace("region cube block 0 4 0 4 0 4", "processors 2 1 1\nregion cube block "
                            f"0 40 0 10 0 10\nregion part block {block} 0 10 0 10")
        Path("in.lmp").write_text(text.replace("create_atoms 1 box", "create_atoms 1 region part"))
        return advise_job(host, "lmp", "-log", "none", "-in", "in.lmp")

    outcome, found = run("5 15")
    assert first(found) == "mpi-imbalance" and "PairLJCut" in found["mpi-imbalance"]["place"]
    table = re.findall(r"^(?:Pair|Neigh|Modify) +\| \S+ +\| (\S+) +\| (\S+)", outcome.stdout, re.M)
    mean, busiest = (sum(map(float, column)) for column in zip(*table))
    figures = found["mpi-imbalance"]["figures"]
    assert figures["rank"] == 0
    assert figures["busiest"] - figures["mean"] == pytest.approx(busiest - mean, rel=0.15)
    # Two virtual CPUs may well differ by a tenth in speed.
    twin = run("15 24.9")[1].get("mpi-imbalance")
    assert not twin or twin["figures"]["percent"] > 75
