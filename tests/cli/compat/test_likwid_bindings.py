"""How pylikwid finds, builds against and loads LIKWID, and what it and LIKWID.jl then rely on."""

import json
import re
import sys
from pathlib import Path

import pytest

from cli.compat.liblikwid import activated, compat
from lab.dropin import likwid

pytestmark = pytest.mark.usefixtures("uninstrumented")
# By their prefix. LIKWID.jl's calls for CPUs are these too, and some that Debian's library exports.
IMPORTS = {
    "likwid_marker": "Init ThreadInit RegisterRegion StartRegion StopRegion GetRegion NextGroup "
                     "ResetRegion Close",
    "likwid_": "getProcessorId pinProcess pinThread",
    "HPM": "mode init addThread finalize",
    "": "init_configuration destroy_configuration config_setGroupPath print_supportedCPUs "
        "cpustr_to_cpulist thermal_init thermal_read",
    "get_": "configuration cpuTopology cpuInfo numaTopology affinityDomains powerInfo",
    "topology_": "init finalize", "numa_": "init finalize", "affinity_": "init finalize",
    "timer_": "init start stop print printCycles getCpuClock",
    "power_": "init start stop printEnergy finalize names",
    "freq_": "init finalize getCpuClockCurrent getCpuClockMin getCpuClockMax getConfCpuClockMin "
             "getConfCpuClockMax setCpuClockMin setCpuClockMax getGovernor setGovernor "
             "getAvailFreq getAvailGovs getUncoreFreqMin getUncoreFreqMax setUncoreFreqMin "
             "setUncoreFreqMax",
    "perfmon_": "setVerbosity init addEventSet setupCounters startCounters stopCounters "
                "readCounters readCountersCpu readGroupCounters readGroupThreadCounters "
                "switchActiveGroup finalize returnGroups readMarkerFile",
    "perfmon_get": "Result LastResult Metric LastMetric IdOfActiveGroup TimeOfGroup Groups "
                   "NumberOfGroups NumberOfThreads NumberOfEvents NumberOfMetrics NumberOfRegions "
                   "EventName CounterName MetricName GroupName GroupInfoShort GroupInfoLong "
                   "GroupOfRegion TagOfRegion EventsOfRegion ThreadsOfRegion CpulistOfRegion "
                   "TimeOfRegion CountOfRegion ResultOfRegionThread MetricOfRegionThread",
}
MODULE = """
#include <likwid.h>
#include <bstrlib.h>

/* The binding keeps these pointers while it finalizes other parts. */
const char *first_tag_after_finalizing(void)
{
    Configuration_t configuration = get_configuration();
    NumaTopology_t numa = get_numaTopology();
    AffinityDomains_t domains = get_affinityDomains();
    topology_finalize();
    destroy_configuration();
    int cpus[configuration->maxNumThreads];
    if (cpustr_to_cpulist("E:N:1", cpus, configuration->maxNumThreads) != 1 ||
        cpus[0] != domains->domains->processorList[0] || !numa->nodes->numberOfDistances)
        return "lost";
    return bdata(domains->domains->tag);
}

/* It makes a list of the first length, and fills in as many as the second. */
int events_short_of_room(double *events)
{
    int room = perfmon_getNumberOfEvents(perfmon_getIdOfActiveGroup()), count = room;
    likwid_markerGetRegion("work", &count, events, NULL, NULL);
    return room < 0 ? -1 : room - count;
}

/* LIKWID.jl converts these to Bool, which takes only 0 and 1. */
unsigned truths(void)
{
    return get_cpuInfo()->turbo | get_cpuInfo()->isIntel | get_cpuTopology()->threadPool->inCpuSet |
           power_init(0) | get_powerInfo()->hasRAPL;
}
"""
SCRIPT = """
import ctypes, json, mmap
module, events = ctypes.CDLL("./module.so"), (ctypes.c_double * 64)()
module.first_tag_after_finalizing.restype = ctypes.c_char_p
tag, truths = module.first_tag_after_finalizing().decode(), module.truths()
pages = mmap.mmap(-1, 200 * mmap.PAGESIZE)
module.likwid_markerInit()
module.likwid_markerThreadInit()
module.likwid_markerStartRegion(b"work")
pages[::mmap.PAGESIZE] = bytes(200)
module.likwid_markerStopRegion(b"work")
seen = [tag, truths, module.events_short_of_room(events), events[0]]
module.likwid_markerClose()
open("seen.json", "w").write(json.dumps(seen))
"""


def test_the_installation_is_found_on_the_path_with_one_version(host):
    path = activated(host, "printenv", "PATH", status=0).stdout
    prefix = Path(path.split(":")[0]).parent
    libraries = list(prefix.glob("lib*/liblikwid.so*"))
    assert {re.match(r"lib(.*)\.so", library.name)[1] for library in libraries} == {"likwid"}
    assert {library.parent for library in libraries} == {prefix / "lib"}
    asked = host.run([sys.executable, "-c", f"""import ctypes
library = ctypes.CDLL("{prefix}/lib/liblikwid.so")
print(*(library[f"likwid_get{{part}}Version"]() for part in ("Major", "Minor", "Bugfix")), sep=".")
"""], status=0).stdout.strip()
    assert f'\n#define LIKWID_VERSION "{asked}"\n' in (prefix / "include/likwid.h").read_text()


@pytest.mark.parametrize("tool", [None, "likwid-perfctr", "measure"])
def test_a_module_with_all_imports_loads_and_marks(host, perf_events, tool):
    names = [prefix + name for prefix, names in IMPORTS.items() for name in names.split()]
    Path("module.c").write_text(MODULE + f"void *imports[] = {{{', '.join(names)}}};")
    folder = compat(host)
    host.run(["cc", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{folder}/include", "module.c",
              f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib", "-llikwid", "-o", "module.so"],
             status=0)
    python = [sys.executable, "-c", SCRIPT]
    if tool == "measure":
        host.measure("-m", "-g", "page-faults", *python, status=0)
    elif tool:
        likwid(host, "perfctr", "-m", "-g", "page-faults:PMC0", *python, status=0)
    else:
        host.run(python, status=0)
    tag, truths, missing, faults = json.loads(Path("seen.json").read_text())
    assert (tag, missing) == ("N", 0) and truths in (0, 1)
    assert faults >= 200 if tool else faults == 0
