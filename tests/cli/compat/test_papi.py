"""libpapi. tests/guest/compat/test_papi_peer.py runs it beside Debian's."""

import json
import re
import shlex
from pathlib import Path

import pytest

import lab
from cli.compat.liblikwid import assert_loads
from cli.library.building import build
from lab.sensors import SensorNode
from lab.system import need

COMPAT = "libexec/corewise/compat"
ENOEVNT, ECNFLCT = -7, -8


def build_for_debians(host, compiler, source, *flags):
    """Makes ./peer, which loads Debian's library unless it is told to load ours."""
    if not Path("/usr/include/papi.h").exists():
        pytest.skip("needs libpapi-dev")
    need(compiler)
    host.run([compiler, *flags, source, "-Wl,--no-as-needed", "-lpapi", "-o", "peer"], status=0)
    assert_loads(host, "peer", "libpapi")
    return "./peer"


def report(folder="."):
    (file,) = Path(folder).glob("papi_hl_output/rank_*.json")
    return json.loads(file.read_text())


def count(system, *arguments):
    outcome = system.run([system.program("papi/count"), *arguments], status=0)
    return [int(line.split()[1]) for line in outcome.stdout.splitlines()]


def test_constants_have_real_papis_values(host, prefix, uninstrumented):
    header = (prefix / COMPAT / "include/papi.h").read_text()
    names = re.findall(r"^(?:#define|   ) ((?:PAPIF?|USER)_[\dA-Z_]+(?:idx)?)[ ,\n]", header,
                       re.MULTILINE)
    prints = "".join(f'printf("{name} %d\\n", (int){name});' for name in names)
    Path("all.c").write_text(f"#include <papi.h>\n#include <stdio.h>\nint main(void) {{{prints}}}")
    real = host.run([build_for_debians(host, "cc", "all.c")], status=0).stdout
    rebuilt = build(host, "cc", "all.c", "papi", folder=f"{COMPAT}/lib")
    assert len(names) > 500 and host.run([rebuilt], status=0).stdout == real


def layouts(host, folder, version=0x07000000):
    """The sizes of our header's structs and their members' places, by the header in `folder`."""
    ours = host.prefix / COMPAT / "include"
    release = f"-DPAPI_VERSION={version}"
    text = host.run(["cc", "-E", "-P", release, ours / "papi.h"], status=0).stdout
    values = []
    for body, name in re.findall(r"typedef (?:struct \w+|union) {([^{}]*)} (PAPI_\w+);", text):
        members = re.findall(r"(?<!: )\b([a-zA-Z]\w*)(?:\[.*?\])*[,;]", body)
        values += [f"sizeof({name})", *(f"offsetof({name}, {member})" for member in members)]
    prints = "".join(f'printf("{value} %zu\\n", {value});' for value in values)
    Path("layouts.c").write_text("#include <stddef.h>\n#include <stdio.h>\n#include <papi.h>\n"
                                 f"int main(void) {{{prints}}}")
    flags = [f"-I{folder}", *([release] if folder == ours else [])]
    host.run(["cc", *flags, "layouts.c", "-o", "layouts"], status=0)
    return host.run(["./layouts"], status=0).stdout.splitlines()


def test_structs_have_real_papis_layouts(host, prefix):
    if not Path("/usr/include/papi.h").exists():
        pytest.skip("needs libpapi-dev")
    ours = layouts(host, prefix / COMPAT / "include")
    assert len(ours) > 180 and ours == layouts(host, "/usr/include")


def test_fortran_has_all_of_real_papis_constants(host, prefix):
    if not Path("/usr/include/fpapi.h").exists():
        pytest.skip("needs libpapi-dev")

    def constants(folder):
        found = re.findall(r"(?m)^#define (PAPI\w+) +(.*)", Path(folder, "fpapi.h").read_text())
        return {(name, sum(map(int, re.findall(r"-?\d+", text.replace("- ", "-")))))
                for name, text in found}
    assert constants(prefix / COMPAT / "include") >= constants("/usr/include")


def test_mistakes_in_regions_lose_nothing_else(host, program):
    outcome = host.run([program("papi/regions"), 'left "open"'], status=0,
                       env={"PAPI_EVENTS": "nonsense, perf::PAGE-FAULTS", "PAPI_REPORT": 1,
                            "SLURM_PROCID": 3, "SLURM_STEP_ID": 0, "PMI_RANK": 3})
    assert "leaving out nonsense" in outcome.stderr and 'region left "open"' in outcome.stderr
    assert "PAPI_hl_region_end(argv[1]): -1" in outcome.stdout
    assert Path("papi_hl_output/rank_000003.json").exists()
    assert json.loads(outcome.stdout.split("PAPI-HL Output:")[1]) == report()
    regions = report()["threads"]["0"]["regions"].values()
    assert [region["name"] for region in regions] == ["outer", "inner", "inner", "a worker"]


def test_each_run_has_a_folder_of_its_own(host, program):
    for _ in range(3):
        host.run([program("papi/regions")], status=0)
    assert report()["threads"]
    assert [len(list(folder.iterdir())) for folder in Path().glob("papi_hl_output-*")] == [1, 1]


def test_a_report_that_cannot_be_written_goes_to_stderr(host, program):
    outcome = host.run([program("papi/regions")], env={"PAPI_OUTPUT_DIRECTORY": "/dev/null"})
    assert "cannot write /dev/null/papi_hl_output" in outcome.stderr
    assert '"perf::TASK-CLOCK"' in outcome.stderr


def test_threads_count_their_own_work(host):
    counts = count(host, "touch", 1000, 8, "perf::PAGE-FAULTS")
    assert len(counts) == 8 and all(1000 <= each < 2000 for each in counts)


def test_a_shutdown_takes_nothing_from_under_other_threads(host, program, perf_events):
    outcome = host.run([program("papi/shutdown"), 20], env={"MALLOC_PERTURB_": 85}, status=0)
    mistakes, overflows, late_overflows, descriptors = map(int, outcome.stdout.split())
    assert overflows >= 40 and (mistakes, late_overflows, descriptors) == (0, 0, 0)


@pytest.mark.parametrize("flags", [[], ["-DBY_VALUE"]])
def test_fortran_passes_the_event_of_a_rate_either_way(host, perf_events, uninstrumented, flags):
    rates = build(host, "gfortran", lab.SOURCE / "tests/programs/papi/rates.F", "papi", *flags,
                  folder=f"{COMPAT}/lib")
    printed = host.standin("icelake").run([rates], status=0).stdout.split()
    assert list(map(int, printed)) == [-1, 0, ENOEVNT, 0]


def test_a_name_is_one_event(host):
    counts = count(host, "touch", 100, 1, "OS", "faults,cs", "PAPI_NONE", "page_faults")
    assert counts[:3] == [ENOEVNT] * 3 and counts[3] >= 100


def test_two_events_of_one_name_do_not_share_a_count(host, perf_events):
    faults, major = count(host, "touch", 100, 1, *(f"software/config={n},name=x/" for n in (2, 6)))
    assert faults >= 100 and major == ECNFLCT


def test_presets_come_from_the_cpu_files(host, perf_events, uninstrumented):
    packed_256, all_branches, conditional = 0x10c7, 0xc4, 0x11c4
    node = host.standin("icelake", faults={"cpu": [packed_256, all_branches, conditional]})
    presets = ["PAPI_DP_OPS", "PAPI_VEC_DP", "PAPI_BR_INS", "PAPI_BR_UCN", "PAPI_CA_SNP"]
    assert count(node, "touch", 100, 1, *presets) == [400, 100, 100, 0, ENOEVNT]


def test_too_many_presets_need_multiplexing(host, perf_events):
    node = host.standin("icelake")
    presets = ["PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_LST_INS", "PAPI_TLB_TL"]
    assert ECNFLCT in count(node, "touch", 1, 1, *presets)
    assert count(node, "touch", 1, 1, "multiplex", *presets) == [0] * 4


def test_papi_avail_lists_what_can_be_counted(host, prefix, perf_events):
    papi_avail = prefix / COMPAT / "bin/papi_avail"
    lines = host.standin("icelake").run([papi_avail], status=0).stdout.splitlines()
    rows = {line.split()[0]: line.split()[1:] for line in lines if line.startswith("PAPI_")}
    assert len(rows) == 108 and max(map(len, lines)) <= 80
    assert rows["PAPI_LST_INS"] == ["0x8000003c", "Yes", "Yes", "loads", "+", "stores"]
    assert f"{sum(row[1] == 'Yes' for row in rows.values())} are available" in lines[-1]
    assert "Number Hardware Counters : 9" in lines
    assert "cannot be counted" in host.standin("zen3").run([papi_avail, "-e", "PAPI_VEC_DP"]).stderr


def test_papi_avail_tells_what_it_cannot_do(host, prefix):
    papi_avail = prefix / COMPAT / "bin/papi_avail"
    assert "with -e" in host.run([papi_avail, "PAPI_TOT_INS"], status=0).stderr
    assert "on any CPU" in host.run([papi_avail, "-e", "PAPI_CA_SNP"], status=0).stderr
    full = host.run(["sh", "-c", '"$0" -e page-faults >/dev/full', papi_avail], status=1)
    assert "cannot write" in full.stderr


@pytest.mark.parametrize("model", ["icelake", "zen3"])
def test_the_usual_presets_are_served(host, prefix, perf_events, model):
    listing = host.standin(model).run([prefix / COMPAT / "bin/papi_avail", "-a"], status=0).stdout
    assert set(re.findall(r"(?m)^PAPI_(\w+)", listing)) >= set(
        """TOT_CYC TOT_INS FP_OPS DP_OPS SP_OPS L1_DCM L2_DCM BR_INS BR_CN BR_UCN BR_TKN BR_NTK
        BR_MSP BR_PRC TLB_DM TLB_IM TLB_TL LD_INS SR_INS LST_INS""".split())
    caveat = re.search(r"PAPI_DP_OPS .*\n +this CPU cannot tell double", listing)
    assert bool(caveat) == (model == "zen3")


@pytest.mark.parametrize("model, more", [
    ("zen3", ""), ("zen4", "FMA_INS FAD_INS FML_INS FDV_INS FSQ_INS"),
    ("n2", "L2_LDM L2_STM TOT_IIS SYC_INS CSR_SUC"),
])
def test_zen_and_neoverse_serve_what_they_can(host, prefix, perf_events, model, more):
    listing = host.standin(model).run([prefix / COMPAT / "bin/papi_avail", "-a"], status=0).stdout
    assert set(re.findall(r"(?m)^PAPI_(\w+)", listing)) >= set(
        f"FP_INS VEC_INS L2_DCM L2_DCA L1_DCR L1_DCW {more}".split())


def test_regions_tell_a_presets_caveat(host, program, perf_events):
    outcome = host.standin("zen3").run([program("papi/regions")], status=0,
                                       env={"PAPI_EVENTS": "PAPI_DP_OPS"})
    assert "PAPI_DP_OPS: this CPU cannot tell double" in outcome.stderr


def test_every_recipe_names_known_quantities(measure):
    known = {event["name"] for event in measure("-e", "--json", status=0).json["events"]}
    recipes = (lab.SOURCE / "compat/papi/presets.txt").read_text()
    used = set(re.findall(r"\b[a-z]\w+", re.sub("[#:].*", "", recipes)))
    assert used and used <= known


def test_papi_avail_takes_papis_filters(host, prefix, perf_events):
    listing = host.standin("icelake").run([prefix / COMPAT / "bin/papi_avail", "-ad", "--tlb",
                                           "--l3"], status=0).stdout
    names = re.findall(r"(?m)^PAPI_(\w+)", listing)
    assert {name.split("_")[0] for name in names} == {"TLB", "L3"}
    assert re.search(r"PAPI_TLB_DM .*\n  Data TLB misses\n  Native Code\[0\]", listing)


def energy(system, command, *events, status=0):
    return system.run([system.program("papi/energy"), shlex.join(map(str, command)), *events],
                      status=status)


def test_energy_has_papis_names_and_units(host, cpu_wide_events):
    """On the stand-in, each fault on CPU 0 is 2^-32 joules."""
    node = host.standin("icelake", faults={"power": [2]})
    work = ["taskset", "-c", 0, host.program("touch"), 20000]
    lines = energy(node, work, "rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl::RAPL_ENERGY_PKG:cpu=0",
                   "rapl:::DRAM_ENERGY:PACKAGE0").stdout.splitlines()
    values, kinds = zip(*(line.split(" ", 1) for line in lines))
    assert kinds == ("rapl nJ", "perf_event_uncore 2^-32 Joules", "rapl nJ")
    nanojoules, steps, dram = map(int, values)
    assert nanojoules >= 20000 * 1e9 // 2**32 and steps >= 20000 and dram == 0


def test_each_package_has_its_own_energy(host, cpus, perf_events):
    node = SensorNode(host, cpus[:2])
    changes = {node.zone(f"intel-rapl:{n}", f"package-{n}"): (1 + n) * 10**6 for n in (0, 3)}
    outcome = energy(node, node.setting(changes), "rapl:::PACKAGE_ENERGY:PACKAGE1",
                     "PACKAGE_ENERGY:PACKAGE0", f"rapl::RAPL_ENERGY_PKG:cpu={cpus[1]}",
                     "rapl::RAPL_ENERGY_PKG")
    values = [int(line.split()[0]) for line in outcome.stdout.splitlines()]
    assert values == [4 * 10**9, 10**9, 4 << 32, 5 << 32]


@pytest.mark.parametrize("name, cause", [
    ("rapl:::PACKAGE_ENERGY:PACKAGE99", "rapl has names such as"),
    ("rapl:::THERMAL_SPEC:PACKAGE0", "rapl has names such as"),
    ("rapl::RAPL_ENERGY_PKG:cpu=99999", "CPU 99999 does not exist"),
    ("rapl::RAPL_ENERGY_PKG:cpu=x", "needs the number of a CPU"),
    ("rapl:::PSYS_ENERGY:PACKAGE0", "platform_joules cannot be counted"),
])
def test_energy_that_is_not_there_is_refused(host, perf_events, name, cause):
    assert cause in energy(host.standin("icelake"), ["true"], name, status=1).stderr


def test_an_events_own_mode_goes_before_the_domain(host, cpu_wide_events):
    node = host.standin("icelake")
    count(node, "touch", 1, 1, "kernel", "perf::CYCLES:u=1:k=0", "perf::INSTRUCTIONS")
    modes = {call["config"]: (call["exclude_user"], call["exclude_kernel"])
             for call in node.opens(pmu="cpu")}
    assert modes == {0: (0, 1), 1: (1, 0)}
