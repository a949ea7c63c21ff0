"""From what is typed after -g to codes."""

import pytest

from lab import libpfm


def only_counter(node, typed, *arguments):
    [batch] = node.group(typed, *arguments)["batches"]
    [counter] = batch["counters"]
    return counter


@pytest.mark.parametrize("model, typed, kind, config", [
    ("icelake", "cycles", 0, 0),
    ("icelake", "Branch-Misses", 0, 5),
    ("icelake", "faults", 1, 2),
    ("icelake", "LLC-load-misses", 3, 0x10002),
    ("icelake", "dTLB-stores", 3, 0x103),
    ("icelake", "r10c7", 4, 0x10c7),
    ("icelake", "cpu/event=0xa3,umask=4,cmask=4,inv/", 4, 0x48004a3),
    ("icelake", "cpu/config=0x1234/", 4, 0x1234),
    ("icelake", "cpu/branch-misses,edge/", 4, 0x400c5),
    ("icelake", "cpu/cycles/", 4, 0x3c),
    ("icelake", "l1d:replacement", 4, 0x151),
    ("icelake", "cpu/slots/", 4, 0x400),
    ("zen4", "cpu/event=0x1a0,umask=0x1e/", 4, 0x100001ea0),
    # From libpfm4, in its own spelling and in LIKWID's.
    ("icelake", "UOPS_ISSUED:STALL_CYCLES", 4, 0x180010e),
    ("icelake", "MACHINE_CLEARS_SMC:PMC2", 4, 0x4c3),
    # libpfm4 4.13 has these wrong.
    ("icelake", "TOPDOWN:BACKEND_BOUND_SLOTS", 4, 0x2a4),
    ("sapphire", "spr::TOPDOWN:BAD_SPEC_SLOTS", 4, 0x4a4),
    ("sapphire", "spr::CPU_CLK_UNHALTED:THREAD", 4, 0x3c),
    ("icelake", "INSTR_RETIRED_ANY:FIXC0", 4, 0xc0),
    ("icelake", "GENERIC_EVENT:PMC0:CONFIG=A3:umask=0x4:THRESHOLD=10:INVERT", 4, 0x108004a3),
])
def test_codes(saved, model, typed, kind, config):
    if "::" in typed:
        libpfm.skip_unless_it_knows_recent_cpus()
    counter = only_counter(saved(model), typed)
    assert (counter["type"], int(counter["config"], 16)) == (kind, config)


@pytest.mark.parametrize("typed, arguments, modes", [
    ("cycles", [], "user"), ("cycles", ["--kernel"], "all"), ("cycles:u", ["--kernel"], "user"),
    ("perf::PAGE-FAULTS", [], "user"), ("perf::PAGE-FAULTS:u=0:k=1", [], "kernel"),
    ("perf::CYCLES:u=1:k=1", [], "all"),
    ("cycles:k", [], "kernel"), ("r3c:uk", [], "all"), ("cpu/event=0x3c/k", [], "kernel"),
    ("L1D_REPLACEMENT:PMC0:KERNEL", [], "all"),
])
def test_modes(saved, typed, arguments, modes):
    assert only_counter(saved("icelake"), typed, *arguments)["modes"] == modes


def test_name_and_second_config_word(saved):
    counter = only_counter(saved("icelake"), "cpu/event=0xb7,name=far,offcore_rsp=0x10001/")
    assert (counter["name"], counter["config"], counter["config1"]) == ("far", "0xb7", "0x10001")


def test_commas_within_terms_do_not_split_the_list(saved):
    group = saved("icelake").group("cpu/event=1,umask=2,name=a/, cycles ,page-faults")
    assert [event["name"] for event in group["events"]] == ["a", "cycles", "page-faults"]


def test_a_quantity_can_stand_in_a_list(saved):
    group = saved("icelake").group("dram_read_bytes,page-faults")
    assert [metric["name"] for metric in group["metrics"]] == ["dram_read_bytes", "Runtime [s]"]
    assert group["quantities"][0]["formula"] == "64 * UNC_M_CAS_COUNT.RD"


def test_a_sysfs_name_brings_its_scale_and_unit(saved):
    [event] = saved("icelake").group("uncore_imc/cas_count_read/")["events"]
    assert (event["scale"], event["unit"]) == (64 / 2**20, "MiB")


@pytest.mark.parametrize("pmu", ["uncore_imc", "uncore_imc_*", "uncore_imc*", "imc"])
def test_a_wildcard_takes_every_box_but_no_twin(saved, pmu):
    assert saved("icelake").batches(f"{pmu}/event=4,umask=0xf/", "-c", "S0:0") == [
        ("uncore_imc_0", [0xf04]), ("uncore_imc_1", [0xf04])]


def test_a_likwid_counter_chooses_the_box_and_stays_as_alias(saved):
    group = saved("icelake").group("CAS_COUNT_RD:MBOX1C0", "-c", "0")
    assert [batch["pmu"] for batch in group["batches"]] == ["uncore_imc_1"]
    assert group["events"][0]["alias"] == "MBOX1C0"


@pytest.mark.parametrize("typed, message", [
    ("FLOP_DP", "did you mean FLOPS_DP?"),
    ("cycles,instrutions", "did you mean instructions?"),
    ("L1D_REPLACMENT:PMC0", "did you mean L1D.REPLACEMENT?"),
    ("zzzzzz", "measure -a lists the groups"),
    ("MEM,L2", "MEM is a group"),
    ("cycles,,page-faults", "stray comma"),
    ("cpu/event=1,name=UNC_M_CAS_COUNT.RD/,dram_bytes", "two different events are named"),
    ("", "name a group or events"),
    ("cpu/event=0x1c7/", "does not fit the 8 bits"),
    ("cpu/evnt=1/", "did you mean event?"),
    ("cpu/event=c7/", "decimal or 0x number"),
    ("cpu/event=1", "both slashes"),
    ("cpu/event=1/z", "not made of the modifiers"),
    ("uncore_imx/event=1/", "did you mean uncore_imc?"),
    ("uncore_imc/event=1/u", "cannot tell user from kernel"),
    ("*/event=1/", "too unlike"),
    ("L1D_REPLACEMENT:PMC0:LOUD", "no counter option 'LOUD'"),
    ("nothing.txt", "No such file"),
    pytest.param("x" * 2000, "at most 1024 characters", id="long"),
    pytest.param(",".join(f"r{n:x}" for n in range(1025)), "at most 1024 events", id="many"),
])
def test_mistakes(saved, typed, message):
    assert message in saved("icelake").refusal(typed)


@pytest.mark.parametrize("typed, without, reason", [
    ("amd_df/event=7/", [], "the kernel offers no amd_df PMU"),
    ("uncore_imc/event=4/", ["uncore_imc_?"], "the kernel offers no uncore_imc PMU"),
    ("r3c", ["cpu"], "no PMU"),
    ("cpu/event=0x3c/", ["cpu"], "no PMU"),
    ("VOLTAGE_CORE:VTG0", [], "core's voltage"),
    ("RETIRING:TMA0", [], "not LIKWID's fractions"),
])
def test_what_the_machine_lacks_is_a_gap_and_no_error(saved, typed, without, reason):
    group = saved("icelake", without=without).group(typed)
    assert not group["batches"] and reason in group["events"][0]["reason"]


def test_software_events_need_no_cpu_file_and_no_libpfm4(measure, write):
    write("config/corewise/cpus/broken.txt", "nonsense\n")
    outcome = measure("-g", "task-clock,page-faults", "true", status=0,
                      env={"LD_DEBUG": "files", "COREWISE_PATH": "config/corewise"})
    assert "libhwloc" in outcome.stderr and "libpfm" not in outcome.stderr


def test_without_libpfm4_only_its_names_are_lost(no_pmu, write):
    write("broken/libpfm.so.4", "The loader stops at the first file of this name.\n")
    without = {"LD_LIBRARY_PATH": "broken"}
    no_pmu.measure("-g", "MEM", "true", env=without, status=0)
    no_pmu.measure("-g", "perf::PERF_COUNT_SW_PAGE_FAULTS", "true", status=0)
    refused = no_pmu.measure("-g", "perf::PERF_COUNT_SW_PAGE_FAULTS", "true", env=without)
    assert refused.status == 125 and "libpfm4 is not installed" in refused.stderr
