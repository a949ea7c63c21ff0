"""Profiles on the kernel's Arm PMU driver, and under each setting of perf_event_paranoid."""

import pytest

from lab import profiles
from lab.profiles import SURELY, take


@pytest.mark.parametrize("loops, rounds", [(1, 50_000_000), (2000, 25_000)],
                         ids=["once", "in-turns"])
def test_instructions_go_to_their_functions_and_the_total_stays_exact(arm_guest, loops, rounds):
    profile = take(arm_guest, "-g", "instructions,cycles", arm_guest.program("profile/hot"),
                   "rounds", loops, rounds, 3 * rounds)
    all_instructions = 8 * loops * rounds
    total = profile.total("instructions")
    assert total["status"] == "measured"
    assert total["value"] == pytest.approx(all_instructions, rel=0.002)
    for name, share in ("first", 0.25), ("second", 0.75):
        counted = profile.of(name, "instructions")
        assert counted.status == "sampled" and counted.error < 0.15 * all_instructions
        assert counted.covers(share * all_instructions, SURELY)


def test_a_profile_takes_no_counter_from_a_full_pmu(arm_guest):
    pmu = arm_guest.run("cd /sys/bus/event_source/devices; echo armv8*", cwd="/").stdout.strip()
    events = ",".join(f"{pmu}/event=0x8,name=i{n}/" for n in range(6))
    profile = take(arm_guest, "-g", events, arm_guest.program("profile/hot"), "rounds", 1, 0,
                   50_000_000)
    for n in range(6):
        assert profile.total(f"i{n}")["status"] == "measured"
        assert profile.of("second", f"i{n}").covers(100_000_000, SURELY)


def test_groups_that_take_turns_scale_their_functions(arm_guest):
    profile = take(arm_guest, "-T", "10ms", "-g", "instructions", "-g", "cycles",
                   arm_guest.program("profile/hot"), "rounds", 1, 0, 150_000_000)
    counted, rest = (profile.of(name, "instructions") for name in ["second", "[unsampled]"])
    assert counted.covers(300_000_000, SURELY)
    # Such short turns leave a varying part unsampled, so only the sum is sharp.
    assert counted.value + rest.value == pytest.approx(300_000_000, rel=0.1)
    assert counted.value > rest.value / 2


def test_stacks_are_followed_on_arm(arm_guest):
    arm_guest.measure("--stacks", "-g", "page-faults", "-o", "p.folded",
                      arm_guest.program("profile/hot"), "calls", 10, status=0)
    assert any(stack[0] == "_start" and stack[-7:-1] == ("main", *["recurse"] * 4, "leaf")
               for stack in profiles.folded("p.folded"))


def test_a_user_gets_a_profile_at_paranoid_2_and_the_remedy_at_3(guest):
    command = ["-g", "page-faults", guest.program("profile/hot"), "faults", 100, 10, 30]
    with guest.sysctl("kernel.perf_event_paranoid", 2):
        assert take(guest, "-C", "0", *command, root=False).of("many", "page-faults").covers(3000)
    with guest.sysctl("kernel.perf_event_paranoid", 3):
        done = guest.measure("--profile", *command, root=False, status=0)
    before_the_run = " ".join(done.stderr.partition("Command:")[0].split())
    assert "cannot take a profile" in before_the_run and "perf_event_paranoid" in before_the_run
