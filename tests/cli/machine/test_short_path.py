"""pin's short path through sysfs gives the domains that hwloc's tree gives, or gives way."""

import os
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

from lab import sysfs
from lab.system import Wrapped

SMALL = sysfs.Node(cores=16, package=lambda core: core // 8, numa=lambda core: core // 4,
                   l3=lambda core: core // 2)
ONE_L3 = replace(SMALL, l3=SMALL.package)
FLAT = replace(ONE_L3, numa=SMALL.package)
EIGHT_NODES = replace(ONE_L3, numa=lambda core: core // 2)


def in_turn(count):
    """Deals each socket's cores out to so many parts."""
    return lambda core: core // 8 * count + core % count


KNOWN = {
    "256 CPUs": sysfs.Node(),
    "adjacent siblings": replace(SMALL, siblings_adjacent=True),
    "sockets in turn": replace(SMALL, package=lambda core: core % 2, numa=lambda core: core % 4,
                               l3=lambda core: core % 2),
    "nodes in turn": replace(ONE_L3, numa=in_turn(2)),
    "L3 in turn": replace(FLAT, l3=in_turn(4)),
    "L2 in turn": replace(FLAT, l2=in_turn(4)),
    "clusters in turn": replace(FLAT, cluster=in_turn(2)),
    "the first cluster a lone core": replace(FLAT, cluster=in_turn(4), offline=[4, 20]),
    "dies in turn": replace(FLAT, die=in_turn(2), l3=in_turn(4)),
    "each CPU a die": replace(SMALL, threads=1, die=int),
    "no L3": replace(SMALL, l3=None),
    "offline CPUs": replace(SMALL, offline=[8, 9, 12, 19, 25, 30]),
    "an offline socket": replace(FLAT, cores=24, offline=[*range(8, 16), *range(32, 40)],
                                 numa=lambda core: 0),
    "holes in ids": replace(SMALL, package_id=lambda package: 7 - 4 * package,
                            numa=lambda core: [33, 0, 8, 9][core // 4]),
    "a node without memory": replace(SMALL, nodes_without_memory=[1]),
    "nodes without CPUs": replace(SMALL, nodes_without_cpus=[4, 5], initiators={4: [0], 5: [2]}),
    "nodes that are their own initiators": replace(SMALL, initiators={0: [0], 1: [1]}),
}
UNSURE = {
    "no package ids": replace(SMALL, package_id=lambda package: -1),
    "one package id twice": replace(SMALL, package_id=lambda package: 0),
    "a node without CPUs first": replace(SMALL, numa=lambda core: core // 4 + 1,
                                         nodes_without_cpus=[0], initiators={0: [1]}),
    "shared initiators": replace(SMALL, initiators={0: [0, 1], 1: [0, 1]}),
    "caches across nodes": replace(SMALL, l3=in_turn(2)),
    "nodes in near pairs": replace(
        EIGHT_NODES, distance=lambda a, b: 32 if a // 4 != b // 4 else 12 - (a % 2 == b % 2)),
}


@pytest.fixture
def enter(host):
    """Gives a system that shows a node's files. The kernel still allows this host's CPUs alone."""
    def system_of(node):
        wrapper = stack.enter_context(node.shown())
        if not wrapper:
            pytest.skip("needs a mount namespace")
        cpus = sorted(os.sched_getaffinity(0) & {0, 1})
        if not cpus:
            pytest.skip("optional: needs CPU 0 or 1")
        return Wrapped(host, ["taskset", "-c", sysfs.as_list(cpus), *wrapper])

    with ExitStack() as stack:
        yield system_of


def domains(system, *words, **options):
    return system.run([system.program("machine/domains"), *words], status=0, **options).stdout


@pytest.mark.parametrize("name", KNOWN)
def test_both_paths_give_the_same_domains(enter, name):
    system = enter(KNOWN[name])
    for expression in [], ["S1:0"], ["M1@C2"], ["D0:cores"], ["C:scatter"]:
        full = domains(system, "full", *expression)
        assert full and domains(system, "short", *expression) == full


@pytest.mark.parametrize("name", UNSURE)
def test_an_odd_machine_is_left_to_hwloc(enter, name):
    system = enter(UNSURE[name])
    assert domains(system, "short") == "gave way\n"
    system.pin("-c", "N:0", "true", status=0)


def test_a_variable_of_hwlocs_leaves_it_in_charge(enter):
    assert domains(enter(SMALL), "short", env={"HWLOC_COMPONENTS": "linux"}) == "gave way\n"


def test_the_order_follows_the_parts_and_not_the_numbers(enter):
    assert domains(enter(KNOWN["L2 in turn"]), "short", "S1").startswith(
        "S1: (8) (24) | (12) (28) | (9) (25) | (13) (29) |")


def test_pin_loads_no_library_for_a_domain(enter):
    outcome = enter(SMALL).pin("-c", "S0:0", "true", env={"LD_DEBUG": "files"}, status=0)
    assert "file=libc.so" in outcome.stderr
    assert not re.findall(r"file=lib(hwloc|jansson)", outcome.stderr)


def test_memory_that_is_missing_is_left_to_hwloc(enter):
    system = enter(replace(SMALL, nodes_without_memory=[0]))
    outcome = system.pin("-c", "M0:0", "-m", "true", env={"LD_DEBUG": "files"})
    assert "file=libhwloc" in outcome.stderr
