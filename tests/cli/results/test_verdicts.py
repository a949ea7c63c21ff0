"""Verdicts, rules and notes on stored runs whose noise is known."""

import json
import random
import re
from pathlib import Path

import pytest

from lab import stored
from lab.stored import row, run, save, section

TEN = [1.00, 1.01, 0.99, 1.02, 0.98, 1.005, 0.995, 1.015, 0.985, 1.0]
NOISY = [1.0, 1.2, 0.8, 1.1, 0.9, 1.15, 0.85, 1.05, 0.95, 1.0]
SLOWER = ["--fail-if", "Runtime>+5%"]


def sample(seconds, regions=(), **more):
    whole = section([row("cpu0", seconds, cycles=200, instructions=100)])
    return run([whole, *(section([row("thread0", it)], f"r{i}") for i, it in enumerate(regions))],
               **more)


def store(name, times, factor=1, **more):
    return save(Path(name), *(sample(factor * it, repeat=i, **more) for i, it in enumerate(times)))


def runtimes(measure, *words):
    return [it for it in measure("--json", "--compare", *words).json["changes"]
            if it["name"] == "Runtime [s]"]


def words(outcome):
    return " ".join(outcome.stdout.split())


def test_a_cold_first_run_is_named_and_hides_no_doubling(measure):
    a, b = store("a.json", [3, *TEN[:4]]), store("b.json", TEN[:5], 2)
    change, = runtimes(measure, a, b)
    assert change["verdict"] == "changed"
    assert 80 < change["interval"]["percent_low"] < 98 < change["interval"]["percent_high"] < 120
    text = words(measure("--compare", a, b, status=0))
    assert "In A: Run 1 is an outlier in Runtime [s], 197.0% above" in text and "--warmup" in text
    assert "B is slower: it takes 1.98 times as long as A" in text
    assert "B is faster: 1.98 times as fast as A" in words(measure("--compare", b, a, status=0))


def test_repeats_name_their_outliers_and_drift(measure):
    assert "Runs 3, 7 are outliers" in words(measure("--report", store(
        "a.json", [2 if i in (2, 6) else it for i, it in enumerate(TEN)]), status=0))
    rising = store("b.json", [it + 0.03 * i for i, it in enumerate(TEN)])
    notice, = measure("--report", rising, "--json").json["summary"]["notices"]
    assert (notice["code"], notice["figures"]["way"]) == ("drift", "higher")
    assert not measure("--report", store("c.json", TEN), "--json").json["summary"]["notices"]


def test_if_changed_spares_noise_alone(measure):
    a, b = store("a.json", NOISY), store("b.json", NOISY, 1.07)
    measure("--compare", a, b, *SLOWER, status=1)
    measure("--compare", a, b, *SLOWER, "--if-changed", status=0)
    for factor, status in (1.04, 0), (1.2, 1):
        measure("--compare", store("a.json", TEN), store("b.json", TEN, factor), *SLOWER,
                "--if-changed", status=status)
    for rule in "Runtime>1", "cas>+5%":
        measure("--compare", a, b, "--fail-if", rule, "--if-changed", status=1)


def test_if_changed_takes_no_lack_of_runs_for_noise(measure):
    a = store("a.json", [1])
    for factor, status in (1.04, 0), (2, 1):
        assert "it takes 3 a side" in words(measure(
            "--compare", a, store("b.json", [factor]), *SLOWER, "--if-changed", status=status))


def test_a_load_excuses_no_more_than_it_can_explain(measure):
    def side(name, factor, **more):
        return save(Path(name), *(sample(it, [factor * it / 10], repeat=i, **more)
                                  for i, it in enumerate(TEN)))
    rule = ["--fail-if", "Runtime@r0>+5%", "--if-changed"]
    for factor, status, reason in (1.15, 0, "can explain that"), (3, 1, "too much"):
        assert reason in words(measure("--compare", side("a.json", 1),
                                       side("b.json", factor, waiting_share=0.1), *rule,
                                       status=status))


@pytest.mark.parametrize("key, more, name", [
    ("variant", {"compared": True}, "B"), ("variant", {"pin_command": "pin"}, "B"),
    ("step", {}, "2 CPUs")])
def test_a_warning_names_its_variant_unless_all_have_it(measure, key, more, name):
    common, own = ({"warning": True, "text": text} for text in ("All.", "Starved."))
    save(Path("a.json"), *(
        sample(1, repeat=repeat, notices=[common, own][:number], **{key: number}, **more,
               **({"variant_label": " AB"[number]} if more else {}))
        for number in (1, 2) for repeat in range(3)))
    text = words(measure("--report", "a.json", status=0))
    assert f"warning: All. warning: With {name}: Starved." in text


def test_no_side_takes_the_letter_of_one_that_never_ran(measure):
    save(Path("a.json"), *(sample(1, compared=True, variant=number, variant_label=" ABC"[number],
                                  command=[f"./app{number}"]) for number in (1, 3)))
    text = words(measure("--report", "a.json", status=0))
    assert "Command: ./app1" in text and "Command: ./app3" in text and "B:" not in text


def test_a_rule_says_how_many_runs_would_show_its_change(measure):
    def ruling(times, factor=1.01):
        return measure("--compare", store("a.json", times), store("b.json", times, factor), *SLOWER,
                       "--json", status=0).json["rules"][0]
    assert ruling(TEN)["runs_needed"] is None and "cannot" not in ruling(TEN)["finding"]
    needed = ruling(NOISY)["runs_needed"]
    assert f"change of that size, but about {needed} a side would" in ruling(NOISY)["finding"]
    enough = NOISY * (needed // len(NOISY))
    change, = runtimes(measure, store("a.json", enough), store("b.json", enough, 1.05))
    assert change["verdict"] == "changed"
    assert ruling([1])["runs_needed"] == 3


def test_many_values_raise_no_false_alarm_and_hide_no_change(measure):
    draw = random.Random(1)
    for name, factor in ("a.json", 1), ("b.json", 1.2):
        save(Path(name), *(sample(1, [factor * draw.gauss(1, 0.02),
                                      *(draw.gauss(1, 0.02) for _ in range(500))], repeat=i)
                           for i in range(10)))
    changes = runtimes(measure, "a.json", "b.json")
    assert [it["region"] for it in changes if it["verdict"] == "changed"] == ["r0"]
    assert sum(it["p_value"] < 0.05 for it in changes) > 10


def test_a_function_is_judged_by_its_runs_and_its_samples(measure):
    group = stored.group("WORK", ["task-clock"], {}, {"Runtime [s]": "time"})
    for name, hot, warm in ("a.json", 0.5, 0.1), ("b.json", 0.7, 0.101):
        save(Path(name), *(run([section([row("total", **{"task-clock": 10**9})]),
                                stored.function("hot", seconds=hot * it),
                                stored.function("warm", seconds=warm)], [group], repeat=i)
                           for i, it in enumerate(TEN)))
    text = measure("--compare", "a.json", "b.json", "a.json", status=0).stdout
    assert re.search(r"change in B first\n\n.*\nhot .* \+40.0% +changed +\+\d+\.\.\+\d+%\n"
                     r"warm .* within noise", text)
    assert re.search(r"change in C first\n\n.*\nhot .* same", text)


def test_another_load_is_no_change_unless_it_explains_too_little(measure):
    a = store("a.json", TEN)
    loaded = store("b.json", TEN, 2, waiting_share=0.5)
    assert runtimes(measure, a, loaded)[0]["verdict"] == "noise unknown"
    text = words(measure("--compare", a, loaded, *SLOWER, "--if-changed", status=0))
    assert "CPU 0% of its time, and B 50%. That alone changes the time by +100%" in text
    measure("--compare", a, store("c.json", TEN, 2, waiting_share=0.1), *SLOWER, "--if-changed",
            status=1)


def test_a_slow_stretch_between_the_sides_is_no_change(measure):
    slow = [1.3 * it for it in TEN]
    change, = runtimes(measure, store("a.json", [0.97 * it for it in TEN[:8] + slow[:2]]),
                       store("b.json", slow))
    assert change["verdict"] == "within noise"


def test_more_than_two_results(measure):
    files = [store("a.json", TEN), store("b.json", TEN, 1.001),
             store("c.json", TEN, 1.5, regions=[1])]
    assert [(it["side"], it["region"], it["verdict"]) for it in runtimes(measure, *files)] == [
        ("B", None, "within noise"), ("C", None, "changed"), ("C", "r0", "only in C")]
    rows = measure("--compare", *files, "-O", status=0).csv
    assert rows.value("Runtime [s]", "percent-C", region="") == pytest.approx(50)
    assert rows.value("Runtime [s]", "A", region="") == 1
    rules = measure("--compare", *files, *SLOWER, "--json", status=1).json["rules"]
    assert [(it["finding"][:4], it["failed"]) for it in rules] == [("in B", False), ("in C", True)]
    assert "\nAB: " in measure("--compare", *28 * files[:1], status=0).stdout


def job(seconds):
    return [sample(seconds, rank=rank, rank_count=2) for rank in range(2)]


@pytest.mark.parametrize("layout", ["runs", "jobs", "folders of ranks"])
def test_folders_of_repeats(measure, layout):
    for side, factor in ("a", 1), ("b", 1.5):
        Path(side).mkdir()
        for i, seconds in enumerate(factor * it for it in TEN):
            if layout == "folders of ranks":
                for rank in job(seconds):
                    save(Path(f"{side}/{i}/rank{rank['rank']}.json"), rank)
            else:
                save(Path(f"{side}/{i}.json"), *(job(seconds) if layout == "jobs"
                                                 else [sample(seconds)]))
    comparison = measure("--compare", "a", "b/", "--json", status=0).json
    assert [side["runs"] for side in comparison["sides"]] == [10, 10]
    assert comparison["changes"][0]["a"]["value"] == (200 if layout == "runs" else 400)
    assert runtimes(measure, "a", "b")[0]["verdict"] == "changed"
    if layout == "folders of ranks":
        measure("--report", "a", "-o", "a.json", status=0)
        assert json.loads(Path("a.json").read_text())["summary"]["kind"] == "repeats"
        assert "2 ranks" in measure("--report", "a.json", status=0).stdout
        measure("--report", "a", "-o", "a.html", status=0)
        assert measure("--report", "a", "-O", status=0).csv.value("cycles", "median") == 400
        Path("b/3/rank1.json").unlink()
        assert "ranks are missing: 1" in measure("--compare", "a", "b", *SLOWER, status=1).stderr


def test_a_damaged_file_among_jobs_is_named_and_the_others_are_compared(measure):
    for i, seconds in enumerate(TEN):
        save(Path(f"a/{i}.json"), *job(seconds))
    Path("a/4.json").write_text("{")
    outcome = measure("--compare", "a", "a", "--json")
    assert outcome.status != 0 and "a/4.json" in outcome.stderr
    assert [side["runs"] for side in outcome.json["sides"]] == [9, 9]


def test_a_folder_of_unlike_runs_is_refused(measure):
    save(Path("a/1.json"), sample(1))
    save(Path("a/2.json"), sample(1, command=["./other"]))
    assert "`./app` and of `./other`" in measure("--compare", "a", "a", status=125).stderr


def test_a_fast_first_run_is_not_blamed_on_a_cold_start(measure):
    text = words(measure("--report", store("a.json", [0.5, *TEN[:4]]), status=0))
    assert "Run 1 is an outlier" in text and "--warmup" not in text
