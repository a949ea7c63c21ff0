"""--try auto and --scaling on the two sockets and four NUMA nodes of the x86 guest."""

import json
from pathlib import Path

from lab.mpi import ENV, masks

# One line a run: its threads, its CPUs and its memory policy.
SHOW_PLACE = ["sh", "-c", 'while read -r key cpus; do [ "$key" = Cpus_allowed_list: ] && break; '
              "done </proc/self/status; read -r _ policy _ </proc/self/numa_maps; "
              'echo "${OMP_NUM_THREADS:-any} $cpus $policy"']
PLACES = {"-c N": ("16 0-15", "0-3"), "-c N:cores": ("8 0,2,4,6,8,10,12,14", "0-3"),
          "-c E:N:8": ("8 0-7", "0-1"), "-c M:balanced:8": ("8 0-1,4-5,8-9,12-13", "0-3"),
          "-c N:0-3": ("4 0,2,4,6", "0-1"), "-c M:cbalanced:4": ("4 0,4,8,12", "0-3")}


def test_each_candidate_gets_its_cpus_and_memory_and_so_does_the_best_command(guest):
    expected = {"-c N --set-only": "any 0-15 default"}
    for label, (threads_and_cpus, nodes) in PLACES.items():
        expected[label] = f"{threads_and_cpus} default"
        expected[f"{label} -i"] = f"{threads_and_cpus} interleave:{nodes}"
    done = guest.measure("--try", "auto", "-r", 1, "--totals", "-g", "page-faults", "-o", "t.json",
                         *SHOW_PLACE, status=0)
    assert sorted(done.stdout.splitlines()) == sorted(expected.values())
    ranked = json.loads(Path("t.json").read_text())["summary"]["rankings"][0]["placements"]
    for entry in ranked[0], next(entry for entry in ranked if entry["label"] == "-c E:N:8 -i"):
        assert guest.run(entry["command"], status=0).stdout.strip() == expected[entry["label"]]


def test_a_sweep_takes_all_cores_before_a_sibling(guest):
    done = guest.measure("--scaling", "--totals", "-g", "page-faults", *SHOW_PLACE, status=0)
    assert [line.removesuffix(" default") for line in done.stdout.splitlines()] == [
        "1 0", "2 0,2", "4 0,2,4,6", "6 0,2,4,6,8,10", "8 0,2,4,6,8,10,12,14", "16 0-15"]


def test_the_candidates_of_a_job_place_a_rank_on_each_node_or_socket(guest):
    guest.run("ip link set lo up && hostname localhost", status=0)
    variants = guest.measure("--try", "auto", "--dry-run", "--json", "--mpi", "mpich",
                             guest.program("mpi/hybrid-mpich"), env=ENV, status=0).json["variants"]
    commands = {variant["purpose"]: variant["command"] for variant in variants}
    assert masks(guest.run(commands["2 x 4, 1 rank a socket"], env=ENV, status=0)) == {
        (rank, thread): [8 * rank + 2 * thread] for rank in range(2) for thread in range(4)}
    assert "--per-domain=M:1 --np=4" in commands["4 x 2, 1 rank a NUMA node"]
