"""A node of two sockets whose sensors are files that a test writes, as the kernel lays them out."""

import os
from pathlib import Path

from lab.system import StandIn

CPU_FOLDER = "/sys/devices/system/cpu"
PCI_FOLDER = "/sys/bus/pci/devices"


def mask(cpu: int) -> str:
    return ",".join([f"{1 << cpu % 32:08x}", *["00000000"] * (cpu // 32)])


class SensorNode(StandIn):
    """Its sockets have one CPU each, and the kernel's ids 0 and 3. It starts without any sensor."""

    def __init__(self, host, cpus, model="icelake", without=("power*",), errors=()):
        super().__init__(host, host.standin(model, without=without, errors=errors).files)
        self.cpus = cpus
        for owners in self.devices.glob("power/cpumask"):
            owners.write_text(f"{cpus[0]},{cpus[1]}\n")
        self.files.cover("/sys/class", PCI_FOLDER, CPU_FOLDER)
        self.variables = {}
        self.write(CPU_FOLDER, dict.fromkeys(["online", "present", "possible"],
                                             ",".join(map(str, cpus))))
        for cpu, package in zip(cpus, [0, 3]):
            self.write(f"{CPU_FOLDER}/cpu{cpu}/topology", {
                "physical_package_id": package, "core_id": 4, "die_id": 0,
                **dict.fromkeys(["core_siblings", "thread_siblings", "package_cpus", "core_cpus",
                                 "die_cpus"], mask(cpu))})

    def environment(self, changes=None):
        return super().environment(self.variables | (changes or {}))

    def path(self, path: str) -> Path:
        return self.files.tree / path.lstrip("/")

    def write(self, folder, files) -> Path:
        for name, text in files.items():
            (self.path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path(folder) / name).write_text(f"{text}\n")
        return self.path(folder)

    def zone(self, zone, name, microjoules=0, most=262143328850) -> Path:
        return self.write(f"/sys/class/powercap/{zone}", {
            "name": name, "energy_uj": microjoules, "max_energy_range_uj": most}) / "energy_uj"

    def chip(self, driver, device, files) -> Path:
        """A hwmon driver's folder. Files may lie in `device/`."""
        folder = f"/sys/class/hwmon/hwmon{len(list(self.path('/sys/class/hwmon').iterdir()))}"
        self.path(f"/devices/{device}").mkdir(parents=True)
        self.write(folder, {"name": driver})
        os.symlink(self.path(f"/devices/{device}"), self.path(folder) / "device")
        return self.write(folder, files)

    def pci_device(self, address, vendor, device, kind=0x030200, files=()) -> Path:
        return self.write(f"{PCI_FOLDER}/{address}", {
            "class": f"{kind:#08x}", "vendor": f"{vendor:#06x}", "device": f"{device:#06x}",
            "local_cpus": mask(self.cpus[0]), **dict(files)})

    def nvidia_gpu(self, address, **values) -> Path:
        """tests/programs/sensors/nvml.c explains the values. None leaves one out."""
        if not self.variables:
            folder = self.write("/nvml", {"start": "ok"})
            (folder / "libnvidia-ml.so.1").symlink_to(self.program("sensors/nvml.so"))
            self.variables = {"LD_LIBRARY_PATH": folder, "NVML_STANDIN": folder}
        self.pci_device(address, 0x10de, 0x2330)
        values = {"name": "H100", "percent": 0, "bytes": 0, "millijoules": 0, "milliwatts": 0,
                  "celsius": 30, "megahertz": 345} | values
        return self.write(f"/nvml/{address}",
                          {name: value for name, value in values.items() if value is not None})

    def telling(self, *steps) -> list:
        """A command that gives each (file, text) in turn, and waits until measure has read it."""
        return [self.program("sensors/tell"), *(word for step in steps for word in step)]

    @staticmethod
    def setting(changes) -> list:
        """A command that writes the files and outlasts the steps of their sensors."""
        seconds = 0.16 if any(path.name == "millijoules" for path in changes) else 0.06
        return ["sh", "-c", "".join(f"echo '{text}' >'{path}.next'; mv '{path}.next' '{path}'; "
                                    for path, text in changes.items()) + f"sleep {seconds}"]
