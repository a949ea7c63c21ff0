"""The user's own CPU and group files."""

import pytest

GROUP = """\
# What a user might write.
SHORT Faults and misses

EVENTSET
MISS branch-misses

METRICS
Misses per second [1/s] = MISS / time
    note a caveat
Long waits MISS*{page-faults}
? Never = no_such_quantity

LONG
Two
lines
"""

LIKWID_GROUP = """\
SHORT Lines read

EVENTSET
FIXC1 CPU_CLK_UNHALTED_CORE
PMC0:KERNEL L1D_REPLACEMENT
MBOX0C0 CAS_COUNT_RD
MBOX1C0 CAS_COUNT_RD
MBOX2C0 CAS_COUNT_RD
PMC1 NOT_ON_THIS_CPU

METRICS
Runtime (RDTSC) [s] time
CPI  FIXC1/FIXC0
Lines PMC0:KERNEL*1.0E-06*inverseClock
Volume [B] (MBOX0C0+MBOX1C0+MBOX2C0)*64.0
Other PMC1
"""

CPU = """\
SHORT My CPU
EXTENDS intel-ice-lake-sp
CHECKED by me

MATCH
vendor=GenuineIntel family=0x17 model=0x40-0x4F likwid=mine

EVENTS my manual
L1D.REPLACEMENT core event=0x77,umask=0x01
FANCY core event=0x78,fancy=1
PLAIN core event=0x79 scale=2 unit=B

QUANTITIES
_line = 32
things = FANCY
things = _line * PLAIN
    + threads_per_core
    note second best
"""

SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("    ", "\t").replace(" = ", "\t=\t"),
    "trailing": lambda text: text.replace("\n", " \t\n"),
    "unended": lambda text: text.rstrip("\n"),
    "blank": lambda text: "\n" + text.replace("\n", "\n\n").replace("Two\n\n", "Two\n"),
    "keywords": lambda text: "".join(
        word.lower() if word.strip() in ("SHORT", "EVENTSET", "METRICS", "LONG", "EXTENDS", "MATCH",
                                         "EVENTS", "QUANTITIES") else word
        for line in text.splitlines(True) for word in line.partition(" ")),
}


def formulas(group, kind):
    return {item["name"]: item["formula"] for item in group[kind]}


def test_a_group_file(saved, write):
    group = saved("icelake").group(write("mine.txt", GROUP))
    assert (group["name"], group["summary"]) == ("mine", "Faults and misses")
    assert formulas(group, "metrics") == {
        "Misses per second [1/s]": "MISS / time", "Long waits": "MISS*{page-faults}"}
    assert group["metrics"][0]["note"] == "a caveat"
    assert group["description"] == ["Two", "lines"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_files_as_people_save_them(saved, write, spelling):
    node, results = saved("unknown"), []
    for change in (str, SPELLINGS[spelling]):
        write(".config/corewise/cpus/mine.txt", change(CPU))
        results.append([node.group(write("mine.txt", change(GROUP))), node.group("things")])
    assert results[0] == results[1]


@pytest.mark.parametrize("folder, variable, value", [
    (".config/corewise/groups", "UNUSED", ""),
    ("xdg/corewise/groups", "XDG_CONFIG_HOME", "{}/xdg"),
    ("site/groups", "COREWISE_PATH", "/nowhere::{}/site"),
    (".likwid/groups/ICX", "UNUSED", ""),
])
def test_where_groups_are_found(saved, write, tmp_path, folder, variable, value):
    write(f"{folder}/MINE.txt", GROUP)
    env = {variable: value.format(tmp_path)}
    assert saved("icelake").group("mine", env=env)["summary"] == "Faults and misses"


def test_a_users_group_hides_and_may_extend_ours(saved, write):
    write(".config/corewise/groups/BRANCH.txt", "EXTENDS BRANCH\nMETRICS\nTwice = 2 * branches\n")
    names = list(formulas(saved("icelake").group("BRANCH"), "metrics"))
    assert "Branch rate" in names and names[-1] == "Twice"


def test_the_first_line_of_a_name_that_can_be_counted_is_used(saved, write):
    write("g.txt", "METRICS\nBytes = dram_read_bytes\nBytes = dram_bytes\n")
    assert formulas(saved("zen3").group("g.txt"), "metrics") == {"Bytes": "dram_bytes"}
    assert formulas(saved("icelake").group("g.txt"), "metrics") == {"Bytes": "dram_read_bytes"}


def test_a_likwid_group(saved, write):
    group = saved("icelake").group(write("./L", LIKWID_GROUP), "-c", "0")
    assert [(batch["pmu"], len(batch["counters"])) for batch in group["batches"]] == [
        ("cpu", 3), ("uncore_imc_0", 1), ("uncore_imc_1", 1)]
    assert formulas(group, "quantities")["MBOX2C0"] == "0"
    *countable, other = group["metrics"]
    assert not any(metric["reason"] for metric in countable)
    assert other["reason"] == "./L:9: this CPU has no event NOT_ON_THIS_CPU"


def test_a_group_that_needs_smt_off(saved, write):
    write("g.txt", "REQUIRE_NOHT\nEVENTSET\nC cycles\nMETRICS\nx C/instructions\n")
    assert saved("icelake").batches("g.txt")
    group = saved("skylake").group("g.txt")
    assert not group["batches"] and "SMT" in group["metrics"][0]["reason"]


def test_a_new_cpu_is_one_file(saved, write):
    node = saved("unknown")
    assert "no CPU file describes" in node.group("dp_flops")["metrics"][0]["reason"]
    write(".config/corewise/cpus/mine.txt", CPU)
    assert node.batches("L1D.REPLACEMENT") == [("cpu", [0x177])]
    assert len(node.group("dp_flops")["events"]) == 4
    group = node.group("things")
    assert formulas(group, "quantities") == {"things": "32 * PLAIN + 1"}
    assert (group["quantities"][0]["note"], group["events"][0]["scale"]) == ("second best", 2)


@pytest.mark.parametrize("text, message", [
    ("METRIC\nx time\n", "g.txt:1: there is no keyword 'METRIC'; did you mean METRICS?"),
    ("METRICS\n\nx = cycles +\n", "g.txt:3: the formula 'cycles +' ends"),
    ("METRICS\nx = dp_flop\n", "g.txt:2: there is no label, quantity or event 'dp_flop'; did you"),
    ("METRICS\nalone\n", "g.txt:2: a metric reads"),
    ("EVENTSET\nA cycles\na branches\n", "g.txt:3: the label a is taken at g.txt:2"),
    ("EVENTSET\nA cpu/evnt=1/\n", "g.txt:2: cpu/evnt=1/: cpu: there is no term"),
    ("EXTENDS MEN\n", "g.txt:1: there is no file to extend 'MEN'; did you mean MEM?"),
    ("LUA\n", "g.txt:1: Lua is not supported"),
    ("", "g.txt has no events or metrics"),
    pytest.param("#\n" * 20001, "more than 20000 lines", id="lines"),
    pytest.param("METRICS\n" + "x 1\n" * 2049, "at most 2048 metrics", id="metrics"),
])
def test_mistakes_in_a_group_file(saved, write, text, message):
    assert message in saved("icelake").refusal(write("g.txt", text))


@pytest.mark.parametrize("old, new, message", [
    ("model=0x40-0x4F", "model=4F", "mine.txt:6: '4F' is not a list of numbers"),
    ("model=", "modell=", "mine.txt:6: 'modell' is none of"),
    ("EXTENDS intel-ice-lake-sp", "EXTENDS mine", "mine.txt:2: mine extends itself"),
    ("PLAIN core", "PLAIN cor", "mine.txt:11: there is no PMU label 'cor'; did you mean core?"),
    ("event=0x79", "event=0x79 umask=1", "mine.txt:11: 'umask' is none of"),
    ("event=0x79", "event=0x179", "mine.txt:11: event=0x179 does not fit"),
    ("* PLAIN", "* PLAN", "mine.txt:16: there is no event or quantity 'PLAN'; did you mean PLAIN?"),
    ("_line = 32", "_line = things", "things is defined by itself"),
    ("note second", "remark second", "mine.txt:18: an indented line here starts with"),
    ("QUANTITIES", "EXTENDS generic\nQUANTITIES", "mine.txt:13: EXTENDS must come before"),
])
def test_mistakes_in_a_cpu_file(saved, write, old, new, message):
    write(".config/corewise/cpus/mine.txt", CPU.replace(old, new))
    assert message in saved("unknown").refusal("things")


def test_recipes_that_double_at_each_step_are_refused(saved, write):
    steps = "".join(f"q{n + 1} = q{n} + q{n}\n" for n in range(30))
    write(".config/corewise/cpus/mine.txt", f"{CPU}q0 = PLAIN\n{steps}")
    assert "more than 262144 characters" in saved("unknown").refusal("q30")


FAULT_EVENTS = "EVENTSET\nPF page-faults\nMJ major-faults\nMETRICS\n"


@pytest.mark.parametrize("line, meant", [
    ("Minor PF - MJ", "Minor = PF - MJ"), ("Minor PF -MJ", "Minor = PF -MJ"),
    ("Minor PF- MJ", "Minor = PF- MJ"), ("Minor=PF - MJ", "Minor = PF - MJ"),
    ("Rate [1/s]\t(PF + MJ) / time", "Rate [1/s] = (PF + MJ) / time"),
    ("Odd PF % 2", "Odd = PF % 2"), ("Root sqrt (PF)", "Root = sqrt (PF)"),
    ("CPI cycles / instructions", "CPI = cycles / instructions"),
    ("Minor PF \u2013 MJ", "Minor = PF - MJ"), ("Minor PF\xa0- MJ", "Minor = PF - MJ"),
    ("Faults PF # over all time", "Faults = PF"),
])
def test_a_formula_with_blanks_needs_an_equals_sign(measure, write, line, meant):
    path = write("mine.txt", f"{FAULT_EVENTS}{line}\n")
    message = " ".join(measure("-g", path, "true", status=125).stderr.split())
    assert "mine.txt:5" in message and f"write '{meant}'" in message


@pytest.mark.parametrize("name", ["Miss rate %", "PF - MJ share", "Faults in C++", "Time avg",
                                  "Mean # of faults", "Level 2"])
def test_a_name_may_look_like_arithmetic(saved, write, name):
    group = saved("icelake").group(write("mine.txt", f"{FAULT_EVENTS}{name} (PF+MJ)/2\n"))
    assert formulas(group, "metrics") == {name: "(PF+MJ)/2"}
