"""Every group on every CPU gives a plan that fits the counters, or says why not."""

import errno
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import lab
from cli.data.families import FAMILIES
from lab.models import models

DATA = lab.SOURCE / "common/data"
GROUPS = sorted(path.stem for path in (DATA / "groups").glob("*.txt"))
EVERY_GROUP = [word for group in GROUPS for word in ("-g", group)]
every_family = pytest.mark.parametrize("family", FAMILIES, ids=str)
BY_NAME = {str(family): family for family in FAMILIES}


def general_counters_needed(family, codes, watchdog):
    """The watchdog is one more event for cycles."""
    if family.vendor == "AuthenticAMD":
        return sum(2 if code & 0xf000000ff == 0x03 else 1 for code in codes) + watchdog
    cycles, fixed = (0x3c, {0xc0, 0x3c, 0x300, 0x400}) if family.vendor else (0x11, {0x11})
    codes = [code for code in codes + [cycles] * watchdog
             if not (family.vendor and code in range(0x8000, 0x8800, 0x100))]
    return len(codes) - len(fixed & set(codes))


def test_every_cpu_file_that_matches_a_cpu_is_tested():
    texts = [path.read_text() for path in (DATA / "cpus").glob("*.txt")]
    titles = [text.splitlines()[0].removeprefix("SHORT ") for text in texts if "\nMATCH\n" in text]
    assert sorted(titles) == sorted(family.title for family in FAMILIES)


@every_family
def test_each_group_fits_or_has_a_reason(measure, family, tmp_path):
    plan = measure("--input", family.saved(tmp_path), "--explain", "--json", *EVERY_GROUP,
                   status=0).json
    assert plan["cpu"]["name"] == family.title
    assert [group["name"] for group in plan["groups"]] == GROUPS
    for group in plan["groups"]:
        assert group["metrics"][0]["name"] == "Runtime [s]"
        for metric in group["metrics"]:
            assert metric["formula"] or metric["reason"], metric
        for batch in group["batches"]:
            raw = [int(counter["config"], 0) for counter in batch["counters"]
                   if counter.get("config") and counter["type"] not in (0, 1, 3)
                   and batch["pmu"] != "accounting"]
            if batch["scope"]:
                assert len(raw) <= 4, batch
            else:
                needed = general_counters_needed(family, raw, plan["cpu"]["nmi_watchdog"])
                small = 6 if family.tag == "ADL" else 8
                assert needed <= (small if batch["pmu"] == "cpu_atom" else family.counters), batch


@every_family
def test_each_quantity_and_event_resolves_and_is_described(measure, family, tmp_path):
    listed = measure("--input", family.saved(tmp_path), "-e", "--json", status=0).json["events"]
    ours = [entry for entry in listed if entry["kind"] in ("quantity", "cpu-file")]
    assert len(ours) > 90
    described = {entry["name"] for entry in ours if entry["about"]}
    for entry in ours:
        assert entry["name"] in described and ".txt:" not in (entry.get("reason") or ""), entry
        assert "no table here" not in (entry.get("reason") or ""), entry
        assert entry["kind"] == "quantity" or entry["source"], entry


def test_a_users_file_may_extend_ours_for_a_cpu_without_a_table(measure, tmp_path):
    (tmp_path / "cpus").mkdir()
    (tmp_path / "cpus/mine.txt").write_text("EXTENDS intel-broadwell-ep\nMATCH\nmodel=0x3D\n")
    machine = replace(BY_NAME["broadwellx"], identity=(6, 0x3d, 4)).saved(tmp_path)
    listed = measure("--input", machine, "-a", "--json", env={"COREWISE_PATH": tmp_path}, status=0)
    groups = {group["name"]: group for group in listed.json["groups"]}
    assert groups["TMA"]["state"] == groups["FLOPS_DP"]["state"] == "yes"
    assert "no table here has the event" in groups["TMA_MEM"]["reason"]


@pytest.mark.parametrize("model", models(1))
def test_no_recipe_goes_astray_without_a_pmu(host, model):
    listed = host.standin(model, without=["*"]).measure("-e", "--json", status=0).json["events"]
    quantities = {entry["name"]: entry.get("reason") for entry in listed
                  if entry["kind"] == "quantity"}
    assert quantities["flops"] and not quantities["page_faults"]
    assert [reason for reason in quantities.values() if ".txt:" in (reason or "")] == []


@pytest.mark.parametrize("model", models(1))
def test_the_driver_accepts_every_group(host, perf_events, cpus, model):
    node = host.standin(model)
    report = node.measure("-O", "-C", cpus[0], "--separate", *EVERY_GROUP, "true", status=0).csv
    assert {row["group"] for row in report.rows} == set(GROUPS)
    # This stand-in has four counters even where SMT is off, so measure may have to regroup.
    assert model == "skylake" or node.opens(errno=errno.EINVAL) == []
    assert model != "skylake" or report.status("ITLB_MISSES.WALK_ACTIVE", group="TLB") == "measured"
    assert [row for row in report.select(scope="total") if not row["value"] + row["note"]] == []


@pytest.mark.parametrize("name, identity, title", [
    ("skylakex", (6, 0x55, 5), "Intel Cascade Lake"),
    ("icelakex", (6, 0x6c, 1), "Intel Ice Lake-SP"),
    ("alderlake", (6, 0xb7, 1), "Intel Alder and Raptor Lake"),
    ("alderlake", (6, 0xb5, 0), "Intel Meteor Lake"),  # Arrow Lake-U
    ("alderlake", (6, 0xcc, 0), "generic"),  # Panther Lake
    ("amdzen2", (0x17, 0x08, 2), "AMD Zen 1"),  # Zen+
    ("amdzen3", (0x19, 0x21, 0), "AMD Zen 3"),
    ("amdzen4", (0x19, 0x61, 2), "AMD Zen 4"),
    ("amdzen4", (0x19, 0xa0, 2), "AMD Zen 4"),
    ("amdzen5", (0x1a, 0x50, 0), "generic"),  # Zen 6
    ("n2", (0x41, 0xd49, 2), "Arm Neoverse N2 before r0p3"),
    ("n2", (0x41, 0xd48), "generic"),  # Cortex-X2
])
def test_neighbouring_models_are_told_apart(measure, tmp_path, name, identity, title):
    machine = replace(BY_NAME[name], identity=identity).saved(tmp_path)
    assert measure("--input", machine, "--explain", "--json", status=0).json["cpu"]["name"] == title


@pytest.mark.parametrize("name, group, words", [
    ("haswellx", "FLOPS_DP", "no event for floating-point"),
    ("neoverse-n1", "FLOPS_SP", "no event for floating-point"),
    ("amdzen1", "MEM", "no sum of DRAM traffic"),
    ("ampereone", "FLOPS_DP", "not their operations"),
    ("amdzen4", "FLOPS_AVX", "counts instructions by vector width"),
    ("amdzen3", "TMA", "before Zen 4"),
    ("a64fx", "L3", "no L3"),
])
def test_what_a_cpu_cannot_count_is_said(measure, tmp_path, name, group, words):
    plan = measure("--input", BY_NAME[name].saved(tmp_path), "--explain", "--json", "-g", group,
                   status=0).json
    assert words in plan["groups"][0]["metrics"][-1]["reason"]


@pytest.mark.parametrize("nodes", [1, 2, 4])
@pytest.mark.parametrize("name", ["icelakex", "amdzen4"])
def test_controllers_are_planned_once_for_any_number_of_nodes(topo, measure, tmp_path, name, nodes):
    topo("--input", f"package:2 numa:{nodes} core:2 pu:1", "-o", "plain.xml", status=0)
    machine = BY_NAME[name].saved(tmp_path, like=tmp_path / "plain.xml")
    cpus = "@".join(f"M{nodes + node}:" for node in range(nodes))
    plan = measure("--input", machine, "--explain", "--json", "-C", cpus, "-g", "MEM",
                   status=0).json
    assert [(batch["scope"], len(batch["counters"])) for batch in plan["groups"][0]["batches"]
            if batch["scope"]] == [("S1", 2)]


@pytest.mark.parametrize("model", ["zen3", "zen4"])
def test_a_missing_l3_driver_is_named(host, model):
    node = host.standin(model, without=["amd_l3"])
    plan = node.measure("--explain", "--json", "-g", "L3CACHE", status=0).json
    assert "amd_l3" in plan["groups"][0]["metrics"][-1]["reason"]


@pytest.mark.parametrize("name, quantity, weights", [
    ("neoverse-v1", "flops", {0x80c1: 1, 0x80c0: 2}),
    ("neoverse-n2-v2", "flops", {0x80c1: 1, 0x80c0: 1}),
    ("neoverse-n2-v2", "dram_bytes", {0x1a5: 32, 0x1db: 1}),
    ("neoverse-n1", "l2_bytes", {0x03: 64, 0x15: 64}),
    ("a64fx", "dp_flops", {0x80c7: 1, 0x80c6: 4}),
    ("a64fx", "sp_flops", {0x80c5: 1, 0x80c4: 4}),
    ("a64fx", "dram_bytes", {0x17: 256, 0x325: -256, 0x326: -256, 0x18: 256}),
    ("broadwellx", "dp_flops", {0x01c7: 1, 0x04c7: 2, 0x10c7: 4}),
    ("haswellx", "dram_bytes", {0x0304: 64, 0x0c04: 64}),
    ("skylake", "dram_bytes", {0x01: 64, 0x02: 64}),
    ("a64fx", "hp_flops", {0x80c3: 1, 0x80c2: 4}),
    ("amdzen1", "dp_flops", {0xf003: 1}),
    ("amdzen1", "sp_flops", {0x0f03: 1}),
    ("haswellx", "link_sent_bytes", {0x0200: 8}),
    ("icelake", "dram_bytes", {0x01: 64, 0x02: 64}),
    ("tigerlake", "dram_bytes", {0x20ff: 64, 0x30ff: 64}),
    ("lunarlake", "l2_load_bytes", {0x0451: 64}),
    ("grandridge", "dram_write_bytes", {0xf005: 64, 0xf006: 64}),
    # Data only, and on Zen 5 the prefetches of L2 only, as in AMD's own metrics.
    ("amdzen2", "l2_load_bytes", {0xe860: 64}),
    ("amdzen4", "l2_misses", {0x0964: 1, 0xff71: 1, 0xff72: 1}),
    ("amdzen5", "l2_accesses", {0xf160: 1, 0x1f70: 1, 0x1f71: 1, 0x1f72: 1}),
    # The instruction cache's own events miscount on these.
    ("amdzen1", "l1i_misses", {0x1060: 1}),
    ("amdzen2", "l1i_misses", {0x1060: 1}),
    ("amdzen5", "l1i_misses", {0x1060: 1}),
    # Behind PAPI's presets.
    ("amdzen3", "vector_instructions", {0x04cb: 1}),
    ("amdzen4", "vector_instructions", {0x3808: 1}),
    ("amdzen4", "fp_instructions", {0xff0a: 1}),
    ("amdzen5", "fma_instructions", {0x040a: 1, 0x400a: 1}),
    ("neoverse-n1", "l2_data_misses", {0x17: 1}),
    ("neoverse-n2-v2", "fp_instructions", {0x8014: 1, 0x8018: 1, 0x801c: 1}),
    ("neoverse-n3", "l2_misses", {0x17: 1, 0x28: 1}),
    ("sierraforest", "dram_read_bytes", {0xcf05: 64, 0xcf06: 64}),
])
def test_weights_on_cpus_that_have_no_stand_in(measure, tmp_path, name, quantity, weights):
    group = measure("--input", BY_NAME[name].saved(tmp_path), "--explain", "--json", "-g", quantity,
                    status=0).json["groups"][0]
    codes = {counter["name"]: int(counter["config"], 0)
             for batch in group["batches"] for counter in batch["counters"] if "config" in counter}

    def weight(event):
        formula = group["quantities"][0]["formula"]
        for other in sorted(codes, key=len, reverse=True):
            formula = formula.replace(other, str(int(other == event)))
        return eval(formula, {"__builtins__": {}})

    assert {code: weight(event) for event, code in codes.items()} == weights


@pytest.mark.parametrize("name, events, words", [
    ("amdzen5", "ic_tag_hit_miss.instruction_cache_miss", "erratum 1583"),
    ("amdzen2", "ic_fw32_miss", "miscounts"),
    ("sierraforest", "branch_instructions", "SRF6 and SRF7"),
    ("sierraforest", "conditional_branches", "SRF7"),
    ("meteorlake", "branch_instructions", "MTL012 and MTL013"),
    ("haswellx", "l2_misses", "HSD78"),
    ("broadwellx", "dtlb_misses", "BDM69"),
])
def test_a_count_with_an_erratum_has_a_caveat(measure, tmp_path, name, events, words):
    plan = measure("--input", BY_NAME[name].saved(tmp_path), "--explain", "--json", "-g", events,
                   status=0)
    assert words in plan.stdout


@pytest.mark.parametrize("name, events, codes", [
    ("icelakex", "INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_CORE:FIXC1,CPU_CLK_UNHALTED_REF:FIXC2,"
     "TOPDOWN_SLOTS:FIXC3,FP_ARITH_INST_RETIRED_SCALAR_DOUBLE:PMC0,CAS_COUNT_RD:MBOX0C0",
     {0xc0, 0x3c, 0x300, 0x400, 0x1c7, 0xf04}),
    ("sapphirerapids", "CAS_COUNT_RD,CAS_COUNT_WR:HBM0C0,TXL_FLITS_ALL_DATA:UPI0C0",
     {0xcf05, 0xf005, 0x0f02}),
    ("amdzen4", "RETIRED_INSTRUCTIONS:PMC0,CPU_CLOCKS_UNHALTED:PMC1,MAX_CPU_CLOCK:FIXC2",
     {0xc0, 0x76, 0x100000120}),
])
def test_likwids_names_are_aliases(measure, tmp_path, name, events, codes):
    plan = measure("--input", BY_NAME[name].saved(tmp_path), "--explain", "--json", "-g", events,
                   status=0).json
    assert codes == {int(counter["config"], 0) for batch in plan["groups"][0]["batches"]
                     for counter in batch["counters"] if counter["type"] != 1}


def test_an_alias_of_two_units_means_ddr_unless_its_counter_says_otherwise(measure, tmp_path):
    plan = measure("--input", BY_NAME["sapphirerapids"].saved(tmp_path), "--explain", "--json",
                   "-g", "CAS_COUNT_RD,CAS_COUNT_WR:HBM0C0", status=0).json
    assert {batch["pmu"]: int(batch["counters"][0]["config"], 0)
            for batch in plan["groups"][0]["batches"] if batch["scope"]} == {
                "uncore_imc": 0xcf05, "uncore_hbm": 0xf005}


def test_the_tables_in_the_manual_are_current(host):
    page = lab.SOURCE / "docs/groups.md"
    copy = Path(shutil.copy(page, "."))
    host.run([sys.executable, DATA / "tabulate.py", "measure", copy], status=0)
    assert copy.read_text() == page.read_text(), "run common/data/tabulate.py"


def test_a_core_group_of_a64fx_is_counted_on_one_of_its_cores(measure, machines, tmp_path):
    machine = FAMILIES[-1].saved(tmp_path, like=machines / "guest.xml")
    plan = measure("--input", machine, "--explain", "--json", "-c", "M1:1-2@M3:1", "-g", "ENERGY",
                   status=0).json
    shared = [batch for batch in plan["groups"][0]["batches"] if batch["scope"]]
    assert [(batch["scope"], batch["cpus"]) for batch in shared] == [("M1", "4"), ("M3", "12")]
