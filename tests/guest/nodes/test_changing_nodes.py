"""A monitor under a kernel whose CPUs really go offline, and on a PMU that is really scarce."""

import pytest

ONLINE = "/sys/devices/system/cpu/cpu3/online"
# `ticks` lasts until three more intervals are in the log.
HELP = """
tell() { echo "$*" >/tmp/control; read -r _ </tmp/answers; }
count() { grep -c Wall /tmp/log.csv; }
ticks() { enough=$(($(count) + 3)); while [ $(count) -lt $enough ]; do sleep 0.1; done; }
"""


def monitor(guest, script, *arguments):
    guest.run("rm -f /tmp/control /tmp/answers; mkfifo /tmp/control /tmp/answers", status=0)
    guest.measure(*arguments, "-t", "200ms", "--control", "/tmp/control,/tmp/answers",
                  "-o", "/tmp/log.csv", "sh", "-c", HELP + script, status=0)
    return guest.run("cat /tmp/log.csv", status=0).csv


def intervals(report, name, scope):
    return [row for row in report.select(name=name, scope=scope) if row["time"]]


@pytest.mark.parametrize("events", ["page-faults", "page-faults,cpu-clock,user_time"])
def test_a_cpu_is_counted_again_when_it_comes_back(guest, events):
    with guest.setting(ONLINE, 1), guest.cpuset("0-15") as job:
        touch = f"taskset -c 3 {guest.program('touch')}"
        script = f"{touch} 3000; ticks; echo 0 >{ONLINE}; ticks; echo 1 >{ONLINE}; ticks; "
        report = monitor(job, f"{script} {touch} 5000; ticks", "--system", "-c", "2-3",
                         "--cgroup", f"{guest.prefix.parent.name}-*", "-g", events)
    notes = [row["note"] for row in intervals(report, "page-faults", "cpu3")]
    assert list(dict.fromkeys(notes)) == ["", "a CPU went offline", "the CPU is offline",
                                          "a CPU came online"] and notes[-1] == ""
    for row in intervals(report, "page-faults", "cpu3"):
        if row["note"] == "the CPU is offline":
            assert row["value"] == ""
            assert report.status("page-faults", time=row["time"]) == "measured"
    [cgroup] = {scope for scope in report.scopes("page-faults") if scope.startswith("/")}
    for scope in "cpu3", cgroup:
        assert report.status("page-faults", scope, time="") == "partial"
        assert report.value("page-faults", scope, time="") >= 8000
    assert report.status("page-faults", "cpu2", time="") == "measured"


def test_a_cpu_that_was_offline_at_the_start_joins(guest):
    with guest.offline(3):
        script = f"ticks; echo 1 >{ONLINE}; ticks; taskset -c 3 {guest.program('touch')} 50000"
        report = monitor(guest, script, "--system", "-g", "page-faults,user_time")
    for name in "page-faults", "user_time":
        assert intervals(report, name, "total")[0]["status"] == "measured"
    assert report.value("page-faults", time="") >= 50000


def test_a_users_measurement_gets_all_the_counters_that_the_monitor_yields(arm_guest):
    pmu = arm_guest.run("cd /sys/bus/event_source/devices; echo armv8*", cwd="/").stdout.strip()
    events = ",".join(f"{pmu}/event=0x8,name=i{n}/" for n in range(5))
    user = f"measure -O -g {events} -o /tmp/$1.csv {arm_guest.program('loop')} 50000000"
    script = f"user() {{ {user}; }}; user shared; tell yield 7; user alone; tell reclaim 7; ticks"
    report = monitor(arm_guest, script, "--system", "-g", events)
    assert arm_guest.run("cat /tmp/shared.csv").csv.status("i0") != "measured"
    assert arm_guest.run("cat /tmp/alone.csv").csv.status("i0") == "measured"
    rows = intervals(report, "i0", "total")
    assert any("given up" in row["note"] for row in rows)
    assert rows[-1]["status"] == "measured" and int(rows[-1]["value"]) > 0
