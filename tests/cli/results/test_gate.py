"""A rule passes only on whole evidence: work that was left undone is fast."""

import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from lab.stored import row, run, save, section

SLOWER, LEVEL = ["--fail-if", "Runtime>+1000000%"], ["--fail-if", "Runtime>1000"]


def sample(seconds=1.0, **more):
    return run([section([row("cpu0", seconds, cycles=200, instructions=100)])], **more)


def failure(outcome):
    assert outcome.status == 1 and "passed" not in outcome.stderr, outcome
    return " ".join(outcome.stderr.split()).partition("FAILED")[2]


def assert_no_rule_passes(measure, good, bad, cause):
    measure("--compare", good, good, *SLOWER, status=0)
    assert f"in B, {cause}" in failure(measure("--compare", good, bad, *SLOWER))
    assert f"in A, {cause}" in failure(measure("--compare", bad, good, *SLOWER))
    assert cause in failure(measure("--report", bad, *LEVEL))


@pytest.mark.parametrize("options, script, cause", [
    ([], "kill -SEGV $$", "the program was killed by signal 11"),
    ([], "exit 3", "the program ended with status 3"),
    (["-r", 3], "mkdir ran", "a run failed"),
    (["--scaling", "-C", "N:0-1"], "mkdir ran", "a run failed"),
    (["--separate", "-g", "OS", "-g", "page-faults"], "mkdir ran", "the program ended"),
])
def test_a_program_that_failed(measure, cpus, options, script, cause):
    measure(*options, "-o", "good.json", "true", status=0)
    measure(*options, "-o", "bad.json", "sh", "-c", f"ulimit -c 0; {script}")
    assert_no_rule_passes(measure, "good.json", "bad.json", cause)
    assert "B may not have done all" in measure("--compare", "good.json", "bad.json",
                                                status=0).stdout


def test_a_program_that_ends_well_when_interrupted(host, measure):
    script = "trap 'exit 0' TERM; echo; while :; do sleep .05; done"
    with host.start(["measure", *LEVEL, "-o", "bad.json", "sh", "-c", script],
                    stdout=PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 1
    measure("-o", "good.json", "true", status=0)
    assert_no_rule_passes(measure, "good.json", "bad.json", "the run was interrupted")


def test_a_live_run_that_failed_keeps_its_status(measure):
    outcome = measure(*LEVEL, "sh", "-c", "exit 3", status=3)
    assert "FAILED" in outcome.stderr and "passed" not in outcome.stderr


def test_a_cut_timeline(measure):
    measure("-t", "1s", "-o", "good.json", "true", status=0)
    Path("bad.json").write_text("".join(Path("good.json").read_text().splitlines(True)[:-1]))
    assert_no_rule_passes(measure, "good.json", "bad.json", "the timeline is cut short")


@pytest.mark.parametrize("second, cause", [({"exit_status": 1}, "these ranks failed: 1"),
                                           ({"rank": 2}, "these ranks are missing: 1")])
def test_a_job_in_one_file(measure, second, cause):
    good = save(Path("good.json"), sample(rank=0), sample(rank=1))
    bad = save(Path("bad.json"), sample(rank=0), sample(**{"rank": 1, **second}))
    assert_no_rule_passes(measure, good, bad, cause)


def test_a_failed_repeat_in_a_result_without_codes(measure):
    text = "Run 2 ended with status 1 or was interrupted. It is left out, and no more were made."
    bad = save(Path("bad.json"), sample(notices=[{"warning": True, "text": text}]))
    assert_no_rule_passes(measure, save(Path("good.json"), sample()), bad, "a run failed")


def test_a_partial_value(measure):
    partial = sample()
    partial["sections"][0]["rows"][0]["events"]["cycles"].update(
        status="partial", gap={"status": "partial", "reason": "a child got away"})
    a, b = save(Path("a.json"), sample()), save(Path("b.json"), partial)
    for sides in (a, b), (b, a):
        assert "CPI is partial: a child got away" in failure(
            measure("--compare", *sides, "--fail-if", "CPI>+5%"))
    measure("--compare", a, b, "--fail-if", "instructions>+5%", status=0)


def test_a_region_that_only_some_repeats_have(measure):
    first = sample()
    first["sections"].append(section([row("thread0", cycles=1)], "solve"))
    path = save(Path("r.json"), first, sample(repeat=1))
    assert "only some of the runs" in failure(
        measure("--report", path, "--fail-if", "cycles@solve>5"))


def test_a_failed_step_has_no_speed_up(measure):
    path = save(Path("r.json"), sample(step=1), sample(0.02, step=2, exit_status=139, signal=11))
    points = measure("--report", path, "--json").json["summary"]["curves"][0]["points"]
    assert [point["speed_up"]["value"] for point in points] == [1, None]
    assert "a run failed" in measure("--report", path).stdout
