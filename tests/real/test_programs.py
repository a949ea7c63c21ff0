"""Each program runs bare and under each tool, and must not notice the difference."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab import mpi
from lab.probes import cpus_of
from lab.report import Report
from lab.system import Outcome, need

TOOLS = ["pin", "audit", "measure", "likwid-pin"]
# GNU time writes what wait4() tells of the program: the kernel's accounting, without our code.
ACCOUNTING = ["time", "-q", "-a", "-o", "accounting.txt", "-f", "%U %S %R %F"]
# Faults in the kernel's copies between ranks are accounted for, but no counter sees them.
MPI_ENV = {**mpi.ENV, "OMPI_MCA_mpi_yield_when_idle": 1,
           "OMPI_MCA_btl_vader_single_copy_mechanism": "none"}


@dataclass
class Run:
    outcome: Outcome
    folder: Path

    def find(self, pattern, file=None):
        text = (self.folder / file).read_text() if file else self.outcome.stdout
        found = re.findall(pattern, text, re.MULTILINE)
        assert found, f"no {pattern} in {text}\n{self.outcome}"
        return found

    @property
    def own_words(self):
        return [line for line in self.outcome.stdout.splitlines() if not line.startswith("where ")]

    @property
    def places(self):
        """The masks that the program read in /proc and printed."""
        return [cpus_of(text) for text in self.find("^where (.*)")]

    @property
    def audited(self):
        """For each process in the audits, by rank, the masks of its threads in creation order."""
        processes = {}
        for file in sorted(self.folder.glob("audit*.json")):
            for thread in json.loads(file.read_text())["threads"]:
                processes.setdefault(thread["process"], []).append(cpus_of(thread["allowed"]))
        return list(processes.values())


def check_accounting(folder):
    """The margins are for time itself, its 10 ms steps, and what a hypervisor steals."""
    reports = [Report(file.read_text()) for file in folder.glob("counts*.csv")]
    kernel = [list(map(float, line.split()))
              for line in (folder / "accounting.txt").read_text().splitlines()]
    assert len(reports) == len(kernel) > 0
    for report in reports:
        assert report.status("task-clock") == report.status("page-faults") == "measured"
    assert sum(report.value("task-clock") for report in reports) / 1e9 == pytest.approx(
        sum(user + system for user, system, _, _ in kernel), rel=0.2, abs=0.05 * len(kernel))
    assert sum(report.value("page-faults") for report in reports) == pytest.approx(
        sum(minor + major for _, _, minor, major in kernel), rel=0.03, abs=200 * len(kernel))


@pytest.fixture
def compare(host, prefix, pair, on_pair, tmp_path, cpu_wide_events):
    """Runs a command in all ways, checks what is common to all programs, and gives the runs."""
    need("time")
    likwid_pin = prefix / "libexec/corewise/compat/bin/likwid-pin"

    def wrapper(way, rank):
        suffix = "" if rank is None else "-%r"
        # Our tools divide the list among ranks; likwid-pin gives each rank what it names.
        own_list = on_pair if rank is None else pair[rank]
        return {
            "bare": [],
            "pin": ["pin", "-c", on_pair],
            "audit": ["pin", "-c", on_pair, "--audit", "-o", f"audit{suffix}.json"],
            "measure": ["measure", "-C", on_pair, "--kernel", "-g", "task-clock,page-faults",
                        "-o", f"counts{suffix}.csv", *ACCOUNTING],
            "likwid-pin": ["env", "LIKWID_IGNORE_CPUSET=1", likwid_pin, "-c", own_list],
        }[way]

    def run(way, command, is_mpi, files):
        folder = tmp_path / way
        folder.mkdir()
        for file in files:
            shutil.copy(file, folder)
        if is_mpi:
            words = ["mpirun.openmpi", "--bind-to", "none", "-np", 1, *wrapper(way, 0), *command,
                     ":", "-np", 1, *wrapper(way, 1), *command]
        else:
            words = [*wrapper(way, None), *command]
        variables = MPI_ENV if is_mpi else {}
        return Run(host.run(["taskset", "-c", on_pair, *words], env=variables, cwd=folder), folder)

    def run_all(command, results, *, status=0, is_mpi=False, files=()):
        """`results` picks from a run its results and its number of workers."""
        runs = {}
        for way in ["bare", *TOOLS]:
            runs[way] = run(way, command, is_mpi, files)
            assert runs[way].outcome.status == status, runs[way].outcome
            assert results(runs[way]) == results(runs["bare"]), way
        check_accounting(runs["measure"].folder)
        return runs

    return run_all


def check_ranks(audit, pair):
    """Each rank has one CPU of the list, with all its threads."""
    assert [set().union(*threads) for threads in audit.audited] == [{cpu} for cpu in pair]


def check_in_order(audit, pair, at_least):
    """The threads of the one process take the CPUs by order of creation, wrapping round."""
    threads, = audit.audited
    assert len(threads) >= at_least
    assert threads == [{pair[number % 2]} for number in range(len(threads))]


def test_lammps(compare, inputs, pair):
    need("lmp", "mpirun.openmpi")
    runs = compare(["lmp", "-log", "none", "-in", inputs / "melt.lmp"],
                   lambda run: run.find("^energy .*") + run.find(r"with (\d+) MPI tasks"),
                   is_mpi=True)
    assert runs["bare"].find(r"with (\d+) MPI tasks") == ["2"]
    check_ranks(runs["audit"], pair)


def test_hpcc(compare, inputs, pair):
    need("hpcc", "mpirun.openmpi")
    summary = "^(?:Success|CommWorldProcs|HPL_RnormI|HPL_Xnorm1|MPIFFT_maxErr)=.*"
    runs = compare(["hpcc"], lambda run: run.find(summary, "hpccoutf.txt"), is_mpi=True,
                   files=[inputs / "hpccinf.txt"])
    assert {"Success=1", "CommWorldProcs=2"} <= set(runs["bare"].find(summary, "hpccoutf.txt"))
    check_ranks(runs["audit"], pair)


def test_gromacs(compare, mdrun, pair):
    workers = r"^Using (\d+) (?:MPI|OpenMP) thread"
    # Where it may use the whole node, GROMACS would pin its threads itself.
    runs = compare([*mdrun, "-pin", "off"],
                   lambda run: run.find(workers, "md.log") + run.find(".+", "confout.gro"))
    assert runs["bare"].find(workers, "md.log") == ["2", "1"]
    check_in_order(runs["audit"], pair, at_least=2)


def test_numpy_with_joblib_and_multiprocessing(host, compare, inputs, pair):
    if host.run(["/usr/bin/python3", "-c", "import numpy, joblib"]).status:
        pytest.skip("needs python3-numpy and python3-joblib")
    runs = compare(["/usr/bin/python3", inputs / "workers.py"], lambda run: run.own_words)
    assert runs["bare"].own_words == ["workers 2 2", "[100, 10000]"]
    for way in TOOLS:
        assert runs[way].places == [{pair[0]}, set(pair), set(pair)], way


def check_confined(runs, pair, runtime):
    for way in TOOLS:
        assert all(cpus == set(pair) for cpus in runs[way].places), way
        assert runs[way].outcome.stderr.count(f"{runtime}'s threads share") == 1, way
    assert all(cpus == set(pair) for threads in runs["audit"].audited for cpus in threads)


def test_java(compare, java, pair):
    runs = compare(java, lambda run: run.own_words, status=3)
    assert runs["bare"].own_words[:2] == ["sum 499999500000", "workers 2"]
    check_confined(runs, pair, "Java")


def test_go(compare, go, pair):
    runs = compare(go, lambda run: run.own_words, status=4)
    assert runs["bare"].own_words == ["sum 499999500000 workers 2"]
    check_confined(runs, pair, "Go")


def test_zstd(compare, tmp_path, pair):
    need("zstd")
    (tmp_path / "numbers").write_text("\n".join(map(str, range(500000))))
    runs = compare(["zstd", "-q", "-T2", "-B1M", tmp_path / "numbers", "-o", "packed"],
                   lambda run: (run.folder / "packed").read_bytes())
    check_in_order(runs["audit"], pair, at_least=3)


def test_make(compare, inputs, pair):
    need("make")
    runs = compare(["make", "-j2", "-f", inputs / "jobs.mk"], lambda run: run.own_words, status=2)
    assert runs["bare"].own_words == ["workers 2"]
    for way in TOOLS:
        assert runs[way].places == [set(pair)] * 2, way
