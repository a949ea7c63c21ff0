"""--try and --scaling. tests/cluster has them with launchers, and tests/guest on four nodes."""

import csv
import html
import io
import json
import re
import shlex
from pathlib import Path

import pytest

SAVED = ["guest.xml", "guest-cpuset.xml", "guest-dies-cpuless.xml", "holes.xml", "hybrid-4p8e.xml",
         "arm-two-kinds.xml", "neoverse-n1.xml", "tiers.xml", "large-2x64x2.txt"]
SHOW_CPUS = ["sh", "-c", "grep Cpus_allowed_list /proc/self/status | cut -f2"]


@pytest.fixture
def listed(measure, machines):
    """The variants of a dry run for a saved machine, by their labels."""
    def of(machine, *options, **how):
        done = measure("--dry-run", "--json", "--input", machines / machine, *options, status=0,
                       **how)
        return {variant["label"]: variant for variant in done.json["variants"]}
    return of


def test_auto_tries_smt_scatter_and_interleaving(listed):
    variants = listed("guest.xml", "--try", "auto")
    local = {"-c N": "0-15", "-c N:cores": "0,2,4,6,8,10,12,14", "-c E:N:8": "0-7",
             "-c M:balanced:8": "0-1,4-5,8-9,12-13", "-c N:0-3": "0,2,4,6",
             "-c M:cbalanced:4": "0,4,8,12"}
    assert {label: variant["cpus"] for label, variant in variants.items()} == {
        **local, **{f"{label} -i": cpus for label, cpus in local.items()},
        "-c N --set-only": "0-15"}
    assert variants["-c E:N:8 -i"]["purpose"] == "8 threads, compact, SMT, interleaved"


def test_auto_tries_nothing_that_the_machine_lacks(listed):
    assert list(listed("neoverse-n1.xml", "--try", "auto")) == [
        "-c N:cores", "-c N:0-1", "-c N --set-only"]
    assert listed("hybrid-4p8e.xml", "--try", "auto")["-c K0:cores"]["cpus"] == "0,2,4,6"


def test_auto_keeps_what_the_user_has_settled(listed):
    for options, env in (["--threads", 4], {}), ([], {"OMP_NUM_THREADS": 4}):
        variants = listed("guest.xml", "--try", "auto", "--membind", *options, "./app", env=env)
        assert list(variants) == ["-c N:0-3", "-c E:N:4", "-c M:cbalanced:4", "-c N --set-only"]
        assert variants["-c E:N:4"]["command"] == "pin -c E:N:4 --membind ./app"
    overruled = listed("guest.xml", "--try", "auto", "--threads", 4, env={"OMP_NUM_THREADS": 9})
    assert all("--env=OMP_NUM_THREADS=4" in variant["command"] for variant in overruled.values())


def test_auto_chooses_the_ranks_unless_they_are_given(listed):
    free = listed("guest.xml", "--try", "auto", "--mpi", "slurm", env={"SLURM_JOB_NUM_NODES": 3})
    assert list(free) == [
        "--np=12 --per-domain=M:1", "--np=12 --per-domain=M:1:4", "--np=6 --per-domain=S:1",
        "--np=6 --per-domain=S:1 -i", "--np=6 --per-domain=S:1:8", "--np=6 --per-domain=S:1:8 -i",
        "--np=24 -c N:cores --threads=1", "--np=24 -c N --threads=2", "--np=24 unplaced"]
    fixed = listed("guest.xml", "--try", "auto", "--np", 4)
    assert all("--np=4" in variant["command"] for variant in fixed.values())
    assert fixed["--per-domain=M:1:1"]["cpus"] == "0,4,8,12"
    assert fixed["-c N:0-3 --threads=1"]["cpus"] == "0,2,4,6"


def test_auto_stays_within_the_slots_of_a_host_file(listed):
    Path("hosts").write_text("a:2\nb:3\n")
    variants = listed("guest.xml", "--try", "auto", "--mpi", "mpich", "--hostfile", "hosts")
    assert {label.split()[0] for label in variants} == {"--np=4"}


@pytest.mark.parametrize("machine", SAVED)
@pytest.mark.parametrize("options", [[], ["--threads", 2], ["--np", 2], ["--mpi", "mpich"]])
def test_no_two_candidates_are_the_same(listed, pin, machines, machine, options):
    layouts = []
    for label, variant in listed(machine, "--try", "auto", *options).items():
        if "unplaced" in label or "--set-only" in label:
            continue
        words = [word for word in shlex.split(variant["command"])[1:]
                 if word not in ("--interleave", "--mpi=mpich")]
        shares = pin("-p", "--input", machines / machine, *words, status=0).stdout
        layouts.append((label.endswith(" -i"), *(frozenset(share.split(",")) for share in
                                                 re.findall(r"(?m)^\t?([\d,]+)$", shares))))
    assert layouts and len(set(layouts)) == len(layouts)


def test_a_placement_that_is_named_twice_is_tried_once(measure, machines):
    done = measure("--dry-run", "-O", "--input", machines / "guest.xml", "--try", "0,2", "--try",
                   "S0:0-1", "--try", "2,0", status=0)
    assert [row["command"] for row in csv.DictReader(io.StringIO(done.stdout))] == [
        "pin -c 0,2", "pin -c 2,0"]
    assert "-c S0:0-1 is the same as -c 0,2" in done.stderr


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "csv"])
def test_a_dry_run_lists_in_every_format_and_starts_nothing(measure, cpus, suffix):
    measure("--dry-run", "--try", cpus[0], "--try", cpus[1], "-o", f"list.{suffix}", "touch", "ran",
            status=0)
    assert f"-c {cpus[1]}" in Path(f"list.{suffix}").read_text()
    assert not Path("ran").exists()


@pytest.mark.parametrize("options, cause", [
    (["--try", "S9", "touch", "ran"], "S9"),
    (["--try", "N", "--try", "0-", "touch", "ran"], "0-"),
    (["--try", "auto"], "name the program"),
    (["--try", "auto", "-C", "N", "touch", "ran"], "cannot be used together"),
    (["--try", "auto", "--threads", 60000, "touch", "ran"], "ask for fewer"),
    (["--try", "auto", "--np", 2, "--per-domain", "M:1", "touch", "ran"], "leave out --per-domain"),
    (["--try", "auto", "--input", "pack:2 pu:2", "touch", "ran"], "--dry-run lists"),
    (["--scaling=0,1", "touch", "ran"], "such as 1,2,4,8"),
    (["--scaling=1,60000", "touch", "ran"], "asks for 60000 CPUs"),
    (["--scaling", "1,2", "touch", "ran"], "--scaling=1,2"),
    (["--scaling=1,4", "--np", 2, "touch", "ran"], "asks for 4 ranks, but --np has 2"),
    (["--scaling", "--mpi", "mpich", "touch", "ran"], "needs --np, or a list"),
    (["--scaling", "--threads", 1, "touch", "ran"], "add --np"),
])
def test_a_mistake_is_refused_before_the_first_run(measure, options, cause):
    assert cause in " ".join(measure(*options, status=125).stderr.split())
    assert not Path("ran").exists()


def test_each_placement_gets_its_runs_and_its_cpus(measure, cpus):
    done = measure("--try", cpus[0], "--try", cpus[1], "-g", "page-faults", "-o", "t.json",
                   *SHOW_CPUS, status=0)
    assert sorted(done.stdout.split()) == sorted(6 * [str(cpus[0]), str(cpus[1])])
    stored = json.loads(Path("t.json").read_text())
    ranked = stored["summary"]["rankings"][0]["placements"]
    assert [entry["runs"] for entry in ranked] == [6, 6]
    assert ranked[0]["seconds"]["median"]["value"] <= ranked[1]["seconds"]["median"]["value"]
    assert done.stderr.endswith(f"\n    {ranked[0]['command']}\n")


@pytest.mark.parametrize("words", [["a b", "it's", "", "$HOME", "*", "`x`", "<i>", "```"],
                                   ["line\nend", "\\", "tab\t'1", "!é"]])
def test_the_best_command_runs_the_same_program_on_the_same_cpus(host, measure, cpus, words):
    script = SHOW_CPUS[2] + '; printf "[%s]" "$@"'
    done = measure("--try", cpus[1], "-r", 1, "-o", "t.json", "sh", "-c", script, "sh", *words,
                   status=0)
    assert done.stdout == f"{cpus[1]}\n" + "".join(f"[{word}]" for word in words)
    command = measure("--report", "t.json", status=0).stdout.splitlines()[-1].strip()
    assert host.run(["bash", "-c", command], status=0).stdout == done.stdout
    for suffix in "md", "html":
        measure("--report", "t.json", "-o", f"t.{suffix}", status=0)
    assert re.search(r"(?m)^(`{3,})sh\n(.*)\n\1$", Path("t.md").read_text())[2] == command
    shown = re.search(r'<pre class="command">([^<]*)</pre>', Path("t.html").read_text())[1]
    assert html.unescape(shown) == command


def test_the_command_names_pin_by_its_path_if_another_would_be_found(host, cpus):
    done = host.run([host.prefix / "bin/measure", "--try", cpus[0], "--dry-run", "--json", "./app"],
                    env={"PATH": "/nowhere"}, status=0)
    assert Path(shlex.split(done.json["variants"][0]["command"])[0]).samefile(
        host.prefix / "bin/pin")


def test_a_placement_that_fails_is_left_out_and_the_others_go_on(measure, cpus):
    script = f"[ $({SHOW_CPUS[2]}) = {cpus[0]} ] || {{ [ ! -e once ] && touch once; }} || exit 7"
    done = measure("--try", cpus[0], "--try", cpus[1], "-r", 3, "-o", "t.json", "sh", "-c", script,
                   status=7)
    assert f"-c {cpus[1]} ended with status 7" in done.stderr
    ranked = json.loads(Path("t.json").read_text())["summary"]["rankings"][0]["placements"]
    assert [(entry["label"], entry["runs"]) for entry in ranked] == [(f"-c {cpus[0]}", 3)]
    assert "so that is not ranked" in " ".join(measure("--report", "t.json").stdout.split())
    assert "best" not in measure("--try", cpus[0], "--try", cpus[1], "false", status=1).stderr
    assert measure("--try", "auto", "./none", status=127).stderr.count("cannot run") == 1


def test_an_interrupt_keeps_the_ranking_so_far(measure, cpus):
    script = "echo >>runs; [ $(wc -l <runs) -lt 4 ] || kill -TERM $PPID $$"
    measure("--try", cpus[0], "--try", cpus[1], "-o", "t.json", "sh", "-c", script)
    ranked = json.loads(Path("t.json").read_text())["summary"]["rankings"][0]["placements"]
    assert sorted(entry["runs"] for entry in ranked) == [1, 2]
    text = " ".join(measure("--report", "t.json", status=0).stdout.split())
    assert "interrupted" in text and "that may be chance" in text
    measure("--report", "t.json", "--fail-if", "Runtime>1000", status=1)


def retime(path, seconds_of):
    """Gives the runs of a stored result the times that a function chooses for them."""
    stored = json.loads(Path(path).read_text())
    for run in stored["runs"]:
        run["seconds"] = seconds_of(run)
        for section in run["sections"]:
            section["seconds"] = run["seconds"]
    Path(path).write_text(json.dumps(stored))


def test_the_ranking_tells_a_gap_from_noise_in_every_format(measure, cpus):
    lists = [cpus[0], cpus[1], f"{cpus[0]},{cpus[1]}"]
    measure(*(f"--try={each}" for each in lists), "-g", "page-faults", "-o", "t.json", "true",
            status=0)
    retime("t.json", lambda run: [3.0, 2.01, 2.0][run["variant"] - 1] + 0.02 * run["repeat"])
    order = [f"-c {each}" for each in reversed(lists)]

    summary = measure("--report", "t.json", "--json", status=0).json["summary"]
    ranked = summary["rankings"][0]["placements"]
    assert [(entry["label"], entry["verdict"]) for entry in ranked] == list(
        zip(order, ["best", "within noise", "slower"]))
    lag = {name: value["value"] for name, value in ranked[2]["slower_percent"].items()}
    assert 40 < lag["low"] < lag["median"] == pytest.approx(100 / 2.05) and lag["high"] < 60
    assert summary["command"] == f"pin -c {lists[2]} true"

    rows = measure("--report", "t.json", "-O", status=0).csv.select(name="Place")
    assert [(row["value"], row["note"].split(". ")[0]) for row in rows] == [
        (str(place + 1), f"with {label}") for place, label in enumerate(order)]
    text = measure("--report", "t.json", status=0).stdout
    assert re.search(rf"(?m)^{order[2]} +3\.05\d* +\+4\d\.\d% +\+4\d\.\.\+5\d% +slower$", text)
    assert f"cannot tell it from {order[1]};" in " ".join(text.split())
    measure("--report", "t.json", "--fail-if", "Runtime>2.052", status=0)
    measure("--report", "t.json", "--fail-if", "Runtime>2.048", status=1)


def test_regions_are_ranked_too(measure, program, cpus):
    measure("--try", cpus[0], "--try", cpus[1], "-r", 1, "-m", "-g", "page-faults", "-o", "t.json",
            program("regions/openmp"), "team", 10, status=0)
    whole, *regions = json.loads(Path("t.json").read_text())["summary"]["rankings"]
    assert whole["region"] is None and regions
    assert all(len(region["placements"]) == 2 for region in regions)
    assert "== Region work" in measure("--report", "t.json", status=0).stdout


def test_a_verbose_report_has_the_counts_of_each_placement(measure, cpus, perf_events):
    measure("--try", cpus[0], "--try", cpus[1], "-r", 1, "-g", "page-faults", "-o", "t.json",
            "true", status=0)
    stored = json.loads(Path("t.json").read_text())
    faults = {run["variant_label"]: run["sections"][0]["total"]["events"]["page-faults"]["value"]
              for run in stored["runs"]}
    row = re.search(r"(?m)^page-faults +(\d+) +(\d+)$", measure("--report", "t.json", "-V").stdout)
    assert [int(count) for count in row.groups()] == [
        faults[entry["label"]] for entry in stored["summary"]["rankings"][0]["placements"]]


def test_a_sweep_of_a_large_node_takes_cores_first_and_few_steps(listed):
    steps = listed("large-2x64x2.txt", "--scaling")
    assert len(steps) == 16
    assert [steps[f"{count} CPUs"]["cpus"] for count in (2, 64, 128, 256)] == [
        "0-1", "0-63", "0-127", "0-255"]


def test_memory_lies_on_the_same_nodes_in_every_step(listed):
    steps = listed("guest.xml", "--scaling=1,4", "-C", "S1", "--interleave", "./app")
    assert [step["command"] for step in steps.values()] == [
        f"pin -c {cpus} --interleave --mem=2-3 --env=OMP_NUM_THREADS={count} ./app"
        for count, cpus in [(1, "8"), (4, "8,10,12,14")]]


def test_a_rank_keeps_its_threads_in_every_step(listed):
    steps = listed("guest.xml", "--scaling", "--np", 4, "-C", "N:cores")
    assert {label: step["cpus"] for label, step in steps.items()} == {
        "1 rank": "0,2", "2 ranks": "0,2,4,6", "4 ranks": "0,2,4,6,8,10,12,14"}


@pytest.fixture
def sweep(measure, cpus):
    """A stored sweep over 2, 4, 8 and 16 threads, all on one CPU so that any host will do."""
    done = measure("--scaling=8,2,4,16", "-C", ",".join(16 * [str(cpus[0])]), "-g", "page-faults",
                   "-o", "s.json", "sh", "-c", "echo $OMP_NUM_THREADS", status=0)
    assert done.stdout.split() == ["2", "4", "8", "16"]
    return "s.json"


def test_amdahls_law_is_fitted_to_the_listed_steps(measure, sweep):
    retime(sweep, lambda run: 1 + 19 / run["step"])
    curve = measure("--report", sweep, "--json", status=0).json["summary"]["curves"][0]
    assert [point["cpus"] for point in curve["points"]] == [2, 4, 8, 16]
    assert curve["points"][1]["efficiency"]["value"] == pytest.approx(100 * 10.5 / 5.75 / 2)
    assert curve["amdahl"]["limit"]["value"] == pytest.approx(20)
    assert measure("--report", sweep, "-O").csv.value("Serial part [%]") == pytest.approx(5)
    text = " ".join(measure("--report", sweep, status=0).stdout.split())
    assert "5.0% of the time on one CPU is serial" in text and "are over 2 CPUs" in text


def test_no_serial_part_is_given_where_the_law_does_not_hold(measure, sweep):
    retime(sweep, lambda run: {2: 8.0, 4: 4.0, 8: 2.0, 16: 6.0}[run["step"]])
    fit = measure("--report", sweep, "--json", status=0).json["summary"]["curves"][0]["amdahl"]
    assert fit["serial_percent"]["value"] is None and fit["limit"]["value"] is None
    assert "The law does not describe" in measure("--report", sweep, status=0).stdout


def test_smt_siblings_are_kept_out_of_the_fit(measure, sweep):
    retime(sweep, lambda run: 1 + 19 / min(run["step"], 8))
    stored = json.loads(Path(sweep).read_text())
    for run in stored["runs"]:
        run["machine"]["cores"] = [f"{core},{core + 8}" for core in range(8)]
        run["placement"]["cpus"] = list(range(run["step"]))
    Path(sweep).write_text(json.dumps(stored))
    fit = measure("--report", sweep, "--json", status=0).json["summary"]["curves"][0]["amdahl"]
    assert fit["last_step"] == 8 and fit["serial_percent"]["value"] == pytest.approx(5)


def test_a_users_memory_bandwidth_is_known_by_its_mark_or_in_older_results_by_its_name(measure):
    name, mark = "Memory bandwidth [MBytes/s]", "memory_bandwidth"
    Path("raw.txt").write_text(f"EVENTSET\nA page-faults\nMETRICS\n{name} = A / time\n")
    measure("--scaling=1,2", "-r", 1, "-g", "./raw.txt", "-o", "a.json", "true", status=0)
    stored = Path("a.json").read_text()
    renamed = stored.replace(name, "Mine")
    for text, is_known in [(stored, True), (renamed, True), (stored.replace(mark, "x"), True),
                           (renamed.replace(mark, "x"), False)]:
        Path("b.json").write_text(text)
        summary = measure("--report", "b.json", "--json", status=0).json["summary"]
        assert bool(summary["curves"][0]["points"][0].get("bandwidth")) == is_known


def test_a_group_needs_no_runtime_of_its_own(measure):
    Path("raw.txt").write_text("EVENTSET\nA page-faults\nMETRICS\nrate = A / time\n")
    for mode, member in ("--scaling=1,2", "curves"), ("--try=N", "rankings"):
        measure(mode, "-r", 2, "-g", "./raw.txt", "-o", "a.json", "true", status=0)
        summary = json.loads(Path("a.json").read_text())["summary"]
        assert [it["group"] for it in summary[member]] == ["raw"]
