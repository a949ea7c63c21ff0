"""Builds and runs the programs of tests/programs/liblikwid."""

import functools
import re
from collections import namedtuple
from pathlib import Path

import pytest

import lab
from lab.system import need

PROGRAMS = lab.SOURCE / "tests/programs/liblikwid"
C_FLAGS = ["-D_GNU_SOURCE", f"-I{lab.SOURCE}/tests/programs/common", "-pthread"]
RESULTS = "results.txt"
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
    "PowerInfo": "baseFrequency minFrequency turbo.numSteps turbo.steps hasRAPL powerUnit timeUnit "
                 "uncoreMinFreq uncoreMaxFreq perfBias domains",
    "PowerDomain": "type supportFlags energyUnit tdp minPower maxPower maxTimeWindow",
    "PowerData": "domain before after",
    "GroupInfo": "groupname shortinfo nevents events counters nmetrics metricnames metricformulas "
                 "longinfo",
}
CONSTANTS = ("ACCESSMODE_PERF ACCESSMODE_DIRECT ACCESSMODE_DAEMON NOCACHE DATACACHE ITLB DTLB "
             "INSTRUCTIONCACHE UNIFIEDCACHE DEBUGLEV_ONLY_ERROR DEBUGLEV_INFO DEBUGLEV_DETAIL "
             "DEBUGLEV_DEVELOP PKG PP0 PP1 DRAM PLATFORM NUM_POWER_DOMAINS FEAT_PEBS FEAT_TM2 "
             "POWER_DOMAIN_SUPPORT_STATUS POWER_DOMAIN_SUPPORT_LIMIT POWER_DOMAIN_SUPPORT_POLICY "
             "POWER_DOMAIN_SUPPORT_PERF POWER_DOMAIN_SUPPORT_INFO CPUFEATURES_MAX")

Row = namedtuple("Row", "cpu calls seconds values")


def compat(system):
    return system.prefix / "libexec/corewise/compat"


def our_flags(system):
    return [f"-I{compat(system)}/include", f"-L{compat(system)}/lib"]


def need_debians():
    if not Path("/usr/include/likwid.h").exists():
        pytest.skip("needs Debian's likwid")


def add_daemon(prefix, mode=0o4755):
    """All that we ask of a site's access daemon is that it may reach the registers."""
    for folder in "bin", "sbin":
        (prefix / folder).mkdir(exist_ok=True)
    (prefix / "sbin/likwid-accessD").touch()
    (prefix / "sbin/likwid-accessD").chmod(mode)


def assert_loads(host, program, library):
    """Debian's by itself and ours by one variable, or a comparison would be with ourselves."""
    for env, is_ours in ({}, False), (on_ours(host), True):
        path = re.search(rf"{library}\.so\S* => (/\S+)",
                         host.run(["ldd", program], env=env, status=0).stdout)[1]
        assert path.startswith(str(host.prefix)) == is_ours, path


@functools.cache
def built(host, source, against="ours", library="-llikwid"):
    """A program compiled and linked against our files, or against Debian's."""
    if against == "debian":
        need_debians()
    compiler = "gfortran" if source.endswith(".f90") else "cc"
    need(compiler)
    flags = C_FLAGS if compiler == "cc" else []
    if against == "ours":
        flags = [*flags, *our_flags(host), "-Wall", "-Wextra", "-Werror"]
    else:
        flags = [*flags, "-I/usr/include"]
    program = host.prefix.parent / f"{source}-{against}{library.replace(':', '')}"
    host.run([compiler, *flags, PROGRAMS / source, library, "-o", program], status=0)
    if against == "debian":
        assert_loads(host, program, "liblikwid")
    return program


def on_ours(system, **more):
    """The one variable that moves a program to our library."""
    return {"LD_LIBRARY_PATH": compat(system) / "lib", **more}


def activated(host, *words, **options):
    return host.run(["bash", "-c", '. "$0" && exec "$@"', compat(host) / "activate.sh", *words],
                    **options)


def variables(system, events, cpus, **more):
    """What lets markers measure with no tool."""
    return on_ours(system, **{"LIKWID_MODE": 1, "LIKWID_EVENTS": events, "LIKWID_FILEPATH": RESULTS,
                              "LIKWID_THREADS": ",".join(map(str, cpus)), **more})


def facts(outcome):
    """The lines "NAME = TEXT" of a successful run."""
    assert outcome.status == 0, outcome
    pairs = (line.rsplit(" =", 1) for line in outcome.stdout.splitlines() if " =" in line)
    return {name: text.strip() for name, text in pairs}


def layouts(host, flags, without=()):
    """The constants, sizes and offsets of the likwid.h that the compiler finds with these flags."""
    asked = CONSTANTS.split()
    for name, fields in FIELDS.items():
        asked.append(f"sizeof({name})")
        for field in (field for field in fields.split() if field not in without):
            asked += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
    lines = "".join(f'printf("{number} = %d\\n", (int){number});\n' for number in asked)
    Path("layout.c").write_text("#include <stddef.h>\n#include <stdio.h>\n#include <likwid.h>\n"
                                f"int main(void) {{ {lines} }}")
    host.run(["cc", *flags, "layout.c", "-o", "layout"], status=0)
    seen = facts(host.run(["./layout"]))
    assert len(seen) == len(asked)
    return seen


def numbers(text):
    return [float(word) for word in text.split()]


def read_results(path=RESULTS):
    """The header's numbers, and the rows of each TAG-GROUP."""
    header, *lines = Path(path).read_text().splitlines()
    counts = [int(word) for word in header.split()]
    tags = dict(line.split(":", 1) for line in lines[:counts[1]])
    regions = {tag: [] for tag in tags.values()}
    for line in lines[counts[1]:]:
        region, group, cpu, calls, seconds, count, *values = line.split()
        assert tags[region].endswith(f"-{group}") and len(values) == int(count)
        regions[tags[region]].append(Row(int(cpu), int(calls), float(seconds),
                                         [float(value) for value in values]))
    return counts, regions
