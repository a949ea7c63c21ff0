"""Real page locations. Node n of the guest has CPUs 4n to 4n+3 and 512 MiB."""

import json
import re
import tempfile
from pathlib import Path

import pytest

from lab.dropin import likwid
from lab.probes import pages, warnings


def placed(system, *options):
    return pages(system.pin(*options, system.program("placement/pages"), 1200, root=False))


def audited(system, *options):
    system.pin("--audit", "-o", "audit.json", *options, system.program("placement/pages"), 4000,
               status=0)
    return json.loads(Path("audit.json").read_text())


@pytest.mark.parametrize("options, expected", [
    (["-c", "M2:0", "-m"], {2: 1200}),
    (["-c", "S1", "-i"], {2: 600, 3: 600}),
    (["-c", "0", "--mem", "M3"], {3: 1200}),
    (["-c", "0", "--mem", "M1-3", "-i"], {1: 400, 2: 400, 3: 400}),
    (["-c", "M1:0", "--mem", "dram"], {1: 1200}),
])
def test_policies(guest, options, expected):
    assert placed(guest, *options) == expected


def test_with_a_cpu_offline(guest):
    with guest.offline(4):
        assert placed(guest, "-c", "M1:0", "-m") == {1: 1200}
        assert placed(guest, "-c", "S0", "-i") == {0: 600, 1: 600}


def test_in_a_cpuset(guest):
    with guest.cpuset("2-9", mems="1-2") as job:
        assert placed(job, "-i") == {1: 600, 2: 600}
        assert placed(job, "-c", "2", "-m") == {1: 1200}
        assert "nearest is used: M1" in job.pin("-c", "2", "-m", "true", status=0).stderr
        assert "outside this job's cpuset" in job.pin("--mem", "M3", "true", status=125).stderr


def test_nodes_without_memory_or_cpus(guests):
    dies = guests("dies")
    assert placed(dies, "-c", "2", "-m") == {0: 1200}
    assert "M1 has no memory" in dies.pin("-c", "2", "-m", "true", status=0).stderr
    assert placed(dies, "-c", "N", "-i") == {0: 600, 2: 600}
    assert placed(dies, "-c", "0", "--mem", "M3") == {3: 1200}


def test_the_audit_tells_remote_from_local(guest):
    remote = audited(guest, "-c", "0", "--mem", "M3")
    assert remote["nodes"][3]["pages"] >= 4000 and not remote["nodes"][3]["local"]
    assert "remote-memory" in warnings(remote)
    assert warnings(audited(guest, "-c", "12", "-m")) == {}


def cached_mib(guest):
    text = guest.read("/sys/devices/system/node/node2/meminfo")
    return sum(map(int, re.findall(r"ctive\(file\): *(\d+)", text))) // 1024


def oom_kills(guest):
    return re.search(r"oom_kill (\d+)", guest.read("/proc/vmstat"))[1]


def cache_a_file(guest, prefix):
    """Gives the MiB that are cached then. The guest caches only the files of the install."""
    with tempfile.NamedTemporaryFile(dir=prefix) as file:
        file.truncate(120 << 20)
        guest.run(f"pin -c M2:0 -m cat {file.name} >/dev/null", status=0)
    return cached_mib(guest)


def test_likwid_memsweeper_sweeps_the_domains_that_are_named(guest, prefix):
    before = cache_a_file(guest, prefix)
    outcome = likwid(guest, "memsweeper", "-c", 2, root=False, status=0)
    assert re.findall(r"Sweeping domain (\d)", outcome.stdout) == ["2"]
    assert before >= 100 and cached_mib(guest) < before / 2


def test_the_sweep_pushes_out_files_within_limits(guest, prefix):
    before, kills = cache_a_file(guest, prefix), oom_kills(guest)
    assert before >= 100

    limited = guest.run("""set -e; group=/sys/fs/cgroup/sweep
        echo +memory >/sys/fs/cgroup/cgroup.subtree_control
        mkdir $group; echo 100M >$group/memory.max
        sh -c "echo 0 >$group/cgroup.procs; pin -c M2:0 -S true; cat $group/memory.events"
        rmdir $group""", status=0)
    assert "memory limit" in limited.stderr and "max 0\n" in limited.stdout

    assert guest.pin("-c", "M2:0", "-S", "true", root=False, status=0).stderr == ""
    assert cached_mib(guest) < before / 2
    assert oom_kills(guest) == kills
