"""The findings of --advise that need SMT and several NUMA nodes, each with its twin."""

import json

import pytest


def codes(guest, program, *arguments, cpus):
    outcome = guest.measure("--advise", "--json", "-o", "-", "-C", cpus, guest.program(program),
                            *arguments, status=0)
    return [finding["code"] for finding in json.loads(outcome.stdout)["advice"]["findings"]]


@pytest.mark.parametrize("second, is_found", [(1, True), (2, False)])
def test_threads_on_one_core(guest, second, is_found):
    found = codes(guest, "auto/faults", "spin", second, cpus=f"0,{second}")
    assert ("smt-siblings" in found) == is_found


@pytest.mark.parametrize("later_cpu, is_found", [(8, True), (2, False)])
def test_remote_memory(guest, later_cpu, is_found):
    assert ("remote-memory" in codes(guest, "auto/faults", "memory", later_cpu, cpus=0)) == is_found
