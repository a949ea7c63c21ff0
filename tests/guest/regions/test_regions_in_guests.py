"""Regions where the host cannot show them: two sockets, refused perf_event, a real PMU driver."""

import pytest

from cli.regions.marked import Faults, calls, faults, marked, per_thread

READS = "uncore_imc/event=0x04,umask=0x0f,name=reads/"
CONTROLLERS, PAIRS, WATCHED_PAIRS, ROUNDS = 2, 2000, 200, 100000
# Instructions with four events: of a pair, and of the markers within a region on any path.
BUDGET, SLACK = 250, 400
FOUR_EVENTS = "instructions,cycles,r1b,r1d"


@pytest.fixture
def node(guest):
    return guest.standin("icelake", faults={"uncore_imc_*": [0xf04]}, owners=[0, 8])


def reads(report, region, scope="total"):
    return report.value("reads", scope, region=region)


def test_a_unit_counts_once_however_many_threads_are_inside(node):
    report = marked(node, "threaded timing 4 500", "-C", "0", groups=[READS]).csv
    for region in "together", "in turn":
        assert reads(report, region, "S0") == Faults(CONTROLLERS * 2000, 200)
    assert reads(report, "") >= reads(report, "together") + reads(report, "in turn")


def test_a_region_has_the_units_of_its_threads(node):
    report = marked(node, "serial plain 700", "-C", "8,0", groups=[READS]).csv
    assert "S0" in report.scopes("reads", region="")
    report = node.measure("-m", "-O", "-c", "0,8", "-g", READS, "taskset", "-c", 8,
                          node.program("regions/serial"), "plain", 700, status=0).csv
    assert "S0" not in report.scopes("reads", region="work")
    assert reads(report, "work", "S1") == Faults(CONTROLLERS * 700, 20)


def test_units_take_turns_with_their_groups_and_survive_a_kill(node):
    report = marked(node, "serial switch", "-C", "0", groups=["page-faults", READS]).csv
    assert reads(report, "across") == Faults(CONTROLLERS * 2000, 40)
    report = marked(node, "serial end 0 9", "-C", "0", groups=[READS], status=137).csv
    assert reads(report, "finished") == Faults(CONTROLLERS * 100, 20)


def test_a_program_counts_memory_traffic_by_itself(node):
    report = node.run(["taskset", "-c", 0, node.program("regions/standalone"), "write", "MEM", 1,
                       "S0:0"], status=0).csv
    assert report.value("Memory read data volume [GBytes]", region="work") == pytest.approx(
        CONTROLLERS * 300 * 64e-9, rel=0.05)


def test_without_perf_event_getrusage_counts(guest):
    with guest.sysctl("kernel.perf_event_paranoid", 3):
        report = marked(guest, "threaded pthreads 3 100", groups=["FLOPS_DP"], root=False).csv
        pool = marked(guest, "threaded new-pool 3 1000", root=False).csv
        split = marked(guest, "serial switch", groups=["page-faults", "minor-faults"],
                       root=False).csv
    assert per_thread(report, "page-faults", "work") == [Faults(300, 3)] * 3
    assert calls(report, "work") == 9 and report.value("Runtime [s]", region="work") > 0
    assert report.value("DP [MFLOP/s]", region="work") is None
    assert faults(pool, "library") == Faults(3000, 60)
    assert split.value("minor-faults", region="across") == Faults(2000, 20)


def instructions(report, region):
    row = report.row("instructions", region=region)
    assert row["status"] == "measured"
    return int(row["value"])


@pytest.mark.parametrize("events, budget, slack", [
    ("instructions,cycles", 220, SLACK), ("instructions,cycles,r1b", 240, SLACK),
    (FOUR_EVENTS, BUDGET, SLACK), (f"{FOUR_EVENTS},r21,r22,r23", 480, 600)])
def test_on_arm_a_pair_is_cheap_exact_and_makes_no_system_call(arm_guest, events, budget, slack):
    """After a context switch within the loop, the last marker reads each event's page again."""
    with arm_guest.sysctl("kernel.perf_user_access", 1):
        report = marked(arm_guest, f"counted sealed {ROUNDS}", groups=[events]).csv
    pairs = [instructions(report, region) / PAIRS for region in ("early", "late")]
    print("instructions a pair:", pairs, "around a loop:", instructions(report, "loop"))
    assert max(pairs) <= budget
    assert 2 * ROUNDS <= instructions(report, "loop") <= 2 * ROUNDS + slack


def test_on_arm_the_system_call_stands_in_where_user_access_is_off(arm_guest):
    with arm_guest.sysctl("kernel.perf_user_access", 0):
        report = marked(arm_guest, f"counted open {ROUNDS}", groups=[FOUR_EVENTS]).csv
        marked(arm_guest, f"counted sealed {ROUNDS}", groups=[FOUR_EVENTS], status=128 + 31)
    assert 2 * ROUNDS <= instructions(report, "loop") <= 2 * ROUNDS + SLACK


def test_on_arm_a_whole_process_region_does_not_multiplex_a_full_pmu(arm_guest):
    full, rounds = f"{FOUR_EVENTS},r21,r22,r23", 50 * ROUNDS
    with arm_guest.sysctl("kernel.perf_user_access", 1):
        report = marked(arm_guest, f"counted pool {rounds}", groups=[full]).csv
    assert instructions(report, "pool") == pytest.approx(3 * 2 * rounds, rel=0.01)
    assert instructions(report, "loop") == pytest.approx(2 * rounds, rel=0.01)


def test_on_arm_a_group_with_cpu_time_needs_no_system_call_either(arm_guest):
    with arm_guest.sysctl("kernel.perf_user_access", 1):
        report = marked(arm_guest, f"counted sealed {50 * ROUNDS}", groups=["BASIC"]).csv
    seconds = report.value("Runtime [s]", region="loop")
    assert 0 < 1e-9 * report.value("task-clock", region="loop") <= 1.01 * seconds
    assert report.status("Clock [MHz]", region="loop") == "measured"


def counted_directly(system, words, events=FOUR_EVENTS):
    with system.sysctl("kernel.perf_user_access", 1):
        return marked(system, f"counted {words}", groups=[events]).csv


def test_on_arm_other_pairs_are_cheap_too(arm_guest):
    in_turn, watched = (counted_directly(arm_guest, scene) for scene in ("in-turn", "watched"))
    pairs = {region: instructions(in_turn, region) / PAIRS for region in ("in turn", "by text")}
    pairs |= {"early": instructions(watched, "early") / WATCHED_PAIRS,
              "late": instructions(watched, "late") / PAIRS}
    print("instructions a pair:", pairs)
    assert pairs["in turn"] <= BUDGET and pairs["late"] <= BUDGET
    assert pairs["by text"] <= 400 and pairs["early"] <= 400


@pytest.mark.parametrize("shape, scene, tries", [("arm64", "switched", 1),
                                                 ("arm64-smp", "moved", 3)])
def test_on_arm_calls_lose_nothing_when_the_thread_leaves_its_cpu(guests, shape, scene, tries):
    """With several CPUs, the emulator now and then adds the instructions of another."""
    rounds, count = 2000, 50
    reports = [[counted_directly(guests(shape), f"{scene} {n} {count}") for _ in range(tries)]
               for n in (rounds, 2 * rounds)]
    for region in "across", "between":
        short, long = (min(instructions(report, region) for report in alike) for alike in reports)
        assert 0 < short / count - 2 * rounds < 1000
        # The scheduler may send a few more markers the longer way.
        assert long - short == pytest.approx(2 * rounds * count, abs=10 * SLACK)


def test_on_arm_the_cpu_time_of_a_call_leaves_out_its_sleep(arm_guest):
    report = counted_directly(arm_guest, "switched 20000 50", f"{FOUR_EVENTS},task-clock")
    across, between = (1e-9 * report.value("task-clock", region=region)
                       for region in ("across", "between"))
    assert 0.9 * between < across < 0.25 * report.value("Runtime [s]", region="across")
    assert 0 < between <= 1.01 * report.value("Runtime [s]", region="between")


def test_on_arm_a_counter_that_goes_round_inside_calls_loses_nothing(arm_guest):
    """Its 32 bits are full after 2**31 events, as it starts halfway."""
    rounds, count = 10**7, 55
    report = counted_directly(arm_guest, f"undisturbed {rounds} {count}")
    for region in "across", "between":
        assert 0 < instructions(report, region) / count - 2 * rounds < SLACK


def test_on_arm_calls_of_a_group_that_takes_turns_are_scaled(arm_guest):
    rounds, count = 200000, 250
    report = counted_directly(arm_guest, f"crowded {rounds} {count}")
    for region in "across", "between":
        row = report.row("instructions", region=region)
        assert row["status"] == "scaled" and 0.3 < float(row["coverage"]) < 0.7
        assert int(row["value"]) == pytest.approx(2 * rounds * count, rel=0.02)


def test_on_arm_a_signal_may_put_a_marker_to_sleep_at_any_step(arm_guest):
    rounds, signals = 10, 500
    report = counted_directly(arm_guest, f"interrupted {rounds} {signals}")
    count = calls(report, "across")
    assert 0 < instructions(report, "across") - 2 * rounds * count < SLACK * (count + signals)


def test_on_arm_a_forked_child_reads_counters_of_its_own(arm_guest):
    rounds, count = 20000, 20
    report = counted_directly(arm_guest, f"forked {rounds} {count}")
    assert 0 < instructions(report, "between") / (3 * count) - 2 * rounds < SLACK
    assert instructions(report, "fork") < 2 * rounds * count


def test_on_arm_groups_of_different_sizes_take_over_from_each_other(arm_guest):
    rounds, count = 20000, 20
    with arm_guest.sysctl("kernel.perf_user_access", 1):
        report = marked(arm_guest, f"counted regrouped {rounds} {count}",
                        groups=["instructions,cycles", FOUR_EVENTS]).csv
    for group in "Custom", "Custom-2":
        counted = report.value("instructions", region="between", group=group)
        assert 0 < counted / (2 * count) - 2 * rounds < SLACK
