"""The levels of top-down analysis on the stand-in PMU, and the tree that reports draw of them."""

import json
import re

import pytest

from lab import stored

PAGES = 1000
SLOTS, RETIRING, SPECULATION, FRONT_END, BACK_END = 0x0400, 0x8000, 0x8100, 0x8200, 0x8300
HEAVY, MISPREDICTS, LATENCY, MEMORY = 0x8400, 0x8500, 0x8600, 0x8700
ALL_FOUR = [SLOTS, RETIRING, SPECULATION, FRONT_END, BACK_END]


def count(host, model, faults, group, cpu, *options):
    node = host.standin(model, faults={"cpu*": faults, "armv8*": faults})
    return node.measure("-C", cpu, "-g", group, *options, node.program("touch"), PAGES, status=0)


# Every chosen event counts the same. The codes and the shares follow the vendors' metrics.
@pytest.mark.parametrize("model, cpu, group, faults, shares", [
    ("sapphire", 0, "TMA_L2", [*ALL_FOUR, HEAVY, MEMORY],
     {"Fetch latency": 0, "Fetch bandwidth": 25, "Mispredicts": 0, "Machine clears": 25,
      "Light operations": 0, "Heavy operations": 25, "Memory bound": 25, "Core bound": 0}),
    ("hybrid", 0, "TMA_L2", [*ALL_FOUR, LATENCY, MISPREDICTS],
     {"Fetch latency": 25, "Mispredicts": 25, "Light operations": 25, "Core bound": 25}),
    ("meteor", -1, "TMA_L2", [0x3c, 0x71, 0x7271, 0x72, 0x73],
     {"Fetch latency": 100 / 6, "Retiring": 100 / 6, "Mispredicts": 0, "Machine clears": 100 / 6}),
    ("arrow", -1, "TMA_L2", [0x71, 0x72, 0x73, 0x74, 0x0473],
     {"Fetch bandwidth": 25, "Retiring": 25, "Mispredicts": 25, "Back End": 25}),
    ("sierra", 0, "TMA_L2", [0x3c, 0x74, 0x73, 0x0473],
     {"Resource bound": 100 / 6, "Allocation bound": 0, "Mispredicts": 100 / 6}),
    # Loads stall one of two cycles that the back end holds up, and half the clears are branches'.
    ("icelake", 0, "TMA_L2", [*ALL_FOUR, 0x140014a3, 0x040004a3, 0x02a6, 0xc5, 0x010401c3],
     {"Memory bound": 12.5, "Core bound": 12.5, "Mispredicts": 12.5, "Machine clears": 12.5}),
    ("skylake", 0, "TMA_L2", [0x3c, 0x02c2, 0x010e, 0x140014a3, 0x040004a3, 0x04a6],
     {"Back End": 75, "Memory bound": 60, "Core bound": 15, "Heavy operations": 25}),
    ("zen4", 0, "TMA_L2", [0x76, 0x100001ea0, 0xa2d6, 0x02d6, 0x07aa, 0xc3, 0x96],
     {"Memory bound": 100 / 6, "Core bound": 0, "Mispredicts": 100 / 12}),
    ("zen5", 0, "TMA_L2", [0x76, 0x100001ea0, 0x02d6, 0x1080001a0, 0xc1, 0x1000000c2],
     {"Core bound": 12.5, "Fetch latency": 100, "Heavy operations": 12.5}),
    # This revision of N2 counts one empty slot too many in each cycle.
    ("n2", 0, "TMA_L2", [0x11, 0x3f, 0x3e, 0x3d, 0x3a, 0x3b, 0x24, 0x4005],
     {"Front End": 0, "Retiring": 100, "Back End": 20, "Memory bound": 20}),
    ("n3", 0, "TMA_L2", [0x11, 0x3e, 0x3d, 0x23, 0x8158, 0x24],
     {"Fetch misses": 20, "Fetch pipeline": 0, "Memory bound": 0, "Core bound": 20}),
    ("ampere", 0, "TMA_L2", [0x11, 0x3a, 0x3b, 0x3d, 0x24, 0xd20d],
     {"Front End": 50, "Retiring": 25, "Memory bound": 25}),
    ("sapphire", 0, "TMA_MEM", [0x3c, 0x050021a6, 0x03000347, 0x05000547],
     {"Memory stalls": 100, "L1 bound": 0, "L2 bound": 0, "L3 bound": 100, "DRAM bound": 0}),
    ("icelake", 0, "TMA_MEM", [0x3c, 0x140014a3, 0x0c000ca3, 0x02d1, 0x01040248],
     {"L1 bound": 0, "L2 bound": 50, "L3 bound": 0, "DRAM bound": 50, "Store bound": 0}),
    ("arrow", 0, "TMA_MEM", [0x3c, 0x0846], {"Memory stalls": 100, "DRAM bound": 100}),
    ("sierra", 0, "TMA_MEM", [0x3c, 0x0134], {"Memory stalls": 100, "L2 bound": 100}),
])
def test_shares(host, perf_events, cpus, model, cpu, group, faults, shares):
    report = count(host, model, faults, group, cpus[cpu], "-O").csv
    assert {name: report.value(f"{name} [%]") for name in shares} == pytest.approx(shares, abs=0.5)


def test_a_hybrid_without_small_cores_has_both_levels(host, perf_events, cpus):
    node = host.standin("hybrid", faults={"cpu_core": [*ALL_FOUR, MEMORY]}, without=["cpu_atom"])
    report = node.measure("-O", "-C", cpus[0], "-g", "TMA_L2", node.program("touch"), PAGES).csv
    assert report.value("Memory bound [%]") == report.value("Fetch bandwidth [%]") == 25


def tree_in(text):
    """The labels of the tree's rows, and the sentence below them."""
    rows, _, rest = text[text.index("\nShare"):].partition("\n\n")
    sentence = re.match(r"Bottleneck: (.*(\n +.*)*)", rest)
    return ([re.match(r" *\S+( \S+)*", row)[0] for row in rows.splitlines()[2:]],
            sentence and " ".join(sentence[1].split()))


def test_the_tree_is_drawn_live_and_from_the_stored_result(host, measure, perf_events, cpus):
    faults = [SLOTS, RETIRING, BACK_END, MEMORY]
    labels, sentence = tree_in(count(host, "sapphire", faults, "TMA_L2", cpus[0], "-o", "-").stdout)
    assert labels == [
        "Front End [%]", "  Fetch latency [%]", "  Fetch bandwidth [%]", "Speculation [%]",
        "  Mispredicts [%]", "  Machine clears [%]", "Retiring [%]", "  Light operations [%]",
        "  Heavy operations [%]", "Back End [%]", "  Memory bound [%] <- bottleneck",
        "  Core bound [%]"]
    assert sentence.startswith("Back End > Memory bound: the core waits for data")

    count(host, "sapphire", faults, "TMA_L2", cpus[0], "-o", "result.json")
    assert tree_in(measure("--report", "result.json", status=0).stdout) == (labels, sentence)
    for name, mark in [("page.md", "&emsp;Memory bound \\[%] &lt;- bottleneck | **50"),
                       ("page.html", '<th style="--depth:1">Memory bound [%] &#60;- bottleneck')]:
        measure("--report", "result.json", "-o", name, status=0)
        page = open(name).read()
        assert mark in page and "the core waits for data" in page
    assert page.count('class="strong share"') == 2


def saved_tree(path, totals, runs=1, ranks=False):
    """Parts come before their wholes, and no name tells a metric's place."""
    places = {"a/x": 0, "a/y": 0, "b/z": 0, "a": 20, "b": 70}
    names = [f"m{number}" for number in range(len(places))]
    group = stored.group("G", names, dict(zip(names, names)), dict(zip(names, names)))
    for metric, (place, above) in zip(group["metrics"], places.items()):
        metric["tree"] = {"path": place, "above": above, "meaning": f"it is {place}"}
    section = stored.section([stored.row("cpu0", **dict(zip(names, totals)))])
    return stored.save(path, *(stored.run([section], [group], **{"rank" if ranks else "repeat": n})
                               for n in range(runs)))


@pytest.mark.parametrize("totals, sentence", [
    ([10, 30, 60, 40, 60], "m3 > m1: it is a/y."),  # the larger share is below its threshold
    ([5, 20, 75, 25, 75], "m4 > m2: it is b/z."),
    ([0, 0, 60, 40, 60], "m3: it is a."),
    ([10, "not-counted", 60, 40, 60], "m3: it is a."),  # the missing part may be the larger
    ([5, 10, 60, 15, 60], "No share is large enough to be one."),
    ([10, 30, 60, 40, "not-counted"], None),
])
def test_the_bottleneck_is_the_largest_share_above_its_threshold(measure, tmp_path, totals,
                                                                 sentence):
    text = measure("--report", saved_tree(tmp_path / "result.json", totals), status=0).stdout
    assert tree_in(text)[1] == sentence


@pytest.mark.parametrize("runs, ranks", [(3, False), (2, True), (12, True)])
def test_repeats_and_ranks_have_the_tree_too(measure, tmp_path, runs, ranks):
    path = saved_tree(tmp_path / "result.json", [10, 30, 0, 40, 0], runs, ranks)
    text = measure("--report", path, status=0, env={"COLUMNS": "200"}).stdout
    assert tree_in(text) == (["m3", "  m0", "  m1 <- bottleneck", "m4", "  m2"],
                             "m3 > m1: it is a/y.")


def test_a_users_group_has_a_tree(measure, perf_events, tmp_path):
    (tmp_path / "mine.txt").write_text("METRICS\nAll = 3\n  tree=all\n"
                                       "Part = 2 + 0 * {page-faults}\n"
                                       "  tree=all/part above=1\n  means <b>this</b>\n")
    measure("-g", "./mine.txt", "-o", "result.json", "true", status=0)
    metrics = json.loads((tmp_path / "result.json").read_text())["runs"][0]["groups"][0]["metrics"]
    assert metrics[1]["tree"] == {"path": "all/part", "meaning": "<b>this</b>", "above": 1}
    measure("--report", "result.json", "-o", "page.html", status=0)
    assert "Part: &#60;b&#62;this&#60;/b&#62;." in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("line, words", [
    ("tree=", "words in lower case"), ("tree=a//b", "not 'a//b'"), ("tree=" + "a/" * 8 + "a", "8"),
    ("tree=a above=much", "above=20"), ("tree=a below=1", "above=20"),
])
def test_a_bad_place_is_refused_with_its_line(measure, tmp_path, line, words):
    (tmp_path / "mine.txt").write_text(f"METRICS\nAll = time\n  {line}\n")
    outcome = measure("--explain", "-g", "./mine.txt")
    assert outcome.status and "mine.txt:3" in outcome.stderr and words in outcome.stderr
