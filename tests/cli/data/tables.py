"""Event tables, each as {(name in lower case, whether for small cores): (config, config1)}."""

import json
import re

SHIFTS = {"edge": 18, "any": 21, "inv": 23, "cmask": 24, "rdwrmask": 8}
JSON_FIELDS = {"event": "EventCode", "umask": "UMask", "edge": "EdgeDetect", "any": "AnyThread",
               "inv": "Invert", "cmask": "CounterMask", "rdwrmask": "RdWrMask",
               "offcore_rsp": "MSRValue"}


def encode(family, terms):
    """config and config1. Only AMD has events of more than 8 bits in these files."""
    event, umask = terms.get("event", 0), terms.get("umask", 0)
    if not family.vendor:
        return event, 0
    config = event & 0xff | event >> 8 << 32 | (umask & 0xff) << 8
    config |= umask >> 8 << (24 if family.vendor == "AuthenticAMD" else 40)
    config |= sum(terms.get(name, 0) << shift for name, shift in SHIFTS.items())
    return config, terms.get("offcore_rsp", 0) | terms.get("frontend", 0)


def from_perf(host, family, folder):
    """perf lists the table of any x86 CPU, for the PMUs that it finds in $SYSFS_PATH."""
    (folder / "devices/system/cpu").mkdir(parents=True)
    for name in ["online", "possible", "present"]:
        (folder / "devices/system/cpu" / name).write_text("0-1\n")
    cores = ["cpu_core", "cpu_atom"] if family.tag == "ADL" else ["cpu"]
    for number, name in enumerate([*cores, "uncore_imc_0", "amd_l3", "amd_df", "amd_umc_0"], 4):
        pmu = folder / "bus/event_source/devices" / name
        (pmu / "format").mkdir(parents=True)
        (pmu / "type").write_text(f"{number}\n")
        if name != "cpu":
            (pmu / ("cpus" if name in cores else "cpumask")).write_text(f"{number % 2}\n")
        (folder / "devices" / name).symlink_to(pmu)
    cpuid = "{}-{}-{:X}-{:X}".format(family.vendor, *family.identity)
    listing = host.run(["perf", "list", "--details", "pmu"], status=0,
                       env={"SYSFS_PATH": folder, "PERF_CPUID": cpuid}).stdout
    table = {}
    for entry in re.split(r"\n(?=  \S)", listing):
        if found := re.search(r"^\s+(\w+)/(event=\S*)/", entry, re.MULTILINE):
            terms = {name: int(value, 0) for name, value in re.findall(r"(\w+)=(\w+)", found[2])}
            table[entry.split()[0], found[1] == "cpu_atom"] = encode(family, terms)
    return table


def linux_entries(family, arch):
    """The events and metrics in `arch`, which is a kernel's tools/perf/pmu-events/arch."""
    def entries(folder):
        lists = [json.loads(path.read_text()) for path in folder.glob("*.json")]
        return [entry for entries in lists if isinstance(entries, list) for entry in entries]

    standard = {entry.get("EventName", entry.get("MetricName", "")).upper(): entry
                for entry in entries(arch / "arm64")}
    return [standard.get(entry.get("ArchStdEvent", "?").upper(), {}) | entry
            for entry in entries(arch / family.linux) if entry.get("Unit") != "cpu_lowpower"]


def from_linux(family, arch):
    table = {}
    for entry in linux_entries(family, arch):
        if "EventName" in entry:
            terms = {term: int(entry.get(field, "0").split(",")[0], 0)
                     for term, field in JSON_FIELDS.items()}
            key = entry["EventName"].lower(), entry.get("Unit") == "cpu_atom"
            table[key] = encode(family, terms)
    return table


def from_measure(measure, machine, names):
    plan = measure("--input", machine, "--explain", "--json", "-g", ",".join(names), status=0).json
    return {(counter["name"].lower(), batch["pmu"] == "cpu_atom"):
            (int(counter["config"], 0), int(counter["config1"], 0))
            for batch in plan["groups"][0]["batches"] for counter in batch["counters"]
            if "config" in counter}


def from_cpu_file(measure, machine):
    listed = measure("--input", machine, "-e", "--json", status=0).json["events"]
    names = {event["name"] for event in listed
             if event["kind"] == "cpu-file" and event["terms"].startswith("event=")}
    return from_measure(measure, machine, sorted(names))
