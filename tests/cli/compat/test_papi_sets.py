"""PAPI's event sets among handlers, forks and moves between CPUs."""

import pytest

ENOMEM, ECLOST = -2, -5
INSTRUCTIONS = 0xc0

pytestmark = pytest.mark.usefixtures("perf_events", "uninstrumented")


def tool(system, way, event="page-faults"):
    outcome = system.run([system.program("papi/tool"), way, event], status=0)
    return [int(word) for word in outcome.stdout.split()]


def test_a_handler_that_reads_takes_nothing_from_a_sum(host):
    failure, total, by_handler = tool(host, "accumulating")
    assert failure == 0 and 20000 <= total < 20100 and 0 < by_handler <= total


def test_a_handler_that_resets_gets_no_extra_calls(host):
    assert tool(host, "resetting") == [0, 50, 50]


def test_a_handler_may_restart_its_set(host):
    assert tool(host, "restarting")[:2] == [0, 10]


def test_sets_are_made_until_memory_runs_out_and_a_handle_is_used_again(host):
    command = ["prlimit", f"--as={100 << 20}", host.program("papi/tool"), "hoarding", "page-faults"]
    failure, sets, handle = map(int, host.run(command, status=0).stdout.split())
    assert (failure, handle) == (ENOMEM, 7) and 100 < sets <= 65536


def test_multiplexing_excuses_no_lost_counter(host):
    assert tool(host, "closing")[0] == ECLOST


@pytest.mark.parametrize("event", ["page-faults", "PAPI_LST_INS"])
def test_what_a_handler_may_call_allocates_nothing(host, event):
    outcome = host.standin("icelake").run([host.program("papi/allocations"), event], status=0)
    adding, counting, lost, result = map(int, outcome.stdout.split())
    assert adding > 0 and (counting, lost, result) == (0, 0, ECLOST)
    assert "closed the counters' descriptors" in outcome.stderr


def test_an_event_without_a_turn_is_lost_once_one_could_have_passed(host, cpus):
    if not {0, 1} <= set(cpus):
        pytest.skip("optional: needs CPUs 0 and 1")
    outcome = host.standin("icelake", turn_on=1).run(
        [host.program("papi/tool"), "waiting", "PAPI_TOT_INS"], status=0)
    failure, at_once, later = map(int, outcome.stdout.split())
    assert (failure, later) == (0, ECLOST)
    # A busy host may take a millisecond even for the first reading.
    assert at_once == (0 if "reads as 0" in outcome.stderr else ECLOST)


def test_an_inherited_preset_has_the_childs_work(host):
    node = host.standin("icelake", faults={"cpu": [INSTRUCTIONS]})
    failure, instructions, _ = tool(node, "inheriting", "PAPI_TOT_INS")
    assert failure == 0 and 1000 <= instructions < 1300


def test_time_on_other_cpus_is_no_loss_to_a_set_of_one(host, cpus):
    if not {0, 1} <= set(cpus):
        pytest.skip("optional: needs CPUs 0 and 1")
    node = host.standin("icelake", faults={"cpu": [INSTRUCTIONS]})
    failure, elsewhere, there = tool(node, "moving", "PAPI_TOT_INS")
    assert (failure, elsewhere) == (0, 0) and 1000 <= there < 1100


def test_a_child_finds_no_lock_taken(host):
    assert tool(host, "forking")[:2] == [0, 10]
