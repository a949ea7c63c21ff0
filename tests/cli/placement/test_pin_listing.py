import fcntl
import json
import os
import re
import struct
import termios

import pytest

from lab.waiting import read_screen


@pytest.fixture
def small(machines):
    return ["--input", machines / "small-split-siblings.xml"]


def test_domains_have_likwids_layout(pin, machines):
    text = pin("--input", machines / "icelake-2x36.xml", "-p", status=0).stdout
    assert re.fullmatch(r"(Domain \w+:\n\t[\d,]+\n\n)+", text)
    assert re.findall(r"Domain (\w+)", text) == "N S0 S1 D0 D1 C0 C1 M0 M1 M2 M3".split()


def test_an_expression_is_one_line(pin, small):
    assert pin(*small, "-p", "-c", "S0:0-1@S1:0", status=0).stdout == "0,1,4\n"
    assert pin(*small, "-p", "-C", "3-1", "-d", " ", status=0).stdout == "3 2 1\n"


def test_json_and_csv(pin, small, tmp_path):
    assert pin(*small, "-p", "-c", "4,1", "--json").json == {"expression": "4,1", "cpus": [4, 1]}
    assert pin(*small, "-pO", "-c", "4,1").stdout == 'domain,position,cpu\n"4,1",0,4\n"4,1",1,1\n'
    assert pin(*small, "-p", "-o", "domains.json", status=0).stdout == ""
    domains = json.loads((tmp_path / "domains.json").read_text())["domains"]
    assert {"name": "S1", "cpus": [4, 12, 5, 13, 6, 14, 7, 15]} in domains


def test_more_than_1024_cpus(pin):
    outcome = pin("--input", "package:2 core:1024 pu:2", "-p", "-c", "S1:1023", status=0)
    assert outcome.stdout == "4094\n"


@pytest.mark.parametrize("arguments, cause", [
    ([], "name a program"),
    (["--me", "true"], "too short; write --membind or --mem\n"),
    (["-p", "true"], "runs no program"),
    (["--input", "pu:2", "true"], "saved machine"),
    (["--json", "true"], "--audit"),
    (["-d", ":", "true"], "needs --print"),
    (["-m", "-i", "true"], "cannot be used together"),
    (["-s", "-1", "true"], "hexadecimal"),
    (["-s", "0x10000000000000000", "true"], "64 bits"),
    (["-c", "60000", "true"], "60000"),
    (["-c", "", "true"], "pin: "),
    (["--mem", "M999", "true"], "no M999; the memory here is M0"),
    (["--audit", "-o", "missing/audit.json", "echo", "ran"], "missing"),
])
def test_refusals(pin, arguments, cause):
    outcome = pin(*arguments, status=125)
    assert cause in outcome.stderr and not outcome.stdout


def test_an_error_is_folded_on_a_terminal_only(host, small):
    command = ["pin", *small, "-p", "-c", "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 @ X"]
    cause, *marked = host.run(command, status=125).stderr.splitlines()
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
    host.start(command, stderr=terminal).wait()
    *folded, expression, mark = read_screen(screen, terminal).splitlines()
    assert len(cause) > 80 and max(map(len, folded)) <= 40
    assert " ".join(folded).split() == cause.split() and [expression, mark] == marked


@pytest.mark.parametrize("expression, loaded", [("{}", set()), ("K0:0", {"hwloc", "jansson"})])
def test_only_the_libraries_in_use_are_loaded(pin, cpus, expression, loaded):
    outcome = pin("-c", expression.format(cpus[0]), "true", env={"LD_DEBUG": "files"}, status=0)
    assert set(re.findall(r"file=lib(hwloc|numa|jansson|pfm)", outcome.stderr)) == loaded
