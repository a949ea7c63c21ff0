"""Temperature and clock: means over the time, and over sockets and hosts."""

import json
import re
from pathlib import Path

import pytest

from cli.library.driver import drive
from cli.regions.marked import marked
from lab.mpi import WHOLE_JOB
from lab.sensors import CPU_FOLDER

TEMPERATURE = "Temperature [C]"


def coretemp(node, *degrees):
    """The driver numbers its folders in any order, and its devices by socket."""
    return [node.chip("coretemp", f"coretemp.{socket}", {
        "temp1_label": f"Package id {socket}", "temp1_input": degrees[socket] * 1000,
        "temp6_label": "Core 4", "temp6_input": 99000}) / "temp1_input" for socket in (1, 0)][::-1]


def test_a_total_is_the_mean_of_the_sockets(node):
    coretemp(node, 40, 61)
    node.chip("nvme", "nvme0", {"temp1_input": 30000})
    for cpu, kilohertz in zip(node.cpus, [2000000, 3000000]):
        node.write(f"{CPU_FOLDER}/cpu{cpu}/cpufreq", {"scaling_cur_freq": kilohertz})
    node.measure("-g", "THERMAL", "-o", "run.json", "sleep", 0.01, status=0)
    report = node.measure("--report", "run.json", "-O", status=0).csv
    for name, values in {TEMPERATURE: [40, 61, 50.5], "cpu-temperature": [40, 61, 50.5],
                         "Frequency [MHz]": [2000, 3000, 2500]}.items():
        found = [report.value(name, scope) for scope in ("S0", "S1", "total")]
        assert found == pytest.approx(values)
    events = json.loads(Path("run.json").read_text())["runs"][0]["groups"][0]["events"]
    assert [(event["unit"], event["gauge"]) for event in events] == [("C", True), ("Hz", True)]


def test_amd_has_a_device_for_each_die_and_prefers_tdie(node):
    for slot, degrees in {"1b": 70, "18": 40, "1a": 60, "19": 50}.items():
        node.chip("k10temp", f"0000:00:{slot}.3", {
            "temp1_label": "Tctl", "temp1_input": 99000, "temp2_label": "Tdie",
            "temp2_input": degrees * 1000, "temp3_label": "Tccd1", "temp3_input": 99000})
    report = node.measure("-O", "-g", "THERMAL", "sleep", 0.01, status=0).csv
    assert [report.value(TEMPERATURE, scope) for scope in ("S0", "S1")] == pytest.approx([45, 65])


def test_a_whole_run_sees_what_lies_between_its_ends(node):
    file = coretemp(node, 40, 40)[0]
    command = node.telling((file, 80000), (file, 40000))
    assert 40 < node.measure("-O", "-g", "THERMAL", *command).csv.value(TEMPERATURE, "S0") < 80


def test_a_whole_run_lies_among_the_means_of_its_intervals(node):
    file = coretemp(node, 40, 40)[0]
    command = node.telling(*[(file, degrees * 1000) for degrees in (90, 90, 90, 50, 40)])
    report = node.measure("-O", "-t", "30ms", "-g", "THERMAL", *command, status=0).csv
    rows = [row for row in report.select(name=TEMPERATURE, scope="S0") if row["time"]]
    means = [float(row["value"]) for row in rows]
    assert len(set(means)) > 2
    assert min(means) < report.value(TEMPERATURE, "S0", time="") < max(means)


def test_a_monitors_file_has_the_level_of_the_last_interval(node):
    command = node.telling(*[(coretemp(node, 40, 60)[0], 80000)] * 4)
    node.measure("-t", "30ms", "-g", "cpu-temperature", "-o", "node.prom", *command, status=0)
    text = Path("node.prom").read_text()
    assert "# TYPE corewise_level_celsius gauge" in text
    levels = dict(re.findall(r'(?m)^corewise_level_celsius{.*scope="(\w+)".*} (.*)', text))
    assert {scope: round(float(text)) for scope, text in levels.items()} == {
        "total": 70, "S0": 80, "S1": 60}


def test_a_sensor_that_fails_for_a_while_is_read_again(node):
    file = coretemp(node, 40, 60)[0]
    command = node.telling((file, 40000), (file, "garbage"), (file, 40000), (file, 40000))
    report = node.measure("-O", "-g", "THERMAL", *command, status=0).csv
    assert report.status(TEMPERATURE, "S0") == report.status(TEMPERATURE) == "scaled"
    assert report.value(TEMPERATURE) == pytest.approx(50)


def test_the_temperatures_of_a_jobs_hosts_do_not_sum(node, host):
    files = coretemp(node, 40, 60)
    for rank in (0, 1):
        node.measure("-g", "THERMAL", "-o", "results/", "sleep", 0.01, status=0,
                     env={"PMI_RANK": rank, "PMI_SIZE": 2})
        files[0].write_text("80000\n")
    stored = Path("results/rank1.json")
    result = json.loads(stored.read_text())
    result["runs"][0]["host"] = "other"
    stored.write_text(json.dumps(result))
    report = host.measure("--report", "results", "-O").csv
    assert report.value(TEMPERATURE, **WHOLE_JOB) == pytest.approx(60)
    assert report.value("cpu-temperature", **WHOLE_JOB) == pytest.approx(60)


def test_without_a_driver_the_reason_names_it(node):
    row = node.measure("-O", "-g", "THERMAL", "true", status=0).csv.row(TEMPERATURE)
    assert row["status"] == "unsupported" and "modprobe coretemp" in row["note"]


def test_a_region_has_no_sensors_and_says_so(node, perf_events):
    coretemp(node, 40, 60)
    report = marked(node, "serial plain 100", groups=["page-faults,cpu-temperature"]).csv
    assert report.value("cpu-temperature", region="") == pytest.approx(50, abs=0.01)
    rows = [row for row in report.select(name="cpu-temperature", scope="total") if row["region"]]
    assert {(row["status"], row["value"]) for row in rows} == {("not-counted", "")}
    assert "markers do not read sensors" in rows[0]["note"]


def test_sensors_do_not_keep_regions_and_a_timeline_from_several_groups(node, perf_events):
    coretemp(node, 40, 60)
    node.measure("-m", "-t", "1s", "-g", "THERMAL", "-g", "page-faults", "true", status=0)


def test_the_library_reads_sensors_too(node):
    coretemp(node, 40, 60)
    seen = drive(node, "monitor 0 THERMAL N: start touch 1000 stop subtract 0 0")
    assert [seen.readings[0][scope][TEMPERATURE].number for scope in ("S1", "total")] == (
        pytest.approx([60, 50], abs=0.01))
