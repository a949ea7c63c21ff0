"""What a real core PMU counts of known work. A round of the loop is two instructions."""

import pytest

from cli.library.driver import MULTIPLEX, PROCESS, drive, totals
from lab.system import Wrapped

# More than any core has counters.
MANY = 14


def loop(machine, rounds):
    return [machine.program("loop"), rounds]


def on_one_cpu(machine):
    return Wrapped(machine, ["pin", "--set-only", "-c", "N:0"])


def names_for_instructions(machine):
    """Different names for one raw event, which therefore each take a counter."""
    code = {"x86_64": "c0", "aarch64": "8"}[machine.run("uname -m", status=0).stdout.strip()]
    return [f"r{'0' * zeros}{code}" for zeros in range(MANY)]


def test_verify_finds_no_wrong_count(machine, group):
    outcome = machine.measure("--verify", "--json", "-g", group)
    checks = outcome.json["checks"]
    failed = [check for check in checks if check["verdict"] == "failed"]
    assert outcome.status == int(bool(failed)), outcome
    # A memory controller also counts the traffic of others, which can only add to ours.
    assert [check for check in failed if group != "MEM" or check["error"] < 0] == []
    if not any(check["verdict"] in ("passed", "failed") for check in checks):
        assert group not in ("OS", "CPI"), checks
        pytest.skip(f"optional: this machine cannot count {group}")


@pytest.mark.parametrize("mode", [[], ["-C", "N:0"], ["-C", "N:0", "-t", "50ms"]], ids=str)
def test_a_known_loop_counts_as_under_perf_stat(machine, rounds, mode):
    def ours(rounds):
        report = on_one_cpu(machine).measure("-O", *mode, "-g", "instructions",
                                             *loop(machine, rounds), status=0).csv
        assert report.status("instructions", time="") == "measured"
        return report.value("instructions", time="")

    def perfs(rounds):
        """A hybrid CPU has a line for each kind of core, and a number on the one that ran."""
        text = on_one_cpu(machine).run(["perf", "stat", "-x,", "-e", "instructions:u",
                                        *loop(machine, rounds)], status=0).stderr
        counts = [line.split(",")[0] for line in text.splitlines() if "instructions" in line]
        return sum(int(count) for count in counts if count.isdigit())

    # The difference leaves out the start of the program.
    counted = ours(rounds) - ours(0)
    assert counted == pytest.approx(perfs(rounds) - perfs(0), rel=1e-3)
    assert counted == pytest.approx(2 * rounds, rel=1e-3)


def test_reads_from_user_space_agree_with_the_system_call(machine, rounds):
    allowed = machine.run("cat /sys/bus/event_source/devices/cpu/rdpmc "
                          "/proc/sys/kernel/perf_user_access").stdout
    if not any(map(int, allowed.split())):
        pytest.skip("optional: reads from user space are switched off, or the CPU is a hybrid")
    # Waiting for another thread makes the kernel take the counter away and give it back.
    work = f"loop {rounds // 2} thread done loop {rounds // 2}"
    # Once the descriptors are closed, only the mapped pages can tell a count.
    mapped = drive(on_one_cpu(machine), f"set 0 instructions start unplug reset {work} read")
    called = drive(on_one_cpu(machine),
                   f"monitor {PROCESS} instructions N: start {work} stop subtract 0 0")
    assert totals(mapped, "instructions") == pytest.approx(totals(called, "instructions"), rel=1e-3)
    assert totals(mapped, "instructions") == pytest.approx([2 * rounds], rel=1e-3)


# A scaled count assumes an even pace, which a core that others share keeps only roughly.
def test_a_run_scales_events_that_take_turns(machine, rounds):
    names = names_for_instructions(machine)
    report = on_one_cpu(machine).measure("-O", "-g", ",".join(names), *loop(machine, rounds),
                                         status=0).csv
    for row in map(report.row, names):
        assert row["status"] == "scaled" and 0 < float(row["coverage"]) < 1, row
        assert int(row["value"]) == pytest.approx(2 * rounds, rel=0.1), row


def test_an_event_set_scales_events_that_take_turns(machine, rounds):
    names = names_for_instructions(machine)
    seen = drive(on_one_cpu(machine), f"set {MULTIPLEX} {','.join(names)} start loop {rounds} read")
    for value in (seen.readings[0]["total"][name] for name in names):
        assert value.status == "scaled" and value.count == pytest.approx(2 * rounds, rel=0.1), value
