"""A site's own LIKWID, and what was built against it, with the layer activated."""

import re
from pathlib import Path

import pytest

from cli.compat.liblikwid import (activated, assert_loads, built, compat, facts, need_debians,
                                  on_ours, our_flags)
from lab.dropin import exported, likwid, tables

pytestmark = pytest.mark.usefixtures("uninstrumented")
GROUP = "SHORT The site's\n\nEVENTSET\nPMC0 page-faults\n\nMETRICS\nTwice 2*PMC0\n\nLONG\nAll.\n"
ARGUMENTS = {"INIT": "", "THREADINIT": "", "CLOSE": "", "REGISTER": "(regionTag)",
             "START": "(regionTag)", "STOP": "(regionTag)", "RESET": "(regionTag)",
             "SWITCH": "", "GET": "(regionTag, nevents, events, time, count)"}


def test_likwid_bench_runs_on_our_library_and_marks_its_region(host, perf_events):
    need_debians()
    assert_loads(host, "/usr/bin/likwid-bench", "liblikwid")
    assert "Tag S0:" in activated(host, "likwid-bench", "-p", status=0).stdout
    outcome = activated(host, "likwid-perfctr", "-O", "-m", "-g", "task-clock:PMC0",
                        "likwid-bench", "-t", "copy", "-i", 50, "-w", "N:1MB:1", status=0)
    assert re.search(r"(?m)^Iterations:\s+50$", outcome.stdout)
    assert float(re.search(r"MByte/s:\s+(\S+)", outcome.stdout)[1]) > 0
    assert "1" in tables(outcome.stdout)["Region bench,Group 1 Raw"]["call count"]


@pytest.mark.parametrize("command", ["likwid-features -a", "likwid-setFrequencies -l",
                                     "likwid-perfscope -a", "/usr/bin/likwid-pin -p",
                                     "/usr/bin/likwid-perfctr -a"])
def test_the_lua_tools_are_as_before(host, command):
    need_debians()
    before, after = host.run(command.split()), activated(host, *command.split())
    assert (after.status, sorted(after.stdout.split())) == (before.status,
                                                            sorted(before.stdout.split()))


def test_no_function_of_debians_library_is_missing(host):
    need_debians()
    (theirs,) = Path("/usr/lib").glob("*/liblikwid.so.5.*")
    assert exported(host, theirs) - exported(host, compat(host) / "lib" / theirs.name) <= {
        "luaopen_liblikwid", "_loadData"}


@pytest.mark.parametrize("soname, call", [("5.2", "likwid_gpuMarker"), ("5.4", "nvmon_marker")])
def test_a_program_with_gpu_markers_still_runs(host, soname, call):
    Path("gpu.c").write_text(f"void {call}Init(void); int {call}StartRegion(const char *);\n"
                             f'int main(void) {{ {call}Init(); return -{call}StartRegion(""); }}')
    host.run(["cc", "gpu.c", *our_flags(host), f"-l:liblikwid.so.{soname}"], status=0)
    assert "GPU regions are not measured" in activated(host, "./a.out", status=14).stderr


def test_a_bad_cpu_expression_is_refused_with_its_cause(host):
    Path("list.c").write_text("#include <likwid.h>\n"
                              'int main(void) { int n; return cpustr_to_cpulist("S999", &n, 1); }')
    host.run(["cc", "list.c", *our_flags(host), "-llikwid"], status=0)
    assert "no such domain" in activated(host, "./a.out", status=0).stderr


@pytest.mark.parametrize("live", [False, True])
def test_a_source_may_define_the_macros_itself(host, live):
    calls = {"THREADINIT": "ThreadInit", "INIT": "Init", "CLOSE": "Close", "SWITCH": "NextGroup"}
    Path("own.c").write_text("#include <likwid.h>\n" + "".join(
        f"#define LIKWID_MARKER_{name}{arguments}" +
        f" likwid_marker{calls.get(name, name.title() + 'Region')}{arguments or '()'}" * live + "\n"
        for name, arguments in ARGUMENTS.items()))
    host.run(["cc", "-c", "-Wall", "-Werror", *our_flags(host), *["-DLIKWID_PERFMON"] * live,
              "own.c"], status=0)


def test_the_sites_groups_come_after_ours(host, tmp_path, perf_events):
    node = host.standin("zen3")
    folder = tmp_path / "site/share/likwid/perfgroups/zen3"
    folder.mkdir(parents=True)
    (tmp_path / "site/bin").mkdir()
    for name in "SITES", "BRANCH":
        (folder / f"{name}.txt").write_text(GROUP)
    site = on_ours(host, PATH=f"{tmp_path}/site/bin:/bin")
    listed = likwid(node, "perfctr", "-a", env=site, status=0).stdout
    assert re.findall(r"(\w+)\tThe site's", listed) == ["SITES"]
    for name, metric in ("SITES", "Twice"), ("BRANCH", "Branch rate"):
        outcome = likwid(node, "perfctr", "--execpid", "-O", "-g", name, "true", env=site, status=0)
        assert metric in tables(outcome.stdout)["Group 1 Metric"]
    seen = facts(node.run([built(host, "bindings.c"), "groups", ".", "SITES"], env=site))
    assert seen["before"] == "0"


def test_a_program_sets_the_path_of_its_groups(host, tmp_path, perf_events):
    (tmp_path / "zen3").mkdir()
    (tmp_path / "zen3/MINE.txt").write_text(GROUP)
    outcome = host.standin("zen3").run([built(host, "bindings.c"), "groups", tmp_path, "MINE"],
                                       env=on_ours(host))
    assert facts(outcome) == {
        "edited": "Custom A:PMC0:KERNEL,C:PMC2 1 2*PMC2", "read": "MINE page-faults:PMC0 1 2*PMC0",
        "before": "-2", 'config_setGroupPath("/no/such/folder")': "-20",
        "config_setGroupPath(scene_words[0])": "0", "get_configuration()->groupPath": str(tmp_path),
        "perfmon_setupCounters(set)": "0", "read before start": "-22",
        "perfmon_readCounters()": "0", "perfmon_getGroupInfoLong(set)": "All."}
    assert "call perfmon_startCounters first" in outcome.stderr


def test_threads_and_memory_are_placed(host, cpus):
    first, second = sorted(cpus[:2])
    outcome = host.run([built(host, "bindings.c"), "placement", first, second], env=on_ours(host))
    assert list(map(int, facts(outcome).values())) == [second, second, first, 1, 0, 1, 1, 1]
    assert "there is no socket 9999" in outcome.stderr and "\tAMD Zen 3\n" in outcome.stdout
