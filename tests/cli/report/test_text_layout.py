"""How text fits a screen of 80 columns."""

import pty
import re
from pathlib import Path

import pytest

from lab.stored import group, row, run, save, section
from lab.waiting import read_screen


def on_screen(host, *words):
    screen, terminal = pty.openpty()
    with host.start(["measure", *words], stdout=terminal, stderr=terminal, env={"NO_COLOR": 1}):
        return read_screen(screen, terminal).splitlines()


def timeline(numbers):
    metrics = {f"A metric called {i}": f"{number}*n" for i, number in enumerate(numbers)}
    sections = [section([row("cpu0", n=1)], time=time) for time in (1.0, 2.0, None)]
    return save(Path("timeline.json"), run(sections, [group("G", ["n"], {"n": "n"}, metrics)]))


def interval(lines):
    found, = (line.split()[1:] for line in lines if line.split()[:1] == ["2.000"])
    return found


def test_twelve_columns_of_a_timeline_fit_on_a_line(host):
    shortened = {0: "0", 12345: "12345", 99999.7: "100k", 123456: "123k", 999999: "1.00M",
                 4.2e12: "4.20T", 0.12345: "0.123", 0.0123: "0.012", 0.0012: "1e-3",
                 9.4e-5: "9e-5", 1234.56: "1235", 9.9999: "10.00"}
    lines = on_screen(host, "--report", timeline(shortened))
    assert interval(lines) == list(shortened.values())
    assert max(map(len, lines)) <= 80


def test_a_screen_names_the_columns_that_it_has_no_room_for(host, measure):
    path = timeline(range(14))
    lines = on_screen(host, "--report", path)
    assert interval(lines) == [str(i) for i in range(12)]
    assert "No room for A metric called 12, A metric called 13." in " ".join(lines)
    assert len(interval(on_screen(host, "-V", "--report", path))) == 14
    assert len(interval(measure("--report", path, status=0).stdout.splitlines())) == 14


def test_a_watched_process_has_the_time_of_day_on_a_screen(host, perf_events):
    with host.start(["sleep", 600]) as sleeper:
        lines = on_screen(host, "--pid", sleeper.pid, "-S", "30ms", "-t", "10ms")
        sleeper.kill()
    assert any(re.match(r"\d\d:\d\d:\d\d ", line) for line in lines)
    assert max(map(len, lines)) <= 80


def test_a_comparison_with_a_scaled_value_stays_in_one_block(measure):
    def side(name, base):
        rows = [row("cpu0", n=base + i) for i in range(5)]
        for it in rows:
            it["events"]["n"].update(status="scaled", raw=1, running_ns=1, wanted_ns=4)
        metrics = {"Branch misprediction ratio": "n/7", "Data written [MBytes]": "n/70000"}
        return save(Path(name), *(run([section([it])], [group("G", ["n"], {"n": "n"}, metrics)],
                                      repeat=i) for i, it in enumerate(rows)))
    files = side("a.json", 1000), side("b.json", 1001)
    text = measure("--compare", *files, status=0).stdout
    assert re.findall(r"(?m)^Metric.* (\w+)$", text) == ["interval"] and "~143.143" in text
    assert "scaled 25%" in measure("--compare", *files, "-V", status=0).stdout


def test_automatic_regions_come_longest_first_and_marked_ones_in_their_order(measure):
    def region(name, seconds, **more):
        return section([row("thread0", seconds, cycles=1)], name, **more)
    path = save(Path("regions.json"), run([
        section([row("cpu0", 10.0, cycles=9)]), region("first", 1.0), region("second", 5.0),
        region("omp:short", 0.5, automatic="openmp"),
        region("omp:inner", 0.1, automatic="openmp", parent="omp:short"),
        region("omp:long", 2.0, automatic="openmp")]))
    tree = measure("--report", path, status=0).stdout.split("\nRegion ")[1].split("\n\n")[0]
    assert re.findall(r"\n( *\S+)", tree) == ["first", "second", "omp:long", "omp:short",
                                              "  omp:inner"]


@pytest.mark.parametrize("cpus, shown", [
    ([8, 10, 12, 14], "8,10,12,14"), (range(0, 128, 2), "0-126:2"),
    ([cpu for core in range(32) for cpu in (core, core + 64)],
     "0-31,64-95 in the order 0,64,1,65,...")])
def test_a_long_list_of_cpus_is_told_in_ranges(measure, cpus, shown):
    path = save(Path("a.json"), run([section([row("cpu0", cycles=1)])], cpus=cpus))
    assert f"CPUs:    {shown}, pinned" in measure("--report", path, status=0).stdout


def test_the_candidates_of_a_large_node_fit(measure):
    text = measure("--try", "auto", "--dry-run", "--input", "package:2 core:64 pu:2").stdout
    assert "0-254:2" in text and max(map(len, text.splitlines())) <= 80


def test_long_callers_go_below_their_function(measure):
    first, second = "a" * 40, "b" * 40
    frames = [[-1, first, 0], [-1, second, 0], [0, "leaf", 60], [1, "leaf", 40]]
    profile = {"period": 0.001, "samples": 100, "lines": [], "frames": frames}
    path = save(Path("a.json"), run([section([row("cpu0", cycles=1)])], profile=profile))
    text = measure("--report", path, status=0).stdout
    assert re.search(rf"\nleaf +100.0%.*\n    called by {first} 60%,\s+{second} 40%\n", text)
    assert max(map(len, text.splitlines())) <= 80
