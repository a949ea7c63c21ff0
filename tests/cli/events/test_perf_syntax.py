"""Lists as perf stat takes them, planned for saved machines."""

import pytest

from lab import libpfm

NINE = [f"r{code:x}" for code in range(0x1c1, 0x1ca)]


def counters(node, typed, *arguments):
    return [counter for batch in node.group(typed, *arguments)["batches"]
            for counter in batch["counters"]]


def names_by_batch(node, typed):
    return [[counter["name"] for counter in batch["counters"]]
            for batch in node.group(typed)["batches"]]


def notes(node, typed):
    return [event["note"] or "" for event in node.group(typed)["events"]]


def test_codes(saved):
    codes = {
        "l1d-load-miss": (3, 0x10000), "L1-data-misses-write": (3, 0x10100), "LLC": (3, 2),
        "d-tlb-speculative-read-refs": (3, 0x203), "bpu-miss": (3, 0x10005),
        "r0x1a8": (4, 0x1a8), "cpu/r1a8/": (4, 0x1a8), "cpu/r0x1a8,edge/": (4, 0x401a8),
        "r1a8/cmask=1/": (4, 0x10001a8), "4:0x1a8": (4, 0x1a8), "0:1": (0, 1),
        "cpu/L1D.REPLACEMENT/": (4, 0x151), "cpu/cmask=1,L1D.REPLACEMENT,inv/": (4, 0x1800151),
        "L1D.REPLACEMENT/cmask=2/": (4, 0x2000151), "cpu/cycles,cmask=1/": (4, 0x100003c),
        "cpu/L1-dcache-load-misses/": (3, 0x10000), "cycles//u": (0, 0),
        "page-faults/period=1/": (1, 2), "software/page-faults/": (1, 2),
        "mem:0x1000/8:w": (5, 2), "mem:4096": (5, 3), "mem:0x1000:x:u": (5, 4),
    }
    assert {counter["name"]: (counter["type"], int(counter["config"], 16))
            for counter in counters(saved("icelake"), ",".join(codes))} == codes


def test_a_name_that_looks_like_a_raw_code(host):
    node = host.standin("icelake")
    (node.devices / "cpu/events/red").write_text("event=0x11\n")
    for typed, code in ("uncore_imc_free_running/read/", "0x20ff"), ("cpu/red/", "0x11"):
        assert f"config={code}" in node.measure("--explain", "-g", typed, status=0).stdout
    assert "not of cpu" in node.measure("--explain", "-g", "cpu/read/", status=125).stderr
    assert "config=0x20ff" in node.measure("--explain", "-g", "read", status=0).stdout


def test_further_config_words(saved):
    far, watch = counters(saved("icelake"), "cpu/event=1,config3=7/,mem:0x1000/2:rw/name=w/k")
    assert far["config3"] == "0x7"
    assert [watch[key] for key in ("name", "config1", "config2", "modes")] == [
        "w", "0x1000", "0x2", "kernel"]


@pytest.mark.parametrize("typed, expected", [
    ("uncore_imc_1/UNC_M_CAS_COUNT.RD/", [("uncore_imc_1", [0xf04])]),
    ("imc/UNC_M_CAS_COUNT.RD,umask=3/", [("uncore_imc_0", [0x304]), ("uncore_imc_1", [0x304])]),
])
def test_a_name_on_some_boxes(saved, typed, expected):
    assert saved("icelake").batches(typed, "-c", "0") == expected


def test_a_name_on_one_kind_of_core(saved):
    node = saved("hybrid")
    assert node.batches("cpu_core/L1-dcache-load-misses/") == [("cpu_core", [4 << 32 | 0x10000])]
    assert node.batches("cpu_core/L1D.REPLACEMENT,cmask=1/") == [("cpu_core", [0x1000151])]
    [event] = node.group("cpu_atom/L1D.REPLACEMENT/")["events"]
    assert event["reason"] == "the cpu_atom cores have no such event"


def test_modifiers(saved):
    expected = {"cycles:uH": ("user", "H"), "cycles:kG": ("kernel", "G"), "r3c:I:D": ("user", "ID"),
                "cycles:h": ("hypervisor", "h"), "L1D.REPLACEMENT:e": ("user", "e"),
                "cpu/L1D.REPLACEMENT/kD": ("kernel", "D"), "L1D_REPLACEMENT:D": ("user", "D")}
    assert {counter["name"]: (counter["modes"], counter["modifiers"])
            for counter in counters(saved("icelake"), ",".join(expected))} == expected


def test_a_letter_of_libpfm4_is_no_modifier(saved):
    libpfm.skip_unless_it_knows_recent_cpus()
    [counter] = counters(saved("icelake"), "UOPS_ISSUED:ANY:c=1:e")
    assert (counter["config"], counter["modifiers"]) == ("0x104010e", "")


def test_what_has_no_effect_is_named(saved):
    expected = {"cycles:pp": ":p is ignored", "cycles:P": ":P is", "cycles:S": ":S is",
                "cycles:b": ":b is", "cpu/event=1,period=9,freq=9/": "samples; freq is ignored",
                "cpu/event=1,percore=1/": "percore is", "cpu/event=1,metric-id=a/": "metric-id is",
                "user_time:k": "do not apply", "page-faults:G": "only on a core's PMU",
                "L2-misses": "last-level cache"}
    node = saved("icelake")
    for part, note in zip(expected.values(), notes(node, ",".join(expected))):
        assert part in note
    assert node.group("cycles:R")["events"][0]["status"] == "unsupported"


@pytest.mark.parametrize("typed, expected", [
    ("{cycles, instructions}, r1, r2", [["cycles", "instructions"], ["r1", "r2"]]),
    ("one{cycles,r1},two{cycles,r2}", [["cycles", "r1"], ["cycles#2", "r2"]]),
    ("{cycles:k,r1}:u,{cycles,cpu/r2,name=b/}:kW", [["cycles:k:u", "r1:u"], ["cycles:k", "b"]]),
    ("cycles,r1:D,cycles,cycles", [["cycles", "cycles#2", "cycles#3"], ["r1:D"]]),
    ("{topdown-retiring,slots},{slots,topdown-retiring}",
     [["slots", "topdown-retiring"], ["slots#2", "topdown-retiring#2"]]),
    ("{r1,topdown-retiring}", [["TOPDOWN.SLOTS", "r1", "topdown-retiring"]]),
    ("{cpu/r1,name='a,b/c}'/,mem:8/8,mem:16/8}", [["a,b/c}"], ["mem:8/8", "mem:16/8"]]),
])
def test_batches(saved, typed, expected):
    assert names_by_batch(saved("icelake"), typed) == expected


def test_modifiers_of_braces_add_to_those_of_each_event(saved):
    assert [counter["modes"] for counter in counters(saved("icelake"), "{r1:u,r2}:k")] == [
        "all", "kernel"]


def test_weak_braces_are_split_beforehand(saved):
    node, braces = saved("icelake"), "{" + ",".join(NINE) + "}"
    assert names_by_batch(node, braces) == [NINE]
    assert names_by_batch(node, braces + ":W") == [NINE[:8], NINE[8:]]
    assert all("do not fit" in note for note in notes(node, braces + ":W"))


def test_braces_across_pmus(saved):
    first, second = notes(saved("icelake"), "{cycles,imc/event=4/}")
    assert not first and "on another PMU" in second


@pytest.mark.parametrize("typed, message", [
    ("{cycles", "a '}' is missing"), ("cycles}", "a '{' is missing"), ("{}", "is empty"),
    ("{r1,{r2}}", "within braces"), ("{r1}r2", "may follow a '}'"), ("r1:u{r2}", "a comma is"),
    ("{r1}:x", "not made of the modifiers"), ("cycles:x", "not made of the modifiers"),
    ("{dp_flops}", "is a quantity"), ("{imc/event=4/}:u", "cannot tell user from kernel"),
    ("cycles/cmask=1/", "takes no term"), ("cpu/r1,no-inherit/", "always count"),
    ("cpu/L1D.REPLACMENT/", "did you mean L1D.REPLACEMENT?"), ("cpu//", "between the slashes"),
    ("l1d:replacment", "did you mean L1D.REPLACEMENT?"), ("cycles,L2", "L2 is a group"),
    ("imc/L1D.REPLACEMENT/", "an event of cpu, not of uncore_imc"),
    ("cpu/r1,name=a/,cpu/r2,name=a/", "two different events"),
    ("mem:main", "a breakpoint reads"), ("iTLB-stores", "there is no"),
])
def test_mistakes(saved, typed, message):
    assert message in saved("icelake").refusal(typed)


def test_a_saved_machine_has_no_tracepoints(saved):
    for event in saved("icelake").group("sched:sched_switch,syscalls:*")["events"]:
        assert "does not list its tracepoints" in event["reason"]


def test_a_mistyped_term_is_an_error_without_sysfs(plain):
    node = plain("icelake-2x36.xml")
    for typed in "cpu/event=0x3c,invv/", "cpu/invv/", "cpu/L1D.REPLACEMENT,invv/":
        assert "did you mean inv?" in node.refusal(typed)
    assert counters(node, "cpu/mem-loads/")[0]["config"] is None
