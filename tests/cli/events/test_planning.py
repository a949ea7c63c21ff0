"""Kernel groups that fit, and shared units that are opened once."""

import errno

import pytest

from lab.models import models


def sizes(node, typed):
    return [len(codes) for _, codes in node.batches(typed)]


def raw(*codes):
    return ",".join(f"r{code:x}" for code in codes)


FOUR_WIDTHS = (0x1c7, 0x4c7, 0x10c7, 0x40c7)


@pytest.mark.parametrize("model, watchdog, typed, expected", [
    ("skylake", False, raw(*FOUR_WIDTHS) + ",cycles,instructions,ref-cycles", [7]),
    ("skylake", True, raw(*FOUR_WIDTHS) + ",cycles,instructions,ref-cycles", [6, 1]),
    ("skylake", False, raw(*FOUR_WIDTHS, 0xc4), [4, 1]),
    # With a threshold, cycles cannot use their fixed counter.
    ("skylake", False, raw(*FOUR_WIDTHS, 0x100003c), [4, 1]),
    ("icelake", False, raw(0x151, 0x1ff1, 0x40f0, 0x1f2, 0x2f2), [4, 1]),
    # The first four must make way for those that only counters 0-3 can count.
    ("icelake", False, raw(*FOUR_WIDTHS, 0x151, 0x1ff1, 0x40f0, 0x1f2), [8]),
    ("icelake", False, ",".join(f"cpu/event=0xb7,umask=1,config1={n}/" for n in (1, 2, 4)), [2, 1]),
    ("zen5", False, raw(0x8f03, 0xaf03, 0x76, 0xc0), [4]),
    ("zen5", True, raw(0x8f03, 0xaf03, 0x76, 0xc0), [3, 1]),
    ("zen3", True, raw(*range(0xc0, 0xcc)), [5, 5, 2]),
    ("unknown", False, raw(*range(0xc0, 0xc8)), [4, 4]),
])
def test_counters_and_their_limits(saved, model, watchdog, typed, expected):
    assert sizes(saved(model, watchdog=watchdog), typed) == expected


def test_without_smt_skylake_has_eight_counters(saved):
    node = saved("skylake", shape=("icelake-2x36.xml", [0, 36]))
    assert sizes(node, raw(*FOUR_WIDTHS, 0x2c7, 0x8c7, 0x20c7, 0x80c7)) == [8]


@pytest.mark.parametrize("typed", ["r8000,r8300", "r8000,cpu/slots/,r8300", "r8000,r8300,r400"])
def test_slots_lead_top_down_events_once(saved, typed):
    assert saved("icelake").batches(typed) == [("cpu", [0x400, 0x8000, 0x8300])]


def test_the_same_top_down_event_twice_is_refused(saved):
    assert "topdown-retiring and r8000 are the same" in \
        saved("icelake").refusal("topdown-retiring,r8000")


def test_an_unknown_intel_model_keeps_its_top_down_events_together(saved):
    node = saved("unknown", files={"cpu/events/slots": "event=0x00,umask=0x4",
                                   "cpu/events/topdown-retiring": "event=0x00,umask=0x80"})
    shares = [0x8000, 0x8100, 0x8200, 0x8300]
    assert node.batches(raw(*shares)) == [("cpu", [0x400, *shares])]


def test_the_terms_of_a_ratio_stay_together(saved, write):
    events = "".join(f"{name} r{code}\n" for code, name in enumerate("ABCDEF", 11))
    write("ratios.txt", f"EVENTSET\n{events}METRICS\nx A/F\ny B/E\nz C/D\n")
    assert saved("unknown").batches("ratios.txt") == [
        ("cpu", [0x11, 0x12, 0x15, 0x16]), ("cpu", [0x13, 0x14])]


def test_a_generic_event_has_a_counter_on_each_kind_of_core(saved):
    group = saved("hybrid").group("instructions")
    assert len(group["events"]) == 1
    assert [(batch["pmu"], batch["cpus"], batch["counters"][0]["config"])
            for batch in group["batches"]] == [
        ("cpu_core", "0-7", "0x400000001"), ("cpu_atom", "8-15", "0xb00000001")]


def test_a_kind_of_core_without_the_event_has_a_gap(saved):
    large, small = saved("hybrid").group("L1D.REPLACEMENT")["batches"]
    assert not large["reason"] and small["cpus"] == "8-15"
    assert small["reason"] == "the cpu_atom cores have no such event"


def test_an_event_that_only_one_kind_can_have_leaves_no_gap(saved):
    assert all(not batch["reason"] for batch in saved("hybrid").group("TMA")["batches"])


def units(node, typed, *arguments):
    return [(batch["pmu"], batch["scope"], batch["cpus"])
            for batch in node.group(typed, *arguments)["batches"] if batch["scope"]]


def test_units_of_the_sockets_that_the_list_touches(saved):
    node = saved("icelake")
    assert units(node, "MEM", "-C", "M3:0-7") == [
        ("uncore_imc_0", "S1", "36"), ("uncore_imc_1", "S1", "36")]
    assert len(units(node, "MEM", "-c", "35,36")) == len(units(node, "MEM")) == 4
    assert "whole socket" in node.group("dram_bytes")["events"][0]["note"]


def test_amd_numbers_its_controllers_across_sockets(saved):
    assert units(saved("zen4"), "MEM", "-C", "S1:0") == [
        ("amd_umc_2", "S1", "36"), ("amd_umc_3", "S1", "36")]
    [event] = saved("zen4").group("amd_umc_0/event=0xa/", "-C", "S1:0")["events"]
    assert "serves none of the chosen CPUs" in event["reason"]


def test_the_next_recipe_serves_when_a_driver_is_missing(saved):
    assert {unit[0] for unit in units(saved("zen4", without=["amd_umc_*"]), "MEM")} == {"amd_df"}


@pytest.mark.parametrize("cpumask, scope, owner", [
    ("0,4", "S1", "4"), ("0,2,4,6", "C3", "6"), ("0-7", "core7", "7"), ("0", "N", "0")])
def test_the_cpumask_of_an_unknown_unit_tells_its_scope(saved, cpumask, scope, owner):
    node = saved("icelake", shape=("small-split-siblings.xml", [0, 4]),
                 files={"novel/type": 50, "novel/cpumask": cpumask})
    assert units(node, "novel/config=1/", "-c", "15") == [("novel", scope, owner)]


def test_a_missing_driver_leaves_the_core_metrics(saved):
    metrics = {metric["name"]: metric
               for metric in saved("icelake", without=["uncore_*"]).group("MEM_DP")["metrics"]}
    assert not metrics["DP [MFLOP/s]"]["reason"]
    assert "modprobe" in metrics["Operational intensity [FLOP/Byte]"]["remedy"]


def test_without_a_pmu_every_gap_has_one_reason(saved):
    node = saved("icelake", without=["cpu", "uncore_*", "power"])
    groups = [group for group in node.measure("-a", "--json").json["groups"]
              if group["name"] not in ("GPU", "NETWORK", "SYSTEM", "THERMAL")]
    assert len({gap["reason"] for group in groups for gap in group["missing"]}) == 1


# The stand-in's Skylake has the four counters of a machine with SMT, which this host need not be.
@pytest.mark.parametrize("model", [model for model in models(1) if model != "skylake"])
def test_the_driver_accepts_every_kernel_group_as_planned(host, cpus, perf_events, model):
    node = host.standin(model)
    groups = node.measure("-a", "--json", status=0).json["groups"]
    assert "broken" not in {group["state"] for group in groups}
    assert node.opens(errno=0) and not node.opens(errno=errno.EINVAL)
