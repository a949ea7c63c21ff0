"""--versus, --warmup and --prepare on real runs, with their progress and Ctrl-C."""

import json
import os
import pty
import re
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from lab.waiting import read_screen


def change(summary, name, side="B", region=None):
    return next(it for it in summary["changes"]
                if (it["name"], it["side"], it["region"]) == (name, side, region))


def stored(name="v.json"):
    return json.loads(Path(name).read_text())


def test_each_round_runs_each_side_once_in_random_order(measure):
    order = measure("-r", 40, "--versus", "printf B", "printf", "A", status=0).stdout
    assert len(order) == 80 and set(re.findall("..", order)) == {"AB", "BA"}


def test_it_ends_with_the_comparison_and_stores_every_run(measure, program):
    touch = program("touch")
    rule = ["--fail-if", "page-faults>+50%", "--if-changed"]
    done = measure("-g", "page-faults", "--versus", f"{touch} 4000", *rule, "-o", "v.json", touch,
                   2000, status=1)
    assert "changed" in done.stderr
    assert [(run["variant_label"], run["repeat"]) for run in stored()["runs"]] == [
        (side, repeat) for side in "AB" for repeat in range(10)]
    faults = change(stored()["summary"], "page-faults")
    assert faults["verdict"] == "changed" and stored()["summary"]["rules"][0]["failed"]
    assert 1900 < faults["interval"]["low"] <= faults["interval"]["high"] < 2100
    for mode in "--report", "--compare":
        text = measure(mode, "v.json", *rule, status=1).stdout
        assert "random order" in text and "differs" not in text
    rows = measure("--report", "v.json", "-O", status=0).csv
    assert rows.value("page-faults", "percent-low") > 50
    assert rows.select(name="page-faults", scope="total")[-1]["note"] == "B, run 10"


def test_regions_of_several_sides(measure, program, uninstrumented):
    serial = program("regions/serial")
    measure("-m", "-g", "page-faults", "--versus", f"{serial} plain 500", "--versus",
            f"{serial} plain 1000", "-o", "v.json", serial, "plain", 500, status=0)
    same, doubled = (change(stored()["summary"], "page-faults", side, "work") for side in "BC")
    assert abs(same["percent"]["value"]) < 2
    assert doubled["verdict"] == "changed" and 90 < doubled["percent"]["value"] < 110


def test_warm_up_runs_are_prepared_and_not_kept(measure):
    done = measure("--warmup", 2, "-r", 3, "--prepare", "printf p", "-o", "v.json", "printf", "r",
                   status=0)
    assert done.stdout == 5 * "pr" and len(stored()["runs"]) == 3


def test_each_side_may_have_its_own_preparation(measure):
    done = measure("-r", 3, "--prepare", "printf a", "--prepare", "printf b", "--versus",
                   "printf B", "printf", "A", status=0)
    assert sorted(re.findall("..", done.stdout)) == 3 * ["aA"] + 3 * ["bB"]


def test_the_preparation_is_not_counted_and_takes_no_input(measure, program):
    done = measure("-r", 2, "-g", "page-faults", "--prepare", f"cat; {program('touch')} 20000",
                   "-o", "v.json", "wc", "-c", input="four", status=0)
    assert done.stdout == "4\n4\n"
    assert measure("--report", "v.json", "-O").csv.value("page-faults", "high") < 20000


def test_a_failing_preparation_keeps_what_is_done(measure):
    done = measure("-r", 3, "--prepare", "mkdir made", "-o", "v.json", "true", status=125)
    assert "--prepare 'mkdir made' ended with status 1" in done.stderr
    assert len(stored()["runs"]) == 1
    measure("--report", "v.json", "--fail-if", "Runtime>1000", status=1)


def test_a_failing_preparation_is_no_fault_of_a_placement(measure):
    done = measure("--try", "N:0", "--try", "N:0,0", "--prepare", "false", "true", status=125)
    assert done.stderr.count("\n") == 1 and "--prepare" in done.stderr


def test_a_failure_of_any_side_is_said_beside_a_file(measure):
    done = measure("--versus", "true", "-o", "v.json", "sh", "-c", "mkdir made 2>&-", status=1)
    assert "Run 2 of A ended with status 1" in done.stderr


def test_a_dry_run_prints_the_job_of_each_side(measure):
    lines = measure("--dry-run", "--mpi", "slurm", "--np", 2, "--prepare", "touch ran", "--versus",
                    "./new", "./old", status=0).stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["./old", "./new"] and not Path("ran").exists()


def test_no_warm_up_is_one_run(measure):
    assert measure("--warmup", 0, "printf", "r", status=0).stdout == "r"


@pytest.mark.parametrize("options", [[], ["--roofline"]])
def test_a_rule_needs_something_to_judge(measure, options):
    assert "name the program" in measure(*options, "--fail-if", "Runtime>1", status=125).stderr


def test_a_failing_warm_up_gives_its_status(measure):
    assert "warm-up run" in measure("--warmup", 1, "sh", "-c", "exit 4", status=4).stderr


def test_a_failing_side_is_named_and_passes_no_rule(measure):
    script = "sh -c 'echo >>runs; [ $(wc -l <runs) -lt 3 ] || exit 7'"
    done = measure("--versus", script, "--fail-if", "Runtime>+1000000%", "--if-changed", "true",
                   status=7)
    text = " ".join(done.stderr.split())
    assert "Run 3 of B ended with status 7" in text and "in B, a run failed" in text


@pytest.mark.parametrize("words, way_out", [
    (["--versus", "a | b", "true"], "sh -c"),
    (["--versus", "echo $(touch ran)", "true"], "sh -c"),
    (["--versus", "echo 'a", "true"], "check the quotes"),
    (["--versus", " ", "true"], "needs a command"),
    (["--versus", "A=1 true", "true"], "put env before it"),
    (["--versus", "true"], "needs a program"),
    (["--versus", "true", "-o", "v.svg", "true"], "try .html"),
    (["--prepare", "a", "--prepare", "b", "true"], "join the commands"),
    ([*3 * ["--prepare=a"], "--versus", "true", "true"], "each of the 2 sides"),
    (["-r", 3], "name the program"),
    (["--roofline", "--prepare", "touch ran"], "name the program"),
    (["--doctor", "--fail-if", "CPI>1"], "--doctor"),
    (["--if-changed", "true"], "needs --fail-if"),
    (["--fail-if", "Runtime>+5%", "touch", "ran"], "or --versus"),
])
def test_misuse_names_the_way_out(measure, words, way_out):
    assert way_out in measure(*words, status=125).stderr and not Path("ran").exists()


# Its seventh start waits for a signal.
STALLS = "echo >>runs; [ $(wc -l <runs) -lt 7 ] || { echo; exec sleep 1000; }"


@pytest.mark.parametrize("words", [["--versus", f"sh -c '{STALLS}'", "sh", "-c", STALLS],
                                   ["--versus", "true", "--prepare", STALLS, "true"]])
def test_ctrl_c_keeps_what_is_done(host, measure, words):
    with host.start(["measure", "-o", "v.json", *words], stdout=PIPE) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130 and len(stored()["runs"]) == 6
    assert "interrupted after 6 of 20 runs" in measure("--report", "v.json", status=0).stdout


@pytest.mark.parametrize("lines", range(2, 10))
def test_ctrl_c_at_any_moment_ends_the_experiment_with_a_result(host, lines):
    with host.start(["measure", "-r", 10**6, "-o", "v.json", "echo"], stdout=PIPE) as process:
        for _ in range(lines):
            process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        process.stdout.read()
    assert process.returncode == 130 and len(stored()["runs"]) >= lines - 1
    assert not any(run["exit_status"] for run in stored()["runs"])


def test_a_terminal_shows_the_progress_and_the_time_left(host, measure):
    words = ["-r", 2, "-g", "page-faults", "-o", "v.json", "sleep", 0.5]
    screen, terminal = pty.openpty()
    with host.start(["measure", *words], stderr=terminal, env={"TERM": "xterm"}):
        text = read_screen(screen, terminal)
    assert re.search(r"\[#+ +\] run 2 of 2, \d+:\d\d left\x1b8\x1b\[K", text)
    assert "left" not in measure(*words, status=0).stderr


@pytest.mark.parametrize("words, status, hint", [
    ("--versus zstd -3 a zstd -1 a", 125, "--versus 'zstd -3 ...'"),
    ("--versus zstd -T0 a zstd a", 125, "--versus 'zstd -T0 ...'"),
    ("--versus gzip no-such-file true", 127, "--versus 'gzip no-such-file ...'"),
    ("--prepare rm -f a true", 125, "--prepare 'rm -f ...'")])
def test_a_command_without_its_quotes_is_pointed_out(measure, words, status, hint):
    assert hint in measure(*words.split(), status=status).stderr


def test_a_side_that_fails_at_once_is_named(measure):
    assert re.search("side [AB] ended with status 1, so nothing is compared",
                     measure("--versus", "false", "false", status=1).stderr)
