"""Real Prometheus and InfluxDB take what a monitor writes, and give the counts back."""

import os
import re
from pathlib import Path

import pytest

import lab
from lab.monitor import Monitor
from lab.system import need

PAGES = 20000
# By the name of a cgroup, what a label shows. The kernel allows no line end in one.
ODD_NAMES = {'a "b", c=d {e}': 'a "b", c=d {e}', r"unit\x2dname.scope": r"unit\x2dname.scope",
             "größe#1": "größe#1", os.fsdecode(b"tab\tand\xff"): r"tab\x09and\xff"}
BACKSLASHES = ["ends\\", "two\\\\x", "before\\,comma"]


def query(prometheus, expression):
    return prometheus.json("/api/v1/query", query=expression)["data"]["result"]


def test_a_query_returns_the_page_faults_of_a_job(host, prometheus, cgroup, program):
    Path("textfiles/corewise.prom").symlink_to(Path("node.prom").resolve())
    with Monitor(host, "--system", "--cgroup", f"{cgroup.path}/slurmstepd.scope/*", "-t", "100ms",
                 "-o", "node.prom") as monitor:
        job = cgroup.add("slurmstepd.scope/job_42")
        for name in [*ODD_NAMES, *BACKSLASHES]:
            cgroup.add(f"slurmstepd.scope/{name}")
        faults = 'corewise_event_total{name="page-faults",jobid="42"}'
        monitor.wait_for(lambda: query(prometheus, f"{faults} == 0"), "the idle job")
        host.run(job.around(program("touch"), PAGES), status=0)
        monitor.samples("node.prom")
        counted = monitor.samples("node.prom").value("event_total", name="page-faults", jobid="42")
        assert PAGES <= counted < PAGES + 2000
        monitor.wait_for(lambda: query(prometheus, f"{faults} == {counted}"), "the job's faults")
        scopes = query(prometheus, 'corewise_event_total{name="page-faults",kind="cgroup"}')
        assert {s["metric"]["cgroup"].rpartition("/")[2] for s in scopes} == {
            "job_42", *ODD_NAMES.values(), *BACKSLASHES}
        assert query(prometheus, "node_textfile_scrape_error == 0")
        page = (lab.SOURCE / "docs/monitoring.md").read_text()
        [graph] = re.findall(r"^    (.*rate\(.*page-faults.*)", page, re.M)
        assert [float(s["value"][1]) > 0 for s in query(prometheus, graph)] == [True]


def test_promtool_accepts_every_group(host, cpu_wide_events):
    need("promtool")
    node = host.standin("icelake")
    groups = sorted(path.stem for path in (lab.SOURCE / "common/data/groups").glob("*.txt"))
    chosen = [word for group in groups for word in ("-g", group)]
    for arguments in (["true"], ["-c", "N:0", "--per-box", "-t", "1ms", "-S", "300ms"]):
        node.measure(*chosen, "-o", "all.prom", *arguments, status=0)
        text = Path("all.prom").read_text()
        checked = host.run(["promtool", "check", "metrics"], input=text, status=0)
        assert "corewise_metric" in text and not checked.stdout + checked.stderr
        series = [line.rpartition(" ")[0] for line in text.splitlines() if line[0] != "#"]
        assert len(series) == len(set(series))


def test_influxdb_accepts_the_lines(host, influxdb, cgroup, program):
    job = cgroup.add("slurm/job_42")
    for name in [*ODD_NAMES, *BACKSLASHES]:
        cgroup.add(f"slurm/{name}")
    lines = host.measure("--system", "--per-cpu", "--cgroup", f"{cgroup.path}/slurm/*",
                         "-t", "20ms", "--line-protocol", "-o", "-",
                         *job.around(program("touch"), PAGES), status=0).stdout
    influxdb.ask("/write", lines.encode(), db="nodes")

    def select(statement):
        [result] = influxdb.json("/query", db="nodes", q=statement, epoch="ns")["results"]
        return result["series"]

    assert sum(s["values"][0][1] for s in select("SELECT count(value) FROM /.*/")) == \
        len(lines.splitlines())
    [[_, faults]] = select("SELECT last(value) FROM corewise_page_faults_total "
                           "WHERE jobid = '42'")[0]["values"]
    assert faults == pytest.approx(PAGES + 1000, abs=1000)
    tags = select("SHOW TAG VALUES FROM corewise_page_faults_total WITH KEY = cgroup")[0]["values"]
    assert {value.rpartition("/")[2] for _, value in tags} == {
        "job_42", *ODD_NAMES.values(), r"ends\x5c", r"two\x5c\x", r"before\x5c,comma"}
