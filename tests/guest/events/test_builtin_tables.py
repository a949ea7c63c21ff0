"""The built-in tables and the vendors' metrics, against the tables in Debian's Linux sources."""

import re
import shutil

import pytest

import lab
from lab import images, vendors

INDEX = lab.SOURCE / "common/data/tables/index"
# Intel has corrected these since Linux 6.12.
CORRECTED = {
    "sapphirerapids": r"unc_iio_comp_buf_occupancy\.cmpd\..*",
    "emeraldrapids": r"unc_iio_comp_buf_occupancy\.cmpd\..*",
    "graniterapids": r"frontend_retired\.late_swpf",
    "alderlake": r"ocr\.demand_(data_rd|rfo)\.l3_hit",
    "alderlaken": r"ocr\.demand_(data_rd|rfo)\.l3_hit",
    "lunarlake": r"ocr\.demand_(data_rd|rfo)\.l3_miss",
}
# The CPU files say why the first differ. The last is also LIKWID's name for the fixed counter.
OVERRULED = r"fp_ret_sse_avx_ops\..*|cpu_clk_unhalted\.ref"

every_cpu = pytest.mark.parametrize("cpu", vendors.CPUS, ids=str)


@pytest.fixture(scope="module")
def linux():
    if not shutil.which("apt-get"):
        pytest.skip("needs apt-get")
    return images.event_tables()


def builtin_names(cpu):
    lines = (INDEX.parent / f"{cpu}.txt").read_text().splitlines()[1:]
    return sorted({line.split()[0].lower() for line in lines})


def planned(measure, machine, names, *options):
    """Each name's config and config1, by name and PMU."""
    codes = {}
    for start in range(0, len(names), 1000):
        lists = [",".join(names[first:first + 50])
                 for first in range(start, min(start + 1000, len(names)), 50)]
        plan = measure("--input", machine, "--explain", "--json", *options,
                       *(word for events in lists for word in ("-g", events)), status=0).json
        codes.update({(counter["name"].lower(), batch["pmu"]):
                      (int(counter["config"], 0), int(counter["config1"], 0))
                      for group in plan["groups"] for batch in group["batches"]
                      for counter in batch["counters"] if not batch["reason"]})
    return codes


def disagreements(cpu, codes, events):
    return sorted(name for (name, pmu), entry in events.items()
                  if (name, pmu) in codes and codes[name, pmu] != cpu.code_of(entry)
                  and not re.fullmatch(OVERRULED, name))


def test_every_builtin_table_is_checked():
    tables = {line.split()[0] for line in INDEX.read_text().splitlines()[1:]}
    assert tables == {cpu.table for cpu in vendors.CPUS}


@every_cpu
def test_names_work_and_codes_agree_with_linux_6_12(measure, linux, tmp_path, cpu):
    events = cpu.events(linux)
    if not events:
        pytest.skip("optional: Linux 6.12 has no table for this CPU")
    codes = planned(measure, cpu.saved(tmp_path), builtin_names(cpu))
    missing = sorted(name for name, _ in events.keys() - codes.keys())
    print(f"{cpu}: {len(events) - len(missing)} of {len(events)}; missing: {missing}")
    assert len(missing) <= 0.05 * len(events)
    assert [name for name in disagreements(cpu, codes, events)
            if not re.fullmatch(CORRECTED.get(str(cpu), ""), name)] == []


@every_cpu
def test_codes_agree_with_the_release_that_they_came_from(measure, linux, tmp_path, cpu):
    release = re.search(r"Linux (\d+\.\d+)", INDEX.read_text())[1]
    if not (tree := images.newer_event_tables(release)):
        pytest.skip(f"optional: Debian no longer has Linux {release}")
    events, older = cpu.events(tree), cpu.events(linux)
    codes = planned(measure, cpu.saved(tmp_path), builtin_names(cpu))
    missing = sorted(name for name, _ in events.keys() - codes.keys())
    print(f"{cpu}: {len(events) - len(missing)} of {len(events)}; missing: {missing}")
    assert len(missing) <= 0.05 * len(events)
    # Where it has lost a unit mask, ours is from Linux 6.12.
    whole = {key: entry for key, entry in events.items()
             if "UMask" in entry or "UMask" not in older.get(key, {})}
    assert disagreements(cpu, codes, whole) == []


@pytest.mark.parametrize("name", ["graniterapids", "skylakex", "lunarlake", "neoverse-n2-v2"])
def test_a_tree_is_read_as_it_is(measure, linux, tmp_path, name):
    cpu = vendors.cpu_named(name)
    events = cpu.events(linux)
    codes = planned(measure, cpu.saved(tmp_path), sorted({name for name, _ in events}),
                    "--tables", linux)
    assert len(events.keys() - codes.keys()) <= 0.05 * len(events)
    assert disagreements(cpu, codes, events) == []


@every_cpu
def test_the_vendors_metrics_plan(measure, linux, tmp_path, cpu):
    listing = measure("--input", cpu.saved(tmp_path), "--tables", linux, "-E", "metric:", "--json",
                      status=0).json
    metrics = [entry for entry in listing["events"] if entry["kind"] == "metric"]
    if not metrics:
        pytest.skip("optional: Linux 6.12 has no metrics for this CPU")
    failed = {entry["name"]: entry["reason"] for entry in metrics if entry["reason"]}
    print(f"{cpu}: {len(metrics) - len(failed)} of {len(metrics)}; not: {failed}")
    assert len(failed) <= 0.1 * len(metrics)
