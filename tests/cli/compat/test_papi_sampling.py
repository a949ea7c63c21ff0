"""PAPI_overflow and PAPI_profil. tests/guest/compat has them on a PMU, and beside Debian's."""

from collections import namedtuple

import pytest

EINVAL, ENOTRUN = -1, -9
Sampled = namedtuple("Sampled", "failure value overflows in_program")

# ThreadSanitizer holds signals back, and the others' work shows in the counts.
pytestmark = pytest.mark.usefixtures("perf_events", "uninstrumented")


def sample(system, *arguments):
    outcome = system.run([system.program("papi/overflow"), *arguments], status=0)
    return [Sampled(*map(int, line.split())) for line in outcome.stdout.splitlines()]


@pytest.mark.parametrize("way", ["counter", "reading", "working"])
def test_each_thread_gets_one_call_for_each_threshold(host, way):
    threads = sample(host, "touch", 5000, 4, 100, way, "page-faults")
    assert len(threads) == 4
    for each in threads:
        assert each.failure == 0 and 5000 <= each.value < 5100
        assert each.overflows == 50 and each.in_program >= 49


def test_polling_makes_up_for_the_thresholds_between_its_ticks(host):
    (polled,) = sample(host, "touch", 5000, 1, 100, "polled", "page-faults")
    assert (polled.failure, polled.value // 100, polled.overflows) == (0, 50, 50)


def test_a_handler_may_stop_its_set(host):
    (stopped,) = sample(host, "touch", 5000, 1, 100, "stopping", "page-faults")
    assert stopped[:3] == (ENOTRUN, 300, 3)


def test_the_kernel_goes_on_sending_signals(host):
    (many,) = sample(host, "touch", 20000, 1, 5, "counter", "page-faults")
    assert many.failure == 0 and many.value >= 20000 and many.overflows == many.value // 5


def test_blocked_signals_do_not_flood_the_thread(host, program):
    outcome = host.run(["prlimit", "--sigpending=4000", program("papi/overflow"), "touch", 30000, 1,
                        5, "blocked", "page-faults"], status=0)
    assert outcome.stdout.split()[2] == "1024" and "is partial" in outcome.stderr


def test_a_derived_preset_can_only_be_polled(host):
    node = host.standin("icelake", faults={"cpu": [0x10c7]})
    assert sample(node, "touch", 1000, 1, 100, "counter", "PAPI_DP_OPS")[0].failure == EINVAL
    (polled,) = sample(node, "touch", 1000, 1, 100, "polled", "PAPI_DP_OPS")
    assert polled.failure == 0 and polled.overflows == polled.value // 100 >= 40


def test_profiles_and_rates_add_up(host, cpus, cpu_wide_events):
    if not {0, 1} <= set(cpus):
        pytest.skip("optional: needs CPUs 0 and 1")
    node = host.standin("icelake", faults={"cpu": [0xc0, 0x3c]})
    lines = node.run([host.program("papi/interface")], status=0).stdout.splitlines()
    assert {"sum: 30", "rest: 20", "10 hundred instructions, 1.0 a cycle, 1",
            "20 hundred events, 20 hundred cycles, 1.0"} <= set(lines)


@pytest.mark.parametrize("more", [[], ["minor-faults"], ["user_time"]])
def test_a_profilers_timer_may_read_a_set_at_any_moment(host, program, more):
    outcome = host.run([program("papi/interrupted"), 20000, "page-faults", *more], status=0)
    signals, faults, has_mistakes = map(int, outcome.stdout.split())
    assert signals > 100 and not has_mistakes and 20000 <= faults < 20100
