"""One event at a time counts page faults on the stand-in PMU, which shows its weight in a metric.

The codes and weights are the vendors', and are written here without a look at the CPU files.
"""

import pytest

pytestmark = pytest.mark.usefixtures("perf_events")
PAGES = 1000

# The operations of an instruction, by the code of FP_ARITH_INST_RETIRED.
INTEL = {"DP": {0x01c7: 1, 0x04c7: 2, 0x10c7: 4, 0x40c7: 8},
         "SP": {0x02c7: 1, 0x08c7: 4, 0x20c7: 8, 0x80c7: 16}}
ZEN5 = {"DP": [0x8f03, 0xaf03], "SP": [0x4f03, 0x6f03]}
OTHER = {"DP": "SP", "SP": "DP"}


def run(host, model, faults, group, cpu):
    node = host.standin(model, faults=faults)
    report = node.measure("-O", "-C", cpu, "-g", group, node.program("touch"), PAGES, status=0).csv
    assert [call for call in node.opens() if call["errno"] and call["pmu"] != "software"] == []
    return report


def faults_in(report):
    """The count of the one event that was made to count."""
    counts = [int(row["value"]) for row in report.select(kind="event", scope="total")
              if row["value"] not in ("", "0") and row["name"] != "task-clock"]
    assert len(counts) == 1 and PAGES <= counts[0] < 2 * PAGES, report.rows
    return counts[0]


def weight(report, rate):
    """What one count adds to a metric that is in millions a second."""
    return report.value(rate) * 1e6 * report.value("Runtime [s]") / faults_in(report)


@pytest.mark.parametrize("precision", ["DP", "SP"])
@pytest.mark.parametrize("model", ["skylake", "icelake", "sapphire", "granite"])
def test_xeons_weigh_each_vector_width(host, cpus, model, precision):
    for width, (code, operations) in zip([64, 128, 256, 512], INTEL[precision].items()):
        report = run(host, model, {"cpu": [code]}, f"FLOPS_{precision}", cpus[0])
        expected = {f"{precision} [MFLOP/s]": operations,
                    f"AVX {precision} [MFLOP/s]": operations * (width >= 256),
                    f"AVX512 {precision} [MFLOP/s]": operations * (width == 512),
                    "Packed [MUOPS/s]": int(width > 64), "Scalar [MUOPS/s]": int(width == 64)}
        assert {name: weight(report, name) for name in expected} == pytest.approx(expected, 1e-4)
        assert report.value("Vectorization ratio [%]") == (100 if width > 64 else 0)


@pytest.mark.parametrize("precision", ["DP", "SP"])
@pytest.mark.parametrize("model, codes", [("icelake", INTEL), ("zen5", ZEN5)])
def test_the_other_precision_is_left_out(host, cpus, model, codes, precision):
    report = run(host, model, {"cpu": list(codes[OTHER[precision]])}, f"FLOPS_{precision}", cpus[0])
    assert report.value(f"{precision} [MFLOP/s]") == 0


@pytest.mark.parametrize("precision", ["DP", "SP"])
@pytest.mark.parametrize("model, code", [("zen3", 0x0f03), ("zen4", 0x1f03)])
def test_zen_counts_operations_and_admits_to_mixing_precisions(host, cpus, model, code, precision):
    report = run(host, model, {"cpu": [code]}, f"FLOPS_{precision}", cpus[0])
    assert weight(report, f"{precision} [MFLOP/s]") == pytest.approx(1, 1e-4)
    assert "cannot tell double from single" in report.row(f"{precision} [MFLOP/s]")["note"]


@pytest.mark.parametrize("precision, code", [(name, code) for name in ZEN5 for code in ZEN5[name]])
def test_zen5_tells_the_precisions_apart(host, cpus, precision, code):
    report = run(host, "zen5", {"cpu": [code]}, f"FLOPS_{precision}", cpus[0])
    assert weight(report, f"{precision} [MFLOP/s]") == pytest.approx(1, 1e-4)
    assert report.row(f"{precision} [MFLOP/s]")["note"] == ""


@pytest.mark.parametrize("precision", ["DP", "SP"])
def test_a_hybrid_counts_operations_on_its_large_cores(host, cpus, precision):
    for code, operations in list(INTEL[precision].items())[:3]:
        report = run(host, "hybrid", {"cpu_core": [code]}, f"FLOPS_{precision}", cpus[0])
        assert weight(report, f"{precision} [MFLOP/s]") == pytest.approx(operations, 1e-4)


def test_operations_on_small_cores_are_missing_and_not_zero(host, cpus):
    report = run(host, "hybrid", {"cpu_atom": [0xc0, 0x3c]}, "FLOPS_DP", cpus[-1])
    assert report.status("DP [MFLOP/s]") == "unsupported"
    assert "cpu_atom" in report.row("DP [MFLOP/s]")["note"]
    assert report.value("CPI") == 1


def test_an_unknown_model_has_cycles_and_instructions_but_no_operations(host, cpus):
    report = run(host, "unknown", {"cpu": [0xc0, 0x3c, *INTEL["DP"]]}, "FLOPS_DP", cpus[0])
    assert report.status("DP [MFLOP/s]") == "unsupported"
    assert "CPU file" in report.row("DP [MFLOP/s]")["note"]
    assert report.value("CPI") == 1


@pytest.mark.parametrize("model, group, code, metric", [
    ("skylake", "L2", 0x0151, "L2D load"), ("skylake", "L3", 0x1ff1, "L3 load"),
    ("icelake", "L2", 0x10f0, "L2D evict"), ("icelake", "L3", 0x40f0, "L3 evict"),
    ("sapphire", "L3", 0x1f25, "L3 load"), ("sapphire", "L3", 0x0226, "L3 evict"),
    ("zen3", "L2", 0xe860, "L2D load"), ("zen5", "L2", 0xe060, "L2D load"),
    ("zen5", "L3", 0x1f72, "L3 load"), ("n3", "L3", 0x28, "L3 load"),
    ("zen4", "L3", 0x0964, "L3 load"), ("zen4", "L3", 0xff72, "L3 load"),
])
def test_a_cache_line_is_64_bytes(host, cpus, model, group, code, metric):
    report = run(host, model, {"cpu": [code], "armv8*": [code]}, group, cpus[0])
    for name in (metric, group):
        assert weight(report, f"{name} bandwidth [MBytes/s]") == pytest.approx(64, 1e-4)


@pytest.mark.parametrize("model", ["meteor", "arrow"])
def test_later_hybrids_add_the_operations_of_their_small_cores(host, cpus, model):
    report = run(host, model, {"cpu_atom": [0x01c8], "cpu_lowpower": [0x01c8]}, "FLOPS_DP",
                 cpus[-1])
    assert weight(report, "DP [MFLOP/s]") == pytest.approx(1, 1e-4)
    assert report.status("AVX DP [MFLOP/s]") == "unsupported"
    report = run(host, model, {"cpu_core": [0x10c7]}, "FLOPS_DP", cpus[0])
    assert report.value("DP [MFLOP/s]") == report.value("AVX DP [MFLOP/s]") > 0


@pytest.mark.parametrize("group, code, metric", [
    ("ICACHE", 0x0280, "L1I miss rate"), ("L2CACHE", 0x0024, "L2 request rate"),
    ("L2CACHE", 0x0124, "L2 miss rate"), ("divider_cycles", 0x010003cd, "divider_cycles"),
])
def test_small_cores_count_their_caches_and_divider(host, cpus, group, code, metric):
    report = run(host, "hybrid", {"cpu_atom": [0xc0, code]}, group, cpus[-1])
    assert report.status(metric) == "measured"
    assert report.value(metric) == 1 if "rate" in metric else report.value(metric) >= PAGES


def test_half_precision_weighs_each_width(host, cpus):
    for code, operations in {0x01cf: 1, 0x02cf: 2, 0x04cf: 8, 0x08cf: 16, 0x10cf: 32}.items():
        report = run(host, "sapphire", {"cpu": [code]}, "FLOPS_HP", cpus[0])
        assert weight(report, "HP [MFLOP/s]") == pytest.approx(operations, 1e-4)
        assert report.value("Vectorization ratio [%]") == (100 if operations > 2 else 0)


@pytest.mark.parametrize("model, codes", [
    ("zen4", [0x0408, 0x0808, 0x1008, 0x2008]), ("zen5", [0x0408, 0x0808, 0x1008, 0x2008]),
    ("icelake", [0x03c7, 0x0cc7, 0x30c7, 0xc0c7]),
])
def test_instructions_are_counted_by_width(host, cpus, model, codes):
    for code, width in zip(codes, ["Scalar", "128-bit", "256-bit", "512-bit"]):
        report = run(host, model, {"cpu": [code]}, "VECTOR", cpus[0])
        assert weight(report, f"{width} [MUOPS/s]") == pytest.approx(1, 1e-4)
    report = run(host, model, {"cpu": codes}, "VECTOR", cpus[0])
    assert report.value("Vectorization ratio [%]") == 75


@pytest.mark.parametrize("model, group, faults, expected", [
    ("icelake", "CYCLE_ACTIVITY", [0x3c, 0x100010a3, 0x080008a3],
     {"Cycles without execution": 0, "Cycles with a load": 100, "Cycles with an L1D miss": 100,
      "Cycles with an L2 miss": 0}),
    ("skylake", "CYCLE_STALLS", [0x3c, 0x040004a3, 0x140014a3, 0x0c000ca3],
     {"Execution stall rate": 100, "Stalls caused by memory loads": 100,
      "Stalls caused by L1D misses rate": 100, "Stalls caused by L2 misses": 0}),
    ("sapphire", "CYCLE_STALLS", [0x3c, 0x040004a3, 0x050021a6],
     {"Stalls caused by memory loads rate": 100, "Stalls caused by L1D misses": 0}),
])
def test_stalls_are_shares_of_cycles(host, cpus, model, group, faults, expected):
    report = run(host, model, {"cpu": faults}, group, cpus[0])
    assert {name: report.value(f"{name} [%]") for name in expected} == pytest.approx(expected)


HOME_NODE, HOME_NODE_S = 0x0d0005, 0x080d0200


@pytest.mark.parametrize("model, group, faults, without, lines", [
    ("xeon-max", "HBM", {"uncore_hbm_?": [0xcf05], "uncore_hbm_1": [0xf005]}, [],
     {"HBM read": 64, "HBM write": 32, "HBM": 96}),
    ("xeon-max", "DDR_HBM", {"uncore_hbm_0": [0xcf05], "uncore_imc_?": [0xf005]}, [],
     {"HBM": 32, "DDR read": 0, "DDR": 128}),
    ("xeon-max", "UPI", {"uncore_upi_?": [0x0f02], "uncore_upi_0": [0x0f03]}, [],
     {"Sent": 128 / 9, "Received": 64 / 9}),
    ("n2", "MEM", {"arm_cmn_0": [HOME_NODE]}, [], {"Memory": 64}),
    ("n2", "MEM", {"arm_cmn_0": [HOME_NODE, 0x0c0005]}, [], {"Memory": 0}),  # all are retries
    ("n3", "MEM", {"arm_cmn_0": [HOME_NODE_S, 0x083b0200]}, [], {"Memory": 128}),
    ("n2", "MEM", {"arm_dmc620_*": [0]}, ["arm_cmn_0"], {"Memory": 128}),
])
def test_units_weigh_their_transfers(host, cpu_wide_events, cpus, model, group, faults, without,
                                     lines):
    """A unit counts the faults of all programs on its CPU, so it is compared with itself."""
    node = host.standin(model, faults=faults, without=without, owners=cpus[:1])
    report = node.measure("-O", "-C", cpus[0], "-g", group, "--per-box", node.program("touch"),
                          20 * PAGES, status=0).csv
    counts = [int(row["value"]) for row in report.select(kind="event")
              if "/" in row["scope"] and row["value"] not in ("", "0")]
    assert min(counts) >= 20 * PAGES
    for name, size in lines.items():
        volume = 1e9 * report.value(f"{name} data volume [GBytes]")
        spread = 128 * (max(counts) - min(counts)) + 1
        assert volume == pytest.approx(size * min(counts), rel=1e-4, abs=spread)


def test_a_xeon_without_hbm_says_so(host):
    plan = host.standin("sapphire").measure("--explain", "--json", "-g", "HBM", status=0).json
    assert "only Xeon Max has HBM" in plan["groups"][0]["metrics"][-1]["reason"]


@pytest.mark.parametrize("model, cpu, faults, shares", [
    # Four slots a cycle: one unfilled, one retired, and none issued in vain.
    ("skylake", 0, {"cpu": [0x3c, 0x019c, 0x010e, 0x02c2]}, (25, 0, 25, 50)),
    ("sapphire", 0, {"cpu": [0x0400, 0x8000, 0x8100, 0x8200, 0x8300]}, (25, 25, 25, 25)),
    ("sapphire", 0, {"cpu": [0x0400, 0x8000, 0x8200, 0x10ad]}, (0, 50, 50, 0)),
    ("hybrid", 0, {"cpu_core": [0x0400, 0x3c, 0x8000, 0x8300]}, (0, 0, 50, 50)),
    ("hybrid", -1, {"cpu_atom": [0x3c, 0x71, 0xc2]}, (20, 60, 20, 0)),
    ("zen4", 0, {"cpu": [0x76, 0x1000001a0, 0x07aa]}, (100 / 6, 100 / 6, 0, 0)),
    ("zen5", 0, {"cpu": [0x76, 0x100001ea0, 0x07aa, 0xc1]}, (0, 0, 12.5, 12.5)),
])
def test_top_down_shares(host, cpus, model, cpu, faults, shares):
    report = run(host, model, faults, "TMA", cpus[cpu])
    names = ["Front End", "Speculation", "Retiring", "Back End"]
    assert [report.value(f"{name} [%]") for name in names] == pytest.approx(shares, abs=0.1)
