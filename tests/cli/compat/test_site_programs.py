"""What our programs lack is done by the site's own, which the layer hides on PATH."""

import errno
import json
import sys
from pathlib import Path

import pytest

from cli.compat.liblikwid import activated, add_daemon, compat, need_debians, our_flags
from lab.system import SYSTEM_PATH

SITES = 42


@pytest.fixture
def site(host, tmp_path):
    """Runs a command with the layer ahead of a site whose programs print what they were given."""
    Path("bin").mkdir()
    Path("share/likwid/filter").mkdir(parents=True)
    Path("share/likwid/filter/yaml").touch()
    for name in "mpirun", "perfctr", "pin", "powermeter", "topology":
        program = Path(f"bin/likwid-{name}")
        program.write_text(f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps([sys.argv, "
                           f"os.getenv('PATH'), os.getenv('LD_LIBRARY_PATH')]))\nexit({SITES})")
        program.chmod(0o755)
    Path("lua.txt").write_text("EVENTSET\nPMC0 INSTR_RETIRED_ANY\n\nLUA\nfunction f() end\n")
    return lambda *words, status, on=host: activated(
        on, "sh", "-c", f'PATH={compat(host)}/bin/:{tmp_path}/bin:$PATH exec "$@"', "sh", *words,
        status=status, env={"LD_LIBRARY_PATH": "a::b"})


@pytest.mark.parametrize("words, need", [
    ("likwid-perfctr -G 0 -W FLOPS_DP true", "GPU counters"),
    ("likwid-perfctr -g OS -perfflags 0x8 true", "--perfflags"),
    ("likwid-perfctr -g OS -o a_%h.yaml true -x", "the filter for .yaml"),
    ("likwid-perfctr -g OS -C N:0@G0:1 true", "the domain of a GPU"),
    ("likwid-perfctr -g OS -g ./lua.txt true", "a group's Lua code"),
    ("likwid-perfctr -H -g ./lua.txt", "a group's Lua code"),
    ("likwid-mpirun -np 2 -g ./lua.txt true", "a group's Lua code"),
    ("likwid-pin -c E:G1:4 true", "the domain of a GPU"), ("likwid-topology -cG", "-G")])
def test_it_gets_the_same_words_and_paths_without_the_layer(host, site, tmp_path, words, need):
    name, *rest = words.split()
    outcome = site(name, *rest, status=SITES)
    assert json.loads(outcome.stdout) == [
        [f"{tmp_path}/bin/{name}", *rest],
        f"{tmp_path}/bin:{host.prefix}/bin:{SYSTEM_PATH}", "a::b"]
    assert f"this needs {need}, so the site's own" in " ".join(outcome.stderr.split())


def test_another_remote_shell_is_the_sites_business(site):
    site("env", "LIKWID_MPI_CONNECT=rsh", "likwid-mpirun", "-np", 2, "true", status=SITES)


@pytest.fixture
def node(host, site):
    """The kernel refuses the shared units, as it does to most users. The site has MEM and L2."""
    groups = Path("share/likwid/perfgroups/ICX")
    groups.mkdir(parents=True)
    for name in "MEM", "L2":
        (groups / f"{name}.txt").touch()
    return host.standin("icelake", errors={"uncore*": errno.EACCES, "power": errno.EACCES})


@pytest.mark.parametrize("words", [
    "likwid-perfctr -g MEM true", "likwid-perfctr -g L2 -g MEM true",
    "likwid-perfctr -g INSTR_RETIRED_ANY:FIXC0,CAS_COUNT_RD:MBOX0C0 true",
    "likwid-perfctr -g INSTR_RETIRED_ANY:FIXC0,VOLTAGE_CORE:VTG0 true",
    "likwid-perfctr -g A_NAME_OF_THE_SITES:PMC0:THRESHOLD=0x1 true",
    "likwid-mpirun -np 2 -g MEM true", "likwid-powermeter true"])
def test_a_sites_daemon_counts_what_we_cannot(site, node, tmp_path, words):
    add_daemon(tmp_path)
    outcome = site(*words.split(), on=node, status=SITES)
    given, _, libraries = json.loads(outcome.stdout)
    assert given[1:] == words.split()[1:] and libraries == f"{compat(node)}/lib:a::b"
    assert "this needs LIKWID's access daemon" in " ".join(outcome.stderr.split())


@pytest.mark.parametrize("mode, group", [
    (0o755, "MEM"), (0o4755, "L2"), (0o4755, "ENERGY"),
    (0o4755, "page-faults:PMC0,CAS_COUNT_RD:MBOX0C0")])
def test_unless_it_would_not_help(site, node, tmp_path, mode, group):
    """The daemon has no privilege, we can count it all, or the site does not know the names."""
    add_daemon(tmp_path, mode)
    assert "Group 1" in site("likwid-perfctr", "-g", group, "true", on=node, status=0).stdout


def test_nor_can_it_count_one_process(site, node, tmp_path):
    add_daemon(tmp_path)
    site("likwid-perfctr", "-g", "MEM", "--execpid", "true", on=node, status=0)


@pytest.mark.parametrize("flags, status", [
    ("-l:liblikwid.so.5.4", SITES), ("-l:liblikwid.so.5.3", 0),
    ("-l:liblikwid.so.5.4 -Wl,-rpath={}/lib", 0),
    ("-l:liblikwid.so.5.4 -Wl,-rpath={}/lib:/another", 0)])
def test_it_gets_regions_only_of_a_program_for_the_sites_library(host, site, node, tmp_path, flags,
                                                                 status, uninstrumented):
    add_daemon(tmp_path)
    Path("lib64").mkdir()
    Path("lib64/liblikwid.so.5.4").touch()
    Path("a.c").write_text('#include <likwid.h>\nint main(void) { likwid_markerInit(); '
                           'likwid_markerStartRegion("a"); likwid_markerStopRegion("a"); }')
    host.run(["cc", "a.c", *our_flags(host), *flags.format(compat(host)).split()], status=0)
    outcome = site("likwid-perfctr", "-g", "MEM", "-m", "./a.out", on=node, status=status)
    assert json.loads(outcome.stdout)[2] == "a::b" if status else "Region a" in outcome.stdout


def test_nor_for_the_energy_that_we_can_count(host, site, tmp_path):
    add_daemon(tmp_path)
    outcome = site("likwid-powermeter", "true", on=host.standin("icelake"), status=0)
    assert "Domain PKG" in outcome.stdout


def test_what_we_can_do_stays_with_us(site):
    for file in "a.json", "a.csv", "a.txt", "a.other", "a":
        assert site("likwid-topology", "-o", file, status=0).stderr == ""
        assert Path(file).stat().st_size
    site("likwid-pin", "-q", "-c", "N:0", "echo", "-G", "G0", status=0)


def test_without_a_program_to_hide_it_is_refused(host):
    outcome = host.run([compat(host) / "bin/likwid-topology", "-G"], status=1)
    assert "is not supported" in outcome.stderr
    outcome = host.run(["env", f"PATH={compat(host)}/bin:{compat(host)}/../compat/bin",
                        "likwid-topology", "-G"], status=1)
    assert "is not supported" in outcome.stderr


def test_debians_writes_its_xml(host):
    need_debians()
    activated(host, "likwid-topology", "-o", "a.xml", status=0)
    assert Path("a.xml").read_text().startswith("<node>\n<info>")
