"""Regions of one thread under measure -m."""

import errno
import json
import re
import signal

import pytest

from cli.regions.marked import Faults, calls, faults, marked, scene, warnings

pytestmark = pytest.mark.usefixtures("perf_events")
TWO_GROUPS = ("page-faults", "minor-faults")


def regions_in(report):
    return [row["region"] for row in report.select(name="Calls", scope="total")]


def text_of(host, words, status=0):
    return host.measure("-m", "-g", "page-faults", *scene(host, words), status=status)


@pytest.mark.parametrize("root", [True, False])
def test_nested_regions_are_exact_and_within_the_whole_run(host, root):
    report = marked(host, "serial nested", root=root).csv
    assert (faults(report, "outer"), calls(report, "outer")) == (Faults(700), 1)
    assert (faults(report, "inner", "thread0"), calls(report, "inner")) == (Faults(600), 3)
    assert faults(report, "") == Faults(5700, 300)


def test_the_text_report_has_the_tree_the_cpu_and_the_cost(host, cpus):
    text = host.measure("-m", "-C", cpus[1], "-g", "page-faults", *scene(host, "serial nested"),
                        status=0).stderr
    assert re.search(r"^outer .*%\n\W+inner +3 .*%$", text, re.MULTILINE)
    assert f"thread0@cpu{cpus[1]}" in text and "The markers cost" in text


def test_regions_may_overlap(host):
    report = marked(host, "serial overlap").csv
    assert (faults(report, "a"), faults(report, "b")) == (Faults(210), Faults(3200))


@pytest.mark.parametrize("depth", [5, 1000])
def test_recursion_counts_the_work_once_and_every_call(host, depth):
    report = marked(host, f"serial recursive {depth}").csv
    assert (faults(report, "descend"), calls(report, "descend")) == (Faults(10 * depth), depth)
    assert report.status("page-faults", region="descend") == "measured"


@pytest.mark.parametrize("words, finished", [("4 1", 999), ("10", 900)])
def test_a_missed_stop_costs_only_its_own_call(host, words, finished):
    report = marked(host, f"serial slip {words}").csv
    assert (calls(report, "work"), faults(report, "work")) == (finished, Faults(2 * finished))
    assert f"lacks a stop (unfinished calls left out: {1000 - finished})" in warnings(
        text_of(host, f"serial slip {words}"))


def test_names_stay_whole_distinct_and_in_order(host):
    names = ["x" * 4094 + "b", "x" * 4094 + "a", 'a, "b" c', "foo", "foobar", "größe"]
    report = host.measure("-m", "-O", "-g", "page-faults", *scene(host, "serial named"), *names,
                          status=0).csv
    assert regions_in(report) == names
    assert [faults(report, name) for name in names] == [Faults(n + 1) for n in range(len(names))]


def test_a_name_cannot_steer_the_terminal(host):
    assert "\x1b" not in host.measure("-m", *scene(host, "serial named"), "\x1b[2J").stderr


def test_ten_thousand_regions_and_their_setting_up_does_not_count(host):
    report = marked(host, "serial many 10000").csv
    assert regions_in(report) == ["all"] + [f"r{n}" for n in range(10000, 0, -1)]
    counts = [int(row["value"]) for row in report.select(name="page-faults", scope="total")[2:]]
    assert counts == [Faults(2)] * 10000 and faults(report, "all") == Faults(20000, 2)


def test_misuse_is_listed_and_changes_no_total(host):
    said = warnings(text_of(host, "serial misused"))
    for part in ["1 to 4095 bytes (calls ignored: 4)",
                 "'never' was stopped by a thread that was not in it",
                 "'work' was reset while it was open", "reset a region that it never used",
                 "'work' was started both for one thread and for the whole process"]:
        assert part in said
    report = marked(host, "serial misused").csv
    assert regions_in(report) == ["work"] and calls(report, "work") == 2


def test_a_reset_forgets_and_a_registered_region_is_not_shown(host):
    report = marked(host, "serial reset").csv
    assert regions_in(report) == ["work"]
    assert (faults(report, "work"), calls(report, "work")) == (Faults(30), 1)


def test_one_call_in_ten_is_scaled(host):
    report = marked(host, "serial sampled").csv
    row = report.row("page-faults", region="short")
    assert (int(row["value"]), row["status"]) == (Faults(3000), "scaled")
    assert float(row["coverage"]) == pytest.approx(0.1, abs=0.002)
    assert calls(report, "short") == 1000


def test_a_first_call_stands_only_for_itself(host, uninstrumented):
    assert faults(marked(host, "serial uneven 1").csv, "short") == 5000 + 4999


def test_work_in_step_with_the_sample_is_estimated_with_its_error(host, uninstrumented):
    row = marked(host, "serial uneven 21").csv.row("page-faults", region="short")
    error = float(re.match(r"error ([\d.]+)% at 95%", row["note"])[1]) / 100
    # Five of these errors are ten standard deviations.
    assert 0.03 < error < 0.15
    assert int(row["value"]) == pytest.approx(5000 + 4500 + 499 * 21, rel=5 * error)


def test_declared_work_gives_labelled_rates(host):
    report = marked(host, "serial declared").csv
    seconds = report.value("Runtime [s]", region="kernel")
    assert report.value("declared_bytes", region="kernel") == 16000
    assert report.value("Declared [MFLOP/s]", region="kernel") == pytest.approx(2e-3 / seconds)
    assert report.value("Declared intensity [FLOP/Byte]", region="kernel") == 0.125
    assert report.status("Declared [MFLOP/s]", region="kernel") == "declared"
    assert not [row for row in report.select(region="other") if "eclared" in row["name"]]


def test_an_empty_region_is_said_to_be_distorted(host):
    """An interrupt inside the region makes it long enough, so one run in several must say it."""
    runs = (warnings(text_of(host, "serial empty 1")) for _ in range(10))
    assert any("over a tenth of the time of region 'empty'" in said for said in runs)


def test_a_switch_splits_the_open_region(host):
    report = marked(host, "serial switch", groups=TWO_GROUPS).csv
    assert faults(report, "across") == Faults(5000, 8)
    assert report.value("minor-faults", region="across") == Faults(2000, 8)
    assert [row["value"] for row in report.select(name="Calls", scope="total")] == ["1"] * 3
    assert report.value("minor-faults", region="after") == Faults(5)
    assert not report.select(name="page-faults", region="after")


def test_the_helper_runs_once_for_each_group(host):
    report = marked(host, "serial each", groups=TWO_GROUPS).csv
    assert faults(report, "each") == Faults(100)
    assert report.value("minor-faults", region="each") == Faults(200)


def test_a_group_that_never_had_its_turn_is_not_counted(host):
    report = marked(host, "serial plain 1", groups=TWO_GROUPS).csv
    assert report.status("minor-faults", region="") == "not-counted"


@pytest.mark.parametrize("words, status", [
    ("43", 43), (f"0 {signal.SIGSEGV:d}", 139), (f"0 {signal.SIGKILL:d}", 137)])
def test_finished_regions_outlive_the_program_and_open_ones_are_flagged(host, words, status):
    report = marked(host, f"serial end {words}", status=status).csv
    assert faults(report, "finished") == Faults(100) and faults(report, "") >= 100
    row = report.row("Calls", region="unfinished")
    assert row["value"] == "0" and "still open" in row["note"]
    assert "'unfinished' was still open" in warnings(text_of(host, f"serial end {words}", status))


def test_fork_and_exec_each_count_their_own(host):
    report = marked(host, "serial fork").csv
    counts = [faults(report, "work", scope)
              for scope in ("thread0", "process1/thread0", "process2/thread0")]
    assert counts == [Faults(30), Faults(200), Faults(4000)] and faults(report, "parent") < 200


def test_programs_under_a_launcher_that_closes_descriptors_add_up(host, tmp_path):
    program = " ".join(scene(host, "serial plain"))
    launcher = f"import subprocess; subprocess.run('{program} 20'.split(), close_fds=True)"
    report = host.measure("-m", "-O", "-g", "page-faults", "sh", "-c",
                          f'{program} 300 & /usr/bin/python3 -c "{launcher}"; wait', status=0).csv
    assert (faults(report, "work"), calls(report, "work")) == (Faults(320), 2)
    assert not list(tmp_path.iterdir())


def test_counters_that_the_program_closes_are_not_taken_for_zero(host):
    report = marked(host, "serial closefrom").csv
    assert faults(report, "before") == Faults(10)
    row = report.row("page-faults", region="after")
    assert row["status"] == "not-counted" and "closed" in row["note"]


@pytest.mark.parametrize("limit", [64, 1024, 4096])
@pytest.mark.parametrize("group", ["page-faults", "page-faults,major-faults", "OS"])
def test_descriptors_that_the_program_has_taken_over_are_left_alone(host, limit, group,
                                                                    uninstrumented):
    report = host.run(["prlimit", f"--nofile={limit}:", "measure", "-m", "-O", "-g", group,
                       *scene(host, "serial reuse")], status=0).csv
    assert report.status("page-faults", region="after") == "not-counted"
    assert report.status("page-faults", region="") == "measured"


def test_a_program_without_markers_is_pointed_out(host):
    outcome = host.measure("-m", "-g", "page-faults", host.program("regions/disabled"), status=0)
    assert "No process loaded libcorewise" in warnings(outcome)


def test_the_program_gets_likwids_variables_and_no_descriptor(host, cpus):
    script = 'echo >"$LIKWID_FILEPATH" && echo $LIKWID_MODE $LIKWID_EVENTS $LIKWID_THREADS'
    outcome = host.measure("-m", "-C", f"{cpus[1]},{cpus[0]}", "-g", "OS", "-g", "page-faults",
                           "sh", "-c", f"{script}; ls /proc/self/fd", status=0)
    assert outcome.stdout.split() == ["-1", "OS|page-faults", f"{cpus[1]},{cpus[0]}", *"0123"]


def test_another_user_gets_no_memory_and_is_missed(host):
    if host.run(["id", "-u"]).stdout != "0\n":
        pytest.skip("needs root, to run the program as another user")
    own, other = (" ".join(scene(host, words)) for words in ("serial plain 9", "standalone off"))
    row = host.measure("-m", "-O", "-g", "page-faults", "sh", "-c",
                       f"{own} && setpriv --reuid=65534 {other}",
                       status=0).csv.row("page-faults", region="work")
    assert row["status"] == "partial" and "another user" in row["note"]


@pytest.mark.parametrize("wrapper", [["env", "-i"], ["unshare", "-rn"]])
def test_a_child_without_our_environment_or_network_counts(host, wrapper, uninstrumented):
    report = host.measure("-m", "-O", "-g", "page-faults", *wrapper,
                          *scene(host, "serial plain 300"), status=0).csv
    assert faults(report, "work") == 300
    assert report.status("page-faults", region="work") == "measured"


def test_repeats_and_stored_results_keep_the_regions(host, tmp_path):
    host.measure("-m", "-r", 2, "-g", "page-faults", "-o", "runs.json",
                 *scene(host, "serial nested"), status=0)
    assert len(json.loads((tmp_path / "runs.json").read_text())["runs"]) == 2
    assert "inner" in host.measure("--report", "runs.json", status=0).stdout


@pytest.mark.parametrize("options", [["-T", "1s", "true"], []])
def test_modes_that_do_not_go_with_markers_are_refused(host, options):
    host.measure("-m", *options, status=125)


def test_refused_hardware_leaves_time_and_calls(host):
    node = host.standin("icelake", errors={"cpu": errno.EACCES})
    report = marked(node, "serial plain 50", groups=["FLOPS_DP"]).csv
    assert report.status("DP [MFLOP/s]", region="work") == "denied"
    assert (faults(report, "work"), calls(report, "work")) == (Faults(50), 1)


def test_the_kinds_of_core_of_a_hybrid_are_added_unscaled(host, cpus):
    node = host.standin("hybrid", faults={"cpu_*": [0xc0]})
    for cpu in cpus[0], cpus[-1]:
        report = marked(node, "serial plain 400", "-C", cpu, groups=["instructions"]).csv
        row = report.row("instructions", region="work")
        assert (int(row["value"]), row["status"]) == (Faults(400), "measured")


def test_cpu_time_comes_with_the_core_counters(host):
    node = host.standin("zen3")
    report = marked(node, "serial declared", groups=["instructions,task-clock"]).csv
    spun_ns = 2e6
    assert report.value("task-clock", region="kernel") >= 0.9 * spun_ns
