"""Jobs whose ranks are not all in memory, the dense form, and summaries that merge again."""

import filecmp
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import lab
from lab.stored import function, group, row, run, save, section

# More than 256 files, or 8 MiB, make a large job.
RANKS, PER_HOST = 300, 20
WHOLE_JOB = {"host": "", "rank": ""}
SAMPLES = lab.SOURCE / "tests/abi/samples"
OTHER_CPU = group("MEM_DP", ["ops"], {"flops": "ops"}, {"DP [MFLOP/s]": "1E-6*flops/time"})


def cycles_of(rank):
    return 2**53 + (rank * 7919) % RANKS * 1000 + 1


def awkward_rank(rank):
    """With scaled, lost and denied counts, shared units, and regions that not all ranks have."""
    chance = random.Random(rank)

    def rows(cycles):
        seconds = 1 + chance.random()
        made = [row(f"thread{thread}", seconds, cycles=cycles if thread else 0,
                    instructions=chance.randrange(10**9), scalar=rank, packed=3)
                for thread in range(2)]
        made[0]["events"]["scalar"].update(wanted_ns=1000)
        if rank % 7 == 0:
            made[1]["events"]["scalar"] = {"status": "scaled", "count": 40, "raw": 10,
                                           "running_ns": 250, "wanted_ns": 1000}
        if rank == 33:
            made[1]["events"]["packed"] = {
                "status": "partial", "count": 1,
                "gap": {"status": "partial", "reason": "a thread ended early"}}
        units = [row("S0", 2.5, cas="denied" if rank == 40 and cycles == 5 else rank + 1)]
        return made + (units if rank % 10 == 0 else [])

    sections = [section(rows(cycles_of(rank))), section(rows(5), "solve", note="a caveat"),
                section(rows(rank), f"r\u00e9gion{rank % 3}", parent="solve")]
    return run(sections, rank=rank, rank_count=RANKS, host=f"node{rank // PER_HOST}")


def save_job(folder, runs):
    for one in runs:
        save(Path(folder) / f"rank{one['rank']}.json", one)
    return Path(folder)


@pytest.fixture
def job():
    """As a folder, which is a large job, and as one small file, which stays whole in memory."""
    runs = [awkward_rank(rank) for rank in range(RANKS)]
    return save_job("job", runs), save(Path("whole.json"), *runs)


def views(measure, *inputs, status=0, **options):
    def view(*words):
        return measure("--report", *inputs, *words, status=status, **options).stdout

    view("-o", "page.html")
    return {"text": view(), "json": view("--json"), "csv": sorted(view("-O").splitlines()),
            "page": Path("page.html").read_text()}


def test_a_large_job_gives_what_it_would_give_whole_in_memory(measure, job):
    folder, whole = job
    assert views(measure, folder) == views(measure, whole)
    assert measure("--report", folder, "-V").stdout == measure("--report", whole, "-V").stdout
    for suffix in "prom", "lp", "md":
        for name, path in ("large", folder), ("small", whole):
            measure("--report", path, "-o", f"{name}.{suffix}", status=0)
        assert "solve" in Path(f"large.{suffix}").read_text()
        assert filecmp.cmp(f"large.{suffix}", f"small.{suffix}", shallow=False)


def test_totals_and_quartiles_are_exact(measure, job):
    cycles = sorted(map(cycles_of, range(RANKS)))
    report = measure("--report", job[0], "-O", status=0).csv
    assert report.row("cycles", region="", **WHOLE_JOB)["value"] == str(sum(cycles))
    assert report.row("cycles", "thread1", region="", rank="7")["value"] == str(cycles_of(7))
    text = measure("--report", job[0], status=0).stdout.split("== Region")[0]
    shown = [word for line in text.splitlines() if line.startswith("cycles ")
             for word in line.split()[1:]]
    assert shown == [str(number) for number in
                     (sum(cycles), *(cycles[place] for place in (0, 75, 149, 224, 299)))]


def test_totals_beyond_64_bits_stay_exact(measure):
    """100,000 ranks get there within a day."""
    def one(rank):
        rows = [row(f"thread{thread}", cycles=2**63 + rank if thread or rank == 9 else 0,
                    instructions=2**62) for thread in range(2)]
        rows[1]["events"]["scalar"] = {"status": "scaled", "count": 4, "raw": 1,
                                       "running_ns": 2**60, "wanted_ns": 2**62}
        return run([section(rows)], rank=rank, rank_count=RANKS)
    folder = save_job("job", map(one, range(RANKS)))
    measure("--report", folder, "--summary", "-o", "summary.json", status=0)
    cycles = str((RANKS + 1) * 2**63 + sum(range(RANKS)) + 9)
    for path in folder, "summary.json":
        report = measure("--report", path, "-O", status=0).csv
        assert report.row("cycles", **WHOLE_JOB)["value"] == cycles
        assert report.row("scalar", **WHOLE_JOB)["coverage"] == "0.25"
        assert report.value("CPI", **WHOLE_JOB) == pytest.approx((RANKS + 1) / RANKS)
        (whole,) = measure("--report", path, "--json", status=0).json["summary"]["sections"]
        assert whole["total"]["events"]["cycles"]["value"] == cycles
        assert cycles in measure("--report", path, status=0).stdout


def test_lines_and_stacks_of_a_large_job_add_up(measure):
    (sample,) = json.loads((SAMPLES / "result-1/profile.json").read_text())["runs"]
    folder = save_job("job", ({**sample, "rank": rank, "rank_count": RANKS}
                              for rank in range(RANKS)))
    measure("--report", folder, "--summary", "-o", "summary.json", status=0)
    for path in folder, "summary.json":
        measure("--report", path, "-o", "stacks.folded", status=0)
        samples = [int(line.split()[-1]) for line in Path("stacks.folded").read_text().splitlines()]
        assert sum(samples) == RANKS * sum(frame[2] for frame in sample["profile"]["frames"]) > 0
        assert sample["profile"]["lines"][0]["file"].split("/")[-1] in measure(
            "--report", path, status=0).stdout


def test_neither_the_order_of_files_nor_the_number_of_threads_matters(measure, host, job):
    files = sorted(job[0].iterdir())
    random.Random(1).shuffle(files)
    one_cpu = ["taskset", "-c", min(os.sched_getaffinity(0)), host.prefix / "bin/measure"]
    for form in "--json", "--dense", "--summary", "-O":
        expected = measure("--report", job[0], form, status=0).stdout
        assert measure("--report", *files, form, status=0).stdout == expected
        assert host.run([*one_cpu, "--report", *files, form], status=0).stdout == expected


@pytest.mark.parametrize("part_of", [lambda rank: rank // PER_HOST, lambda rank: rank % 4],
                         ids=["by host", "across hosts"])
def test_summaries_merge_into_the_same_figures(measure, job, part_of):
    parts = sorted(set(map(part_of, range(RANKS))))
    for folder in "parts", "halves":
        os.mkdir(folder)
    for part in parts:
        files = [f"job/rank{rank}.json" for rank in range(RANKS) if part_of(rank) == part]
        done = measure("--report", *files, "--summary", "-o", f"parts/{part}.json", status=0)
        assert not done.stderr
    for half in 0, 1:
        measure("--report", *(f"parts/{part}.json" for part in parts[half::2]), "--summary",
                "-o", f"halves/{half}.json", status=0)
    direct = views(measure, job[0])
    for folder in "parts", "halves":
        merged = views(measure, folder)
        assert merged["text"] == direct["text"]
        assert json.loads(merged["json"])["summary"] == json.loads(direct["json"])["summary"]
        assert set(merged["csv"]) < set(direct["csv"])
    assert (measure("--report", "halves", "--summary").stdout ==
            measure("--report", job[0], "--summary").stdout)


def test_the_last_merge_names_what_a_summary_lacks(measure):
    runs = [awkward_rank(rank) for rank in range(RANKS) if rank != 17]
    runs[3]["exit_status"] = 9
    measure("--report", save_job("job", runs), "--summary", "-o", "summary.json", status=0)
    done = measure("--report", "summary.json", status=1)
    assert "left no whole result: 17" in done.stderr and "these failed: 3" in done.stderr
    twice = measure("--report", "summary.json", "job/rank5.json", status=125)
    assert "rank 5 has two results" in twice.stderr
    Path("job/rank4.json").write_text('{"format":')
    assert "rank4.json: it is cut short" in measure("--report", "job", "--summary", status=1).stderr


def test_unlike_hosts_and_profiles_merge_in_a_large_job(measure):
    clock = group("TIME", ["task-clock"], {"cpu": "{task-clock}"}, {"CPU time [s]": "1e-9*cpu"})

    def one(rank):
        place = {"rank": rank, "rank_count": RANKS, "host": f"node{rank // PER_HOST}"}
        if rank >= 280:
            return run([section([row("cpu0", ops=rank)])], groups=[OTHER_CPU], brand="Other",
                       **place)
        if rank >= 200:
            return run([function(f"f{rank % 5}", seconds=rank / 100), function("main")],
                       groups=[clock], **place)
        return awkward_rank(rank)
    runs = [one(rank) for rank in range(RANKS)]
    merged = views(measure, save_job("job", runs))
    assert merged == views(measure, save(Path("whole.json"), *runs))
    assert "ranks 280-299: Other" in merged["text"] and "f3" in merged["text"]


def test_advice_on_a_large_job_and_on_its_summary(measure):
    (sample,) = json.loads((SAMPLES / "result-1/advice.json").read_text())["runs"]
    runs = [{**sample, "rank": rank, "rank_count": RANKS} for rank in range(RANKS)]
    whole = measure("--report", save_job("job", runs[:2]), status=1).stdout
    folder = save_job("job", runs)
    measure("--report", folder, "--summary", "-o", "summary.json", status=0)
    text = measure("--report", folder, status=0).stdout
    titles = re.findall(r"^\W*1\. .*", whole, re.MULTILINE)
    assert titles and titles[0].split(":")[0] in text
    assert measure("--report", "summary.json", status=0).stdout == text


def test_timelines_of_a_large_job(measure):
    lines = (SAMPLES / "result-1/timeline.jsonl").read_text()
    os.mkdir("job")
    for rank in range(RANKS):
        text = lines.replace('"rank":null,"rank_count":null',
                             f'"rank":{rank},"rank_count":{RANKS}')
        Path(f"job/rank{rank}.json").write_text(text[:-100] if rank == 5 else text)
    merged = measure("--report", "job", "--json", status=1).json
    assert merged["summary"]["missing_ranks"] == "5"
    for rank in 4, 5:
        alone = measure("--report", f"job/rank{rank}.json", "--json").json
        assert merged["runs"][rank] == alone["runs"][0]
    measure("--report", "job", "--summary", "-o", "summary.json", status=0)
    assert "left no whole result: 5" in measure("--report", "summary.json", status=1).stderr


def test_one_large_file_is_read_run_by_run(measure, job):
    measure("--report", job[0], "-o", "merged.json", status=0)
    text = Path("merged.json").read_text()
    Path("merged.json").write_text(text.replace('"runs": [', '"runs": [' + " " * (9 << 20)))
    assert views(measure, "merged.json") == views(measure, job[0])
    one = (job[0] / "rank3.json").read_text()
    Path("one.json").write_text(one + " " * (9 << 20))
    assert views(measure, "one.json") == views(measure, job[0] / "rank3.json")


def test_rules_and_comparisons_see_a_large_job(measure, job):
    folder, whole = job
    measure("--report", folder, "--fail-if", "Calls@solve>599", status=1)
    measure("--report", folder, "--fail-if", "Calls@solve>600", status=0)
    changes = measure("--compare", folder, whole, "--json", status=0).json["changes"]
    assert len(changes) > 30 and all(change["a"] == change["b"] for change in changes)


def test_large_jobs_are_repeats_as_small_ones_are(measure, job):
    folder, whole = job
    for name in "a", "b":
        shutil.copytree(folder, f"large/{name}")
        os.makedirs(f"small/{name}")
        shutil.copy(whole, f"small/{name}")
    assert views(measure, "large") == views(measure, "small")


def test_a_file_that_changes_under_the_merge_is_named(host, job):
    with subprocess.Popen([host.prefix / "bin/measure", "--report", job[0], "--json"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as merge:
        # It has read all files once it writes, and the full pipe holds it long before the last.
        assert merge.stdout and merge.stdout.read(1)
        shutil.copy(job[0] / "rank0.json", job[0] / "rank299.json")
        _, errors = merge.communicate()
    assert merge.returncode == 125 and "rank299.json changed while the job was merged" in errors


def test_a_file_that_shrinks_while_it_is_read_is_named(measure, program, job):
    Path("large.json").write_text(job[1].read_text() + " " * (5 << 20))
    env = {"LD_PRELOAD": program("faults/shrink.so"), "SHRINK": "large.json"}
    assert "large.json shrank" in measure("--report", "large.json", env=env, status=125).stderr


def test_the_dense_form_is_small_and_gives_the_full_one_again(measure, program):
    measure("-m", "--dense", "-o", "dense.json", program("regions/serial"), "many", 50, status=0)
    measure("--report", "dense.json", "-o", "full.json", status=0)
    assert measure("--report", "full.json", "--dense").stdout == Path("dense.json").read_text()
    (stored,) = json.loads(Path("full.json").read_text())["runs"]
    assert stored["sections"][-1]["total"]["metrics"]["Calls"]["value"] >= 1
    for form, most in ("dense", 700), ("full", 6000):
        lines = Path(f"{form}.json").read_text().splitlines()
        regions = [line for line in lines if line.startswith('{"group":0,"region":"')]
        assert len(regions) >= 50 and max(map(len, regions)) < most


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("result-1/*.json")), ids=lambda it: it.name)
def test_every_kind_of_result_survives_the_dense_form(measure, sample):
    measure("--report", sample, "--dense", "-o", "dense.json", status=0)
    assert views(measure, "dense.json") == views(measure, sample)


def test_members_may_stand_in_any_order(measure, job):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return [backwards(item) for item in value] if isinstance(value, list) else value
    stored = measure("--report", job[1], "--dense", status=0).json
    Path("sorted.json").write_text(json.dumps(stored, sort_keys=True, indent=1))
    Path("backwards.json").write_text(json.dumps(backwards(stored)))
    expected = measure("--report", job[1], "-O", status=0).stdout
    for path in "sorted.json", "backwards.json":
        assert measure("--report", path, "-O", status=0).stdout == expected


@pytest.mark.parametrize("good, bad, cause", [
    ('"counts":[0,', '"counts":[0,0,0,0,0,0,', "more counts than its group has events"),
    ('"counts":[0,', '"counts":[-1,', "a count is malformed"),
    ('"counts":[0,', '"counts":[1.5,', "a count is malformed"),
    ('"counts":[0,', '"counts":[18446744073709551616,', "a count is malformed"),
    ('"counts":[0,', '"counts":[[1,2,3],', "a count is malformed"),
    ('"counts":[0,', '"counts":[{"status":"fine","count":1},', "a status is malformed"),
    ('"counts":[0,', '"counts":[0 ', "byte"),
    ('"rows":[', '"rows":[],"rows":[', '"rows" twice'),
    ('"sections": [', '"sections":[],"sections":[', '"sections" twice'),
    ('"group":0', '"group":1', "a section is malformed"),
    ('"groups":[', '"groups":"same","other":[', '"groups" is malformed'),
    ('"version":2', '"version":3', "use a newer release"),
])
def test_a_damaged_dense_file_is_refused_with_the_cause(measure, good, bad, cause):
    text = measure("--report", save(Path("one.json"), awkward_rank(1)), "--dense").stdout
    assert good in text
    Path("bad.json").write_text(text.replace(good, bad, 1))
    done = measure("--report", "bad.json", status=125)
    assert "bad.json" in done.stderr and cause in " ".join(done.stderr.split())


@pytest.mark.parametrize("words, cause", [
    (["--summary", "true"], "--report"),
    (["--dense", "-o", "run.csv", "true"], "name a .json file"),
    (["--dense", "-t", "1s", "true"], "--timeline"),
])
def test_the_forms_go_only_where_they_can(measure, words, cause):
    assert cause in measure(*words, status=125).stderr
