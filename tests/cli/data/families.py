"""One CPU of each family, as the vendors identify it, and its names in others' event tables."""

from dataclasses import dataclass

import lab


@dataclass(frozen=True)
class Family:
    title: str
    identity: tuple  # (family, model, stepping) on x86, (implementer, part) on Arm
    counters: int  # general ones for each thread, with SMT on
    linux: str  # the folder under tools/perf/pmu-events/arch
    tag: str = None  # a short name, by which tests choose it

    @property
    def vendor(self):
        return {"Intel": "GenuineIntel", "AMD": "AuthenticAMD"}.get(self.title.split()[0])

    def __str__(self):
        return self.linux.split("/")[-1]

    def saved(self, folder, like=lab.MACHINES / "small-split-siblings.xml"):
        """The path of a saved machine with this CPU, as lstopo would write it: without PMUs."""
        if self.vendor:
            notes = {"Architecture": "x86_64", "CPUVendor": self.vendor}
            notes.update(zip(["CPUFamilyNumber", "CPUModelNumber", "CPUStepping"], self.identity))
        else:
            notes = {"Architecture": "aarch64"}
            notes.update(zip(["CPUImplementer", "CPUPart"], map(hex, self.identity)))
        infos = "".join(f'<info name="{name}" value="{value}"/>' for name, value in notes.items())
        path = folder / "machine.xml"
        path.write_text(like.read_text().replace("<info ", f"{infos}<info ", 1))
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
    Family("Intel Alder and Raptor Lake", (6, 0x97, 2), 8, "x86/alderlake", "ADL"),
    Family("AMD Zen 2", (0x17, 0x31, 0), 6, "x86/amdzen2", "ZEN2"),
    Family("AMD Zen 3", (0x19, 0x01, 1), 6, "x86/amdzen3", "ZEN3"),
    Family("AMD Zen 4", (0x19, 0x11, 1), 6, "x86/amdzen4", "ZEN4"),
    Family("AMD Zen 5", (0x1a, 0x02, 1), 6, "x86/amdzen5", "ZEN5"),
    Family("Arm Neoverse N1", (0x41, 0xd0c), 6, "arm64/arm/neoverse-n1", "N1"),
    Family("Arm Neoverse V1", (0x41, 0xd40), 6, "arm64/arm/neoverse-v1", "V1"),
    Family("Arm Neoverse V2, NVIDIA Grace", (0x41, 0xd4f), 6, "arm64/arm/neoverse-n2-v2", "V2"),
    Family("Fujitsu A64FX", (0x46, 0x001), 8, "arm64/fujitsu/a64fx", "A64FX"),
]
