"""Each limit of docs/limits.md holds at its value, and is refused beyond it, under tight caps."""

import os
import subprocess
from pathlib import Path

import pytest

from cli.faults import sizes
from lab import stored
from lab.system import Wrapped

MEBIBYTE = 1 << 20
CAPS = ["prlimit", f"--as={400 * MEBIBYTE}", "--cpu=20", f"--stack={MEBIBYTE}"]


@pytest.fixture
def capped(host, uninstrumented):
    return Wrapped(host, CAPS)


def assert_refused(outcome, limit):
    assert outcome.status in (1, 125), outcome.stderr[:1000]
    assert str(limit) in outcome.stderr and len(outcome.stderr) < 1000, outcome.stderr[:1000]


@pytest.mark.parametrize("command, limit", [
    (sizes.expression_bytes, 100000),
    (sizes.expression_cpus, 65536),
    (sizes.listed_events, 1024),
    (sizes.event_bytes, 1024),
    (sizes.groups, 256),
    (sizes.formula_depth, 64),
    (sizes.formula_bytes, 262144),
    (sizes.formula_names, 256),
    (sizes.group_events, 2048),
    (sizes.group_metrics, 2048),
    (sizes.file_lines, 20000),
    (sizes.nested_quantities, 32),
    (sizes.host_slots, 65536),
    (sizes.vendor_depth, 256),
    (sizes.vendor_events, 65536),
    (sizes.repeats, 2**31 - 1),
    (sizes.sides, 1024),
    (sizes.steps, 1024),
    (sizes.placements, 1024),
], ids=lambda value: getattr(value, "__name__", ""))
def test_a_limit_is_exact(capped, command, limit):
    within = capped.run(command(limit))
    assert within.status == 0, within.stderr[:1000]
    assert_refused(capped.run(command(limit + 1)), limit)


@pytest.mark.parametrize("description", ["core:16385 pu:1", "package:99999 core:99999 pu:99999"])
def test_a_machine_with_too_many_cpus(capped, description):
    assert_refused(capped.topo("--input", description), 16384)


READERS = [
    ("measure --explain -g {}", 1),
    ("pin --mpi mpich --dry-run --hostfile {} true", 16),
    ("topo --input {}", 128),
    ("measure --report {}", 1024),
]


@pytest.mark.parametrize("command, mebibytes", READERS)
def test_a_file_that_is_too_large_or_endless(capped, command, mebibytes):
    Path("large").write_text("\n" * 65536)
    os.truncate("large", mebibytes * MEBIBYTE + 1)
    assert_refused(capped.run(command.format("./large")), f"limit of {mebibytes} MiB")
    assert_refused(capped.run(command.format("/dev/zero")), "zero byte")


def test_a_result_that_nests_without_end(capped):
    Path("deep.json").write_text("[" * MEBIBYTE)
    assert_refused(capped.measure("--report", "deep.json"), "depth")


@pytest.mark.parametrize("expression, limit", [
    ("cs" + "+1" * 60000, "128 MiB"), ("(" * MEBIBYTE, 256), ("1 if 1 else " * 60000, 256),
], ids=["sum", "brackets", "choices"])
def test_a_vendors_expression_far_beyond_the_limits(capped, expression, limit):
    assert_refused(capped.run(sizes.vendor_metric(expression)), limit)


def test_vendors_metrics_that_double_one_another(capped):
    metrics = [{"MetricName": "m" * n, "MetricExpr": f"{'m' * (n + 1)} + {'m' * (n + 1)}"}
               for n in range(1, 60)]
    assert_refused(capped.run(sizes.vendor_table(metrics)), 262144)


def test_a_vendors_metric_may_be_in_any_number_of_groups(capped):
    sizes.vendor_metric("cs", MetricGroup="a; " * 200000 + "last")
    assert "cs" in capped.measure("--explain", "--tables", "tables", "--metric", "last",
                                  status=0).stdout


@pytest.mark.parametrize("arguments, limit", [
    (["--explain", "-g", "{" * 100000], "braces"),
    (["--explain", "-g", "software/" + "config=1," * 10000 + "/"], 1024),
    (["--scaling=" + "1-65535," * 15000 + "1", "true"], 1024),
    (["--scaling=1-99999999999", "true"], 65535),
    (["--cgroup", "a/" * 60000, "-S", "1ms"], 4095),
], ids=["braces", "terms", "ranges", "range", "cgroup"])
def test_an_argument_far_beyond_its_limit(capped, arguments, limit):
    assert_refused(capped.measure(*arguments), limit)


def test_a_dense_file_that_claims_more_counts_than_it_could_hold(capped):
    group = stored.group("g", [f"e{n}" for n in range(4000)], {}, {})
    rows = [{"scope": "t", "kind": "thread", "seconds": 1, "counts": []}] * 1000
    path = stored.save(Path("dense.json"), stored.run([stored.section(rows)], [group]))
    assert_refused(capped.measure("--report", path), "8 counts for each byte")


@pytest.mark.parametrize("flood", ["yes on", "cat /dev/zero", "seq -f 'yield %.0f' inf"])
@pytest.mark.parametrize("subject", [["sleep", "0.1"], ["--pid", os.getpid(), "-S", "100ms"]],
                         ids=["program", "duration"])
def test_a_run_ends_though_its_control_pipe_never_runs_dry(capped, flood, subject):
    os.mkfifo("control")
    with subprocess.Popen(["sh", "-c", f"exec {flood} >control"]) as writer:
        try:
            capped.measure("-g", "task-clock", "--control", "control", *subject, status=0)
        finally:
            writer.kill()


def test_1024_names_can_yield(capped):
    os.mkfifo("control")
    os.mkfifo("answers")
    outcome = capped.measure("-g", "task-clock", "--control", "control,answers", "sh", "-c",
                             "seq -f 'yield %.0f' 1025 >control; head -n 1025 answers", status=0)
    assert outcome.stdout.splitlines()[:1025] == ["ack"] * 1024 + ["too many names"]
    assert "'yield 1025' was ignored" in outcome.stdout + outcome.stderr


def test_markers_take_turns_on_64_groups(host):
    def run(count):
        return host.measure("-m", "-q", *["-g", "task-clock"] * count, "true")
    assert run(64).status == 0
    assert_refused(run(65), 64)
