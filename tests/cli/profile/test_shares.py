"""Functions whose shares are known get them, to within the error that is stated."""

import errno
import json
import subprocess
from pathlib import Path

import pytest

from lab import profiles
from lab.profiles import SURELY, Profile, take

FAULTS = ["-g", "page-faults"]


@pytest.mark.parametrize("loop", [40, *profiles.periods("FAULT")])
def test_faults_go_to_their_functions_also_if_the_loop_is_as_long_as_a_period(host, hot, loop):
    rounds, few = 400, 10
    profile = take(host, "-C", "N:0", *FAULTS, hot, "faults", rounds, few, loop - few, root=False)
    for name, pages in ("few", few), ("many", loop - few), ("think", 0):
        faults = profile.of(name, "page-faults")
        assert faults.status == "sampled" and faults.covers(rounds * pages)
        assert loop != 40 or faults.error < 0.1 * rounds * loop
    assert profile.total("page-faults")["status"] == "measured"
    assert 0 < profile.total("page-faults")["value"] - rounds * loop < 1000


@pytest.mark.parametrize("turn, loop", [
    (100_000, 200_000), (25_000, 100_000), *((n // 4, n) for n in profiles.periods("TIME"))])
def test_time_goes_to_functions_that_take_turns_also_in_step_with_a_timer(host, hot, turn, loop):
    done = host.measure("--profile", "-o", "p.json", *FAULTS, hot, "turns", 400, turn, loop,
                        status=0)
    first, second = (Profile("p.json").of(name) for name in ("first", "second"))
    assert first.covers(float(done.stdout) * (first.value + second.value), SURELY)
    assert loop > 200_000 or first.error < 0.25 * (first.value + second.value)


def test_the_kernels_time_stands_apart_and_all_adds_up(host, hot):
    profile = take(host, *FAULTS, "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=100")
    times, total = profile.times(), profile.total("task-clock")["value"] / 1e6
    assert sum(times.values()) == pytest.approx(total, rel=0.02, abs=3)
    assert sum(profile.times("library").values()) == pytest.approx(sum(times.values()))
    assert times["[kernel]"] > 0 and times["[kernel]"] + times["[unsampled]"] > 0.8 * total


def test_lost_samples_are_shown_and_not_spread(host, hot):
    # With stacks, the ring holds at most 128 ms.
    profile = take(host, "--stacks", "-C", "N:0", *FAULTS, hot, "unwatched", 400)
    assert profile.times()["leaf"] < 200 < profile.times()["[lost]"]
    assert profile.of("leaf").status == "partial" and "samples-lost" in profile.notices


def test_too_few_samples_give_no_ratio(host, hot):
    Path("groups").mkdir()
    Path("groups/RATE.txt").write_text(
        "SHORT Faults a second\nMETRICS\nFaults = page_faults\nRate = page_faults / time\n")
    report = host.measure("--profile", "-O", "-g", "groups/RATE.txt", hot, "faults", 50, 10, 30,
                          status=0).csv
    assert report.status("Faults", region="function:few") == "sampled"
    rate = report.row("Rate", region="function:few")
    assert (rate["status"], rate["value"]) == ("undefined", "") and "few samples" in rate["note"]
    assert "95% confidence" in report.row("Faults", region="function:few")["note"]
    assert not report.select(name="Calls")


def test_each_thread_has_a_row_and_rates_are_over_the_longest(host, hot):
    section = take(host, *FAULTS, hot, "leaf", 60, 3).sections["function:leaf"]
    assert [row["scope"] for row in section["rows"]] == ["thread0", "thread1", "thread2"]
    assert section["seconds"] == max(row["seconds"] for row in section["rows"]) > 0.02
    assert section["seconds_error"] > min(row["seconds_error"] for row in section["rows"]
                                          if row["seconds"] == section["seconds"])


def test_children_that_follow_one_another_add_up_and_share_rows(host, hot):
    section = take(host, *FAULTS, hot, "forks", 3, 140).sections["function:leaf"]
    assert len(section["rows"]) <= 128 and section["rows"][-1]["scope"] == "later0"
    assert section["seconds"] == pytest.approx(sum(row["seconds"] for row in section["rows"]))


def test_many_short_processes_make_the_functions_partial(host, hot):
    # Each is sampled at the same few faults, and hardly by the timers.
    profile = take(host, *FAULTS, "sh", "-c", f"for i in $(seq 40); do {hot} faults 1 1 1; done")
    assert profile.of(profile.hottest(), "page-faults").status == "partial"
    assert profile.total("page-faults")["status"] == "measured"


def test_a_running_process_is_profiled_with_its_new_threads(host, hot):
    with host.start([hot, "told", 60, 2], stdin=subprocess.PIPE) as process:
        command = ["measure", "-V", "--profile", "-o", "p.json", *FAULTS, "--control", "c,a",
                   "--paused", "--pid", process.pid]
        host.run("mkfifo c a", status=0)
        with host.start(command, stderr=subprocess.DEVNULL) as tool:
            assert host.run("echo on >c; head -1 a").stdout == "ack\n"
            process.communicate(b"\n")
    assert tool.returncode == 0
    rows = Profile("p.json").sections["function:leaf"]["rows"]
    assert len(rows) == 2 and rows[0]["scope"] == f"thread{process.pid}"


def test_nothing_is_sampled_in_a_pause(host, hot):
    host.run("mkfifo c a", status=0)
    script = f"{hot} rounds 1 0 100000000; echo on >c; read x <a; {hot} leaf 50"
    times = take(host, *FAULTS, "--paused", "--control", "c,a", "sh", "-c", script).times()
    assert "leaf" in times and "second" not in times


def test_each_marked_region_lists_its_own_functions(host, program, profiler):
    profile = take(host, "-m", *FAULTS, program("profile/marked"), 60)
    within = {name for name, section in profile.sections.items()
              if "_work" in (name or "") and "parent" in section}
    assert within == {"function:setup_work@outer", "function:shared_work@outer",
                      "function:shared_work@inner"}
    assert "unmarked_work" in profile.times()
    assert "Functions in region inner" in host.measure("--report", "profile.json").stdout


def test_hardware_events_are_sampled_by_the_counters_of_the_totals(host, hot):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    node.measure("-C", "N:0", "-g", "FLOPS_DP", "true", status=0)
    counting = len(node.opens(pmu="cpu", inherit=1))
    profile = take(node, "-C", "N:0", "-g", "FLOPS_DP", hot, "faults", 600, 10, 30)
    assert len(node.opens(pmu="cpu", inherit=1)) == counting > 0
    total = profile.sections[None]["total"]["metrics"]
    assert total["DP [MFLOP/s]"]["status"] == "measured"
    assert profile.sections["function:think"]["total"]["metrics"]["DP [MFLOP/s]"]["value"] == 0
    counts = profile.sections["function:many"]["total"]["events"]
    assert any(count["status"] == "sampled" and count["value"] > 1000
               for name, count in counts.items() if name != "task-clock")


def test_a_shared_unit_has_no_value_by_function(host, hot, cpu_wide_events):
    report = host.standin("icelake").measure("--profile", "-O", "-g", "MEM", hot, "leaf", 30).csv
    row = report.row("Memory data volume [GBytes]", region="function:leaf")
    assert row["status"] == "unsupported" and "which function" in row["note"]


def test_a_refusal_is_told_before_the_run(host, program, profiler):
    refused = [program("counting/filtered"), errno.EPERM, "measure", "--profile"]
    done = host.run([*refused, "-o", "p.json", "sh", "-c", "echo started >&2"], status=0)
    assert done.stderr.index("cannot take a profile") < done.stderr.index("started")
    run = json.loads(Path("p.json").read_text())["runs"][0]
    assert "profile" not in run and len(run["sections"]) == 1
    assert "started" not in host.run([*refused, "--strict", *FAULTS, "echo", "started"],
                                     status=125).stdout


@pytest.mark.parametrize("words, message", [
    (["--profile", "-S", "1ms"], "needs a program"),
    (["--profile", "--system", "true"], "--system"),
    (["--profile", "-o", "x.folded", "true"], "--stacks")])
def test_what_cannot_be_profiled_is_refused(measure, profiler, words, message):
    assert message in measure(*words, status=125).stderr


def test_libdw_is_loaded_only_for_a_profile(measure, profiler):
    maps = ["sh", "-c", "cat /proc/$PPID/maps"]
    assert "libdw" not in measure(*maps, status=0).stdout
    assert "libdw" in measure("--profile", *maps, status=0).stdout
