"""measure --report on the ranks of a job."""

import pytest

from lab.stored import group, row, run, save, section

WHOLE_JOB = {"host": "", "rank": ""}


def core(scope="cpu0", seconds=1.0, **counts):
    return row(scope, seconds, **{"cycles": 100, "instructions": 100, "scalar": 0, "packed": 10**6,
                                  **counts})


@pytest.fixture
def job(tmp_path):
    def write(sections_of, count, per_host=2, **more):
        for rank in range(count):
            save(tmp_path / "job" / f"rank{rank}.json",
                 run(sections_of(rank), rank=rank, rank_count=count, host=f"node{rank // per_host}",
                     **more))
        return tmp_path / "job"
    return write


def test_totals_are_formulas_on_summed_counts_for_rank_host_and_job(measure, job):
    folder = job(
        lambda rank: [
            section([
                core(cycles=100 + 800 * rank, instructions=100 + 200 * rank),
                core("cpu1", cycles=0, instructions=0)
            ])
        ], 4)
    report = measure("--report", folder, "-O", status=0).csv
    assert report.value("CPI", rank="1") == 3
    assert report.value("CPI", host="node0", rank="") == 2.5
    assert report.value("CPI", **WHOLE_JOB) == 5200 / 1600
    assert report.value("cycles", "max", **WHOLE_JOB) == 2500
    assert report.value("DP [MFLOP/s]", **WHOLE_JOB) == 32
    assert report.value("Runtime [s]", **WHOLE_JOB) == 1


def test_a_shared_unit_counts_once_a_host_and_for_no_rank(measure, job):
    def sections(rank):
        seconds = 1.0 + rank % 2
        return [section([core(seconds=seconds), row("S0", seconds, cas=int(seconds * 10**6))])]
    report = measure("--report", job(sections, 4), "-O", status=0).csv
    assert report.value("cas", "S0", host="node1") == 2 * 10**6
    assert report.value("cas", **WHOLE_JOB) == 4 * 10**6
    assert report.value("Operational intensity [FLOP/Byte]", **WHOLE_JOB) == 16 / 256
    assert not report.select(name="Operational intensity [FLOP/Byte]", rank="0")


@pytest.mark.parametrize("seconds, warned", [(1.05, False), (2.0, True)])
def test_units_that_were_read_for_a_part_of_the_job_say_so(measure, job, seconds, warned):
    ranks = [[core(), row("S0", cas=5)], [core(seconds=seconds)]]
    report = measure("--report", job(lambda rank: [section(ranks[rank])], 2), "-O", status=0).csv
    for name in ["cas", "Memory data volume [GBytes]", "Operational intensity [FLOP/Byte]"]:
        assert ("took longer" in report.row(name, **WHOLE_JOB)["note"]) == warned
    assert not report.row("CPI", **WHOLE_JOB)["note"]


def test_one_host_that_was_denied_leaves_no_job_bandwidth(measure, job):
    folder = job(lambda rank: [section([core(), row("S0", cas="denied" if rank > 1 else 5)])], 4)
    report = measure("--report", folder, "-O", status=0).csv
    assert report.status("Memory data volume [GBytes]", host="node0", rank="") == "measured"
    assert report.status("Memory data volume [GBytes]", **WHOLE_JOB) == "denied"
    assert report.value("CPI", **WHOLE_JOB) == 1


def test_hosts_with_different_cpus_add_up_by_meaning(measure, tmp_path):
    other = group("MEM_DP", ["ops"], {"flops": "ops"}, {"DP [MFLOP/s]": "1E-6*flops/time"})
    save(tmp_path / "job/a.json", run([section([core()])], rank=0, rank_count=2))
    save(
        tmp_path / "job/b.json",
        run([section([row("cpu0", ops=3 * 10**6)])], groups=[other], rank=1, rank_count=2,
            host="node1", brand="Other CPU"))
    report = measure("--report", "job", "-O", status=0).csv
    assert report.value("DP [MFLOP/s]", **WHOLE_JOB) == 7
    assert report.status("CPI", **WHOLE_JOB) == "unsupported"
    assert "over the ranks that count it" in report.row("packed", **WHOLE_JOB)["note"]
    assert "rank 1: Other CPU" in measure("--report", "job", status=0).stdout


def test_regions_merge_by_name_and_intervals_in_order(measure, job):
    def sections(rank):
        names = ["a", "b"] if rank else ["c", "a"]
        return [section([core(cycles=10 * step)], time=step + rank / 100) for step in (1, 2)] + [
            section([core("thread0", cycles=ord(name))], name) for name in names]
    report = measure("--report", job(sections, 3), "-O", status=0).csv
    assert {name: report.value("Calls", region=name, **WHOLE_JOB) for name in "abc"} == {
        "a": 3, "b": 2, "c": 1}
    assert report.value("cycles", region="b", **WHOLE_JOB) == 2 * ord("b")
    assert report.value("cycles", time="2.02", **WHOLE_JOB) == 60


def test_few_ranks_get_columns_and_many_a_distribution(measure, job):
    def sections(rank):
        return [section([core(seconds=3.0 if rank == 37 else 1.0)])]
    few = measure("--report", job(sections, 4), status=0).stdout
    assert all(f"rank{rank}" in few for rank in range(4)) and "by host" in few
    many = measure("--report", job(sections, 100), status=0).stdout
    assert "Slowest ranks: 37 on node18 (3 s)" in many and "Slowest hosts: node18 (3 s)" in many
    assert "194.1%" in many and "rank50" not in many
    assert max(map(len, (few + many).splitlines())) <= 80


def test_missing_and_cut_ranks_of_4096_are_named_and_the_rest_reported(measure, job):
    folder = job(lambda rank: [section([core("thread0")], f"region{rank % 3}")], 4096, per_host=64)
    (folder / "rank17.json").unlink()
    cut = folder / "rank4000.json"
    cut.write_text(cut.read_text()[:200])
    done = measure("--report", folder, status=1)
    assert "rank4000.json: it is cut short" in done.stderr
    assert "ranks 17,4000 left no whole result" in done.stdout
    assert len(list(folder.iterdir())) == 4095
    total = measure("--report", folder, "-O", status=1).csv.row("Calls", region="region0",
                                                                **WHOLE_JOB)
    assert (total["value"], total["note"]) == ("1366", "without ranks 17,4000")


def test_a_failed_rank_is_named(measure, job):
    folder = job(lambda rank: [section([core()])], 2)
    save(folder / "rank1.json", run([section([core()])], rank=1, rank_count=2, exit_status=139,
                                    signal=11))
    assert "rank 1: signal 11" in measure("--report", folder, status=1).stdout
    summary = measure("--report", folder, "--json", status=1).json["summary"]
    assert summary["failed_ranks"] == "1"
    assert summary["sections"][0]["total"]["events"]["cycles"]["value"] == 200


def test_leftovers_of_another_job_are_refused(measure, job):
    job(lambda rank: [section([core()])], 4)
    folder = job(lambda rank: [section([core()])], 2)
    assert "folder of their own" in measure("--report", folder, status=125).stderr


def test_a_merged_job_can_be_stored_and_drawn_again(measure, job):
    folder = job(lambda rank: [section([core(), row("S0", cas=9)])], 4)
    measure("--report", folder, "-o", "merged.json", status=0)
    assert measure("--report", "merged.json").stdout == measure("--report", folder).stdout


@pytest.mark.parametrize("numbering", ["rank", "repeat"])
def test_notes_that_differ_only_in_a_measurement_are_told_once(measure, tmp_path, numbering):
    def costing(number, cost):
        notices = [{"warning": False, "text": "", "code": "marker-cost", "figures": {"us": cost},
                    "pattern": "The markers cost {us} us for each.", "decimals": {"us": 2}},
                   {"warning": True, "text": "", "code": "cpu-offline",
                    "pattern": "CPU {cpu} is gone.", "figures": {"cpu": number % 2 * 4}}]
        return run([section([core()])], notices=notices, **{numbering: number})
    runs = [costing(*each) for each in enumerate([0.9, 10.25, 0.31])]
    text = measure("--report", save(tmp_path / "runs.json", *runs), status=0).stdout
    assert text.count("markers cost") == 1 and "cost 0.31 to 10.25 us for each" in text
    assert text.count("CPU 0 is gone") == text.count("CPU 4 is gone") == 1
