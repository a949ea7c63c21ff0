"""topo's views of saved machines."""

import csv
import os
import re
from xml.etree import ElementTree

import pytest

import lab

SAVED = sorted(path.name for path in lab.MACHINES.iterdir() if path.suffix != ".md")
SYNTHETIC = ["package:2 l3:2 [numa] group:8 core:4 pu:1",
             "package:4 numa:2(indexes=0,1,4,20,21,40,70,71) core:6 pu:1"]
SVG = "{http://www.w3.org/2000/svg}"


def rows(outcome):
    """The lines of stdout with single blanks between their words."""
    return [" ".join(line.split()) for line in outcome.stdout.splitlines()]


def drawn_cpus(drawing):
    return sorted(int(cell) for cell in re.findall(r"(?<=\|) *\(?(\d+)\)? *(?=\|)", drawing))


@pytest.mark.parametrize("name", SAVED + SYNTHETIC)
def test_the_views_agree_and_fit_80_columns(topo, machines, name, tmp_path):
    machine = machines / name if name in SAVED else name
    document = topo("--input", machine, "--json", "--io", "-C", status=0).json
    online = [cpu["id"] for cpu in document["cpus"]]
    for letter in "NSDM":
        members = [cpu for domain in document["domains"] if domain["name"][0] == letter
                   for cpu in domain["cpus"]]
        assert sorted(members) == online
    text = topo("--input", machine, "-cC", "--io", status=0).stdout
    drawing = topo("--input", machine, "--highlight", "N", status=0).stdout
    assert max(map(len, (text + drawing).splitlines())) <= 80
    assert drawn_cpus(drawing) == online
    topo("--input", machine, "-o", "copy.xml", status=0)
    assert topo("--input", "copy.xml", "--json", "--io", "-C", status=0).json == document
    topo("--input", machine, "-o", "node.svg", status=0)
    boxes = ElementTree.parse(tmp_path / "node.svg").iter(SVG + "rect")
    assert sum(box.get("class") in ("cpu", "disallowed") for box in boxes) == len(online)


def test_256_threads_fit_a_screen(topo, machines):
    lines = rows(topo("--input", machines / "large-2x64x2.txt", status=0))
    assert len(lines) <= 24
    assert "S1 socket 64 64-127,192-255" in lines
    assert "L3 C0-15 32 MiB 16 8 cores (0-7,128-135) ... (120-127,248-255)" in lines
    assert "M7 64 GiB 112-127,240-255" in lines


def test_8192_threads_fold_until_asked_for(topo):
    machine = "package:8 numa:4 l3:2 core:64 pu:2"
    folded = rows(topo("--input", machine, status=0))
    assert len(folded) <= 24
    assert "M0-31 32 x 1 GiB (0-255) (256-511) ... (7936-8191)" in folded
    full = rows(topo("--input", machine, "-t", status=0))
    assert "M30 1 GiB 7680-7935" in full
    assert full[-1] == "8191 4095 1 S7 D7 C63 M31 allowed"


def test_cpus_numbered_in_turn_are_written_with_a_step(topo):
    lines = rows(topo("--input", "package:2 core:8 pu:1(indexes=8*2:1*8)", status=0))
    assert "S1 socket 8 1-15:2" in lines


@pytest.mark.parametrize("name, options, expected", [
    ("guest-cpuset.xml", ["-t"], ["Allowed 2-5,8-9,13 (7 of 16 CPUs)", "S1 socket 4 8-15 8-9,13",
                                  "12 6 0 S1 D1 C1 M3 disallowed"]),
    ("holes.xml", ["-t"], ["Offline 2-3,5,13", "M2 33 no memory 6,18 12 32 10", "5 offline"]),
    ("guest-dies-cpuless.xml", [], ["D3 die 2 12-15"]),
    ("tiers.xml", [], ["M3 HBM 64 GiB none, near M1 23 13 23 10 27 17 80"]),
    ("tiers.xml", ["-g"], ["M5 CXL 256 GiB, without CPUs, near M1"]),
    ("hybrid-4p8e.xml", ["-c"], ["K1 core kind 8 8-15", "L2 2 MiB 2 4 cores (8-11) (12-15)",
                                 "L2 1.25 MiB 10 2048 64 B 2 -"]),
    ("hybrid-4p8e.xml", ["-C"], ["0.40 2.20 4.70 1.40-1.50 powersave 4-5", "Boost: on"]),
    ("neoverse-n1.xml", ["-C"], ["Model aarch64, Arm, implementer 0x41, part 0xd0c",
                                 "The saved machine has no clock limits or governor."]),
    ("zen3-gpus.xml", ["--io"], ["G0 gpu 0000:01:00.0 S1 M1 NVIDIA 10de:20b0",
                                 "ib0 network 0000:02:00.0 S1 M1 Mellanox 15b3:101b",
                                 "nvme0n1 disk 0000:84:00.0 S0 M0 Example NVMe 1.92TB, 1.75 TiB"]),
])
def test_what_is_special_about_a_machine_shows(topo, machines, name, options, expected):
    lines = rows(topo("--input", machines / name, *options, status=0))
    assert [line for line in expected if line not in lines] == []


def test_highlighting_numbers_the_threads(topo, machines, tmp_path):
    options = ["--input", machines / "zen3-gpus.xml", "--highlight", "G0:1,0,1"]
    lines = rows(topo(*options, status=0))
    assert lines[lines.index("| 4 | 5 | 6 | 7 |") + 1] == "| #1 | #0+ | | |"
    cpus = topo(*options, "--json", status=0).json["cpus"]
    assert {cpu["id"]: cpu["highlight"] for cpu in cpus if cpu["highlight"]} == {4: [1], 5: [0, 2]}
    topo(*options, "-o", "node.svg", status=0)
    assert ">4 #1<" in (tmp_path / "node.svg").read_text()


def test_a_bad_highlight_leaves_an_older_file_alone(topo, machines, tmp_path):
    (tmp_path / "node.svg").write_text("old")
    outcome = topo("--input", machines / "guest.xml", "--highlight", "S2", "-o", "node.svg",
                   status=1)
    assert "there is no S2" in outcome.stderr
    assert (tmp_path / "node.svg").read_text() == "old"


def test_csv_has_one_value_a_row(topo, machines):
    table = list(csv.reader(topo("--input", machines / "holes.xml", "-O").stdout.splitlines()))
    assert table[0] == ["section", "item", "field", "value"]
    assert {len(row) for row in table} == {4}
    assert ["cpus", "cpu12", "socket", "S1"] in table
    assert ["domains", "S1", "cpus", "0 12 1"] in table
    assert ["numa_nodes", "M0", "free_bytes", ""] in table


def test_a_name_in_a_file_stays_text(topo, machines, tmp_path):
    xml = (machines / "tiers.xml").read_text()
    (tmp_path / "odd.xml").write_text(xml.replace("Sapphire", "=1+1 &lt;b&gt;&amp;\x1b[2J"))
    assert "\x1b" not in topo("--input", "odd.xml", status=0).stdout
    assert "brand,'=1+1" in topo("--input", "odd.xml", "-O", status=0).stdout
    topo("--input", "odd.xml", "-o", "odd.svg", status=0)
    assert ElementTree.parse(tmp_path / "odd.svg").find(SVG + "text").text.startswith("=1+1 <b>&")


@pytest.mark.parametrize("name", ["holes.xml", "large-2x64x2.txt"])
def test_a_file_saved_on_windows_loads_the_same(topo, machines, name, tmp_path):
    text = (machines / name).read_bytes().replace(b"\n", b" \r\n\r\n")
    (tmp_path / "windows").write_bytes(b"\xef\xbb\xbf" + text)
    assert topo("--input", "windows", status=0).stdout == topo("--input", machines / name).stdout


@pytest.mark.parametrize("given, message", [
    ("missing.xml", "cannot read missing.xml"),
    ("cut.xml", "cut short"),
    ("damaged.xml", "damaged"),
    ("edited.xml", "damaged"),
    ("empty.xml", "neither a file of hwloc XML nor a synthetic description"),
    ("cores:many", "neither a file of hwloc XML nor a synthetic description"),
    ("package:1000 core:1000 pu:1000", "limit of 16384 CPUs"),
    ("/", "Is a directory"),
])
def test_bad_input_is_refused(topo, machines, tmp_path, given, message):
    xml = (machines / "guest.xml").read_text()
    (tmp_path / "cut.xml").write_text(xml[:5000])
    (tmp_path / "damaged.xml").write_text(xml.replace('"Core"', '"Kernel"'))
    (tmp_path / "edited.xml").write_text(xml.replace(' complete_cpuset="0x00000002"', ""))
    (tmp_path / "empty.xml").write_text("")
    outcome = topo("--input", given, status=1)
    assert message in outcome.stderr and not outcome.stdout


def test_a_stray_word_points_to_input(topo):
    assert "--input FILE" in topo("node.xml", status=1).stderr


def test_this_machine_has_the_cpus_that_the_kernel_tells(host, cpus):
    machine = host.run(["taskset", "-c", cpus[1], "topo", "--json"], status=0).json["machine"]
    assert machine["allowed"] == [cpus[1]]
    assert machine["threads"] == os.sysconf("SC_NPROCESSORS_ONLN")


def test_hwloc_cannot_pass_another_machine_off_as_this_one(topo):
    outcome = topo(env={"HWLOC_SYNTHETIC": "package:4 core:4 pu:1"}, status=1)
    assert "describes another machine" in outcome.stderr


def test_a_saved_machine_carries_its_identity_and_pmus(host, tmp_path):
    host.standin("icelake").topo("-o", "node.xml", status=0)
    machine = host.topo("--input", "node.xml", "--json", status=0).json["machine"]
    assert (machine["vendor"], machine["family"], machine["model"]) == ("GenuineIntel", 6, 106)
    notes = {note.get("name"): note.get("value")
             for note in ElementTree.parse(tmp_path / "node.xml").iter("info")}
    path = "CorewiseFile:/sys/bus/event_source/devices/uncore_imc_0/format/event"
    assert notes[path] == "config:0-7"


def test_a_socket_that_is_all_offline_keeps_its_number(topo, pin, tmp_path):
    topo("--input", "package:2(indexes=0,2) l3:2 core:1 pu:2", "-o", "cut.xml", status=0)
    cut = tmp_path / "cut.xml"
    whole, present = 'complete_cpuset="0x000000ff"', 'complete_cpuset="0x00000fff"'
    assert pin("--input", cut, "-p", "-c", "S1:0@D1:1@C3:1", status=0).stdout == "4,6,7\n"
    cut.write_text(cut.read_text().replace(whole, present, 1))
    node = ["--input", "cut.xml"]
    assert pin(*node, "-p", "-c", "S2:0@D2:1@C5:1", status=0).stdout == "4,6,7\n"
    assert "S1 has no CPUs online" in pin(*node, "-p", "-c", "S1:0", status=125).stderr
    for view in ["-t", "-c", "-g", "--json", "-onode.svg"]:
        topo(*node, view, status=0)


def test_a_sites_file_for_hwloc_does_not_decide_what_is_allowed(host, pin, cpus):
    host.run(["taskset", "-c", cpus[0], "topo", "-o", "node.xml"], status=0)
    cached = pin("-p", "-c", "N", env={"HWLOC_XMLFILE": "node.xml", "HWLOC_THISSYSTEM": 1})
    assert cached.stdout == pin("-p", "-c", "N", status=0).stdout
