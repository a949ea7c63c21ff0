"""liblikwid's headers, structs, exports and CMake package."""

import re
from pathlib import Path

import pytest

from cli.compat.liblikwid import built, compat, facts, layouts, need_debians, on_ours, our_flags
from lab.dropin import exported
from lab.system import need

pytestmark = pytest.mark.usefixtures("uninstrumented")
MARKED = """#include <likwid-marker.h>
int main(void)
{
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_START("a");
    NVMON_MARKER_START("a");
    LIKWID_MARKER_STOP("a");
    LIKWID_MARKER_CLOSE;
    return 0;
}
"""


def test_layouts_and_constants_are_those_of_debians_header(host):
    need_debians()
    assert layouts(host, []) == layouts(host, our_flags(host))


@pytest.mark.parametrize("name, scene", [
    ("liblikwid.so", "affinity"), ("liblikwid.so.5.2", "affinity"),
    ("liblikwid.so.5.4", "later-affinity"), ("liblikwid.so.5.5", "later-affinity")])
def test_each_soname_has_its_affinity_layout(host, pin, name, scene):
    seen = facts(host.run([built(host, "structs.c", library=f"-l:{name}"), scene],
                          env=on_ours(host)))
    listed = dict(re.findall(r"Domain ([NSDC]\d*):\n\t(.*)", pin("-p", "-d", " ").stdout))
    assert "S0" in listed and listed.items() <= seen.items()


def test_access_is_through_perf_event(host):
    seen = facts(host.run([built(host, "structs.c"), "configuration"], env=on_ours(host)))
    assert seen["get_configuration()->daemonMode"] == "-1"
    assert "FP" in seen["get_cpuInfo()->features"].split()


@pytest.mark.parametrize("name, gpu_prefixes", [
    ("liblikwid.so", ("nvmon_marker", "rocmon_marker")), ("liblikwid.so.5.0", "likwid_gpuMarker"),
    ("liblikwid.so.5.5", ("nvmon_marker", "rocmon_marker"))])
def test_only_what_is_declared_is_exported(host, name, gpu_prefixes):
    header = (compat(host) / "include/likwid.h").read_text()
    declared = set(re.findall(r"^\w[\w ]* \*?(\w+)[(\[]", header, re.MULTILINE))
    fortran = {f"{name.lower()}_" for name in declared if name.startswith("likwid_marker")}
    assert {name for name in exported(host, compat(host) / "lib" / name)
            if not name.startswith(gpu_prefixes)} == declared | fortran


@pytest.mark.parametrize("compiler", ["cc -std=c99", "g++ -x c++"])
def test_without_the_define_a_program_needs_no_library(host, compiler):
    need(compiler.split()[0])
    Path("marked.c").write_text(MARKED)
    command = [*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", *our_flags(host),
               "marked.c"]
    host.run(command, status=0)
    host.run([*command, "-DLIKWID_PERFMON", "-llikwid"], status=0)
    assert "no GPU counters" in host.run([*command, "-DLIKWID_NVMON"], status=1).stderr


def test_cmake_finds_the_package(host, measure):
    need("cmake")
    Path("marked.c").write_text(MARKED)
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.13)
project(marked C)
find_package(likwid 5.2 REQUIRED)
add_executable(marked marked.c)
target_compile_definitions(marked PRIVATE LIKWID_PERFMON)
target_link_libraries(marked likwid::likwid)
""")
    host.run(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={compat(host)}"], status=0)
    host.run(["cmake", "--build", "build"], status=0)
    assert measure("-m", "-O", "build/marked", status=0).csv.value("Calls", region="a") == 1
