"""The vendors' tables: built in, and read from a tree. The trees here are made up."""

import json

import pytest

from cli.events.conftest import Saved
from lab import libpfm, vendors

MAP = "Family-model,Version,Filename,EventType\nGenuineIntel-(6-6[AC]|23-42),v1,mine,core\n"


@pytest.fixture
def whole(measure, tmp_path):
    """A saved machine with every PMU of that table."""
    return lambda name: Saved(measure, vendors.cpu_named(name).saved(tmp_path))


@pytest.fixture
def tree(write):
    def write_tree(*entries, folder="linux/tools/perf/pmu-events"):
        write(f"{folder}/arch/x86/mapfile.csv", MAP)
        write(f"{folder}/arch/x86/mine/events.json", json.dumps(entries, indent=1))
        return folder.split("/")[0]
    return write_tree


def event(name, code, **more):
    return {"EventName": name, "EventCode": hex(code & 0xff), "UMask": hex(code >> 8), **more}


def metric(name, expression, **more):
    return {"MetricName": name, "MetricExpr": expression, **more}


def codes(machine, typed, *arguments, **options):
    return [[(batch["pmu"], int(counter["config"], 16), int(counter["config1"], 16))
             for counter in batch["counters"]]
            for batch in machine.group(typed, *arguments, **options)["batches"]
            if not batch["reason"]]


@pytest.mark.parametrize("cpu, typed, expected", [
    ("graniterapids", "frontend_retired.l2_miss", ("cpu", 0x3c6, 0x13)),
    ("graniterapids", "FRONTEND_RETIRED_L2_MISS:PMC0", ("cpu", 0x3c6, 0x13)),
    ("sapphirerapids", "OCR.DEMAND_DATA_RD.L3_MISS", ("cpu", 0x12a, 0x3fbfc00001)),
    ("sapphirerapids", "UNC_CHA_TOR_INSERTS.IA_MISS", ("uncore_cha_0", 0xc001fe00000135, 0)),
    ("sapphirerapids", "cpu/UOPS_RETIRED.HEAVY,cmask=2/", ("cpu", 0x20001c2, 0)),
    ("skylakex", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", ("uncore_cha_0", 0x2135, 0x40433 << 32)),
    ("skylakex", "CPU_CLK_UNHALTED.THREAD_ANY", ("cpu", 0x20003c, 0)),
    ("amdzen5", "ex_no_retire.load_not_complete", ("cpu", 0xa2d6, 0)),
    ("neoverse-n2-v2", "SVE_INST_SPEC", ("armv8_pmuv3_0", 0x8006, 0)),
])
def test_a_vendors_name_needs_no_file(whole, cpu, typed, expected):
    assert codes(whole(cpu), typed) == [[expected]]


@pytest.mark.parametrize("typed, config", [
    ("L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124), ("L2_RQSTS:DEMAND_RFO_HIT", 0xc224),
    ("hsw_ep::L2_RQSTS:PF_HIT", 0xd024), ("L2_RQSTS:RFO_HIT:c=2:i=1", 0x280c224),
    ("UOPS_RETIRED:TOTAL_CYCLES", 0x108001c2), ("hsw_ep::UOPS_RETIRED:TOTAL_CYCLES", 0x108001c2),
    ("spr::ARITH:INT_DIVIDER_ACTIVE", 0x10008b0), ("spr::TOPDOWN:BAD_SPEC_SLOTS", 0x4a4),
])
def test_intels_code_wins_over_that_of_libpfm4(whole, typed, config):
    libpfm.skip_unless_it_knows_recent_cpus()
    machine = whole("sapphirerapids" if typed.startswith("spr") else "haswellx")
    assert codes(machine, typed) == [[("cpu", config, 0)]]


@pytest.mark.parametrize("cpu, typed, batches", [
    ("sapphirerapids", "FRONTEND_RETIRED.L2_MISS,FRONTEND_RETIRED.ITLB_MISS", 2),
    ("sapphirerapids", "FRONTEND_RETIRED.L2_MISS,UOPS_RETIRED.MS", 2),
    ("sapphirerapids", "FRONTEND_RETIRED.L2_MISS,OCR.DEMAND_RFO.DRAM,OCR.DEMAND_RFO.L3_HIT", 1),
    ("sapphirerapids", "OCR.DEMAND_RFO.DRAM,OCR.DEMAND_RFO.L3_HIT,OCR.DEMAND_RFO.L3_MISS", 2),
    ("sapphirerapids", "OCR.DEMAND_RFO.DRAM:u,OCR.DEMAND_RFO.DRAM:k,OCR.DEMAND_RFO.L3_MISS", 1),
    ("sapphirerapids", "UNC_CHA_TOR_OCCUPANCY.IA,UNC_CHA_TOR_INSERTS.IA,UNC_CHA_CLOCKTICKS", 1),
    ("sapphirerapids", "UNC_CHA_TOR_OCCUPANCY.IA,UNC_CHA_TOR_OCCUPANCY.IO", 2),
    ("skylakex", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD,UNC_CHA_TOR_INSERTS.IA_MISS_RFO", 2),
])
def test_events_that_want_one_register_or_counter_take_turns(whole, cpu, typed, batches):
    assert len(codes(whole(cpu), typed)) == batches


@pytest.mark.parametrize("cpu, typed, note", [
    ("skylakex", "BR_INST_RETIRED.NEAR_CALL", "errata for it: SKL091"),
    ("skylakex", "INST_RETIRED.ANY_P", "errata for it: SKL091"),
    ("sapphirerapids", "UNC_M_ACT_COUNT.ALL,UNC_CHA_BYPASS_CHA_IMC.TAKEN", "experimental"),
    ("sapphirerapids", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "only for precise sampling"),
])
def test_what_the_vendor_says_against_an_event_is_its_note(whole, cpu, typed, note):
    assert note in whole(cpu).group(typed)["events"][-1]["note"]


def test_an_event_whose_table_lost_its_mask_is_not_counted(whole):
    counted = whole("sapphirerapids").group("UNC_CHA_TOR_INSERTS.HIT")["events"][0]
    assert counted["status"] == "unsupported"
    assert counted["reason"] == "its table lacks its unit mask"


def test_a_name_is_counted_on_each_kind_of_core_that_has_it(whole):
    assert codes(whole("alderlake"), "BACLEARS.ANY") == [[("cpu_atom", 0x1e6, 0)],
                                                         [("cpu_core", 0x160, 0)]]


def test_a_missing_unit_is_a_gap_with_its_driver(saved):
    counted = saved("icelake").group("UNC_M2M_CLOCKTICKS")["events"][0]
    assert "no uncore_m2m PMU" in counted["reason"] and "intel-uncore" in counted["remedy"]


def test_a_mistyped_name_gets_the_tables(saved):
    assert "did you mean BACLEARS.ANY?" in saved("icelake").refusal("BACLEAR.ANY")


@pytest.mark.parametrize("below", ["", "/tools/perf/pmu-events", "/tools/perf/pmu-events/arch",
                                   "/tools/perf/pmu-events/arch/x86/mine"])
def test_a_tree_serves_a_cpu_that_we_do_not_know(saved, tree, below):
    folder = tree(event("NEW.THING", 0x1234, Counter="4,5")) + below
    assert codes(saved("unknown"), "new.thing", "--tables", folder) == [[("cpu", 0x1234, 0)]]


def test_a_tree_on_the_path_wins_and_the_builtin_table_stays_behind_it(saved, tree):
    env = {"COREWISE_PATH": "nowhere:" + tree(event("BACLEARS.ANY", 0x2e6, BriefDescription="Odd"))}
    assert codes(saved("icelake"), "BACLEARS.ANY,LSD.UOPS", env=env) == [
        [("cpu", 0x2e6, 0), ("cpu", 0x1a8, 0)]]
    found = saved("icelake").measure("-E", "odd", "--json", env=env).json["events"]
    assert [(entry["name"], entry["about"]) for entry in found
            if entry["kind"] == "table"][0] == ("BACLEARS.ANY", "Odd")


@pytest.mark.parametrize("text, message", [
    ('[{"EventName": "A.B",\n "EventCode" "1"}]', "events.json:2: this is not valid JSON"),
    ('[{"EventName": "C.D", "Even', "events.json:1: this is not valid JSON"),
    ('[{"EventName": "A.B", "EventCode": "0xZZ"}]', "A.B: EventCode must be a number, not '0xZZ'"),
    ('[{"EventName": "A.B"}]', "events.json: A.B: it has no EventCode"),
    ('[{"EventName": "A.B", "EventCode": "1", "ScaleUnit": "x"}]', "must start with a factor"),
    ('[{"ArchStdEvent": "A.B"}]', "entry 1: no file in the architecture's folder defines A.B"),
    ('{"Events": [{"EventName": "A.B"}]}', "events.json is not a list of events"),
])
def test_a_damaged_table_is_named_with_the_cause(saved, tree, write, text, message):
    env = {"COREWISE_PATH": tree()}
    write("linux/tools/perf/pmu-events/arch/x86/mine/events.json", text)
    assert message in saved("icelake").refusal("A.B", env=env)
    assert saved("icelake").group("MEM", env=env)["batches"]


def test_a_damaged_map_file_and_a_wrong_folder_are_named(saved, tree, write):
    env = {"COREWISE_PATH": tree()}
    write("linux/tools/perf/pmu-events/arch/x86/mapfile.csv", "#\nGenuineIntel-6-(6A,v1,x,core\n")
    assert "mapfile.csv:2: 'GenuineIntel-6-(6A' is not a pattern" in saved("icelake").refusal(
        "A.B", env=env)
    wrong = saved("icelake").measure("-e", "--tables", ".", status=125)
    assert ". has no event tables for x86" in wrong.stderr


def planned_metric(machine, tree, expression, **more):
    folder = tree(event("A", 0x11), event("B", 0x22), metric("half", "A / 2", ScaleUnit="9x"),
                  metric("m", expression, **more))
    group = machine.group("metric:m", "--tables", folder)
    return group["metrics"][1], [counted["name"] for counted in group["events"]]


@pytest.mark.parametrize("expression, formula, events", [
    ("A - (B - 1) * -2", "A - (B - 1) * -2", ["A", "B"]),
    ("A / half", "A / (A / 2)", ["A"]),
    ("A if #SMT_on else B", "B", ["B"]),
    ("A if has_event(B) & (#core_wide < 1) ^ has_event(C) else B", "A", ["A"]),
    ("1 if A > 2 * B else d_ratio(A, B)", "if(A > 2 * B, 1, A / B)", ["A", "B"]),
    ("min(A, #num_cpus_online) / duration_time", "min(A, 72) / time", ["A"]),
    ("A / #SYSTEM_TSC_FREQ", "A / nominal_hz", ["A"]),
    (r"cpu@A\,cmask\=1@ + page\-faults", "{cpu/A,cmask=1/} + {page-faults}",
     ["cpu/A,cmask=1/", "page-faults"]),
    ("A:k / A", "A:k / A:uk", ["A:k", "A:uk"]),
])
def test_perfs_expressions_become_formulas(saved, tree, expression, formula, events):
    planned, counted = planned_metric(saved("icelake"), tree, expression)
    assert (planned["formula"], counted) == (formula, events)


@pytest.mark.parametrize("expression, reason", [
    ("A / C", "this machine has no event C"), ("A / #moons", "the constant #moons is not known"),
    ("A * B:R", "it needs retirement latencies, which only sampling gives")])
def test_a_metric_that_cannot_be_counted_says_why(saved, tree, expression, reason):
    assert planned_metric(saved("icelake"), tree, expression)[0]["reason"] == reason


@pytest.mark.parametrize("entries, message", [
    ([metric("m", "1 +")], "events.json: m: its expression ends where a number"),
    ([metric("m", "n"), metric("n", "2 * m")], "events.json: n: m is defined by itself"),
    ([metric("m", "(" * 300)], "m: it nests deeper"),
    ([metric("mm", "1")], "no metric or group of metrics 'm'; did you mean mm?"),
    ([], "mine has no metrics")])
def test_a_bad_metric_is_named(saved, tree, entries, message):
    assert message in saved("icelake").refusal("metric:m", env={"COREWISE_PATH": tree(*entries)})


def test_metrics_need_a_tree_with_this_cpu(saved, tree):
    assert "--tables" in saved("icelake").refusal("metric:m")
    assert "no table for this CPU (GenuineIntel-6-8F-8)" in saved("sapphire").refusal(
        "metric:m", env={"COREWISE_PATH": tree()})


def test_metrics_are_measured_and_stored_like_our_own(host, program, tree):
    folder = tree(event("A", 0x1a8), event("B", 0x1e6), event("C", 0x2e6),
                  metric("share", "A / (A + 3 * B)", ScaleUnit="100%", MetricGroup="Mine;Other"),
                  metric("choice", "A / C if C > 0 else 7", MetricGroup="Mine"),
                  metric("none", "d_ratio(A, C)"))
    node = host.standin("icelake", faults={"cpu": [0x1a8, 0x1e6]})
    node.measure("--tables", folder, "--metric", "mine,none", "-o", "r.json", program("touch"), 500,
                 status=0)
    rows = host.measure("--report", "r.json", "-O", status=0).csv
    assert rows.value("share [%]") == pytest.approx(25) and rows.value("choice") == 7
    assert rows.row("none")["status"] == "undefined"
