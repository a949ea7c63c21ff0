"""What users type, and what becomes of it."""

import csv
import html
import io
import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab import pages, stored

FORMULAS = ["=1+1", "+SUM(A1)", "-1+A1", "@SUM(A1)"]


def assert_no_formula(text):
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple(FORMULAS))]
    assert [cell for cell in cells if cell.startswith(tuple(f"'{text}" for text in FORMULAS))]


@pytest.mark.parametrize("runs", [[{}], [{}, {"repeat": 1}], [{"step": 1}, {"step": 2}],
                                  [{"rank": rank, "rank_count": 2} for rank in (0, 1)]], ids=str)
def test_no_text_of_a_result_becomes_a_formula(measure, runs):
    first, second, third, fourth = FORMULAS
    group = stored.group(first, [second], {"q": f"{{{second}}}"}, {third: "q"})
    sections = [stored.section([stored.row(fourth, **{second: 5})], region, note=first)
                for region in [None, *FORMULAS]]
    stored.save(Path("r.json"), *(stored.run(sections, [group], host=fourth, **run)
                                  for run in runs))
    assert_no_formula(measure("--report", "r.json", "-O", status=0).stdout)
    assert_no_formula(measure("--compare", "r.json", "r.json", "-O", status=0).stdout)


@pytest.mark.parametrize("options", ["-a", "-H -g MINE", "--explain -g MINE", "-o - -g MINE true",
                                     "-o - -t 1s -g MINE true"])
def test_no_text_of_a_group_file_becomes_a_formula(measure, options):
    Path("groups").mkdir()
    Path("groups/MINE.txt").write_text(
        "SHORT =1+1\nEVENTSET\nF software/config=2,name=+SUM(A1)/\nMETRICS\n@SUM(A1) = F\n")
    assert_no_formula(measure("-O", *options.split(), env={"COREWISE_PATH": "."}, status=0).stdout)


def test_no_name_of_a_thread_becomes_a_formula(pin):
    Path("=1+1").symlink_to("/bin/true")
    assert_no_formula(pin("--audit", "-O", "-c", "N:0", "./=1+1", status=0).stderr)


@pytest.mark.parametrize("typed, meant", [
    ("FLOPS_PD", "FLOPS_DP"), ("flops-dp", "FLOPS_DP"), ("BRANCHS", "BRANCH"),
    ("cylces", "cycles"), ("cycles,instrucions", "instructions"), ("dram_byte", "dram_bytes"),
    ("L1D_REPLACMENT:PMC0", "L1D"), ("cpu/evnt=1/", "event"),
])
def test_a_mistyped_name_brings_the_nearest(measure, machines, typed, meant):
    outcome = measure("--input", machines / "icelake-2x36.xml", "--explain", "-g", typed,
                      status=125)
    assert meant in outcome.stderr.partition("did you mean")[2].partition("?")[0], outcome


# Controls, noncharacters, a line separator, an override, an isolate, a surrogate and a stray byte.
ODD = "\n\x1b\x85\uffff\ufffe\ufdd0\U0001ffff\u2028\u202e\u2067".encode() + b"\xed\xa0\x80\xff"
SHOWN = "".join(f"\\x{byte:02x}" for byte in ODD)


def assert_shown_once_escaped(text, *prefixes):
    assert all(line.isprintable() for line in text.split("\n"))
    for prefix in prefixes:
        assert f"{prefix}{SHOWN}é" in text


@pytest.mark.parametrize("suffix", ["txt", "csv", "json", "md", "html"])
def test_odd_characters_are_text_in_every_view(measure, program, perf_events, suffix):
    odd = os.fsdecode(ODD) + "é"
    Path("mine.txt").write_text("METRICS\nmetric\uffff\u202e = {page-faults}\n")
    options = ["-m", "-g", "./mine.txt", "-g", f"software/config=2,name=event{odd}/", "--separate",
               program("regions/serial"), "named", f"region{odd}"]
    measure("-o", f"live.{suffix}", *options, status=0)
    measure("-o", "r.json", *options, status=0)
    measure("--report", "r.json", "-o", f"again.{suffix}", status=0)
    measure("--compare", "r.json", "r.json", "--fail-if", f"Calls@region{odd}>+0",
            "-o", f"compared.{suffix}", status=0)
    for name in "live", "again", "compared":
        text = Path(f"{name}.{suffix}").read_text()
        text = text.replace("\\\\", "\\") if suffix in ("json", "md") else html.unescape(text)
        assert_shown_once_escaped(text, "region", "event")
        assert r"metric\xef\xbf\xbf\xe2\x80\xae" in text


def test_a_roofline_with_odd_names_is_well_formed(measure):
    run = pages.full_run(2, [0, 1])
    name = json.loads(r'"a\uffff\n\u202eb"')
    for section in run["sections"]:
        section["region"] = section["region"] and name + section["region"]
    measure("--report", stored.save(Path("r.json"), run), "-o", "r.svg", status=0)
    text = "".join(ElementTree.parse("r.svg").getroot().itertext())
    assert r"a\xef\xbf\xbf\x0a\xe2\x80\xaeb" in text


def test_an_odd_host_name_is_text_in_every_view(host):
    if host.run("unshare --map-root-user --uts true").status != 0:
        pytest.skip("needs a UTS namespace")
    name = b"host" + ODD + "é".encode()
    script = (f"{sys.executable} -c \"$0\" && for s in txt csv html; do measure -o r.$s true; done "
              "&& topo -o node.svg && topo -o node.txt")
    host.run(["unshare", "--map-root-user", "--uts", "sh", "-c", script,
              f"import socket; socket.sethostname({name!r})"], status=0)
    for suffix in "txt", "csv", "html":
        assert_shown_once_escaped(Path(f"r.{suffix}").read_text(), "host")
    assert_shown_once_escaped(Path("node.txt").read_text())
    assert_shown_once_escaped("".join(ElementTree.parse("node.svg").getroot().itertext()))
