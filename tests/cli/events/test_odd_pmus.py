"""Kernels and CPUs whose PMUs are not what they seem."""

import pytest

FORMATS = {"event": "config:0-7", "umask": "config:8-15"}
WITH_HBM = """\
EXTENDS intel-ice-lake-sp
MATCH
vendor=GenuineIntel family=0x17 model=0x42
PMUS
hbm uncore_hbm counters=4 per=die likwid=HBM
EVENTS
UNC_MCHBM_CAS_COUNT.RD hbm event=0x05,umask=0xCF
"""


def boxes(family, count, first_type):
    files = {}
    for box in range(count):
        own = {"type": first_type + box, "cpumask": "0,36"}
        own |= {f"format/{term}": bits for term, bits in FORMATS.items()}
        files |= {f"{family}_{box}/{name}": text for name, text in own.items()}
    return files


def pmus(node, typed, *arguments):
    return [pmu for pmu, _ in node.batches(typed, *arguments)]


@pytest.mark.parametrize("group", ["CPI", "BRANCH", "FLOPS_DP", "TMA"])
def test_a_kind_of_core_that_is_switched_off_is_ignored(saved, group):
    node = saved("hybrid", files={"cpu_atom/cpus": "", "cpu_core/cpus": "0-15"})
    planned = node.group(group)
    assert {batch["pmu"] for batch in planned["batches"]} - {"software"} == {"cpu_core"}
    assert planned == saved("hybrid", without=["cpu_atom"],
                            files={"cpu_core/cpus": "0-15"}).group(group)


@pytest.mark.parametrize("typed", ["ENERGY", "power/energy-pkg/", "RAPL_PKG_ENERGY:PWR1"])
def test_the_energy_of_an_amd_package_is_read_once(saved, typed):
    node = saved("zen4", files={"power/cpumask": "0,9,18,27,36,45,54,63"})
    assert [(batch["scope"], batch["cpus"]) for batch in node.group(typed)["batches"]
            if batch["pmu"] == "power"] == [("S0", "0"), ("S1", "36")]


@pytest.mark.parametrize("typed", ["CAS_COUNT_RD:CBOX0C0", "CAS_COUNT_RD:UPI0C0",
                                   "CAS_COUNT_RD:PMC0", "L1D_REPLACEMENT:MBOX0C0"])
def test_an_event_is_not_counted_on_a_counter_of_another_unit(saved, typed):
    group = saved("sapphire").group(typed)
    assert not group["batches"] and "which has no" in group["events"][0]["reason"]


def test_an_hbm_counter_counts_hbm(saved, write):
    write(".config/corewise/cpus/mine.txt", WITH_HBM)
    node = saved("unknown", files=boxes("uncore_hbm", 2, 50))
    assert pmus(node, "GENERIC_EVENT:HBM1C0:CONFIG=5", "-c", "0") == ["uncore_hbm_1"]
    assert node.batches("CAS_COUNT_RD:HBM1C0", "-c", "0") == [("uncore_hbm_1", [0xcf05])]
    assert pmus(node, "CAS_COUNT_RD:MBOX1C0", "-c", "0") == ["uncore_imc_1"]


@pytest.mark.parametrize("count", [8, 12])
def test_eight_boxes_cover_every_channel_of_ice_lake_once(saved, count):
    node = saved("icelake", files=boxes("uncore_imc", count, 50))
    typed = ",".join(f"CAS_COUNT_RD:MBOX{box}C0" for box in range(8))
    assert pmus(node, typed, "-c", "0") == [f"uncore_imc_{box}" for box in range(count)]


def test_boxes_are_numbered_within_a_socket(saved):
    assert pmus(saved("zen4"), "UMC_CAS_CMD_RD:UMC1C0") == ["amd_umc_1", "amd_umc_3"]


@pytest.mark.parametrize("typed", ["TMA", "topdown-retiring", "TOPDOWN.SLOTS", "r8000",
                                   "cpu/event=0,umask=0x81/", "{slots,topdown-retiring}"])
def test_top_down_codes_need_their_names_in_sysfs(saved, typed):
    node = saved("icelake", without=["cpu/events"])
    codes = [code for _, batch in node.batches(typed) for code in batch]
    assert not {0x400, 0x8000, 0x8100, 0x8200, 0x8300} & set(codes)
    assert "does not offer this top-down counter" in str(node.group(typed))


def test_ice_lake_has_no_second_level_of_top_down(saved):
    assert saved("icelake").batches("r8400") == []
    assert saved("sapphire").batches("r8400") == [("cpu", [0x400, 0x8400])]
