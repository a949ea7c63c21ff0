"""The report of --advise, from stored figures. tests/idle has the programs with faults."""

import json
from pathlib import Path

import pytest

from lab.automatic import findings


@pytest.fixture
def advised(measure, program, perf_events):
    """Gives the findings for a run of 10 s on one thread whose accounts are changed."""
    measure("--advise", "-o", "true.json", program("auto/marked"), status=0)

    def advise(status="measured", **changes):
        result = json.loads(Path("true.json").read_text())
        run, = result["runs"]
        run.update(seconds=10, sections=run["sections"][:1], groups=run["groups"][:1])
        del run["audit"]
        quantities = {quantity["name"]: quantity for quantity in run["groups"][0]["quantities"]}
        figures = {"user_seconds": 10, "system_seconds": 0, "waiting_seconds": 0, **changes}
        for name, number in figures.items():
            missing = name in changes and status != "measured"
            quantities[name].update(formula=None if missing else str(number))
            if missing:
                quantities[name].update(gap={"status": status, "reason": "a test", "remedy": None})
        Path("changed.json").write_text(json.dumps(result))
        measure("--report", "changed.json", "-o", "advice.json", status=0)
        return findings()
    return advise


def test_findings_are_ranked_by_their_saving(advised, measure):
    found = advised(user_seconds=2, system_seconds=1, waiting_seconds=3)
    assert {code: finding["saving_seconds"] for code, finding in found.items()} == {
        "blocked": 4, "starved": 3, "kernel-time": 1}
    assert list(found) == ["blocked", "starved", "kernel-time"]
    text = measure("--report", "advice.json", status=0).stdout
    assert "1. Sleeping or blocked: up to 4 s (40%)" in text and len(text.splitlines()) < 40
    assert "Group ADVICE" not in text
    assert "Group ADVICE" in measure("--report", "advice.json", "-V", status=0).stdout
    measure("--report", "advice.json", "-o", "page.html", status=0)
    page = Path("page.html").read_text()
    assert page.index("Sleeping or blocked") < page.index(">Peak memory")


def test_a_healthy_run_and_what_was_not_examined(advised, measure):
    assert advised() == {}
    text = " ".join(measure("--report", "advice.json", status=0).stdout.split())
    assert "Nothing stands out" in text and "Not examined:" in text and "placement" in text


def test_no_advice_comes_from_a_missing_value(advised):
    assert advised("denied", user_seconds=0) == {}
    assert "waiting and time in the kernel" in json.loads(
        Path("advice.json").read_text())["advice"]["not_examined"]


def test_a_failed_run_keeps_its_status_and_warns(measure, uninstrumented):
    assert "advice may mislead" in measure("--advise", "false", status=1).stderr


@pytest.mark.parametrize("running_ns, code", [(1, "starved"), (99, "more-threads-than-cpus")])
def test_extrapolated_waiting_alone_does_not_prove_too_many_threads(advised, measure, running_ns,
                                                                    code):
    advised(user_seconds=1)
    result = json.loads(Path("changed.json").read_text())
    run, = result["runs"]
    run["placement"].update(cpus=[0], pinned=True)
    for quantity in run["groups"][0]["quantities"]:
        if quantity["name"] == "waiting_seconds":
            quantity["formula"] = "1e-9 * {waiting-time}"
    for row in run["sections"][0]["rows"]:
        if "waiting-time" in row["events"]:
            row["events"]["waiting-time"] = {
                "status": "scaled", "count": 30 * 10**9, "raw": 3 * 10**8 * running_ns,
                "running_ns": running_ns, "wanted_ns": 100}
    Path("changed.json").write_text(json.dumps(result))
    measure("--report", "changed.json", "-o", "advice.json", status=0)
    assert code in findings()


def test_the_faults_of_many_processes_are_not_put_down_to_malloc_alone(advised, measure):
    found = advised(system_seconds=5, page_faults=10**6, peak_memory_bytes=10**7)
    assert found["page-faults"]["next"].startswith("Reuse memory")
    result = json.loads(Path("changed.json").read_text())
    result["runs"][0]["notices"] = [{"warning": False, "code": "peak-of-one-process", "text": "."}]
    Path("changed.json").write_text(json.dumps(result))
    measure("--report", "changed.json", "-o", "advice.json", status=0)
    assert "start fewer" in findings()["page-faults"]["next"]
