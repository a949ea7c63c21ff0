"""The CPU files against Linux's tables, which are fetched as the kernels are."""

import random
import re
import shutil

import pytest

from cli.data import tables
from cli.data.families import FAMILIES
from cli.data.test_codes import compare, machine_of
from lab import images, vendors

NEWER = "7.2"
ONLY_IN_NEWER = ["meteorlake", "lunarlake", "arrowlake", "graniterapids", "neoverse-v1",
                 "neoverse-n3", "neoverse-v3"]  # or without all their events and metrics before
# The CPU files give other sources for these, or Linux 6.12 lacks them for some CPU.
ELSEWHERE = (r"topdown-.*|data_(read|write)s?|cmem_.*|l2_trans.l1d_wb|arith.divider_starts"
             r"|ocr.reads_to_core.local_dram|longest_lat_cache.reference|clkdiv2_allocate"
             r"|fp_arith_inst_retired.\d+b_packed|fp_ops_retired_by_width.packed"
             r"|fp_ret_sse_avx_ops.[sd]p_flops|.*\.(fb_full|dec0|no_ops_from_frontend)_cycles"
             r"|unc_mchbm_.*|br_inst_retired.near_taken|arith.i?div_active")
every_family = pytest.mark.parametrize("family", FAMILIES, ids=str)


def linux(newer):
    if not shutil.which("apt-get"):
        pytest.skip("needs apt-get")
    tree = images.newer_event_tables(NEWER) if newer else images.event_tables()
    return tree or pytest.skip(f"optional: Debian no longer has Linux {NEWER}")


@every_family
def test_the_tables_of_linux_agree(measure, family):
    newer = str(family) in ONLY_IN_NEWER and str(family) not in ["graniterapids", "neoverse-v1"]
    unknown = compare(family, tables.from_cpu_file(measure, machine_of(family)),
                      tables.from_linux(family, linux(newer)))
    assert [name for name in unknown if not re.fullmatch(ELSEWHERE, name)] == []


@every_family
def test_each_quantity_tells_the_errata_of_its_events(measure, family):
    """Instructions are on their fixed counter, and SKL091 would mark every default run."""
    marked = {entry["EventName"].lower() for entry in tables.linux_entries(family, linux(True))
              if entry.get("Errata", "0") not in ("0", "null", "SKL091")} - {"inst_retired.any_p"}
    machine = machine_of(family)
    names = [entry["name"] for entry in measure("--input", machine, "-e", "--json", status=0)
             .json["events"] if entry["kind"] == "quantity" and not entry["reason"]]
    groups = measure("--input", machine, "--explain", "--json",
                     *(word for name in names for word in ("-g", name)), status=0).json["groups"]
    assert [name for name, group in zip(names, groups) if "errat" not in str(group)
            and marked & {event["name"].lower() for event in group["events"]}] == []


# Each of our metrics, and what the vendors call it.
SHARES = {
    "Front End": "tma_frontend_bound frontend_bound",
    "Speculation": "tma_bad_speculation bad_speculation slots_lost_misspeculation_fraction",
    "Retiring": "tma_retiring retired_fraction retiring",
    "Back End": "tma_backend_bound backend_bound",
    "Fetch latency": "tma_fetch_latency tma_ifetch_latency frontend_bound_latency"
                     " frontend_bound_by_latency",
    "Fetch misses": "frontend_mem_bound",
    "Mispredicts": "tma_branch_mispredicts bad_speculation_mispredicts"
                   " bad_speculation_from_mispredicts",
    "Heavy operations": "tma_heavy_operations retiring_microcode retiring_from_microcode",
    "Memory bound": "tma_memory_bound backend_bound_memory backend_bound_by_memory"
                    " backend_mem_bound",
    "Resource bound": "tma_resource_bound",
    **{f"{level} bound": f"tma_{level.lower()}_bound"
       for level in ["L1", "L2", "L3", "DRAM", "Store"]},
}
# Arm gives these as shares of the share above them.
WHOLES = {"frontend_mem_bound": "frontend_bound", "backend_mem_bound": "backend_bound"}
TOP_DOWN = {f"topdown-{name}": 0x8000 + 0x100 * number for number, name in enumerate(
    "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound".split())}
# The codes of fixed counters, and the second codes that Skymont has for its shares.
SAME = {0x100: 0xc0, 0x200: 0x3c}
SAME_ON_SMALL_CORES = {**SAME, 0x600: 0x71, 0x19c: 0x71, 0x700: 0x72, 0x2c2: 0x72, 0x2a4: 0x74}
# Cycles and slots are larger, and Arm's flushes smaller, so that few differences are negative.
LARGE = {"GenuineIntel": [0x3c, 0x010001b1, 0x8000, 0x8100, 0x8200, 0x8300], "AuthenticAMD": [0x76],
         None: [0x11, 0x3d, 0x3e, 0x3f]}
NAME = r"(?<![\w.])[A-Za-z_][\w.-]*(?<!-)"


class Counts:
    """Made-up counts for one kind of core, which depend on an event's code alone."""

    def __init__(self, family, small, seed):
        self.family, self.small, self.seed = family, small, seed

    def of(self, code):
        if self.family.vendor == "GenuineIntel":
            code = (SAME_ON_SMALL_CORES if self.small else SAME).get(code, code)
            if code == 0x400:
                return sum(map(self.of, list(TOP_DOWN.values())[:4]))
            if code == 0x3c and self.small and str(self.family) == "arrowlake":
                return sum(map(self.of, range(0x71, 0x75))) / 8
        size = (10 if code in LARGE[self.family.vendor] else
                0.1 if not self.family.vendor and code in (0x10, 0x8162) else 1)
        return size * random.Random(f"{code} {self.seed}").uniform(1e5, 1e6)


def evaluate(formula, value_of):
    functions = {"min": min, "max": max, "d_ratio": lambda a, b: a / b,
                 "choose": lambda condition, then, otherwise: then if condition else otherwise}
    formula = re.sub(NAME + r"(@[^@]*@)?", lambda name: name[0] if name[0] in
                     [*functions, "if", "else"] else f"value_of({name[0]!r})", formula)
    return eval(formula, {"__builtins__": {}, "value_of": value_of, **functions})


def our_shares(groups, counts):
    shares = {}
    for group in groups:
        values = {event["name"]: 0 for event in group["events"]}
        for batch in group["batches"]:
            if (batch["pmu"] == "cpu_atom") == counts.small:
                values.update({counter["name"]: None if batch["reason"] else
                               counts.of(int(counter.get("config") or "0", 0))
                               for counter in batch["counters"]})

        def worked_out(derived, inputs):
            formula = re.sub(r"[{}]", "", derived["formula"] or "missing").replace("if(", "choose(")
            names = set(re.findall(NAME, formula)) - {"min", "max", "choose"}
            return None if None in map(inputs.get, names) else evaluate(formula, inputs.get)

        quantities = {item["name"]: worked_out(item, values) for item in group["quantities"]}
        shares.update({metric["name"].removesuffix(" [%]"): worked_out(metric, quantities)
                       for metric in group["metrics"]})
    return shares


def vendors_shares(family, arch, counts):
    codes = tables.from_linux(family, arch)
    metrics = {entry["MetricName"]: entry for entry in tables.linux_entries(family, arch)
               if "MetricName" in entry and (entry.get("Unit") == "cpu_atom") == counts.small}
    constants = {"SMT_on": 0, "has_pmem": 0, "core_wide": 1,
                 "slots": {0xd49: 5, 0xd8e: 5, 0xd84: 10}.get(family.identity[1], 8)}

    def value_of(name):
        name, _, mask = (name.split("@")[1] if "@" in name else name).partition(",cmask=")
        if name in metrics:
            # N2 has its erratum before r0p3.
            formula = re.sub(r"\(strcmp_cpuid_str.*?\^ 1\)", str(int(str(family) != "n2-r0p0")),
                             metrics[name]["MetricExpr"])
            return evaluate(re.sub(r"[\\#]", "", formula), value_of)
        if name in constants:
            return constants[name]
        code = TOP_DOWN.get(name) or codes[name.lower(), counts.small][0]
        return counts.of(code | int(mask or "0", 0) << 24)

    def share(name):
        whole = value_of(WHOLES[name]) / 100 if name in WHOLES else 1
        return value_of(name) * whole * (100 if family.vendor else 1)

    return {ours: share(name) for ours, names in SHARES.items()
            for name in [name for name in names.split() if name in metrics][:1]}


@pytest.mark.parametrize("family", [family for family in FAMILIES if str(family) not in [
    "amdzen1", "amdzen2", "amdzen3", "neoverse-n1", "a64fx"]], ids=str)
def test_top_down_formulas_give_what_the_vendors_give(measure, family):
    arch, machine = linux(str(family) in ONLY_IN_NEWER), machine_of(family)
    if family.title.startswith("Ampere"):
        machine = vendors.cpu_named(str(family)).saved(machine.parent)  # with its caps/slots
    groups = measure("--input", machine, "--explain", "--json", "-g", "TMA_L2", "-g", "TMA_MEM",
                     status=0).json["groups"]
    compared = set()
    for small in [False, True][:1 + family.hybrid]:
        for seed in range(12):
            counts = Counts(family, small, seed)
            ours, theirs = our_shares(groups, counts), vendors_shares(family, arch, counts)
            # Haswell's file says why it has Broadwell's formula. Ours are never below 0.
            names = {name for name in theirs if ours.get(name) is not None and theirs[name] > 0
                     and (str(family), name) != ("haswellx", "Memory bound")}
            assert ({name: ours[name] for name in names} ==
                    pytest.approx({name: theirs[name] for name in names})), (small, seed)
            compared |= names
    print(f"{family.title}: {sorted(compared)}")
    assert len(compared) >= 4
