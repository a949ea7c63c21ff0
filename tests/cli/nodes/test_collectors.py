"""What collectors fetch: the file for Prometheus, line protocol, and wall-clock times."""

import json
import re
import time
from pathlib import Path

import pytest

from lab.monitor import Monitor, Samples


def read(name="out.prom"):
    return Samples(Path(name).read_text())


def test_a_run_has_counters_and_gauges_in_base_units(measure, program, perf_events):
    measure("-g", "OS", "-o", "run.json", program("touch"), 1000, status=0)
    report = measure("--report", "run.json", "-O", status=0).csv
    measure("--report", "run.json", "-o", "out.prom", status=0)
    samples = read()
    assert samples.value("event_total", name="page-faults") == report.value("page-faults")
    assert samples.value("event_seconds_total", name="task-clock") == \
        pytest.approx(report.value("task-clock") / 1e9)
    assert samples.value("level_bytes", name="peak-memory") == report.value("peak-memory")
    assert samples.value("metric_bytes", name="Peak memory") == \
        pytest.approx(1e6 * report.value("Peak memory [MBytes]"))
    assert samples.value("metric_per_second", name="Page fault rate") == \
        pytest.approx(report.value("Page fault rate [1/s]"))
    assert all((kind == "counter") == name.endswith("_total")
               for name, kind in samples.types.items())


def test_the_units_of_a_users_metrics_are_converted_or_kept_in_the_name(measure, perf_events):
    Path("MINE.txt").write_text("SHORT Mine\nMETRICS\n" + "".join(
        f"{name} = 2 + 0 * page_faults\n" for name in
        ["A [ms]", "B [GiB/s]", "C [%]", "D [MHz]", "E [furlongs]", "F [kBytes]", "F [MBytes]"]))
    measure("-g", "./MINE.txt", "-o", "out.prom", "true", status=0)
    assert {(s.series, s.labels["name"], s.value) for s in read().samples
            if "metric" in s.series} == {
        ("corewise_metric_seconds", "A", 0.002), ("corewise_metric_bytes_per_second", "B", 2**31),
        ("corewise_metric_ratio", "C", 0.02), ("corewise_metric_hertz", "D", 2e6),
        ("corewise_metric", "E [furlongs]", 2), ("corewise_metric_bytes", "F", 2e3),
        ("corewise_metric_bytes", "F [MBytes]", 2e6)}


def test_what_was_not_counted_is_absent_and_its_cause_is_a_series(no_pmu, perf_events):
    no_pmu.measure("-g", "instructions", "-t", "1s", "-o", "out.prom", "true", status=0)
    [gap] = read().select("gap", name="instructions")
    assert read().value("event_total", name="instructions") is None
    assert (gap.labels["series"], gap.labels["status"]) == ("corewise_event_total", "unsupported")
    assert gap.labels["cause"]
    lines = no_pmu.measure("-g", "instructions", "--line-protocol", "true", status=0).stderr
    assert re.search(r"^corewise_gap,.*name=instructions,.*status=unsupported,cause=", lines, re.M)
    assert "corewise_instructions" not in lines


def test_the_file_is_always_whole_and_its_counters_only_grow(host, cgroup, program):
    with Monitor(host, "--cgroup", f"{cgroup.path}/*", "-g", "page-faults", "-t", "2ms",
                 "-o", "out.prom") as monitor:
        job = cgroup.add("job")
        monitor.catch_up()
        counts = [monitor.samples("out.prom").value("event_total", scope=job.path) or 0]
        with host.start(job.around(program("touch"), 20000)) as process:
            while process.poll() is None:
                samples = read()
                assert samples.value("timestamp_seconds") and samples.text.endswith("\n")
                counts.append(samples.value("event_total", scope=job.path))
        job.remove()
        monitor.catch_up()
        monitor.samples("out.prom")
        after = monitor.samples("out.prom")
    assert counts == sorted(counts)
    # A collector that comes after the job's end still gets its last count.
    assert after.value("event_total", scope=job.path) >= 20000
    assert not list(Path().glob(".corewise*"))


def test_a_counter_covers_the_turns_of_other_groups(host, cpu_wide_events):
    """A CPU's clock always runs, so its counter must keep up with the intervals of both groups."""
    with Monitor(host, "--system", "-c", "N:0", "-g", "cpu-clock", "-g", "page-faults",
                 "-t", "50ms", "-o", "out.lp") as monitor:
        monitor.wait_for(lambda: Path("out.lp").read_text().count("coverage") > 12, "some turns")
    points = re.findall(r"^corewise_(cpu_clock|runtime)_seconds\S*scope=total value=([^, ]+)(\S*)",
                        Path("out.lp").read_text(), re.M)
    last = [i for i, point in enumerate(points) if point[0] == "cpu_clock"][-2]
    elapsed = sum(float(value) for name, value, _ in points[:last + 2] if name == "runtime")
    assert float(points[last][1]) == pytest.approx(elapsed, rel=0.25)
    assert 0 < float(points[last][2].removeprefix(",coverage=")) < 1


def test_a_pause_takes_the_numbers_away(host, cpu_wide_events):
    with Monitor(host, "--system", "-g", "page-faults", "-t", "5ms", "-o", "out.prom") as monitor:
        before = monitor.samples("out.prom").value("event_total")
        monitor.tell("off")
        assert read().value("event_total") is None
        assert read().select("gap", name="page-faults")[0].labels["cause"] == "counting is paused"
        monitor.tell("on")
        assert monitor.samples("out.prom").value("event_total") >= before


def test_a_file_that_cannot_be_written_for_a_while_comes_back(host, cpu_wide_events):
    Path("textfiles").mkdir()
    with Monitor(host, "--system", "-g", "page-faults", "-t", "5ms",
                 "-o", "textfiles/out.prom") as monitor:
        Path("textfiles").rename("away")
        monitor.wait_for(lambda: "trying again" in " ".join(monitor.log.read_text().split()),
                         "the complaint")
        Path("textfiles").mkdir()
        assert monitor.samples("textfiles/out.prom").value("event_total") is not None


def test_lines_go_to_stdout_with_the_tags_of_clustercockpit(measure, cpu_wide_events):
    before = time.time()
    lines = measure("--line-protocol", "-c", "N:0", "-g", "cpu-clock", "-t", "10ms", "-S", "50ms",
                    status=0).stdout
    points = re.findall(r"^corewise_cpu_clock_seconds_total,hostname=[^,]+,type=hwthread,"
                        r"type-id=\d+,\S+ value=(\S+) (\d+)$", lines, re.M)
    values, times = [float(p[0]) for p in points], [int(p[1]) / 1e9 for p in points]
    assert values == sorted(values) and values[-1] >= 0.045
    assert times == sorted(times) and before < times[0] and times[-1] < time.time()


def test_a_stored_timeline_gives_the_same_lines_and_a_log_of_lines_grows(measure, perf_events):
    measure("-g", "page-faults", "-t", "10ms", "-o", "run.jsonl", "sleep", "0.05", status=0)
    clocks = [json.loads(line)["wall_clock"]
              for line in Path("run.jsonl").read_text().splitlines()[1:-1]]
    measure("--report", "run.jsonl", "-o", "out.lp", status=0)
    first = Path("out.lp").read_text()
    assert [int(line.split()[-1]) / 1e9 for line in first.splitlines()
            if line.startswith("corewise_page_faults_total")] == pytest.approx(clocks, abs=1e-5)
    measure("-g", "page-faults", "-t", "1s", "-o", "out.lp", "true", status=0)
    assert Path("out.lp").read_text().startswith(first + "corewise_")


def test_each_interval_of_csv_has_its_wall_clock_time(measure, perf_events):
    before = time.time()
    report = measure("-O", "-g", "page-faults", "-t", "10ms", "sleep", "0.05", status=0).csv
    clocks = {row["time"]: float(row["value"]) for row in report.select(name="Wall clock [s]")}
    assert set(clocks) == {row["time"] for row in report.rows} - {""}
    assert all(before + float(end) <= clock <= time.time() for end, clock in clocks.items())


def test_repeats_and_regions_are_told_apart_by_labels(measure, program, perf_events):
    measure("-r", 2, "-g", "page-faults", "-o", "out.prom", "true", status=0)
    assert [s.labels["run"] for s in read().select("event_total")] == ["1", "2"]
    stored = Path(__file__).parents[2] / "abi/samples/result-1/regions.json"
    measure("--report", stored, "-o", "out.prom", status=0)
    keys = [(s.series, tuple(s.labels.items())) for s in read().samples]
    assert len(keys) == len(set(keys)) and any("region" in s.labels for s in read().samples)


def test_a_format_is_asked_for_once(measure):
    assert "suffix" in measure("--line-protocol", "-o", "out.csv", "true", status=125).stderr
