"""One CPU of each family, as the vendors identify it, and its names in others' event tables."""

import re
from dataclasses import dataclass

import lab


@dataclass(frozen=True)
class Family:
    title: str
    identity: tuple  # (family, model, stepping) on x86, (implementer, part[, revision]) on Arm
    counters: int  # general ones for each thread, with SMT on
    linux: str  # the folder under tools/perf/pmu-events/arch
    tag: str = None  # a short name, by which tests choose it
    name: str = None  # in place of the folder's, where two families share that
    hybrid: bool = False

    @property
    def vendor(self):
        return {"Intel": "GenuineIntel", "AMD": "AuthenticAMD"}.get(self.title.split()[0])

    def __str__(self):
        return self.name or self.linux.split("/")[-1]

    def saved(self, folder, like=None):
        """The path of a saved machine with this CPU, as lstopo would write it: without PMUs."""
        if self.vendor:
            notes = {"Architecture": "x86_64", "CPUVendor": self.vendor}
            notes.update(zip(["CPUFamilyNumber", "CPUModelNumber", "CPUStepping"], self.identity))
        else:
            notes = {"Architecture": "aarch64"}
            notes.update(zip(["CPUImplementer", "CPUPart", "CPURevision"], map(hex, self.identity)))
        infos = "".join(f'<info name="{name}" value="{value}"/>' for name, value in notes.items())
        path = folder / "machine.xml"
        like = like or lab.MACHINES / ("hybrid-4p8e.xml" if self.hybrid else
                                       "small-split-siblings.xml")
        text = re.sub(r' *<info name="(CorewiseFile:|CPU).*\n', "", like.read_text())
        path.write_text(text.replace("<info ", f"{infos}<info ", 1))
        return path


FAMILIES = [
    Family("Intel Haswell-EP", (6, 0x3f, 2), 4, "x86/haswellx", "HSX"),
    Family("Intel Broadwell-EP", (6, 0x4f, 1), 4, "x86/broadwellx", "BDX"),
    Family("Intel Skylake to Comet Lake", (6, 0x9e, 9), 4, "x86/skylake", "SKL"),
    Family("Intel Skylake-SP", (6, 0x55, 4), 4, "x86/skylakex", "SKX"),
    Family("Intel Cascade Lake", (6, 0x55, 7), 4, "x86/cascadelakex", "CLX"),
    Family("Intel Ice Lake-SP", (6, 0x6a, 6), 8, "x86/icelakex", "ICX"),
    Family("Intel Sapphire Rapids", (6, 0x8f, 8), 8, "x86/sapphirerapids", "SPR"),
    Family("Intel Emerald Rapids", (6, 0xcf, 2), 8, "x86/emeraldrapids", "EMR"),
    Family("Intel Granite Rapids", (6, 0xad, 1), 8, "x86/graniterapids", "GNR"),
    Family("Intel Sierra Forest", (6, 0xaf, 3), 8, "x86/sierraforest"),
    Family("Intel Grand Ridge", (6, 0xb6, 4), 8, "x86/grandridge"),
    Family("Intel Ice Lake", (6, 0x7e, 5), 8, "x86/icelake"),
    Family("Intel Tiger Lake", (6, 0x8c, 1), 8, "x86/tigerlake"),
    Family("Intel Rocket Lake", (6, 0xa7, 1), 8, "x86/rocketlake"),
    Family("Intel Alder and Raptor Lake", (6, 0x97, 2), 8, "x86/alderlake", "ADL", hybrid=True),
    Family("Intel Alder Lake-N", (6, 0xbe, 0), 6, "x86/alderlaken"),
    Family("Intel Meteor Lake", (6, 0xaa, 4), 8, "x86/meteorlake", hybrid=True),
    Family("Intel Lunar Lake", (6, 0xbd, 1), 10, "x86/lunarlake", hybrid=True),
    Family("Intel Arrow Lake", (6, 0xc6, 2), 10, "x86/arrowlake", hybrid=True),
    Family("AMD Zen 1", (0x17, 0x01, 2), 6, "x86/amdzen1"),
    Family("AMD Zen 2", (0x17, 0x31, 0), 6, "x86/amdzen2", "ZEN2"),
    Family("AMD Zen 3", (0x19, 0x01, 1), 6, "x86/amdzen3", "ZEN3"),
    Family("AMD Zen 4", (0x19, 0x11, 1), 6, "x86/amdzen4", "ZEN4"),
    Family("AMD Zen 5", (0x1a, 0x02, 1), 6, "x86/amdzen5", "ZEN5"),
    Family("Arm Neoverse N1", (0x41, 0xd0c), 6, "arm64/arm/neoverse-n1", "N1"),
    Family("Arm Neoverse V1", (0x41, 0xd40), 6, "arm64/arm/neoverse-v1", "V1"),
    Family("Arm Neoverse V2, NVIDIA Grace", (0x41, 0xd4f), 6, "arm64/arm/neoverse-n2-v2", "V2"),
    Family("Arm Neoverse N2", (0x41, 0xd49, 3), 6, "arm64/arm/neoverse-n2-v2", name="n2"),
    Family("Arm Neoverse N2 before r0p3", (0x41, 0xd49, 0), 6, "arm64/arm/neoverse-n2-v2",
           name="n2-r0p0"),
    Family("Arm Neoverse N3", (0x41, 0xd8e), 6, "arm64/arm/neoverse-n3"),
    Family("Arm Neoverse V3", (0x41, 0xd84), 6, "arm64/arm/neoverse-v3"),
    Family("AmpereOne", (0xc0, 0xac3), 6, "arm64/ampere/ampereone"),
    Family("AmpereOneX", (0xc0, 0xac4), 6, "arm64/ampere/ampereonex"),
    Family("Fujitsu A64FX", (0x46, 0x001), 8, "arm64/fujitsu/a64fx", "A64FX"),
]
