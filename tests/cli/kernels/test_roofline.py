import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab import pages, stored

GIGA = 10**9
SVG = "{http://www.w3.org/2000/svg}"
SHARE = "Share of ceiling [%]"
WORK = ["dp_flops", "sp_flops", "dram_bytes", "l2_bytes", "declared_flops", "declared_bytes"]


def region(name, seconds=1.0, threads=2, parent=None, **gigas):
    """All the work is the first thread's. Each amount is in thousands of millions, or a status."""
    rows = [stored.row(f"thread{number}", seconds) for number in range(threads)]
    for work, amount in gigas.items():
        known = not isinstance(amount, str)
        status = amount if not known else "declared" if "declared" in work else "measured"
        rows[0]["events"][work] = {"status": status, "count": int(amount * GIGA) if known else None}
    return stored.section(rows, name, parent=parent)


def save(tmp_path, *sections):
    group = stored.group("WORK", WORK, {work: work for work in WORK}, {})
    return stored.save(tmp_path / "run.json",
                       stored.run(sections, [group], ceilings=pages.CEILINGS))


@pytest.fixture
def place(measure, tmp_path):
    def points(*sections):
        run, = measure("--report", save(tmp_path, *sections), "--json", status=0).json["runs"]
        return {point["region"]: point for point in run["roofline"]}
    return points


def verdict(point):
    share = point["metrics"][SHARE]
    return point["bound"], point["ceiling"], share["value"] and round(share["value"], 6), \
        share["status"]


@pytest.mark.parametrize("work, expected", [
    ({"dp_flops": 1, "dram_bytes": 12}, ("memory", "DRAM", 60, "measured")),
    ({"dp_flops": 80, "dram_bytes": 2}, ("compute", "DP", 80, "measured")),
    ({"dp_flops": 1, "sp_flops": 100, "dram_bytes": 2}, ("compute", "SP", 50, "measured")),
    ({"dp_flops": 10, "dram_bytes": 0}, ("compute", "DP", 10, "measured")),
    ({"dp_flops": 0, "dram_bytes": 10}, ("memory", "DRAM", 50, "measured")),
    ({"dp_flops": 10, "dram_bytes": 1, "l2_bytes": 150}, ("memory", "L2", 75, "measured")),
    ({"declared_flops": 1, "declared_bytes": 12}, ("memory", "DRAM", 60, "declared")),
    ({"declared_flops": 1, "declared_bytes": 150}, ("memory", "L2", 75, "declared")),
    ({"declared_flops": 150, "declared_bytes": 1}, ("compute", "SP", 75, "declared")),
    ({"dp_flops": 30, "dram_bytes": "denied", "declared_flops": 90, "declared_bytes": 1},
     ("compute", "DP", 30, "declared")),
    ({"dp_flops": 30, "dram_bytes": "denied", "l2_bytes": 1}, (None, None, None, "denied")),
    ({"dp_flops": "unsupported", "dram_bytes": 1}, (None, None, None, "unsupported")),
    ({"dp_flops": 0, "dram_bytes": 0}, (None, None, None, "undefined")),
    ({}, (None, None, None, "not-counted")),
])
def test_the_ceiling_with_the_largest_share_binds(place, work, expected):
    assert verdict(place(region("it", **work))["it"]) == expected


def test_the_whole_run_sums_declared_work_without_counting_nested_work_twice(place):
    points = place(region(None, 4), region("plain", 3),
                   region("outer", 2, parent="plain", declared_flops=2, declared_bytes=16),
                   region("inner", 1, parent="outer", declared_flops=1, declared_bytes=8),
                   region("other", 1, declared_flops=2, declared_bytes=8))
    assert verdict(points[None]) == ("memory", "DRAM", 30, "declared")
    assert points[None]["metrics"]["Performance [MFLOP/s]"]["value"] == pytest.approx(1000)
    assert points["plain"]["bound"] is None


def test_rates_from_different_groups_keep_their_own_times(place):
    point = place(region("it", 1, dp_flops=5), region("it", 4, dram_bytes=40))["it"]
    assert point["metrics"]["Intensity [FLOP/Byte]"]["value"] == pytest.approx(0.5)


def test_doubtful_points_say_so(place):
    points = place(region("serial", threads=1, dp_flops=1, dram_bytes=1),
                   region("too good", dp_flops=1, dram_bytes=40))
    assert "marked in 1 thread; the ceilings are of 2 CPUs" in points["serial"]["note"]
    assert "overstated" in points["too good"]["note"]


def test_text_csv_and_svg_agree(measure, tmp_path):
    name = "<b>&\"x\""
    path = save(tmp_path, region(None, dp_flops=1, dram_bytes="denied"),
                region(name, dp_flops=1, dram_bytes=12))
    text = measure("--report", path, status=0).stdout
    assert f"{name} 1000 12000 0.0833 memory (DRAM) 60.0%" in " ".join(text.split())

    report = measure("--report", path, "-O", status=0).csv
    assert report.value("DRAM ceiling [MBytes/s]", group="Roofline") == 20000
    assert report.row(SHARE, region=name)["note"] == "memory-bound: DRAM"
    assert (report.value(SHARE, region=""), report.status(SHARE, region="")) == (None, "denied")

    measure("--report", path, "-o", "roofline.svg", status=0)
    picture = ElementTree.parse("roofline.svg")
    assert {name, "60% of DRAM, measured", "not placed: denied", "DP: 100 GFLOP/s"} <= {
        element.text for element in picture.iter(f"{SVG}text")}


def test_a_point_on_a_ceiling_is_drawn_on_its_line(measure, tmp_path):
    measure("--report", save(tmp_path, region(None, dp_flops=5, dram_bytes=20)), "-o", "r.svg",
            status=0)
    picture = ElementTree.parse("r.svg")
    x, y = (float(next(picture.iter(f"{SVG}circle")).get(name)) for name in ("cx", "cy"))
    line = next(path for path in picture.iter(f"{SVG}path") if "colour5" in path.get("class"))
    x1, y1, x2, y2 = map(float, line.get("d")[1:].replace("L", " ").split())
    assert x1 < x < x2 and y == pytest.approx(y1 + (y2 - y1) * (x - x1) / (x2 - x1), abs=0.5)


def test_an_svg_file_needs_ceilings(measure, tmp_path):
    path = stored.save(tmp_path / "plain.json", stored.run([stored.section([stored.row("cpu0")])]))
    assert "--roofline" in measure("--report", path, "-o", "r.svg", status=125).stderr
    assert not (tmp_path / "r.svg").exists()


def test_without_a_program_the_ceilings_stand_alone(measure, cpus, tmp_path):
    measure("--roofline", "-C", f"{cpus[0]},{cpus[1]},{cpus[0]}", "-o", "peaks.json", status=0)
    run, = json.loads((tmp_path / "peaks.json").read_text())["runs"]
    ceilings = {ceiling["name"]: ceiling for ceiling in run["ceilings"]}
    assert {"DP", "SP", "DRAM"} <= set(ceilings) and run["roofline"] == []
    assert all(ceiling["rate"] > 0 and ceiling["cpus"] == 2 for ceiling in ceilings.values())
    assert "Roofline of 2 CPUs" in measure("--report", "peaks.json", status=0).stdout


@pytest.mark.parametrize("example, arguments, side", [
    ("triad", [100000, 5], "memory"),
    ("matmul", [360, 1], "compute"),
])
def test_the_examples_land_on_their_sides(no_pmu, program, cpus, example, arguments, side):
    """By the work that they declare, and under fixed ceilings in place of this machine's."""
    no_pmu.measure("--roofline", "-m", "-C", cpus[0], "-o", "run.json", program(example),
                   *arguments, status=0)
    result = json.loads(Path("run.json").read_text())
    assert result["runs"][0]["ceilings"]
    result["runs"][0]["ceilings"] = [{**ceiling, "cpus": 1} for ceiling in pages.CEILINGS]
    Path("run.json").write_text(json.dumps(result))
    run, = no_pmu.measure("--report", "run.json", "--json", status=0).json["runs"]
    assert {point["region"]: point["bound"] for point in run["roofline"]}[example] == side


def test_counted_work_places_an_unmarked_program(host, program, cpus, cpu_wide_events):
    node = host.standin("icelake", faults={"cpu": [0x40c7], "uncore_imc_?": [0xf04]},
                        owners=[cpus[0]])
    report = node.measure("--roofline", "-O", "-C", cpus[0], program("touch"), 2000, status=0).csv
    assert report.value("Performance [MFLOP/s]") == pytest.approx(report.value("DP [MFLOP/s]"))
    assert report.value("Intensity [FLOP/Byte]") == pytest.approx(
        report.value("Operational intensity [FLOP/Byte]"))
    assert (report.status(SHARE), report.row(SHARE)["note"][:18]) == (
        "measured", "memory-bound: DRAM")
