"""The stand-in PMU refuses what the kernel's drivers do; else tests on it would prove little."""

from errno import EACCES, EINVAL, ENOENT
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("perf_events")
PAGES = 500
WATCHDOG = "/proc/sys/kernel/nmi_watchdog"


def probe(node, *events, pid=0, cpu=-1, exclude_kernel=1, **options):
    """Events are (PMU or type, config). Gives each one's count, or minus its errno."""
    def type_of(pmu):
        return pmu if isinstance(pmu, int) else int((node.devices / pmu / "type").read_text())

    words = [f"{type_of(pmu)}:{config}" for pmu, config in events]
    outcome = node.run([node.program("lab/probe"), PAGES, pid, cpu, exclude_kernel, *words],
                       status=0, **options)
    return [int(line) for line in outcome.stdout.split()]


def core(*codes):
    return [("cpu", code) for code in codes]


@pytest.mark.parametrize("root", [True, False])
def test_only_the_chosen_events_count(host, root):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    raw, generic, other = probe(node, ("cpu", 0xc0), (0, 1), ("cpu", 0xc4), root=root)
    assert PAGES <= raw == generic < PAGES + 10 and other == 0
    assert [call["config"] for call in node.opens(pmu="cpu", errno=0)] == [0xc0, 1, 0xc4]


def test_the_cpu_and_its_pmus_replace_the_machines_own(host):
    node = host.standin("zen5", without=["amd_umc_*"])
    assert "cpu family\t: 26\nmodel\t\t: 2\n" in node.read("/proc/cpuinfo")
    assert node.run(["ls", "/sys/bus/event_source/devices"]).stdout.split() == [
        "amd_df", "amd_l3", "cpu", "power", "software"]


def test_the_watchdog_is_the_stand_ins_and_not_the_hosts(host):
    if not Path(WATCHDOG).exists():
        pytest.skip("optional: this kernel has no NMI watchdog")
    node = host.standin("icelake")
    assert node.read(WATCHDOG) == "0\n"
    (node.files.folder / "nmi_watchdog").write_text("1\n")
    assert node.measure("--explain", "--json", status=0).json["cpu"]["nmi_watchdog"]


@pytest.mark.parametrize("model, events", [
    ("skylake", core(0xc0, 0x3c, 0x300, 0x1c7, 0x4c7, 0x10c7, 0x40c7, 0xc4)),
    ("icelake", core(0x151, 0x1ff1, 0x40f0, 0x1f2, 0xc4, 0x2f2)),
    ("zen5", core(0x76, 0xc0, 0x8f03, 0xaf03, 0xc2)),
    ("icelake", core(0x3c, 0x400, 0x8000)),
    ("hybrid", [("cpu_core", 0xc0), ("cpu_atom", 0xc0)]),
])
def test_the_last_event_does_not_fit_the_group(host, cpus, model, events):
    assert probe(host.standin(model), *events) == [0] * (len(events) - 1) + [-EINVAL]


def test_slots_lead_top_down_events(host):
    assert probe(host.standin("sapphire"), *core(0x400, 0x8000, 0x8300)) == [0, 0, 0]


def test_events_that_do_not_exist_or_are_refused(host):
    assert probe(host.standin("zen3"), (0, 9), (99, 0)) == [-ENOENT, -ENOENT]
    assert probe(host.standin("zen3", errors={"cpu": EACCES}), (0, 0)) == [-EACCES]


def test_a_shared_unit_takes_no_task_and_no_exclude_bit(host, cpu_wide_events):
    node = host.standin("icelake")
    read = ("uncore_imc_0", 0xf04)
    assert probe(node, read, pid=-1, cpu=0, exclude_kernel=0) == [0]
    assert probe(node, read, pid=-1, cpu=0, exclude_kernel=1) == [-EINVAL]
    assert probe(node, read, pid=0, cpu=0, exclude_kernel=0) == [-EINVAL]
