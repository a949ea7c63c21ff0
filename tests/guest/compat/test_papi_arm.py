"""Presets on the arm64 guest's PMU, which counts exactly."""

import pytest

from cli.compat.test_papi import ECNFLCT, ENOEVNT, count
from cli.compat.test_papi_sampling import sample

ROUNDS = 1000000


def test_total_instructions_count_a_known_loop(arm_guest):
    presets = ["PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_DP_OPS"]
    short, long = (count(arm_guest, "loop", rounds, 1, *presets) for rounds in (ROUNDS, 3 * ROUNDS))
    assert 2 * ROUNDS <= short[0] <= 2 * ROUNDS + 1300
    assert abs(long[0] - short[0] - 4 * ROUNDS) <= 20
    assert long[1] > short[1] > 0 and short[2] == ENOEVNT


def test_more_events_than_counters(arm_guest):
    events = ["r" + "0" * zeros + "8" for zeros in range(1, 10)]
    assert count(arm_guest, "loop", ROUNDS, 1, *events)[-1] == ECNFLCT
    for value in count(arm_guest, "loop", 100 * ROUNDS, 1, "multiplex", *events):
        assert abs(value - 200 * ROUNDS) < 20 * ROUNDS


@pytest.mark.parametrize("way", ["counter", "reading", "working", "polled"])
def test_cycles_overflow_at_their_threshold(arm_guest, way):
    """The emulator has a cycle for each instruction, and interrupts on time only for cycles."""
    for each in sample(arm_guest, "loop", 10 * ROUNDS, 2, ROUNDS // 2, way, "PAPI_TOT_CYC"):
        assert each.failure == 0 and each.value >= 20 * ROUNDS
        assert each.overflows == each.value // (ROUNDS // 2) and each.in_program >= 35
        # The handler's own work is not counted. Polling goes on until the next tick.
        assert each.value < (23 if way == "polled" else 20.1) * ROUNDS
