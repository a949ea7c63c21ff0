import errno
import json
import re

import pytest

from lab.dropin import likwid, tables

pytestmark = pytest.mark.usefixtures("perf_events")

PAGES = 3000
SCALAR, SCALAR_CODE, INSTRUCTIONS = "FP_ARITH_INST_RETIRED_SCALAR_DOUBLE", 0x01c7, 0xc0
GROUP = f"""SHORT Mine

EVENTSET
FIXC0 INSTR_RETIRED_ANY
PMC0 {SCALAR}
PMC1 BR_INST_RETIRED_ALL_BRANCHES

METRICS
Runtime (RDTSC) [s] time
Twice 2*PMC0
Undefined PMC0/PMC1

LONG
All about it.
"""


@pytest.fixture
def node(host):
    return host.standin("icelake", faults={"cpu": [SCALAR_CODE, INSTRUCTIONS]})


def perfctr(system, *arguments, status=0, **options):
    return likwid(system, "perfctr", "--execpid", *arguments, status=status, **options)


def save_group(folder):
    folder.mkdir(parents=True)
    (folder / "MINE.txt").write_text(GROUP)


def test_an_event_string_gains_the_fixed_counters_and_survives_a_wrong_name(node, program):
    outcome = perfctr(node, "-f", "-O", "-C", "S0:0", "-g", f"NO_SUCH:PMC1,{SCALAR}:PMC0",
                      program("touch"), PAGES)
    assert re.search(r"(?m)^-{80}\nSTRUCT,Info,3\nCPU name:,.*,\n"
                     r"CPU type:,Intel Icelake SP processor,\nCPU clock:,[\d.]+ GHz,\n"
                     r"TABLE,Group 1 Raw,Custom,6\nEvent,Counter,HWThread \d+\n"
                     r"Runtime \(RDTSC\) \[s\],TSC,\d\.\d{6}e.\d\d\nNO_SUCH,PMC1,-\n",
                     outcome.stdout), outcome
    (raw,) = tables(outcome.stdout).values()
    assert raw[SCALAR][0] == "PMC0" and int(raw[SCALAR][1]) >= PAGES
    assert raw["INSTR_RETIRED_ANY"] == ["FIXC0", raw[SCALAR][1]]
    assert raw["CPU_CLK_UNHALTED_REF"] == ["FIXC2", "0"]
    assert "NO_SUCH" in outcome.stderr


def test_counter_options_reach_the_kernel(node, cpu_wide_events):
    outcome = perfctr(node, "-O", "-C", "N:0", "-g", f"{SCALAR}:PMC0:KERNEL:THRESHOLD=0x2", "true")
    assert tables(outcome.stdout)["Group 1 Raw"][SCALAR][0] == "PMC0:KERNEL:THRESHOLD=0x2"
    assert node.opens(config=SCALAR_CODE | 2 << 24, exclude_kernel=0, errno=0)


def test_whole_cpus_are_counted_where_that_is_allowed(node, cpu_wide_events):
    likwid(node, "perfctr", "-C", "N:0", "-g", f"{SCALAR}:PMC0", "true", status=0)
    assert node.opens(config=SCALAR_CODE)[-1]["pid"] == -1


def test_a_users_group_with_statistics(node, program, cpus, tmp_path):
    save_group(tmp_path / ".likwid/groups/ICX")
    found = tables(perfctr(node, "-O", "-C", "N:0-1", "-g", "MINE", program("touch"), PAGES,
                           2).stdout)
    counts = [int(cell) for cell in found["Group 1 Raw"][SCALAR][1:]]
    assert min(counts) >= PAGES
    assert found["Group 1 Raw STAT"]["Event"] == ["Counter", "Sum", "Min", "Max", "Avg"]
    assert [float(cell) for cell in found["Group 1 Raw STAT"][f"{SCALAR} STAT"][1:]] == [
        sum(counts), min(counts), max(counts), sum(counts) / 2]
    assert found["Group 1 Metric"]["Twice"] == [str(2 * count) for count in counts]
    assert found["Group 1 Metric"]["Undefined"] == ["-", "-"]
    assert found["Group 1 Metric STAT"]["Undefined STAT"] == ["-"] * 4


def test_groups_in_the_configured_folder(node, tmp_path):
    save_group(tmp_path / "site/ICX")
    (tmp_path / "likwid.cfg").write_text(f"groupPath = {tmp_path}/site\n")
    env = {"LIKWID_CFG_FILE": tmp_path / "likwid.cfg"}
    groups = re.findall(r"(?m)^\s*([A-Z0-9_]{2,})\s", perfctr(node, "-a", env=env).stdout)
    assert {"MINE", "MEM", "FLOPS_DP"} <= set(groups)
    assert "All about it." in perfctr(node, "-H", "-g", "MINE", env=env).stdout
    found = tables(perfctr(node, "-O", "-Z", "-C", "N:0", "-g", "MINE", "true",
                           env=env).stdout)
    assert list(found) == ["Group 1 Raw", "Group 1 Metric"]
    assert found["Group 1 Metric"]["Undefined"] == ["0"]


def test_what_is_not_counted_is_a_dash_even_with_z(host):
    node = host.standin("icelake", errors={"uncore_imc*": errno.EACCES})
    outcome = perfctr(node, "-O", "-Z", "--stats", "-C", "N:0", "-g", "MEM", "true")
    found = tables(outcome.stdout)
    assert found["Group 1 Metric"]["Memory bandwidth [MBytes/s]"] == ["-"]
    assert found["Group 1 Metric STAT"]["Memory bandwidth [MBytes/s] STAT"] == ["-"] * 4
    assert "cannot count" in outcome.stderr


def test_a_socket_stands_in_one_column_even_with_an_absent_channel(node, cpus, cpu_wide_events,
                                                                   tmp_path):
    (tmp_path / "MINE.txt").write_text("EVENTSET\nMBOX0C0 CAS_COUNT_RD\nMBOX7C0 CAS_COUNT_RD\n\n"
                                       "METRICS\nLines 1+MBOX0C0+MBOX7C0\n")
    found = tables(perfctr(node, "-O", "-C", "S0:0-1", "-g", "./MINE.txt", "true").stdout)
    assert found["Group 1 Metric"]["Lines"] == ["1", "-"]
    assert found["Group 1 Metric STAT"]["Lines STAT"][0] == "1"


def test_regions_as_kerncraft_reads_them(node, program, cpus):
    outcome = perfctr(node, "-f", "-O", "-g", f"{SCALAR}:PMC0", "-C", "N:0-1", "-m",
                      program("regions/openmp"), "team", PAGES)
    raw = tables(outcome.stdout)["Region work,Group 1 Raw"]
    assert raw["call count"] == ["1", "1"]
    assert sorted(round(int(cell) / PAGES, 1) for cell in raw[SCALAR][1:]) == [1, 2]
    assert "\nTABLE,Region work,Group 1 Raw STAT,Custom,5,\n" in outcome.stdout


def test_text_and_json(node, program, tmp_path):
    command = ["-C", "N:0", "-g", "FLOPS_DP", program("touch"), PAGES]
    text = perfctr(node, *command).stdout
    assert re.search(r"\nGroup 1: FLOPS_DP\n\+[-+]+\n\| +Event +\| Counter \| HWThread \d+ \|\n",
                     text)
    assert re.search(r"\| +Runtime \(RDTSC\) \[s\] +\| +[\d.]+ \|", text)
    assert perfctr(node, "-o", "out_%r.json", *command).stdout == ""
    document = json.loads((tmp_path / "out_X.json").read_text())
    assert len(document["Info"]["CPU list"]) == 1
    assert document["FLOPS_DP"]["FLOPS_DP"]["Metric"]["DP [MFLOP/s]"]["Values"][0] > 0


def test_timeline(node, program, cpus):
    outcome = perfctr(node, "-O", "-t", "5ms", "-C", "N:0-1", "-g", f"{SCALAR}:PMC0",
                      program("touch"), PAGES, 2)
    assert re.search(r"# HWThreads: \d+\|\d+\n# GID\|EventCount\|CpuCount\|Total runtime \[s\]\|"
                     + SCALAR + r"\|.*REF\n$", outcome.stdout)
    samples = [line.split(",") for line in outcome.stderr.splitlines()]
    assert {(*sample[:3], len(sample)) for sample in samples} == {("1", "4", "2", 12)}
    assert all(sum(float(sample[field]) for sample in samples) >= PAGES for field in (4, 5))


@pytest.mark.parametrize("mode", [[], ["-m"], ["-t", "5ms"]])
def test_caveats_are_told_apart_from_the_numbers(host, program, mode):
    outcome = perfctr(host.standin("zen3"), "-O", *mode, "-C", "N:0", "-g", "FLOPS_DP",
                      program("regions/openmp"), "team", PAGES)
    streams = [outcome.stderr, outcome.stdout]
    notes, numbers = reversed(streams) if "-t" in mode else streams
    assert notes.count("cannot tell double from single") == 1 and "cannot tell" not in numbers


def test_a_group_whose_turn_never_came_shows_dashes(node):
    outcome = perfctr(node, "-O", "-C", "N:0", "-T", "1000s", "-g", "BRANCH", "-g",
                      f"{SCALAR}:PMC0", "true")
    assert tables(outcome.stdout)["Group 2 Raw"][SCALAR] == ["PMC0", "-"]
    assert "before this group's turn" in outcome.stderr


def test_stethoscope(node, cpu_wide_events):
    raw = tables(perfctr(node, "-O", "-c", "N:0", "-S", "10ms", "-g", f"{SCALAR}:PMC0").stdout)
    assert float(raw["Group 1 Raw"]["Runtime (RDTSC) [s]"][1]) >= 0.01


def test_listings(node):
    listing = perfctr(node, "-e").stdout
    for line in ["FIXC0, ", "PMC7, ", "MBOX1C3, ", "PWR0, ", f"{SCALAR}, 0xC7, 0x1, PMC\n"]:
        assert f"\n{line}" in listing
    assert f"\n{SCALAR}, " in perfctr(node, "-E", "scalar_double").stdout
    assert "CPU short:\tICX\n" in perfctr(node, "-i").stdout


def test_status_and_environment_are_the_programs(host):
    outcome = perfctr(host, "-C", "N:0", "-g", "OS", "sh", "-c", "env; exit 3", status=3)
    for entry in ["OMP_NUM_THREADS=1", "TBB_MAX_NUM_THREADS=1", "LIKWID_PERF_EXECPID=1"]:
        assert f"\n{entry}\n" in outcome.stdout
    perfctr(host, "-g", "OS", "sh", "-c", "kill -KILL $$", status=137)


@pytest.mark.parametrize("words, cause", [
    ("-g OS", "name the program"), ("true", "-g must name"), ("-g MEMM true", "MEM"),
    ("-g OS -m -t 1s true", "only one of"), ("-g OS -t 1s -o a.csv true", "takes no -o"),
    ("-g OS -C N:0@N:0 true", "twice"), ("-G 0 -W FLOPS_DP true", "GPU counters"),
    ("-g OS -perfflags 0x8 true", "--perfflags"), ("-g NO_SUCH:PMC0 true", "no event of the set"),
])
def test_mistakes_end_with_1(host, words, cause):
    assert cause in perfctr(host.standin("zen3"), *words.split(), status=1).stderr


@pytest.mark.parametrize("model", ["zen3", "zen4", "zen5"])
def test_zen_counts_its_arithmetic_under_likwids_name(host, program, model):
    node = host.standin(model, faults={"cpu": [0x0f03, 0x1f03]})
    outcome = perfctr(node, "-O", "-C", "N:0", "-g", "RETIRED_SSE_AVX_FLOPS_ALL:PMC0,MERGE:PMC1",
                      program("touch"), PAGES)
    (raw,) = tables(outcome.stdout).values()
    assert int(raw["RETIRED_SSE_AVX_FLOPS_ALL"][1]) >= PAGES and raw["MERGE"] == ["PMC1", "0"]
    assert outcome.stderr == ""


@pytest.mark.parametrize("name", ["FIXC1", "no_such"])
def test_a_formula_over_what_the_group_lacks_costs_only_its_metric(host, tmp_path, name):
    (tmp_path / "g.txt").write_text(f"EVENTSET\nPMC0 page-faults\nMETRICS\nFaults PMC0\n"
                                    f"Stale [s] {name}*inverseClock\n")
    outcome = perfctr(host.standin("zen3"), "-O", "-C", "N:0", "-g", tmp_path / "g.txt", "true")
    metrics = tables(outcome.stdout)["Group 1 Metric"]
    assert metrics["Stale [s]"] == ["-"] and int(metrics["Faults"][0]) > 0
    assert f"the group g does not count {name}" in " ".join(outcome.stderr.split())


def test_an_event_that_is_not_counted_keeps_its_options(node):
    outcome = perfctr(node, "-O", "-C", "N:0", "-g",
                      "NO_SUCH:PMC0:KERNEL,L1D_REPLACEMENT:PMC1:MATCH0=0x1,TEMP_CORE:TMP0", "true")
    (raw,) = tables(outcome.stdout).values()
    assert raw["NO_SUCH"] == ["PMC0:KERNEL", "-"]
    assert raw["L1D_REPLACEMENT"] == ["PMC1:MATCH0=0x1", "-"]


def test_a_reader_that_has_left_gets_no_second_report(host):
    """The program ends only when the reader has closed the pipe."""
    script = ('mkfifo go; "$0" --execpid -g page-faults:PMC0 cat go |'
              ' { head -n 1; exec <&-; : >go; }; exit ${PIPESTATUS[0]}')
    outcome = host.run(["bash", "-c", script,
                        host.prefix / "libexec/corewise/compat/bin/likwid-perfctr"], status=0)
    assert outcome.stderr == ""


def test_likwids_names_are_listed(host):
    listed = perfctr(host.standin("zen3"), "-E", "FLOPS_ALL").stdout
    assert "\nRETIRED_SSE_AVX_FLOPS_ALL, 0x3, 0xF, PMC\n" in listed


def test_the_vendors_events_are_listed(node):
    listed = perfctr(node, "-E", "UNC_M_PRE_COUNT").stdout
    assert "\nUNC_M_PRE_COUNT_RD, 0x2, 0x4, MBOX\n" in listed


def test_a_groups_top_down_counters_are_fractions(host, program, tmp_path):
    (tmp_path / "g.txt").write_text("EVENTSET\nTMA0 RETIRING\nTMA2 FRONTEND_BOUND\nMETRICS\n"
                                    "Retiring [%] 100*TMA0\nFront [%] 100*TMA2\n")
    outcome = perfctr(host.standin("icelake", faults={"cpu": [0x8000]}), "-O", "-C", "N:0", "-g",
                      tmp_path / "g.txt", program("touch"), PAGES)
    metrics = tables(outcome.stdout)["Group 1 Metric"]
    assert (metrics["Retiring [%]"], metrics["Front [%]"]) == (["100"], ["0"])
