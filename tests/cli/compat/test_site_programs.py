"""What our programs lack is done by the site's own, which the layer hides on PATH."""

import json
import sys
from pathlib import Path

import pytest

from cli.compat.liblikwid import activated, compat, need_debians
from lab.system import SYSTEM_PATH

SITES = 42


@pytest.fixture
def site(host, tmp_path):
    """Runs a command with the layer ahead of a site whose programs print what they were given."""
    Path("bin").mkdir()
    Path("share/likwid/filter").mkdir(parents=True)
    Path("share/likwid/filter/yaml").touch()
    for name in "perfctr", "pin", "topology":
        program = Path(f"bin/likwid-{name}")
        program.write_text(f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps([sys.argv, "
                           f"os.getenv('PATH'), os.getenv('LD_LIBRARY_PATH')]))\nexit({SITES})")
        program.chmod(0o755)
    return lambda *words, status: activated(
        host, "sh", "-c", f'PATH={compat(host)}/bin/:{tmp_path}/bin:$PATH exec "$@"', "sh", *words,
        status=status, env={"LD_LIBRARY_PATH": "a::b"})


@pytest.mark.parametrize("words, need", [
    ("likwid-perfctr -G 0 -W FLOPS_DP true", "GPU counters"),
    ("likwid-perfctr -g OS -perfflags 0x8 true", "--perfflags"),
    ("likwid-perfctr -g OS -o a_%h.yaml true -x", "the filter for .yaml"),
    ("likwid-perfctr -g OS -C N:0@G0:1 true", "the domain of a GPU"),
    ("likwid-pin -c E:G1:4 true", "the domain of a GPU"), ("likwid-topology -cG", "-G")])
def test_it_gets_the_same_words_and_paths_without_the_layer(host, site, tmp_path, words, need):
    name, *rest = words.split()
    outcome = site(name, *rest, status=SITES)
    assert json.loads(outcome.stdout) == [
        [f"{tmp_path}/bin/{name}", *rest],
        f"{tmp_path}/bin:{host.prefix}/bin:{SYSTEM_PATH}", "a::b"]
    assert f"this needs {need}, so the site's own" in " ".join(outcome.stderr.split())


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
