"""What users stored opens whole, and what is stored today follows the schema."""

import json
from pathlib import Path

import pytest

import lab
from abi.kept import holds, values
from lab.report import Report

SAMPLES = Path(__file__).parent / "samples"
RESULTS = sorted(path for path in SAMPLES.glob("result-*/*") if path.suffix != ".csv")


@pytest.fixture(scope="module")
def validate():
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((lab.SOURCE / "docs/schema/result.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema).validate


@pytest.mark.parametrize("sample", RESULTS, ids=lambda path: path.name)
def test_a_stored_result_gives_its_values_in_every_view(measure, validate, sample):
    expected = Report(sample.with_suffix(".csv").read_text())
    assert expected.rows and values(expected) <= values(
        measure("--report", sample, "-O", status=0).csv)
    again = measure("--report", sample, "--json", status=0).json
    validate(again)
    if sample.suffix == ".json":
        stored = json.loads(sample.read_text())
        validate(stored)
        if stored["version"] == 2:
            again = measure("--report", sample, "--dense", status=0).json
        assert holds(again["runs"], stored["runs"])
    for view in "report.txt", "report.html":
        measure("--report", sample, "-V", "-o", view, status=0)
        assert expected.rows[0]["group"] in Path(view).read_text()


@pytest.mark.parametrize("options", [[], ["-g", "MEM", "-g", "OS", "--audit", "-C", "N:0"],
                                     ["-m", "-r", 2], ["--scaling", "-C", "N:0"], ["--auto"],
                                     ["--advise"], ["-m", "-r", 2, "--dense"],
                                     ["-r", 3, "--versus", "true"],
                                     ["-m", "-r", 3, "--try", "N:0", "--try", "N:0,0"]])
def test_todays_results_follow_the_schema(measure, validate, options):
    measure(*options, "-o", "result.json", lab.BUILD / "triad", 1000, 1, status=0)
    validate(json.loads(Path("result.json").read_text()))


def test_a_profile_follows_the_schema(measure, validate, program, profiler):
    measure("-m", "--lines", "--stacks", "-o", "result.json", program("profile/marked"), 20,
            status=0)
    validate(json.loads(Path("result.json").read_text()))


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
