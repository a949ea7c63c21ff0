"""Each limit of docs/limits.md holds at its value, and is refused beyond it, under tight caps."""

import os
from pathlib import Path

import pytest

from cli.faults import sizes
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


def test_markers_take_turns_on_64_groups(host):
    def run(count):
        return host.measure("-m", "-q", *["-g", "task-clock"] * count, "true")
    assert run(64).status == 0
    assert_refused(run(65), 64)
