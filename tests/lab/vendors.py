"""Saved machines with all the PMUs of a CPU's table, and that table as Python reads it.

The PMUs' formats are those of Linux 6.12's drivers. None of this shares code with the product.
"""

import json
import re
from dataclasses import dataclass

import lab

DEVICES = "/sys/bus/event_source/devices"
FLAGS = "edge=18 inv=23"
UNIT = f"event=0-7 umask=8-15 thresh=24-31 {FLAGS}"
WIDE = f"{UNIT} umask=8-15,32-55"
CORE = (f"event=0-7 umask=8-15 any=21 cmask=24-31 {FLAGS} offcore_rsp=1:0-63 ldlat=1:0-15"
        " frontend=1:0-23")
SMALL = f"event=0-7 umask=8-15 cmask=24-28 {FLAGS}"
IIO = f"{UNIT} thresh=24-35 ch_mask=36-47 fc_mask=48-50"
ZEN = {"cpu": f"event=0-7,32-35 umask=8-15 cmask=24-31 {FLAGS}",
       "amd_l3": "event=0-7 umask=8-15 enallslices=46 enallcores=47 sliceid=48-50 threadmask=56-57",
       "amd_df": "event=0-7,32-35,59-60 umask=8-15"}


def units(names, formats):
    return {f"uncore_{name}_0": formats for name in names.split()}


PMUS = {
    "haswell": {"cpu": CORE, **units("ha imc irp r2pcie r3qpi sbox ubox", UNIT),
                **units("qpi", f"{UNIT} event=0-7,21"),
                **units("pcu", f"event=0-7 occ_sel=14-15 thresh=24-28 {FLAGS}"),
                **units("cbox", f"{UNIT} filter_tid=1:0-5 filter_state=1:17-23"
                        " filter_opc=1:52-60 filter_nc=1:62")},
    "skylake": {"cpu": CORE, **units("cha imc irp m2m m3upi pcu ubox", UNIT),
                **units("upi", f"{UNIT} umask=8-15,32-43,45-55"),
                **units("iio", f"{UNIT} thresh=24-35 ch_mask=36-43 fc_mask=44-46")},
    "icelake": {"cpu": CORE, **units("iio", IIO), **units("cha", f"{UNIT} umask=8-15,32-57"),
                **units("imc irp m2pcie m3upi pcu ubox iio_free_running imc_free_running", UNIT),
                **units("m2m", f"{UNIT} umask=8-15,32-39"), **units("upi", WIDE)},
    "sapphire": {"cpu": CORE, **units("iio", IIO), **units("cha", f"{UNIT} umask=8-15,32-63"),
                 **units("imc irp m2pcie m2m m2hbm hbm m3upi upi mdf pcu ubox cxlcm cxldp b2cmi"
                         " b2cxl b2hot b2upi iio_free_running", WIDE)},
    "client": {"cpu": CORE, **units("cbox arb hac_arb hac_cbox clock cncu santa", SMALL),
               **units("imc imc_free_running", "event=0-7 umask=8-15"),
               "uncore_imc_free_running_1": "event=0-7 umask=8-15"},
    "zen": ZEN,
    "zen4": {**ZEN, "amd_df": "event=0-7,32-37 umask=8-15,24-27",
             "amd_umc_0": "event=0-7 rdwrmask=8-9"},
    "arm": {"armv8_pmuv3_0": "event=0-15"},
}
PMUS["hybrid"] = {**{name: formats for name, formats in PMUS["client"].items() if name != "cpu"},
                  "cpu_core": f"{CORE} umask=8-15,40-47", "cpu_atom": CORE}
PMUS["arrow"] = {**PMUS["hybrid"], "cpu_lowpower": CORE}
KINDS = {"cpu_core": "0-7", "cpu_atom": "8-11", "cpu_lowpower": "12-15", "armv8_pmuv3_0": "0-15"}
PMU_OF_UNIT = {"l3pmc": "amd_l3", "dfpmc": "amd_df", "umcpmc": "amd_umc_0", "mchbm": "uncore_hbm_0",
               "hac_cbo": "uncore_hac_cbox_0"}
# What the kernel names in sysfs, and the vendors' metrics use.
NAMED = {
    "cpu": {"slots": "event=0,umask=4", "cycles-t": "event=0x3c", "cycles-ct": "event=0x3c",
            "tx-start": "event=0xc9,umask=1",
            **{f"topdown-{name}": f"event=0,umask={0x80 + number}" for number, name in enumerate(
                "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound"
                .split())}},
    "msr": {"tsc": "event=0", "aperf": "event=1", "smi": "event=4"},
    "cstate_core": {f"c{n}-residency": f"event={n}" for n in (1, 3, 6, 7)},
    "cstate_pkg": {f"c{n}-residency": f"event={n}" for n in (2, 3, 6, 7, 8, 9, 10)},
    "power": {"energy-pkg": "event=2", "energy-ram": "event=3"},
}


@dataclass(frozen=True)
class Cpu:
    table: str  # its folder in Linux
    identity: tuple  # (family, model, stepping) on x86, (implementer, part) on Arm
    pmus: str

    def __str__(self):
        return self.table.split("/")[-1]

    def formats(self, pmu):
        """Each term's config word and bits."""
        terms = dict(term.split("=") for term in PMUS[self.pmus][pmu].split())
        return {term: (1, bits[2:]) if ":" in bits else (0, bits) for term, bits in terms.items()}

    def files(self):
        files = {"software/type": 1}
        has_top_down = self.pmus in ("sapphire", "icelake", "hybrid", "arrow", "client")
        for number, pmu in enumerate(PMUS[self.pmus], 10):
            files[f"{pmu}/type"] = number
            files.update({f"{pmu}/format/{term}": f"config{word or ''}:{bits}"
                          for term, (word, bits) in self.formats(pmu).items()})
            if pmu in KINDS:
                files[f"{pmu}/cpus"] = "8-15" if (pmu, self.pmus) == ("cpu_atom", "hybrid") \
                    else KINDS[pmu]
            elif pmu != "cpu":
                files[f"{pmu}/cpumask"] = 0
            if self.pmus == "arm":
                files[f"{pmu}/caps/slots"] = "0x8"
            if has_top_down and pmu in ("cpu", "cpu_core"):
                files.update({f"{pmu}/events/{name}": text for name, text in NAMED["cpu"].items()})
        for number, pmu in enumerate(list(NAMED)[1:] if self.identity[0] == 6 else [], 100):
            files.update({f"{pmu}/type": number, f"{pmu}/format/event": "config:0-63"})
            files.update({f"{pmu}/events/{name}": text for name, text in NAMED[pmu].items()})
            if pmu != "msr":
                files[f"{pmu}/cpumask"] = 0
        return files

    def saved(self, folder):
        if self.pmus == "arm":
            notes = {"Architecture": "aarch64",
                     **dict(zip(["CPUImplementer", "CPUPart"], map(hex, self.identity)))}
        else:
            notes = {"Architecture": "x86_64",
                     "CPUVendor": "GenuineIntel" if self.identity[0] == 6 else "AuthenticAMD",
                     **dict(zip(["CPUFamilyNumber", "CPUModelNumber", "CPUStepping"],
                                self.identity))}
        notes.update({f"CorewiseFile:{DEVICES}/{path}": text
                      for path, text in self.files().items()})
        xml = re.sub(r' *<info name="(CorewiseFile:|CPU|Architecture).*\n', "",
                     (lab.MACHINES / "hybrid-4p8e.xml").read_text())
        infos = "".join(f'<info name="{name}" value="{text}"/>\n' for name, text in notes.items())
        path = folder / f"{self}.xml"
        path.write_text(re.sub(r'<object type="Machine".*\n', lambda line: line[0] + infos, xml))
        return path

    def pmu_of(self, entry):
        unit = entry.get("Unit", "").lower()
        choices = [unit, PMU_OF_UNIT.get(unit), f"uncore_{unit}_0", f"uncore_{unit}"]
        return next((pmu for pmu in PMUS[self.pmus] if not unit or pmu in choices), None)

    def code_of(self, entry):
        """config and config1. None if the kernel has no PMU or term for it."""
        def number(key):
            return int(entry.get(key, "0").split(",")[0], 0)

        pmu = self.pmu_of(entry)
        if not pmu:
            return None
        fields = {"event": "EventCode", "umask": "UMask", "edge": "EdgeDetect", "inv": "Invert",
                  "any": "AnyThread", "cmask": "CounterMask", "ch_mask": "PortMask",
                  "fc_mask": "FCMask", "rdwrmask": "RdWrMask", "enallcores": "EnAllCores",
                  "enallslices": "EnAllSlices", "sliceid": "SliceId", "threadmask": "ThreadMask"}
        terms = {term: number(key) for term, key in fields.items()}
        for term in filter(None, entry.get("Filter", "").split(",")):
            terms[term.split("=")[0]] = int(term.split("=")[1], 0)
        config = [0, number("MSRValue")]
        # Skylake-SP's filters are for the upper half, which only some releases say.
        whole = terms.pop("config1", 0)
        config[1] |= whole if whole >> 32 else whole << 32
        if entry.get("Unit") == "IIO":  # Its upper bits can only repeat the two other masks.
            config[0], terms["umask"] = terms["umask"] >> 8 << 32, terms["umask"] & 0xff
        formats = self.formats(pmu)
        if "cmask" not in formats:
            terms["thresh"] = terms.pop("cmask")
        for term, value in terms.items():
            word, ranges = formats.get(term, (0, ""))
            for span in filter(None, ranges.split(",")):
                first, last = int(span.split("-")[0]), int(span.split("-")[-1])
                config[word] |= value % 2**(last - first + 1) << first
                value >>= last - first + 1
            if value:
                return None
        is_fixed = self.identity[0] == 6 and "cpu" in pmu and not terms["event"]
        if is_fixed and "PREC_DIST" not in entry["EventName"]:
            architectural = {0x100: 0xc0, 0x200: 0x3c, 0x500: 0x73, 0x600: 0x19c, 0x700: 0x2c2}
            low = config[0] & 0xffff
            config[0] ^= low ^ architectural.get(low, low)
        return tuple(config)

    def events(self, arch):
        """The entries in a kernel's tools/perf/pmu-events/arch, by name in lower case and PMU."""
        def entries(folder):
            lists = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
            return [entry for entries in lists if isinstance(entries, list) for entry in entries]

        standard = {entry.get("EventName", "").lower(): entry for entry in entries(arch / "arm64")}
        merged = [{**standard.get(entry.get("ArchStdEvent", "?").lower(), {}), **entry}
                  for entry in entries(arch / self.table)]
        return {(entry["EventName"].lower(), self.pmu_of(entry)): entry
                for entry in merged if "EventName" in entry}


CPUS = [
    *(Cpu(f"x86/{table}", (6, model, stepping), pmus) for table, model, stepping, pmus in [
        ("haswellx", 0x3f, 2, "haswell"), ("broadwellx", 0x4f, 1, "haswell"),
        ("skylakex", 0x55, 4, "skylake"), ("cascadelakex", 0x55, 7, "skylake"),
        ("icelakex", 0x6a, 6, "icelake"), ("sapphirerapids", 0x8f, 8, "sapphire"),
        ("emeraldrapids", 0xcf, 2, "sapphire"), ("graniterapids", 0xad, 1, "sapphire"),
        ("sierraforest", 0xaf, 3, "sapphire"), ("grandridge", 0xb6, 4, "sapphire"),
        ("skylake", 0x9e, 9, "client"), ("icelake", 0x7e, 5, "client"),
        ("tigerlake", 0x8c, 1, "client"), ("rocketlake", 0xa7, 1, "client"),
        ("alderlaken", 0xbe, 0, "client"), ("alderlake", 0x97, 2, "hybrid"),
        ("meteorlake", 0xaa, 4, "hybrid"), ("lunarlake", 0xbd, 1, "hybrid"),
        ("arrowlake", 0xc5, 2, "arrow")]),
    Cpu("x86/amdzen1", (0x17, 0x01, 2), "zen"), Cpu("x86/amdzen2", (0x17, 0x31, 0), "zen"),
    Cpu("x86/amdzen3", (0x19, 0x01, 1), "zen"), Cpu("x86/amdzen4", (0x19, 0x11, 1), "zen4"),
    Cpu("x86/amdzen5", (0x1a, 0x02, 1), "zen4"),
    *(Cpu(f"arm64/{table}", identity, "arm") for table, identity in [
        ("arm/neoverse-n1", (0x41, 0xd0c)), ("arm/neoverse-v1", (0x41, 0xd40)),
        ("arm/neoverse-n2-v2", (0x41, 0xd4f)), ("arm/neoverse-n3", (0x41, 0xd8e)),
        ("arm/neoverse-v3", (0x41, 0xd83)), ("fujitsu/a64fx", (0x46, 0x001)),
        ("ampere/ampereone", (0xc0, 0xac3)), ("ampere/ampereonex", (0xc0, 0xac4))]),
]


def cpu_named(name):
    return next(cpu for cpu in CPUS if str(cpu) == name)
