import json
import os
import re
import shutil

import pytest

from lab.dropin import likwid


def test_the_drawing_does_not_round_a_caches_size(host):
    machine = {"HWLOC_SYNTHETIC": "package:1 l2:1(size=1310720) core:1 pu:1", "HWLOC_THISSYSTEM": 1}
    assert "| | 1.25 MB | |" in likwid(host, "topology", "-g", env=machine, status=0).stdout


def test_cpus_outside_the_mask_are_listed_without_a_star(host, cpus):
    text = likwid(host, "topology", "-O", before=["taskset", "-c", cpus[1]], status=0).stdout
    assert re.findall(r"(?m)^(\d+),\d+,\d+,\d+,\d+,\*", text) == [str(cpus[1])]
    assert f"TABLE,Topology,{os.cpu_count()}" in text


def test_the_suffix_chooses_the_format(host, tmp_path):
    for name in ["a.txt", "a.json", "plain"]:
        assert likwid(host, "topology", "-o", name, status=0).stdout == ""
    assert "\nNUMA domains:\t\t" in (tmp_path / "a.txt").read_text()
    assert (tmp_path / "plain").read_text().startswith("STRUCT,Info,3")
    assert len(json.loads((tmp_path / "a.json").read_text())["Topology"]) == os.cpu_count()


@pytest.mark.parametrize("flags, words", [
    (["-G"], "-G (--gpus) is not supported"), (["-o", "a.xml"], "XML filter"),
    (["--cahces"], "did you mean --caches"),
])
def test_refusals(host, flags, words):
    assert words in likwid(host, "topology", *flags, status=1).stderr


@pytest.mark.parametrize("loader", [
    ". {compat}/activate.sh",
    'eval "$(modulecmd bash load {compat}/modulefiles/corewise-compat)"',
])
def test_the_moved_layer_comes_first_on_the_paths(host, prefix, loader):
    if "modulecmd" in loader and not shutil.which("modulecmd"):
        pytest.skip("needs environment-modules")
    compat = prefix / "libexec/corewise/compat"
    script = f'{loader.format(compat=compat)}; likwid-pin -v; echo "$LD_LIBRARY_PATH $CPATH"'
    version, paths = host.run(["bash", "-c", script], status=0).stdout.splitlines()
    assert re.fullmatch(r"likwid-pin -- Version 5\.5\.1 \(commit: Corewise .*\)", version)
    assert paths == f"{compat}/lib {compat}/include"
