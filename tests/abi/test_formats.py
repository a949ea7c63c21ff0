"""What users stored opens whole, and follows the schema."""

import json
from pathlib import Path

import pytest

from abi.kept import holds, values
from abi.schemas import validate
from lab.report import Report

SAMPLES = Path(__file__).parent / "samples"
RESULTS = sorted(path for path in SAMPLES.glob("result-*/*") if path.suffix != ".csv")


@pytest.mark.parametrize("sample", RESULTS, ids=lambda path: path.name)
def test_a_stored_result_gives_its_values_in_every_view(measure, sample):
    expected = Report(sample.with_suffix(".csv").read_text())
    assert expected.rows and values(expected) <= values(
        measure("--report", sample, "-O", status=0).csv)
    again = measure("--report", sample, "--json", status=0).json
    validate("result", again)
    if sample.suffix == ".json":
        stored = json.loads(sample.read_text())
        validate("result", stored)
        if stored["version"] == 2:
            again = measure("--report", sample, "--dense", status=0).json
        assert holds(again["runs"], stored["runs"])
    for view in "report.txt", "report.html":
        measure("--report", sample, "-V", "-o", view, status=0)
        assert expected.rows[0]["group"] in Path(view).read_text()


def test_a_saved_machine_with_its_cpu_and_group_files_gives_its_plan(host):
    folder = SAMPLES / "files-1"
    machine = ["--input", folder / "node.xml"]
    assert host.pin(*machine, "-p", status=0).stdout == (folder / "domains.txt").read_text()
    plan = host.measure(*machine, "--explain", "-g", "SAMPLE", "-C", "S1:0", "--json",
                        env={"COREWISE_PATH": folder}, status=0).json
    assert plan["cpu"]["name"] == "Sample CPU"
    (group,) = plan["groups"]
    assert {(batch["pmu"], counter["config"]) for batch in group["batches"]
            for counter in batch["counters"]} >= {
                ("cpu", "0x10001c7"), ("uncore_imc_0", "0xf04"), ("uncore_imc_1", "0xf04")}
    assert {metric["name"] for metric in group["metrics"] if not metric["reason"]} >= {
        "Runtime [s]", "Sample rate [M/s]", "Read [GBytes]", "Faults"}
