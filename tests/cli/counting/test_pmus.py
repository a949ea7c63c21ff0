"""What the kernel refuses, on the stand-in PMU."""

import errno
import os

import pytest

pytestmark = pytest.mark.usefixtures("perf_events")


def verdicts(system):
    return {check["check"]: check for check in system.measure("--doctor", "--json").json["checks"]}


def test_without_a_pmu_every_group_reports_the_basics(host, program):
    laptop = host.standin("icelake", without=["*"])
    outcome = laptop.measure("-O", "-C", "N:0", "-g", "MEM", program("touch"), 1000, status=0)
    report = outcome.csv
    assert report.value("Runtime [s]") > 0 and report.value("task-clock") > 0
    assert report.value("page-faults") >= 1000 and report.status("context-switches") == "measured"
    assert report.status("Memory bandwidth [MBytes/s]") == report.status("CPI") == "unsupported"
    assert "PMU" in verdicts(laptop)["core-counters"]["cause"]


@pytest.mark.parametrize("group", ["MEM", "SUMMARY"])
def test_without_a_pmu_the_report_is_one_table(host, program, cpus, group):
    laptop = host.standin("icelake", without=["*"])
    text = laptop.measure("-C", "N:0-1", "-g", group, program("touch"), 1000, status=0).stderr
    labels = [line.split("  ")[0] for line in text.split("\n\nMetric")[1].splitlines()[1:6]]
    assert labels == ["Runtime [s]", "CPU time [s]", "CPUs used", "Page faults", "Context switches"]
    assert "Event" not in text and max(map(len, text.splitlines())) <= 80


def test_a_batch_that_the_kernel_finds_too_large_is_split(host, program):
    node = host.standin("icelake", faults={"cpu": range(0x1d0, 0x1d7)})
    rules = node.files.folder / "rules"
    rules.write_text(rules.read_text().replace("cpu 4 pmu 8", "cpu 4 pmu 2"))
    events = [f"r{code:x}" for code in range(0x1d0, 0x1d7)]
    report = node.measure("-O", "-g", ",".join(events), program("touch"), 1000, status=0).csv
    assert node.opens(pmu="cpu", errno=errno.EINVAL)
    assert all(1000 <= report.value(event) < 1400 for event in events)


def test_a_batch_that_opens_and_never_runs_is_split(host, program):
    node = host.standin("icelake", faults={"cpu": range(0x1c0, 0x1c6)})
    with open(node.files.folder / "rules", "a") as rules:
        rules.write("cpu 4 held 4 0\n")
    events = [f"r{code:x}" for code in range(0x1c0, 0x1c6)]
    report = node.measure("-O", "-g", ",".join(events), program("touch"), 1000, status=0).csv
    assert not node.opens(pmu="cpu", errno=errno.EINVAL)
    members = node.opens(pmu="cpu", inherit=1)
    assert [call["leader"] < 0 for call in members] == [True, False, False, False, True, False]
    assert all(1000 <= report.value(event) < 1400 for event in events)


def test_a_unit_of_libpfm4_means_all_boxes_unless_one_is_named(host):
    node = host.standin("skylake")

    # libpfm4 looks for a unit in /sys/devices, where the stand-in has none.
    script = ("mkdir -p real && mount --rbind /sys/devices real && "
              "mount -t tmpfs none /sys/devices && ln -s $PWD/real/system /sys/devices && "
              'mkdir /sys/devices/uncore_imc_0 && measure --explain --json -g "$0"')

    def boxes(name):
        plan = node.run(["unshare", "-rm", "sh", "-c", script, name], status=0,
                        env={"LIBPFM_FORCE_PMU": "skx_unc_imc0"}).json
        return {(batch["pmu"], int(batch["counters"][0]["config"], 16))
                for batch in plan["groups"][0]["batches"]}
    assert boxes("UNC_M_PRE_COUNT:RD") == {("uncore_imc_0", 0x402), ("uncore_imc_1", 0x402)}
    assert boxes("skx_unc_imc0::UNC_M_PRE_COUNT:RD") == {("uncore_imc_0", 0x402)}


def test_top_down_counters_are_read_during_the_run(host):
    if not os.path.exists("/proc/self/io"):
        pytest.skip("needs the kernel's I/O accounting")
    await_a_read = ('reads() { grep syscr /proc/$PPID/io; }; sleep 0.5; before=$(reads); '
                    'while [ "$(reads)" = "$before" ]; do sleep 0.1; done')
    node = host.standin("icelake")
    node.measure("-g", "TMA", "sh", "-c", await_a_read, status=0)
    assert node.opens(config=0x8000, errno=0)


def test_a_pmu_that_is_taken_gives_no_number(host):
    node = host.standin("icelake", errors={"cpu": errno.EBUSY})
    row = node.measure("-O", "-g", "CPI", "true", status=0).csv.row("CPI")
    assert (row["status"], row["value"]) == ("not-counted", "") and "another program" in row["note"]


def test_the_doctor_knows_a_healthy_node_and_one_without_its_uncore(host, cpu_wide_events):
    healthy = verdicts(host.standin("icelake"))
    for check in ["core-counters", "cpu-events", "memory-traffic", "energy"]:
        assert healthy[check]["verdict"] == "yes"
    lacking = verdicts(host.standin("zen3", without=["amd_df"]))["memory-traffic"]
    assert lacking["verdict"] == "no" and "modprobe" in lacking["remedy"]
    assert verdicts(host.standin("unknown"))["cpu-events"]["verdict"] == "limited"


@pytest.mark.parametrize("on, verdict", [(0, "yes"), (1, "limited")])
def test_the_doctor_finds_the_watchdog(host, on, verdict):
    script = ("mount -t tmpfs none /proc/sys/kernel && cd /proc/sys/kernel && "
              f"echo 2 >perf_event_paranoid && echo {on} >nmi_watchdog && measure --doctor --json")
    checks = host.standin("icelake").run(["unshare", "-rm", "sh", "-c", script], status=0).json
    finding, = (check for check in checks["checks"] if check["check"] == "all-counters")
    assert finding["verdict"] == verdict
    assert ("nmi_watchdog=0" in (finding["remedy"] or "")) == bool(on)


@pytest.mark.parametrize("missing", [[], ["*"]])
def test_the_doctor_fits_one_screen(host, missing):
    node = host.standin("icelake", without=missing)
    lines = node.run("ulimit -n 24; measure --doctor", status=0).stdout.splitlines()
    assert max(map(len, lines)) <= 80 and len(lines) <= 30
    assert "hard limit on open files is 24" in " ".join(lines)
