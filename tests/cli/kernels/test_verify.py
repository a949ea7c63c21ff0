import errno
import json
import pty
import re
import subprocess

import pytest

from lab.disassembly import functions, step_of
from lab.waiting import read_screen

pytestmark = pytest.mark.usefixtures("perf_events")
LINE = 64
LOOPS = r"integer|branch|(scalar|sse|avx|avx512)_([ds]p(_fma)?|load|update)"


def verdicts(outcome, quantity):
    return {check["verdict"] for check in outcome.json["checks"] if check["quantity"] == quantity}


def icelake_events(step):
    """What Intel's tables say that a step raises, if its data comes from DRAM."""
    read, written = (count * step.vector_bytes // LINE for count in (step.loads, step.stores))
    core = {0xc0: step.instructions, 0xc4: step.branches, 0x81d0: step.loads, 0x82d0: step.stores,
            0x151: read, 0x10f0: written, 0x1ff1: read, 0x40f0: written}
    if step.arithmetic:
        umask = {0: 0x01, 16: 0x04, 32: 0x10, 64: 0x40}[step.vector_bytes]
        core[(umask * 8 // step.element_bytes) << 8 | 0xc7] = step.arithmetic
    controller = {0xf04: read // 2, 0x3004: written // 2}
    return {"cpu": core, "uncore_imc_0": controller, "uncore_imc_1": controller}


def zen5_events(step):
    umask = {(8, False): 0x8f, (8, True): 0xaf, (4, False): 0x4f, (4, True): 0x6f}.get(
        (step.element_bytes, step.vector_bytes > 0), 0)
    read, written = (count * step.vector_bytes // LINE for count in (step.loads, step.stores))
    controller = {0x10a: read // 2, 0x20a: written // 2}
    return {"cpu": {umask << 8 | 0x03: step.flops}, "amd_umc_0": controller,
            "amd_umc_1": controller}


@pytest.fixture
def verify_on(host, tmp_path, uninstrumented):
    """Runs --verify on a stand-in CPU whose events count `factor` times what its vendor says."""
    def run(model, *arguments, factor=1, cpu_file=None, status):
        node = host.standin(model)
        events = {"icelake": icelake_events, "zen5": zen5_events}[model]
        rules = []
        for name, (address, code) in functions(str(host.prefix / "bin/measure")).items():
            for pmu, counts in events(step_of(code)).items() if re.fullmatch(LOOPS, name) else []:
                number = int((node.devices / pmu / "type").read_text())
                rules += [f"{address} {number} {config} {int(factor * count)}\n"
                          for config, count in counts.items()]
        (tmp_path / "rules").write_text("".join(rules))
        if cpu_file:
            (tmp_path / "cpus").mkdir()
            (tmp_path / "cpus/mine.txt").write_text(cpu_file)
        preload = 'SILICON=rules LD_PRELOAD="$0 $LD_PRELOAD" exec measure --verify "$@"'
        return node.run(["sh", "-c", preload, host.program("kernels/silicon.so"), *arguments],
                        env={"COREWISE_PATH": tmp_path}, status=status)
    return run


def test_page_faults_pass_on_any_machine(measure):
    check, = measure("--verify", "-g", "os", "--json", status=0).json["checks"]
    assert check["verdict"] == "passed" and check["expected"] == 2000
    assert check["counted"]["value"] == pytest.approx(2000, rel=0.02)


def test_the_shipped_weights_pass_on_a_cpu_that_counts_as_documented(verify_on, cpu_wide_events):
    report = verify_on("icelake", "--json", status=0).json
    assert report["format"] == "corewise-verify" and report["machine"]["identity"]["model"] == 0x6a
    assert {check["verdict"] for check in report["checks"]} == {"passed"}
    assert {check["group"] for check in report["checks"]} == {
        "OS", "CPI", "BRANCH", "FLOPS_DP", "FLOPS_SP", "DATA", "L2", "L3", "MEM"}
    assert all(check["error"] == 0 for check in report["checks"] if check["group"] != "OS")
    counters = [counter for event in report["checks"][-1]["events"].values()
                for counter in event["counters"]]
    assert {"pmu": "uncore_imc_1", "unit": "S0", "config": "0x3004"} in counters


def test_zen5_passes(verify_on, cpu_wide_events):
    outcome = verify_on("zen5", "--json", "--strict", "-g", "FLOPS_DP", "-g", "MEM", status=0)
    assert verdicts(outcome, "dp_flops") == verdicts(outcome, "dram_bytes") == {"passed"}


def test_a_halved_weight_fails_for_the_kernels_that_it_touches(verify_on):
    cpu_file = ("SHORT Wrong\nEXTENDS amd-zen5\nMATCH\nvendor=AuthenticAMD family=0x1A\n"
                "QUANTITIES\ndp_flops = fp_ret_sse_avx_ops.scalar_double_flops"
                " + 0.5 * fp_ret_sse_avx_ops.packed_double_flops\n")
    outcome = verify_on("zen5", "-g", "FLOPS_DP", cpu_file=cpu_file, status=1)
    assert re.search(r"dp_flops +scalar DP .* \+0\.0% +passed", outcome.stdout)
    assert re.search(r"dp_flops +SSE DP .* -50\.0% +FAILED", outcome.stdout)
    assert "counts 0.5 times the work of SSE DP" in outcome.stdout
    assert max(map(len, outcome.stdout.splitlines())) <= 80


def test_doubled_traffic_fails(verify_on, cpu_wide_events):
    report = verify_on("zen5", "-g", "MEM", "-O", factor=2, status=1).csv
    row = report.row("dram_bytes error [%]")
    assert (float(row["value"]), row["note"]) == (100, "failed")
    assert report.value("dram_bytes") == 2 * report.value("dram_bytes expected")


def test_a_counter_that_reads_zero_fails(host):
    outcome = host.standin("icelake").measure("--verify", "--json", "-g", "BRANCH", status=1)
    assert [check["error"] for check in outcome.json["checks"]] == [-1]


@pytest.mark.parametrize("options, verdict", [
    ({"without": ["cpu", "uncore*"]}, "unsupported"),
    ({"errors": {"cpu": errno.EACCES, "uncore*": errno.EACCES}}, "denied"),
])
def test_what_cannot_be_counted_never_passes(host, options, verdict):
    node = host.standin("icelake", **options)
    report = node.measure("--verify", "--json", status=0).json
    assert (report["passed"], report["failed"]) == (1, 0)
    for check in report["checks"][1:]:
        assert check["verdict"] == verdict and check["counted"]["value"] is None, check
    text = node.measure("--verify", "--strict", status=1).stdout
    assert f"\n{verdict}: " in text and "1 passed, 0 failed" in text


def test_progress_is_shown_unless_quiet(measure, host):
    assert "checking OS" in measure("--verify", "-g", "OS", status=0).stderr
    assert measure("--verify", "-g", "OS", "-q", status=0).stderr == ""
    screen, terminal = pty.openpty()
    with host.start(["measure", "--verify", "-g", "OS", "--json"], stdout=subprocess.PIPE,
                    stderr=terminal) as process:
        assert json.load(process.stdout)["passed"] == 1
    assert re.fullmatch(r"\rchecking  1 of 1: page_faults.*\r +\r", read_screen(screen, terminal))


def test_the_cpu_can_be_chosen(measure, cpus):
    assert measure("--verify", "-g", "OS", "-C", cpus[1], "--json").json["cpu"] == cpus[1]


@pytest.mark.parametrize("arguments, cause", [
    (["true"], "no program"),
    (["-g", "TLB"], "no check for 'TLB'; it has checks for OS CPI"),
    (["-o", "missing/folder.json"], "missing/folder.json"),
    (["--roofline"], "cannot be used together"),
])
def test_misuse_is_refused(measure, arguments, cause):
    outcome = measure("--verify", *arguments, status=125)
    assert cause in outcome.stderr and "checking" not in outcome.stderr


def test_progress_is_wiped_before_the_report(host):
    screen, terminal = pty.openpty()
    with host.start(["measure", "--verify", "-g", "OS"], stdout=terminal, stderr=terminal):
        assert re.match(r"\rchecking  1 of 1: page_faults.*\r +\r", read_screen(screen, terminal))
