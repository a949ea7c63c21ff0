"""Every view, rule, comparison and merge works on functions."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab import mpi, profiles, stored
from lab.profiles import HOSTILE_NAME

GROUP = stored.group(
    "WORK", ["task-clock", "flops", "lines"],
    {"dp_flops": "flops", "l3_bytes": "64 * lines"},
    {"Runtime [s]": "time", "DP [MFLOP/s]": "1e-6 * dp_flops / time"})
FRAMES = [[-1, "main", 0], [0, "solve", 300], [1, "solve", 300], [0, HOSTILE_NAME, 100],
          [3, "solve", 200], [-1, "[kernel]", 100]]


def run(solve=0.8, frames=FRAMES, **members):
    whole = stored.section([stored.row("total", flops=10**9, lines=10**6, **{"task-clock": 10**9})])
    functions = [stored.function("solve", seconds=solve, flops=8 * 10**8, lines=10**6),
                 stored.function(HOSTILE_NAME, seconds=0.1, flops=10**8, lines=1000),
                 stored.function("[kernel]", None, seconds=0.1)]
    return {**stored.run([whole, *functions], [GROUP]), **members,
            "profile": {"period": 0.001, "samples": 1000, "lines": [], "frames": frames}}


def save(name, *runs):
    return stored.save(Path(name), *runs)


def cells(text, label):
    return next(line for line in text.splitlines() if line.startswith(f"{label} ")).split()[1:]


def test_a_function_has_its_share_and_the_groups_metrics(measure):
    text = measure("--report", save("a.json", run()), status=0).stdout
    assert cells(text, "solve") == ["80.0%", "1.6%", "1000", "app"]
    row = measure("--report", "a.json", "-O").csv.row("DP [MFLOP/s]", region="function:solve")
    assert row["status"] == "sampled" and "error 2.9%" in row["note"]


def test_inclusive_time_counts_a_recursion_once(measure):
    text = measure("--report", save("a.json", run()), status=0).stdout.partition("== Callers")[2]
    assert cells(text, "main")[0] == "90.0%"
    assert cells(text, "solve")[:3] == ["80.0%", "2.5%", "80.0%"] and "main 75%" in text


def test_a_comparison_names_the_function_that_got_slower(measure):
    files = save("a.json", run()), save("b.json", run(solve=1.2))
    text = measure("--compare", *files, status=0).stdout.partition("by function")[2]
    assert text.splitlines()[3].split()[:4] == ["solve", "0.8000", "1.2000", "+50.0%"]
    rule = ["--fail-if", "Runtime@function:solve>+10%"]
    measure("--compare", *files, *rule, status=1)
    close = measure("--compare", files[0], save("c.json", run(solve=0.81)), *rule, status=0).stdout
    assert "within noise" in " ".join(cells(close, "solve"))


def test_an_interval_does_not_fall_below_no_time_at_all(measure):
    def side(name, solve):
        runs = [run(solve + i / 1000, repeat=i) for i in range(5)]
        for it in runs:
            it["sections"][1]["rows"][0]["events"]["task-clock"]["error"] = 5e9
        return save(name, *runs)
    text = measure("--compare", side("a.json", 0.1), side("b.json", 0.11), status=0).stdout
    assert cells(text.partition("by function")[2], "solve")[-1].startswith("-100..")


def test_a_change_from_no_time_is_in_seconds(measure):
    files = save("a.json", run(solve=0)), save("b.json", run())
    text = measure("--compare", *files, status=0).stdout
    assert cells(text.partition("by function")[2], "solve")[2] == "+0.8"


def test_functions_with_less_time_than_their_error_are_added_up(measure):
    noisy = run()
    noisy["sections"] += [stored.function(f"clear{n}", seconds=0.05) for n in range(4)]
    noisy["sections"].append(stored.function("vague", seconds=0.004))
    noisy["sections"][-1]["rows"][0]["events"]["task-clock"]["error"] = 5e6
    assert "vague" not in measure("--report", save("a.json", noisy), status=0).stdout
    assert "vague" in measure("--report", "a.json", "-V", status=0).stdout


def test_a_sweep_has_curves_for_the_functions_with_enough_samples(measure):
    steps = [run(0.8, step=1), run(0.4, step=2)]
    for step in steps:
        step["sections"] += [stored.function(f"f{n}", seconds=0.01) for n in range(20)]
        step["sections"][3]["seconds_error"] = 0.05
    text = measure("--report", save("a.json", *steps), status=0).stdout
    assert text.count("== Region function:") == 8 and "function:[kernel]" not in text
    curve = text.partition("function:solve")[2]
    assert cells(curve, "2")[1] == "2" and "errors of up to 3%" in curve


def test_a_timeline_keeps_its_events(measure, hot):
    done = measure("--profile", "-t", "10ms", "-g", "page-faults", hot, "leaf", 30, status=0)
    assert "page-faults" in done.stderr.partition("time [s] ")[2].splitlines()[0]


def test_ranks_add_up_with_a_column_each(measure):
    Path("job").mkdir()
    for rank, solve in enumerate([0.8, 0.4]):
        save(f"job/rank{rank}.json", run(solve, rank=rank, rank_count=2))
    report = measure("--report", "job", "-O", status=0).csv
    place = {"region": "function:solve", **mpi.WHOLE_JOB}
    assert report.value("DP [MFLOP/s]", **place) == pytest.approx(2000)
    assert report.status("DP [MFLOP/s]", **place) == "sampled"
    assert report.value("task-clock", region="function:solve", rank="1") == 4 * 10**8
    assert cells(measure("--report", "job").stdout, "solve")[0] == "75.0%"
    measure("--report", "job", "-o", "job.folded", status=0)
    assert profiles.folded("job.folded")["main", "solve", "solve"] == 600


def test_the_longest_of_many_ranks_has_a_wider_error_than_each(measure):
    for rank in range(64):
        save(f"job/rank{rank}.json", run(rank=rank, rank_count=64))
    report = measure("--report", "job", "-O", status=0).csv
    assert "error 3.6%" in report.row("Runtime [s]", region="function:solve",
                                      **mpi.WHOLE_JOB)["note"]


def test_repeats_give_one_table_of_medians(measure, hot):
    done = measure("--profile", "-r", 2, "-g", "page-faults", "--fail-if",
                   "CPU time@function:leaf>100", hot, "leaf", 30, status=0)
    assert done.stderr.count("== Functions of") == 1 and "passed" in done.stderr
    assert float(cells(done.stderr, "leaf")[0].rstrip("%")) > 10


def test_the_roofline_places_functions_by_their_cache_traffic(measure):
    ceilings = [{"name": "DP", "unit": "FLOP/s", "rate": 4e9, "cpus": 1},
                {"name": "L3", "unit": "bytes/s", "rate": 8e10, "cpus": 1}]
    text = measure("--report", save("a.json", run(ceilings=ceilings)), status=0).stdout
    words = " ".join(" ".join(re.findall(r"^function:solve (.*)", text, re.M)).split())
    assert words == "1000 80 12.50 compute (DP) 25.0% sampled +-2.8%"


def test_pictures_and_folded_stacks_keep_names_as_text(measure):
    for file in "a.svg", "a.folded":
        measure("--report", save("a.json", run()), "-o", file, status=0)
    names = [text.text for text in ElementTree.parse("a.svg").iter()
             if text.tag.endswith("}text")]
    assert sorted(names) == sorted(["all", *(name for _, name, _ in FRAMES)])
    stacks = profiles.folded("a.folded")
    assert stacks["main", HOSTILE_NAME.replace(";", ","), "solve"] == 200
    assert sum(stacks.values()) == 1000


@pytest.mark.parametrize("listed, grey", [({}, "[kernel]"), ({"stand_ins": [0]}, "main")])
def test_stand_ins_are_those_listed_or_in_older_results_those_in_brackets(measure, listed, grey):
    result = run()
    result["profile"].update(listed)
    measure("--report", save("a.json", result), "-o", "a.svg", status=0)
    assert [box.find("{*}text").text for box in ElementTree.parse("a.svg").iter()
            if "stand-in" in box.get("class", "")] == ["all", grey]


def test_a_new_profile_lists_its_stand_ins(host, measure, hot):
    host.run(["strip", "-o", "stripped", hot], status=0)
    measure("--stacks", "-o", "a.json", "./stripped", "leaf", 30, status=0)
    profile = json.loads(Path("a.json").read_text())["runs"][0]["profile"]
    in_brackets = [i for i, frame in enumerate(profile["frames"]) if frame[1].startswith("[")]
    assert profile["stand_ins"] == in_brackets and 0 < len(in_brackets) < len(profile["frames"])


def test_an_svg_of_a_run_with_stacks_is_its_flame_graph(measure, hot):
    done = measure("--stacks", "-o", "a.svg", hot, "leaf", 30, status=0)
    assert "ceilings" not in done.stderr and ">leaf</text>" in Path("a.svg").read_text()


def test_a_profile_is_stored_again_as_it_was(measure, hot):
    measure("--lines", "--stacks", "-o", "a.json", hot, "calls", 10, status=0)
    assert measure("--report", "a.json", "--json", status=0).json == json.loads(
        Path("a.json").read_text())


@pytest.mark.parametrize("frames", [[[0, "self", 1]], [[-1, "f", -1]], [[-1, 5, 1]]])
def test_damaged_stacks_are_refused(measure, frames):
    assert "frame of the profile" in measure("--report", save("a.json", run(frames=frames)),
                                             status=125).stderr


@pytest.mark.parametrize("index", [-1, len(FRAMES), "0"])
def test_so_is_a_stand_in_that_is_no_frame(measure, index):
    result = run()
    result["profile"]["stand_ins"] = [index]
    assert "none of its frames" in measure("--report", save("a.json", result), status=125).stderr
