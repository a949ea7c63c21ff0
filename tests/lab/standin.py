"""A stand-in PMU: the unchanged tools see another CPU, on which chosen events count page faults."""

import json
import re
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import pytest

from lab.models import ALL_CPUS, EVERY_BIT, models, more_models

RAW_TYPE, FIRST_DYNAMIC_TYPE = 4, 20


def write_files(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(f"{text}\n")


def listed(cpus):
    return ",".join(map(str, cpus))


def matching(table, pmu):
    return [value for pattern, value in table.items() if fnmatch(pmu.name, pattern)]


class Files:
    """What tests/programs/lab/enter.c mounts and standin.c reads.

    faults   {PMU pattern: [config, ...]}: the events that count page faults; others count nothing.
             A generic event goes by its raw code, such as 0xc0 for instructions.
    errors   {PMU pattern: errno}: PMUs that refuse every event.
    without  patterns of PMUs that the kernel lacks.
    owners   the CPUs in `cpumask`; a socket with none of them has its first. A shared unit counts
             the faults of that CPU alone, and a kind of core those of its first CPU if given none.
    virtual  plays a virtual machine whose host filters out all events but those in `faults`.
             Otherwise it plays bare metal, whatever this host is, where a count of 0 is believed.
    turn_on  a CPU. A task's events wait for a counter while it runs on any other.
    """

    def __init__(self, workspace, cpuinfo, model, faults=(), errors=(), without=(), owners=(),
                 virtual=False, turn_on=-1) -> None:
        if "vendor_id" not in cpuinfo:
            pytest.skip("the stand-in PMU needs an x86 machine")
        self.folder = Path(tempfile.mkdtemp(prefix="standin-", dir=workspace))
        self.folder.chmod(0o755)
        self.faults, self.errors = dict(faults), dict(errors)
        self.turn_on = turn_on
        self.find_sockets(cpuinfo)
        self.owners = [next((cpu for cpu in owners if cpu in cpus), cpus[0])
                       for cpus in self.sockets]
        chosen = (models(len(self.sockets)) | more_models())[model]
        self.write_cpuinfo(cpuinfo, chosen, virtual)
        self.write_pmus([pmu for pmu in chosen.pmus
                         if not any(fnmatch(pmu.name, pattern) for pattern in without)])
        (self.folder / "nmi_watchdog").write_text("0\n")
        self.tree = self.folder / "tree"
        self.cover("/sys/class/hwmon", "/sys/class/powercap")
        self.log = self.folder / "opens"
        self.log.touch()
        self.log.chmod(0o666)

    def cover(self, *paths):
        """Hides these behind what is at the same path under `tree`: at first, an empty folder."""
        for path in paths:
            if not (self.tree / path[1:]).exists():
                (self.tree / path[1:]).mkdir(parents=True)
        with open(self.folder / "covers", "a") as covers:
            covers.writelines(f"{path}\n" for path in paths)

    def find_sockets(self, cpuinfo):
        sockets = {}
        for cpu, socket in re.findall(r"^processor\s*: (\d+).*?^physical id\s*: (\d+)", cpuinfo,
                                      re.MULTILINE | re.DOTALL):
            sockets.setdefault(int(socket), []).append(int(cpu))
        self.sockets = [cpus for _, cpus in sorted(sockets.items())]

    def write_cpuinfo(self, text, model, virtual):
        fields = {"vendor_id": model.vendor, "cpu family": model.family, "model": model.model,
                  "stepping": model.stepping, "model name": model.name}
        for name, value in fields.items():
            text = re.sub(rf"(?m)^({name}\t+: ).*", rf"\g<1>{value}", text)
        if model.arm:
            lines = "".join(f"{name}\t: {value}\n" for name, value in model.arm.items())
            text = re.sub(r"(?m)^processor\t.*\n", rf"\g<0>{lines}", text)
        text = text.replace(" hypervisor", "")
        if virtual:
            text = re.sub(r"(?m)^flags\t.*", r"\g<0> hypervisor", text)
        (self.folder / "cpuinfo").write_text(text)

    def write_pmus(self, pmus):
        devices = self.folder / "devices"
        devices.mkdir()
        write_files(devices / "software", {"type": 1, "perf_event_mux_interval_ms": 4})
        rules = []
        for index, pmu in enumerate(pmus):
            number = RAW_TYPE if pmu.name in ("cpu", "cpu_core") else FIRST_DYNAMIC_TYPE + index
            counted_on = self.counting_cpus(pmu)
            # A new libpfm4 takes a folder without the second file for no PMU.
            files = {"type": number, "perf_event_mux_interval_ms": 4}
            if pmu.shared:
                files["cpumask"] = listed(sorted(set(counted_on.values())))
            elif pmu.half is not None:
                files["cpus"] = listed(cpu for cpu in counted_on if cpu >= 0)
            write_files(devices / pmu.name, files)
            write_files(devices / pmu.name / "format", pmu.formats)
            if pmu.events:
                write_files(devices / pmu.name / "events", pmu.events)
            if pmu.caps:
                write_files(devices / pmu.name / "caps", pmu.caps)
            rules += self.rules(pmu, number, counted_on)
        (self.folder / "rules").write_text("".join(f"{rule}\n" for rule in rules))

    def counting_cpus(self, pmu):
        """For each `cpu` argument that the PMU accepts, where the event is really opened."""
        if pmu.shared:
            return {cpu: self.owners[socket if pmu.socket is None else pmu.socket]
                    for socket, cpus in enumerate(self.sockets) for cpu in cpus}
        cpus = sorted(cpu for cpus in self.sockets for cpu in cpus)
        if pmu.half in (None, ALL_CPUS):
            return {-1: self.turn_on} | {cpu: cpu for cpu in cpus}
        middle = len(cpus) // 2
        cpus = cpus[middle:] if pmu.half else cpus[:middle]
        return {-1: cpus[0]} | {cpu: cpu for cpu in cpus}

    def rules(self, pmu, number, counted_on):
        faults = [("faults", EVERY_BIT, code) for codes in matching(self.faults, pmu)
                  for code in codes]
        rules = [("pmu", pmu.counters, int(pmu.shared)), *pmu.traits, *faults,
                 *(("error", error, 0) for error in matching(self.errors, pmu)),
                 *(("generic", *pair) for pair in pmu.generic.items()),
                 *(("cpu", asked & EVERY_BIT, used & EVERY_BIT)
                   for asked, used in counted_on.items())]
        return [f"{pmu.name} {number} {kind} {key:x} {value:x}" for kind, key, value in rules]

    def opens(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]
