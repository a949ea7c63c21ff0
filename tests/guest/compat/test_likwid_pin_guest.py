"""The guest's CPUs 2n and 2n + 1 share a core; a socket has 8 CPUs, and a NUMA node 4."""

import pytest

from lab.dropin import comparable, likwid, original

PARTIAL_CORES = ["taskset", "-c", "1-5,12"]


def listed(guest, expression, *flags, **options):
    return comparable(likwid(guest, "pin", *flags, "-p", "-c", expression, status=0, **options))


# In the guest LIKWID 5.2 takes every CPU for thread 0, so only its compact order can be compared.
@pytest.mark.parametrize("before, flags", [
    ([], []), (PARTIAL_CORES, ["-c", "E:N:6"]), ([], ["-c", "E:N:6:2:4"]),
    ([], ["-d", " "]), ([], ["-c", "S0:0@N"]),
])
def test_listing_agrees_with_likwid(guest, before, flags):
    assert comparable(likwid(guest, "pin", "-p", *flags, before=before)) == comparable(
        original(guest, "pin", "-p", *flags, before=before))


@pytest.mark.parametrize("expression, cpus", [
    ("S:balanced:5", "0,1,2,8,9"), ("S:cbalanced:10", "0,1,2,4,6,8,9,10,12,14"),
    ("S1:scatter:2", "8,10"), ("E:N:4:1:2:1", "1,3,5,7"), ("0,99", "0"), ("M0:0-4@M1:0", "4"),
    ("S1:0-5@M1:9", "8,10,12,14,9,11,6"), ("E:S0:6:1:2", "0,2,4,6,0,2"),
    ("M:scatter:6", "0,4,8,12,2,6"),
    # LIKWID's defects.
    ("3-0", "3,2,1,0"), ("M0@S1", "0,1,2,3,8,9,10,11,12,13,14,15"), ("M0:scatter:9", "0,2,1,3"),
])
def test_expressions(guest, expression, cpus):
    assert listed(guest, expression) == [cpus]


def test_a_restricted_mask_keeps_the_hardwares_thread_numbers(guest):
    assert listed(guest, "0-3", before=PARTIAL_CORES) == ["2,4,12,1"]


def test_quiet_lets_a_long_list_wrap(guest):
    assert listed(guest, "M0:0-4", "-q") == ["0,2,1,3,0"]


@pytest.mark.parametrize("flag, policy", [("-i", "interleave:1-2"), ("-m", "bind:1-2")])
def test_memory_follows_the_cpus(guest, flag, policy):
    assert policy in likwid(guest, "pin", flag, "-c", "M1:0@M2:0", "head", "-1",
                            "/proc/self/numa_maps", status=0).stdout
