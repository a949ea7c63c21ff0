"""Regions of many threads, and of the whole process."""

import resource

import pytest

from cli.regions.marked import SANITIZED, Faults, calls, faults, marked, per_thread, scene

pytestmark = pytest.mark.usefixtures("perf_events")


def test_more_threads_than_cpus_each_count_their_own(host):
    report = marked(host, "threaded pthreads 12 150", root=False).csv
    assert per_thread(report, "page-faults", "work") == [Faults(450)] * 12
    assert (faults(report, "work"), calls(report, "work")) == (Faults(12 * 450), 36)


def test_an_openmp_team_is_exact(host):
    report = marked(host, "openmp team 100", env={"OMP_NUM_THREADS": 4}).csv
    assert sorted(per_thread(report, "page-faults", "work")) == [
        Faults(n) for n in (100, 200, 300, 400)]


def test_a_thousand_threads_and_a_million_calls_lose_nothing_under_a_low_limit(host):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2500:
        pytest.skip("needs a hard limit of 2500 descriptors")
    threads = 200 if SANITIZED else 1000
    program = " ".join(scene(host, f"threaded crowd {threads} 1000"))
    report = host.run(f"ulimit -Sn 64; measure -m -O -g page-faults,major-faults {program}",
                      status=0).csv
    assert calls(report, "work") == threads * 1000 and faults(report, "work") == Faults(threads)
    assert report.status("page-faults", region="work") == "measured"


@pytest.mark.parametrize("threads, limit", [(80, 200), (256, 1024)])
def test_threads_beyond_our_share_of_descriptors_keep_their_calls_and_get_no_count(host, threads,
                                                                                   limit):
    program = " ".join(scene(host, f"threaded crowd {threads} 2"))
    report = host.run(f"ulimit -n {limit}; measure -m -O -g faults,major-faults,minor-faults,dummy "
                      f"{program}", status=0).csv
    row = report.row("faults", region="work")
    assert calls(report, "work") == 2 * threads
    assert row["status"] == "not-counted" and "open files" in row["note"]


def test_calls_that_stop_on_another_thread_are_the_only_ones_lost(host):
    report = marked(host, "threaded untied").csv
    assert (calls(report, "task"), faults(report, "task")) == (1980, Faults(1980))


def test_a_regions_time_is_that_in_which_any_thread_is_inside(host):
    report = marked(host, "threaded timing 3 200").csv
    in_turn = per_thread(report, "Runtime [s]", "in turn")
    assert report.value("Runtime [s]", region="in turn") == pytest.approx(sum(in_turn), rel=1e-4)
    together = per_thread(report, "Runtime [s]", "together")
    shared_sleep = 0.05
    assert (max(together) <= report.value("Runtime [s]", region="together")
            <= sum(together) - 2 * shared_sleep * 0.99)


def test_a_thread_that_ends_inside_a_region_keeps_its_finished_calls(host):
    report = marked(host, "threaded quitter 40").csv
    assert calls(report, "work") == 2 and faults(report, "work") == Faults(80, 4)
    assert "still open" in report.row("Calls", region="work")["note"]


@pytest.mark.parametrize("root", [True, False])
def test_a_whole_process_region_includes_a_pool_from_before(host, root):
    report = marked(host, "threaded old-pool 1000", root=root).csv
    assert (faults(report, "library"), calls(report, "library")) == (Faults(6000, 20), 2)
    assert faults(report, "") == Faults(faults(report, "library"), 300)


def test_a_whole_process_region_includes_threads_that_start_and_end_in_it(host):
    report = marked(host, "threaded new-pool 4 1000").csv
    assert faults(report, "library") == Faults(4000, 60)
    assert faults(report, "caller") == Faults(1000, 60)
    assert (faults(report, "marked"), faults(report, "work")) == (Faults(12000, 90), Faults(12000))
    assert faults(report, "") == Faults(16000, 400)


def test_a_switch_splits_the_regions_of_other_threads(host):
    report = marked(host, "threaded switch 1000", groups=("page-faults", "minor-faults")).csv
    counts = [report.value(event, region=region) for region in ("across", "process")
              for event in ("page-faults", "minor-faults")]
    assert counts == [Faults(1000, 30)] * 3 + [Faults(2000, 30)]


def test_opening_switching_and_closing_under_running_threads(host):
    assert host.run(scene(host, "threaded turmoil 10"), status=0).stderr == ""


def test_no_inherited_core_counters_compete_with_a_threads_own(host):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    report = marked(node, "threaded pthreads 3 100", groups=["instructions"]).csv
    assert report.value("instructions", region="work") == Faults(900)
    assert node.opens(pmu="cpu") and not node.opens(pmu="cpu", inherit=1)
