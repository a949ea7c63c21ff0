"""The programs of Debian's papi-tools, and each release's layouts, on our libraries."""

import ctypes
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cli.compat.liblikwid import compat, on_ours

RELEASES = ["6.0", "7.0", "7.1", "7.2"]
INSTRUCTIONS, CYCLES = 0xc0, 0x3c

# The arguments of each, and something that it prints.
TOOLS = {
    "papi_avail": (["-a"], r"PAPI_LST_INS +0x8000003c +Yes +Loads and stores"),
    "papi_clockres": ([], r"PAPI_get_virt_cyc *: +\d"),
    "papi_command_line": (["PAPI_TOT_INS", "perf::PAGE-FAULTS"], r"PAPI_TOT_INS : \s+[1-9]"),
    "papi_component_avail": ([], r"Native: [1-9]\d\d+, Preset: [1-9]\d, Counters: 9"),
    "papi_cost": (["-t", 10], r"PAPI_read \(1 derived_\[add\|sub\] counter\) over 10"),
    "papi_decode": (["-a"], r"PAPI_LST_INS,DERIVED_ADD,"),
    "papi_error_codes": ([], r"There are 28 error codes"),
    "papi_event_chooser": (["PRESET", "PAPI_DP_OPS"], r"PAPI_TOT_CYC +0x8000003b"),
    "papi_hardware_avail": ([], r"Family/Model/Stepping 6/106/6"),
    "papi_mem_info": ([], r"L1 Data Cache:\n +Total size: +[1-9]"),
    "papi_native_avail": ([], r"(?s)\| instructions .*\| rapl::RAPL_ENERGY_PKG "),
    "papi_version": ([], r"PAPI Version: 7\.0"),
}
TESTED_APART = {"papi_hl_output_writer", "papi_multiplex_cost", "papi_xml_event_info"}


@pytest.fixture
def run_tool(host, perf_events, uninstrumented):
    if not Path("/usr/bin/papi_native_avail").exists():
        pytest.skip("needs papi-tools")
    node = host.standin("icelake", faults={"cpu": [INSTRUCTIONS, CYCLES]})
    return lambda name, *arguments: node.run([f"/usr/bin/{name}", *arguments], status=0,
                                             env=on_ours(host))


def test_no_tool_is_left_out(run_tool):
    assert {path.name for path in Path("/usr/bin").glob("papi_*")} == {*TOOLS, *TESTED_APART}
    assert "by Corewise" in run_tool("papi_component_avail").stdout


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_runs(run_tool, cpu_wide_events, name):
    arguments, expected = TOOLS[name]
    outcome = run_tool(name, *arguments)
    assert re.search(expected, outcome.stdout) and "rror" not in outcome.stderr, outcome


def test_the_costs_of_multiplexing_are_all_found(run_tool):
    run_tool("papi_multiplex_cost", "-t", 10)
    last_rows = [path.read_text().splitlines()[-1].split() for path in Path().glob("papi_*.dat")]
    assert len(last_rows) == 5 and all(row[0] == "9" for row in last_rows)


def test_the_xml_has_events_that_were_added(run_tool):
    events = ElementTree.fromstring(run_tool("papi_xml_event_info", "-c", 0).stdout).iter("event")
    assert {event.get("name") for event in events} >= {"instructions", "page-faults", "PAPI_DP_OPS"}


def test_the_output_writer_reads_our_report(host, program, run_tool):
    host.run([program("papi/regions")], env={"PAPI_EVENTS": "perf::TASK-CLOCK"}, status=0)
    summary = run_tool("papi_hl_output_writer", "--source", "papi_hl_output", "--format=json",
                       "--type=summary")
    assert '"outer"' in summary.stdout


def exports(host, library):
    listing = host.run(["nm", "-D", "--defined-only", library], status=0).stdout
    return set(re.findall(r" T ((?i:papif?)_\w+)", listing))


@pytest.mark.parametrize("release", RELEASES)
def test_all_that_debians_library_exports_is_there(host, release):
    debians = next(Path("/usr/lib").glob("*/libpapi.so.7.0"), None) or pytest.skip("needs libpapi")
    wanted = {name for name in exports(host, debians)
              if release != "6.0" or not name.startswith("papi_sde_")}
    ours = compat(host) / f"lib/libpapi.so.{release}"
    assert len(wanted) > 300 and exports(host, ours) >= wanted
    assert f"soname: [libpapi.so.{release}]" in host.run(["readelf", "-d", ours], status=0).stdout


# As in each release's own header, which tests/systems/test_papi_releases.py builds against.
@pytest.mark.parametrize("release, index_offset, info_size, available_step", [
    ("6.0", 644, 6680, 2), ("7.0", 1544, 6680, 2), ("7.1", 1544, 6680, 2), ("7.2", 2572, 23068, 3),
])
def test_a_release_has_its_own_layouts(host, uninstrumented, release, index_offset, info_size,
                                       available_step):
    papi = ctypes.CDLL(str(compat(host) / f"lib/libpapi.so.{release}"))
    version = int(release[0]) << 24 | int(release[2]) << 16
    assert papi.PAPI_library_init(version) == papi.PAPI_get_opt(21, None) == version
    papi.PAPI_get_component_info.restype = ctypes.c_void_p
    assert ctypes.c_int.from_address(papi.PAPI_get_component_info(3) + index_offset).value == 3

    code, info = ctypes.c_int(-0x80000000), ctypes.create_string_buffer(b"\xff" * 30000)
    assert papi.PAPI_get_event_info(code, info) == 0
    assert len(info.raw[:-1].rstrip(b"\xff")) == info_size
    branches_step = available_step + 4
    assert papi.PAPI_enum_event(ctypes.byref(code), branches_step) == 0
    assert papi.PAPI_event_code_to_name(code, info) == 0 and info.value == b"PAPI_BRU_IDL"
    papi.PAPI_shutdown()
