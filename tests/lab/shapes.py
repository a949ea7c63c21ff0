"""The machines that guests can be, as QEMU options."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    architecture: str
    options: str
    release: str = ""  # the Debian whose kernel it boots, if not the host's


def node(number, cpus=None, megabytes=512):
    """A NUMA node, which may lack CPUs or memory."""
    option = f" -numa node,nodeid={number}" + (f",cpus={cpus}" if cpus else "")
    if not megabytes:
        return option
    return f" -object memory-backend-ram,id=m{number},size={megabytes}M{option},memdev=m{number}"


def distances(*pairs):
    return "".join(f" -numa dist,src={a},dst={b},val={distance}" for a, b, distance in pairs)


def x86(options, cpu="Skylake-Server"):
    return Shape("amd64", f"-M q35 -cpu {cpu} {options}")


def arm64(options):
    """The emulated PMU counts instructions only with -icount."""
    return Shape("arm64", f"-M virt,gic-version=3 -cpu neoverse-n1,pmu=on -icount 0 {options}")


SHAPES = {
    "x86": x86("-smp 16,sockets=2,cores=4,threads=2 -m 2G"
               + "".join(node(n, f"{4 * n}-{4 * n + 3}") for n in range(4))
               + distances((0, 1, 12), (2, 3, 12), (0, 2, 21), (0, 3, 21), (1, 2, 21), (1, 3, 21)),
               cpu="Icelake-Server,model=106"),
    # Node 1 has CPUs and no memory; node 3 has memory and no CPUs.
    "dies": x86("-smp 8,sockets=2,dies=2,cores=2,threads=1 -m 1536M"
                + node(0, "0-1") + node(1, "2-3", megabytes=0) + node(2, "4-7") + node(3)
                + distances((0, 1, 12), (0, 2, 21), (0, 3, 30), (1, 2, 21), (1, 3, 30),
                            (2, 3, 17))),
    # Instruction counts are exact only with a single CPU.
    "arm64": arm64("-smp 1 -m 1G"),
    "arm64-smp": arm64("-smp 4,sockets=2,cores=2,threads=1 -m 1G"
                       + node(0, "0-1") + node(1, "2-3")),
}
SHAPES["x86-linux-5.10"] = replace(SHAPES["x86"], release="bullseye")
