"""--cgroup: each cgroup is counted apart, as it comes and goes."""

import json
import resource
import signal
from pathlib import Path

import pytest

from lab.monitor import Monitor, Samples
from lab.report import Report
from lab.system import need

PAGES = 3000


@pytest.fixture
def work(host, program):
    def in_cgroup(cgroup, pages=PAGES):
        host.run(cgroup.around(program("touch"), pages), status=0)
    return in_cgroup


def stored(name="out.csv"):
    return Report(Path(name).read_text())


def test_counts_agree_with_perf_stat(host, cgroup):
    need("perf")
    busy, idle = cgroup.add("busy"), cgroup.add("idle")
    with Monitor(host, "--cgroup", busy.path, "--cgroup", idle.folder, "-g", "page-faults",
                 "-o", "out.csv"):
        host.run(["perf", "stat", "-a", "-x,", "-o", "perf.csv", "-e", "page-faults:u",
                  "-G", busy.path[1:], *busy.around(host.program("touch"), PAGES)], status=0)
    theirs = int(Path("perf.csv").read_text().splitlines()[-1].split(",")[0])
    assert stored().value("page-faults", busy.path) == theirs >= PAGES
    assert stored().value("page-faults", idle.path) == 0
    assert stored().value("page-faults") == theirs


@pytest.mark.parametrize("beside", [[], ["--system"]])
def test_a_cgroup_has_the_cpu_time_of_its_tasks_alone(measure, cgroup, program, beside):
    busy, idle = cgroup.add("busy"), cgroup.add("idle")
    report = measure("-O", *beside, "--cgroup", f"{cgroup.path}/*",
                     *busy.around(program("spin"), 100), status=0).csv
    assert report.value("CPU time [s]", busy.path) >= 0.09
    assert report.value("CPU time [s]", idle.path) == 0
    assert beside or "cgroup" in report.row("User time [s]")["note"]


def test_a_timeline_follows_jobs_and_its_intervals_add_up(host, cgroup, work):
    with Monitor(host, "--cgroup", f"{cgroup.path}/*slurmstepd.scope/job_*", "-g", "page-faults",
                 "-t", "20ms", "-o", "out.jsonl") as monitor:
        for number in 41, 42:
            job = cgroup.add(f"slurmstepd.scope/job_{number}")
            monitor.catch_up()
            work(job.add("step_0"), number * 100)
            job.remove()
    report = host.measure("--report", "out.jsonl", "-O", status=0).csv
    for number in 41, 42:
        total = report.value("page-faults", f"job{number}", time="")
        assert number * 100 <= total < number * 100 + 2000
        assert total == sum(int(row["value"]) for row in
                            report.select(name="page-faults", scope=f"job{number}") if row["time"])
    end = json.loads(Path("out.jsonl").read_text().splitlines()[-1])
    assert [(row["kind"], row["job"], row["cgroup"])
            for row in end["runs"][0]["sections"][0]["rows"]] == [
        ("cgroup", f"{n}", f"{cgroup.path}/slurmstepd.scope/job_{n}") for n in (41, 42)]


def test_work_is_in_the_total_once(host, cgroup, work):
    inner = cgroup.add("inner")
    with Monitor(host, "--cgroup", inner.path, "--cgroup", cgroup.path, "--cgroup",
                 f"{cgroup.path}/inn*", "-g", "page-faults", "-o", "out.json"):
        work(inner)
    report = host.measure("--report", "out.json", "-O", status=0).csv
    assert report.value("page-faults") == report.value("page-faults", cgroup.path) == \
        report.value("page-faults", inner.path) >= PAGES


def test_beside_system_the_total_is_the_nodes(host, cgroup, work, program):
    with Monitor(host, "--system", "--per-cpu", "--cgroup", cgroup.path, "-g", "page-faults",
                 "-o", "out.csv"):
        work(cgroup)
        host.run([program("touch"), PAGES], status=0)
    report = stored()
    assert report.value("page-faults") == sum(
        int(row["value"]) for row in report.select(name="page-faults") if row["scope"][:3] == "cpu")
    assert report.value("page-faults") - PAGES >= report.value("page-faults", cgroup.path) >= PAGES


def test_a_cgroup_that_is_made_again_keeps_its_row(host, cgroup, work):
    with Monitor(host, "--cgroup", f"{cgroup.path}/service", "-g", "page-faults", "-t", "1000s",
                 "-o", "out.csv") as monitor:
        for _ in range(3):
            service = cgroup.add("service")
            monitor.catch_up()
            work(service)
            service.remove()
    values = [int(row["value"]) for row in stored().select(name="page-faults", scope=service.path)]
    assert len(values) == 2 and values[0] == values[1] >= 3 * PAGES


def test_groups_take_turns_in_a_cgroup(host, cgroup):
    with Monitor(host, "--cgroup", cgroup.path, "-g", "task-clock", "-g", "cpu-clock", "-T", "5ms",
                 "-o", "out.csv"):
        host.run(cgroup.around(host.program("spin"), 300), status=0)
    for name in "task-clock", "cpu-clock":
        assert stored().status(name, cgroup.path) == "scaled"
        assert stored().value(name, cgroup.path) >= 250e6


def test_work_before_the_counters_opened_makes_a_count_partial(host, cgroup):
    if not (cgroup.folder / "cpu.stat").exists():
        pytest.skip("optional: only version 2 of cgroups tells their CPU time")
    with Monitor(host, "--cgroup", f"{cgroup.path}/*", "-g", "page-faults",
                 "-o", "out.csv") as monitor:
        monitor.process.send_signal(signal.SIGSTOP)
        early = cgroup.add("early")
        host.run(early.around(host.program("spin"), 200), status=0)
        monitor.process.send_signal(signal.SIGCONT)
        monitor.catch_up()
    row = stored().row("page-faults", early.path)
    assert row["status"] == "partial" and "before its counters" in row["note"]


def test_cgroups_beyond_the_limit_on_files_say_so_and_the_report_is_written(host, cgroup):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
    children = [cgroup.add(f"c{number}") for number in range(30)]
    with Monitor(host, "--cgroup", f"{cgroup.path}/*", "-c", "N:0", "-g", "page-faults",
                 "-t", "10ms", "-o", "out.prom", preexec_fn=limit) as monitor:
        samples = monitor.samples("out.prom")
    assert samples.value("event_total", scope=children[0].path) == 0
    assert samples.value("event_total", scope=children[-1].path) is None
    assert "open files" in samples.select("gap", scope=children[-1].path)[0].labels["cause"]


def test_a_pattern_that_matches_nothing_gives_no_number(measure, cgroup):
    row = measure("-O", "--cgroup", f"{cgroup.path}/*", "-g", "page-faults", "true",
                  status=0).csv.row("page-faults")
    assert (row["value"], row["status"]) == ("", "not-counted") and "no cgroup" in row["note"]


def test_text_names_each_cgroup_and_the_time_of_day(measure, cgroup):
    text = measure("--cgroup", cgroup.path, "-g", "page-faults", "-t", "10ms", "-S", "30ms",
                   status=0).stderr
    assert f"Z  {cgroup.path}\n" in text and "the tasks of each cgroup" in text


@pytest.mark.parametrize("arguments, message", [
    (["--cgroup", "no-such.slice"], "there is no cgroup"),
    (["--cgroup", "/"], "use --system"),
    (["--cgroup", "a/../b"], "without '.' and '..'"),
    (["--cgroup", "a*", "--pid", "1"], "cannot be used together"),
    (["--cgroup", "a*", "-m"], "cannot be used together"),
    (["--cgroup", "a*", "--per-cpu"], "as a whole"),
])
def test_mistakes_are_refused_before_the_program_starts(measure, cgroup, arguments, message):
    outcome = measure(*arguments, "touch", "ran", status=125)
    assert message in " ".join(outcome.stderr.split()) and not Path("ran").exists()


def test_a_user_without_the_right_is_told_the_remedy(host, cgroup):
    if int(host.read("/proc/sys/kernel/perf_event_paranoid")) < 1:
        pytest.skip("optional: this host lets everyone count cgroups")
    outcome = host.measure("--cgroup", cgroup.path, "-g", "page-faults", "-S", "10ms", root=False,
                           status=125)
    assert "perf_event_paranoid" in outcome.stderr and "SYSTEM" not in outcome.stderr
    assert "-g SYSTEM" in host.measure("--system", "-S", "10ms", root=False, status=125).stderr
    host.measure("--system", "-g", "SYSTEM", "-S", "10ms", root=False, status=0)


def test_the_nodes_of_a_job_keep_their_cgroups_when_they_are_merged(measure, cgroup):
    job = cgroup.add("slurm/job_7")
    for rank in 0, 1:
        measure("--cgroup", job.path, "-g", "page-faults", "-o", "job/", "true", status=0,
                env={"PMI_RANK": rank, "PMI_SIZE": 2, "PMI_LOCAL_SIZE": 1})
    for form in "--json", "--dense":
        measure("--report", "job", form, "-o", "merged.json", status=0)
        measure("--report", "merged.json", "-o", "out.prom", status=0)
        samples = Samples(Path("out.prom").read_text()).select("event_total", jobid="7")
        assert [(s.labels["rank"], s.labels["cgroup"]) for s in samples] == [
            ("0", job.path), ("1", job.path)]
