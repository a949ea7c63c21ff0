"""LIKWID's own names for events, planned on saved machines with all of a CPU's PMUs."""

import json
import re
from pathlib import Path

import pytest

import lab
from lab import vendors
from lab.dropin import GROUP_TABLES, groups_with_unknown_names

NAMES = lab.SOURCE / "common/data/likwid"
VENDORS = {"GenuineIntel": [cpu for cpu in vendors.CPUS if cpu.identity[0] == 6],
           "AuthenticAMD": [cpu for cpu in vendors.CPUS if "amdzen" in cpu.table]}


def lines_by_cpu():
    """The words of each line, under each name of its FOR line."""
    found = {}
    for path in NAMES.glob("*.txt"):
        for block in re.split(r"(?m)^FOR ", path.read_text())[1:]:
            cpus, *lines = block.strip().splitlines()
            for cpu in cpus.split(","):
                found.setdefault(cpu, []).extend(map(str.split, lines))
    return found


def vendors_names(cpu):
    lines = (NAMES.parent / f"tables/{cpu}.txt").read_text().splitlines()[1:]
    return {line.split()[0] for line in lines}


def plan(measure, tmp_path, table, *events):
    machine = vendors.cpu_named(table).saved(tmp_path)
    return measure("--input", machine, "--explain", "--json",
                   *(word for text in events for word in ("-g", text)), status=0).json


def counters(group):
    return [(batch["pmu"], int(counter["config"], 0))
            for batch in group["batches"] for counter in batch["counters"] if "config" in counter]


@pytest.mark.parametrize("table, event, pmu, config", [
    *((f"amdzen{n}", "RETIRED_SSE_AVX_FLOPS_ALL:PMC0", "cpu", code)
      for n, code in enumerate([0xff03, 0x0f03, 0x0f03, 0x1f03, 0x0f03], 1)),
    ("amdzen1", "RETIRED_SSE_AVX_FLOPS_DOUBLE_ALL:PMC0", "cpu", 0xf003),
    ("amdzen3", "RETIRED_BRANCH_INSTR", "cpu", 0xc2),
    ("amdzen3", "DRAM_CHANNEL_4:DFC0", "amd_df", 0x1_0000_3807),
    ("amdzen4", "ACT_CMD_WR:UMC0C0", "amd_umc_0", 0x205),
    ("skylakex", "UOPS_ISSUED_CORE_STALL_CYCLES:PMC0", "cpu", 0x01a0010e),
    ("skylakex", "UOPS_ISSUED_USED_CYCLES:PMC0:THRESHOLD=0x3", "cpu", 0x0300010e),
    ("icelakex", "LSD_UOPS_CYCLES_4:PMC0", "cpu", 0x040001a8),
    ("skylake", "UNCORE_CLOCK:UBOXFIX", "uncore_cbox_0", 0xff),
    ("haswellx", "IMC_READS_NORMAL:BBOX0C0", "uncore_ha_0", 0x117),
    ("sapphirerapids", "M2M_CLOCKTICKS:M2M0C0", "uncore_m2m_0", 0x01),
    ("alderlake", "CYCLE_ACTIVITY_CYCLES_NO_EXECUTE:PMC0", "cpu_core", 0x040004a3),
    # LIKWID has other codes for these, which mean other events in the vendor's table.
    ("graniterapids", "ARITH_DIV_COUNT:PMC0", "cpu", 0x010409b0),
    ("amdzen4", "L1_TLB_FETCH_HIT_IF_2M:PMC0", "cpu", 0x294),
    ("amdzen5", "DATASLOT_CLOCKTICKS_RD:UMC0C0", "amd_umc_0", 0x114),
])
def test_a_name_has_the_vendors_code(measure, tmp_path, table, event, pmu, config):
    assert (pmu, config) in counters(plan(measure, tmp_path, table, event)["groups"][0])


@pytest.mark.parametrize("short_name", sorted(set(lines_by_cpu()) - set(VENDORS)))
def test_every_name_of_a_cpu_is_known_on_it(measure, tmp_path, short_name):
    names = sorted({name for name, *_ in lines_by_cpu()[short_name]})
    lists = [",".join(names[first:first + 50]) for first in range(0, len(names), 50)]
    assert len(plan(measure, tmp_path, GROUP_TABLES[short_name], *lists)["groups"]) == len(lists)


@pytest.mark.parametrize("vendor", VENDORS)
def test_every_name_of_a_vendor_stands_for_an_event_of_some_cpu(vendor):
    known = set().union({"dummy"}, *map(vendors_names, VENDORS[vendor]))
    assert [name for name, verb, event, *_ in lines_by_cpu()[vendor]
            if verb == "is" and event not in known] == []


@pytest.mark.parametrize("short_name, name", [
    (short_name, name) for short_name, lines in sorted(lines_by_cpu().items())
    for name, verb, *_ in lines if verb == "not"])
def test_a_name_whose_code_nothing_confirms_is_not_counted(measure, tmp_path, short_name, name):
    counter = {"RXL": "QBOX0C0", "CAS": "MBOX0C0", "RAP": "PWR2"}.get(name[:3], "PMC0")
    (tmp_path / "g.txt").write_text(f"EVENTSET\n{counter} {name}\n")
    for events in name, f"{name}:{counter}", tmp_path / "g.txt":
        (group,) = plan(measure, tmp_path, GROUP_TABLES[short_name], events)["groups"]
        assert f"no table confirms a code for LIKWID's {name} on" in json.dumps(group)
        assert counters(group) == []
    assert f"`{name}`" in (lab.SOURCE / "docs/likwid.md").read_text()


def test_a_code_that_only_likwid_has_comes_with_a_caveat(host, perf_events):
    node = host.standin("icelake")
    for name, has_caveat in ("L2_TRANS_RFO", True), ("ARITH_DIVIDER_COUNT", False):
        text = node.measure("-O", "-g", f"{name}:PMC0", "true", status=0).stderr
        assert ("does not list LIKWID's code" in text) == has_caveat


def test_a_units_count_is_not_scaled_to_bytes(measure, tmp_path):
    """The table would multiply by 64, and LIKWID's formulas do so again."""
    scaled, plain = (json.dumps(plan(measure, tmp_path, "haswellx", event))
                     for event in ("UNC_C_LLC_VICTIMS.M_STATE", "LLC_VICTIMS_M:CBOX0C0"))
    assert "Bytes" in scaled and "Bytes" not in plain


def test_debians_groups_have_no_unknown_name(host, tmp_path):
    folder = Path("/usr/share/likwid/perfgroups")
    if not folder.exists():
        pytest.skip("needs Debian's likwid")
    assert groups_with_unknown_names(host, folder, tmp_path) == {}
