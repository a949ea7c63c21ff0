"""-a, -e, -E, -H and --explain."""

import csv
import errno

import pytest

LISTINGS = [["-a"], ["-e"], ["-E", "flop"], ["-H", "-g", "MEM_DP"], ["--explain", "-g", "MEM_DP"]]


def states(node, *arguments):
    listing = node.measure("-a", "--json", *arguments, status=0).json
    return {group["name"]: group for group in listing["groups"]}


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda words: words[0])
def test_every_listing_in_every_format(saved, listing):
    node = saved("hybrid")
    text = node.measure(*listing)
    assert "Alder" in text.stdout and not text.stderr
    assert max(map(len, text.stdout.splitlines())) <= 80
    assert "Alder" in node.measure(*listing, "--json").json["cpu"]["name"]
    rows = list(csv.reader(node.measure(*listing, "-O").stdout.splitlines()))
    assert len(rows) > 5 and {len(row) for row in rows} == {len(rows[0])}


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda words: words[0])
def test_every_listing_on_this_machine(measure, listing):
    assert measure(*listing, status=0).stdout.startswith("CPU:")


def test_states_of_groups(saved):
    groups = states(saved("icelake", without=["uncore_*"]))
    assert [groups[name]["state"] for name in ("FLOPS_DP", "MEM", "OS")] == ["yes", "no", "yes"]
    assert groups["MEM"]["reason"] == "the kernel offers no uncore_imc PMU"
    assert groups["MEM_DP"]["state"] == "partly"


def test_on_a_hybrid_the_state_depends_on_the_cpus(saved):
    node = saved("hybrid")
    assert states(node)["FLOPS_DP"]["state"] == "partly"
    assert states(node, "-C", "K0:")["FLOPS_DP"]["state"] == "yes"


def test_what_this_user_may_not_open_is_not_offered(host, perf_events):
    groups = states(host.standin("icelake", errors={"uncore_imc_*": errno.EACCES}))
    assert (groups["MEM"]["state"], groups["MEM"]["status"]) == ("no", "denied")
    assert groups["BRANCH"]["state"] == "yes"


def test_a_broken_file_does_not_hide_the_other_groups(saved, write):
    write(".config/corewise/groups/BAD.txt", "METRICS\nx = (\n")
    groups = states(saved("icelake"))
    assert groups["BAD"]["state"] == "broken" and "BAD.txt:2" in groups["BAD"]["reason"]
    assert groups["MEM"]["state"] == "yes"


def test_a_search_ignores_case_and_separators_and_knows_each_source(saved):
    node = saved("icelake")
    found = node.measure("-E", "CAS:count", "--json").json["events"]
    assert {"UNC_M_CAS_COUNT.RD", "uncore_imc/cas_count_read/"} <= {e["name"] for e in found}
    kinds = {event["kind"] for event in node.measure("-e", "--json").json["events"]}
    assert kinds == {"quantity", "generic", "cpu-file", "table", "sysfs", "libpfm4"}
    assert "did you mean dp_flops?" in node.measure("-E", "dp_flpos").stderr


def test_help_has_meaning_formulas_and_caveats(saved):
    text = " ".join(saved("zen3").measure("-H", "MEM").stdout.split())
    assert "Counted at the memory controllers" in text and "= 1e-9 * dram_bytes" in text
    assert "Note: approximate" in text and "Further metrics" in text


def test_explain_runs_nothing_and_folds_the_boxes(saved, tmp_path):
    text = saved("icelake").measure("--explain", "-g", "MEM", "touch", "ran").stdout
    assert "uncore_imc (2 boxes), shared: S0 on CPU 0, S1 on CPU 36" in text
    assert text.count("config=0xf04") == 1 and "Assumed" not in text
    assert not (tmp_path / "ran").exists()


def test_plain_xml_is_planned_on_what_the_cpu_file_expects(plain):
    node = plain("icelake-2x36.xml")
    assert node.batches("MEM", "-C", "S1:0")[1] == ("uncore_imc", [0xf04, 0x3004])
    assert "Assumed:" in node.measure("--explain").stdout
    assert 0x11 in plain("neoverse-n1.xml").batches("CPI")[0][1]
    batches = plain("hybrid-4p8e.xml").group("cycles")["batches"]
    assert [batch["cpus"] for batch in batches] == ["0-7", "8-15"]


def test_a_users_text_stays_text(saved, write):
    write(".config/corewise/groups/ODD.txt", "SHORT =1+\033[2J\nMETRICS\nx time\nLONG\n\033[2J\n")
    node = saved("icelake")
    assert "\033" not in node.measure("-a").stdout + node.measure("-H", "ODD").stdout
    assert "'=1+" in node.measure("-a", "-O").stdout


@pytest.mark.parametrize("words", [["-a", "-e"], ["-a", "true"], ["-H", "--explain"]])
def test_usage_errors(measure, words):
    assert "--help" in measure(*words, status=125).stderr
