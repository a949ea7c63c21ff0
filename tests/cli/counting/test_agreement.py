"""The same known work gives the same count and status in every mode and through every API."""

import errno
import json
import re

import pytest

from cli.compat.liblikwid import built, facts, on_ours
from cli.library.driver import PROCESS, drive
from cli.regions.marked import Faults, calls, faults, marked, per_thread, scene, warnings
from lab.report import Report

pytestmark = pytest.mark.usefixtures("perf_events")
PAGES, START_UP = 3000, 400


def cell(report, event, region=""):
    row = report.row(event, region=region, time="")
    return row["status"], int(row["value"]) if row["value"] else None


def run_with(*options):
    def count(system, event):
        return cell(system.measure("-O", "-g", event, *options,
                                   *scene(system, f"serial plain {PAGES}"), status=0).csv, event)
    return count


def region_with(*options):
    def count(system, event):
        return cell(marked(system, f"serial plain {PAGES}", *options, groups=[event]).csv, event,
                    "work")
    return count


def standalone(system, event):
    system.run(scene(system, f"serial plain {PAGES}"), status=0,
               env={"COREWISE_REGIONS": event, "COREWISE_OUTPUT": "own.csv"})
    with open("own.csv") as file:
        return cell(Report(file.read()), event, "work")


def driven(opening, reading):
    def count(system, event):
        steps = f"{opening.format(event)} start touch {PAGES} stop {reading}"
        value = drive(system, steps).readings[0]["total"][event]
        return value.status, value.count if value.status == "measured" else None
    return count


WAYS = {
    "run": run_with(), "by CPU": run_with("-c", "N"), "pinned": run_with("-C", "N:0"),
    "totals": run_with("-C", "N:0", "--totals"), "timeline": run_with("-t", "1ms"),
    "whole run of -m": run_with("-m"), "timeline of -m": run_with("-m", "-t", "1ms"),
    "region": region_with(), "pinned region": region_with("-C", "N:0"),
    "region totals": region_with("--totals"), "region of a timeline": region_with("-t", "1ms"),
    "without measure": standalone, "event set": driven("set 0 {}", "read"),
    "monitor": driven(f"monitor {PROCESS} {{}} N:", "subtract 0 0"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("event, errors, status", [
    ("page-faults", {}, "measured"), ("instructions", {}, "measured"),
    ("instructions", {"cpu": errno.EACCES}, "denied"),
    ("instructions", {"cpu": errno.ENOENT}, "unsupported"),
    ("instructions", {"cpu": errno.EBUSY}, "not-counted")])
def test_every_way_agrees(host, way, event, errors, status, uninstrumented):
    node = host.standin("icelake", faults={"cpu": [0xc0]}, errors=errors)
    assert WAYS[way](node, event) == (status,
                                      Faults(PAGES, START_UP) if status == "measured" else None)


def test_so_do_the_drop_in_layers_and_the_self_check(host, uninstrumented):
    papi = host.run([host.program("papi/count"), "touch", PAGES, 1, "page-faults"], status=0)
    assert int(papi.stdout.split()[1]) == Faults(PAGES, START_UP)
    likwid = facts(host.run(["sh", "-c", 'LIKWID_PERF_PID=$$ exec "$@"', "sh",
                             built(host, "perfmon.c"), "count", "N:0", "page-faults"],
                            env=on_ours(host), status=0))
    assert float(likwid["0 page-faults on page-faults"]) == Faults(5000, START_UP)
    checks = host.measure("--verify", "--json", "-g", "OS").json["checks"]
    assert [check["verdict"] for check in checks] == ["passed"]


@pytest.mark.parametrize("options", [[], ["-m"]])
def test_work_on_other_cpus_is_not_counted(host, cpus, options):
    outcome = host.measure(*options, "-O", "-c", cpus[0], "-g", "page-faults", "taskset", "-c",
                           cpus[1], *scene(host, "serial plain 20000"), status=0)
    assert faults(outcome.csv, "") < 2000 and "outside the chosen CPUs" in warnings(outcome)
    assert not options or (faults(outcome.csv, "work"), calls(outcome.csv, "work")) == (0, 1)


def test_a_thread_that_roams_counts_while_it_is_on_the_chosen_cpus(host, cpus):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    report = marked(node, f"serial roam {cpus[0]} {cpus[1]}", "-c", cpus[1],
                    groups=["instructions,page-faults"]).csv
    for event in "instructions", "page-faults":
        assert cell(report, event, "work") == ("measured", Faults(700, 10))


def test_totals_leave_out_the_threads_of_regions(host):
    report = marked(host, "threaded pthreads 3 100", "--totals").csv
    assert report.scopes("page-faults", region="work") == ["total"]
    assert (faults(report, "work"), calls(report, "work")) == (Faults(900), 9)


def test_regions_show_the_boxes_of_a_unit(host, cpus, cpu_wide_events):
    node = host.standin("icelake", faults={"uncore_imc_0": [0xf04]})
    report = marked(node, "serial plain 500", "-C", cpus[0], "--per-box",
                    groups=["uncore_imc/event=4,umask=0xf,name=reads/"]).csv
    for region in "", "work":
        assert report.value("reads", "S0/uncore_imc_0", region=region) >= 500
        assert report.value("reads", "S0/uncore_imc_1", region=region) == 0


@pytest.mark.parametrize("event", ["page-faults", "instructions"])
def test_the_whole_run_has_what_threads_do_before_their_first_marker(host, event):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    report = marked(node, "threaded late 2 10000", groups=[event]).csv
    assert report.value(event, region="") == Faults(22000, START_UP)
    assert per_thread(report, event, "") == [Faults(11000, START_UP)] * 2


def test_hardware_events_that_some_process_lacks_are_partial(host):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    script = f"{host.program('spin')} 100; {' '.join(scene(host, 'serial plain 500'))}"
    report = node.measure("-m", "-O", "-g", "instructions,page-faults", "sh", "-c", script,
                          status=0).csv
    row = report.row("instructions", region="")
    assert row["status"] == "partial" and re.match(r"\d+% of the CPU time is left out", row["note"])
    assert cell(report, "instructions", "work") == ("measured", Faults(500))
    assert report.status("page-faults", region="") == "measured"


def test_a_program_without_markers_gets_the_real_cause(host, program):
    report = host.standin("icelake").measure("-m", "-O", "-g", "instructions,page-faults",
                                             program("touch"), PAGES, status=0).csv
    assert "no process loaded libcorewise" in report.row("instructions")["note"]
    assert cell(report, "page-faults") == ("measured", Faults(PAGES, START_UP))


@pytest.mark.parametrize("region, options", [("", []), ("work", ["-m"])])
def test_an_event_of_one_kind_of_core_holds_until_the_other_kind_runs(host, cpus, region, options):
    node = host.standin("hybrid", faults={"cpu_core": [0x1c7]})
    statuses = [node.measure(*options, "-O", "-C", cpu, "--totals", "-g", "FLOPS_DP",
                             *scene(host, "serial plain 100"), status=0).csv.status(
                                 "DP [MFLOP/s]", region=region) for cpu in (cpus[0], cpus[-1])]
    assert statuses[0] in ("measured", "partial") and statuses[1] == "unsupported"


def test_a_region_of_all_threads_is_not_drawn_under_one_of_a_single_thread(host, tmp_path):
    host.measure("-m", "-g", "page-faults", "-o", "r.json",
                 *scene(host, "threaded new-pool 4 1000"), status=0)
    sections = json.loads((tmp_path / "r.json").read_text())["runs"][0]["sections"]
    assert [section.get("parent") for section in sections if section["region"] == "library"] == [
        "caller"]
    tree = host.measure("--report", "r.json", status=0).stdout
    assert re.search(r"^library +1 ", tree, re.M) and re.search(r"^\W+work +12 ", tree, re.M)


def test_top_down_that_goes_unread_says_so(host):
    node = host.standin("icelake", faults={"cpu": [0x8000]})
    brief, long = drive(node, "set 0 TMA start spin 1 lap spin 4100 lap").readings
    event, = (name for name in brief["total"] if re.search("topdown.*retir", name, re.I))
    assert brief["total"][event].status == "measured"
    assert long["total"][event].status == "partial" and "not read" in long["total"][event].note
