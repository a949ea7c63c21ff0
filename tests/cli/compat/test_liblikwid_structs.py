"""liblikwid's headers, structs, exports and CMake package."""

import re
from pathlib import Path

import pytest

from cli.compat.liblikwid import built, compat, facts, need_debians, on_ours, our_flags
from cli.library.building import need

pytestmark = pytest.mark.usefixtures("uninstrumented")
FIELDS = {
    "Likwid_Configuration": "configFileName topologyCfgFileName daemonPath groupPath daemonMode "
                            "maxNumThreads maxNumNodes",
    "CpuInfo": "family model stepping vendor part clock turbo osname name short_name features "
               "isIntel architecture supportUncore supportClientmem featureFlags perf_version "
               "perf_num_ctr perf_width_ctr perf_num_fixed_ctr",
    "CpuTopology": "numHWThreads activeHWThreads numSockets numDies numCoresPerSocket "
                   "numThreadsPerCore numCacheLevels threadPool cacheLevels topologyTree",
    "HWThread": "threadId coreId packageId apicId dieId inCpuSet",
    "CacheLevel": "level type associativity sets lineSize size threads inclusive",
    "NumaTopology": "numberOfNodes nodes",
    "NumaNode": "id totalMemory freeMemory numberOfProcessors processors numberOfDistances "
                "distances",
    "AffinityDomains": "numberOfSocketDomains numberOfNumaDomains numberOfProcessorsPerSocket "
                       "numberOfCacheDomains numberOfCoresPerCache numberOfProcessorsPerCache "
                       "numberOfAffinityDomains domains",
    "AffinityDomain": "tag numberOfProcessors numberOfCores processorList",
    "TimerData": "start.int64 stop.int64",
}
CONSTANTS = ("ACCESSMODE_PERF ACCESSMODE_DIRECT ACCESSMODE_DAEMON NOCACHE DATACACHE ITLB DTLB "
             "INSTRUCTIONCACHE UNIFIEDCACHE DEBUGLEV_ONLY_ERROR DEBUGLEV_INFO DEBUGLEV_DETAIL "
             "DEBUGLEV_DEVELOP")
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
    numbers = CONSTANTS.split()
    for name, fields in FIELDS.items():
        numbers.append(f"sizeof({name})")
        for field in fields.split():
            numbers += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
    lines = "".join(f'printf("{number} = %d\\n", (int){number});\n' for number in numbers)
    Path("layout.c").write_text("#include <stddef.h>\n#include <stdio.h>\n#include <likwid.h>\n"
                                f"int main(void) {{ {lines} }}")
    seen = []
    for flags in [], our_flags(host):
        host.run(["cc", *flags, "layout.c", "-o", "layout"], status=0)
        seen.append(facts(host.run(["./layout"])))
    assert seen[0] == seen[1] and len(seen[0]) == len(numbers)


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


def exports(host, name):
    lines = host.run(["nm", "-D", "--defined-only", compat(host) / "lib" / name], status=0).stdout
    return {line.split()[-1] for line in lines.splitlines()}


def test_only_what_is_declared_is_exported(host):
    header = (compat(host) / "include/likwid.h").read_text()
    declared = set(re.findall(r"^\w[\w ]* \*?(\w+)\(", header, re.MULTILINE))
    markers = {name for name in declared if name.startswith("likwid_marker")}
    fortran = {f"{name.lower()}_" for name in markers}
    assert exports(host, "liblikwid.so") == exports(host, "liblikwid.so.5.5") == declared | fortran
    assert exports(host, "liblikwid.so.5.0") == markers | fortran | {
        "likwid_getProcessorId", "likwid_pinThread", "likwid_pinProcess"}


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
