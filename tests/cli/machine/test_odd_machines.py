"""Saved machines as firmware, cpusets and other versions of hwloc leave them at real sites."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
GIB = 1 << 30


def part(kind, number, cpus, nodes, *children, more=""):
    index = "" if number is None else f'os_index="{number}"'
    return (f'<object type="{kind}" {index} cpuset="{cpus:#x}" complete_cpuset="{cpus:#x}" '
            f'nodeset="{nodes:#x}" complete_nodeset="{nodes:#x}" {more}>{"".join(children)}'
            "</object>")


def core(cpu, nodes):
    return part("Core", cpu, 1 << cpu, nodes, part("PU", cpu, 1 << cpu, nodes))


def memory(number, cpus, *notes, size=8 * GIB, more=""):
    return part("NUMANode", number, cpus, 1 << number, *notes, more=f'local_memory="{size}" {more}')


def note(name, value):
    return f'<info name="{name}" value="{value}"/>'


def pci(bus, kind, ids, *children):
    return (f'<object type="PCIDev" pci_busid="0000:{bus:02x}:00.0" pci_link_speed="0" '
            f'pci_type="{kind} [{ids}] [0000:0000] 00">{"".join(children)}</object>')


def named(name, kind):
    return f'<object type="OSDev" name="{name}" osdev_type="{kind}"/>'


def socket(number, *children):
    """With the CPU and the node of its own number."""
    own = 1 << number
    return part("Package", number, own, own, memory(number, own), core(number, own), *children)


def saved(cpus, nodes, *children, version="2.0", after=""):
    allowed = f'allowed_cpuset="{cpus:#x}" allowed_nodeset="{nodes:#x}"'
    root = part("Machine", 0, cpus, nodes, *children, more=allowed)
    Path("odd.xml").write_text(f'<?xml version="1.0"?>\n<topology version="{version}">\n'
                               f"{root}{after}\n</topology>\n")
    return ["--input", "odd.xml"]


def cpus_of(pin, machine, expression):
    return pin(*machine, "-p", "-c", expression, status=0).stdout.strip()


def test_cpus_without_a_node_join_the_nearest(pin):
    def half_served(number):
        first = 2 * number
        own = 1 << number
        served = part("Group", None, 1 << first, own, memory(number, 1 << first), core(first, own))
        return part("Package", number, 3 << first, own, served, core(first + 1, 0))

    machine = saved(0xf, 3, half_served(0), half_served(1))
    assert cpus_of(pin, machine, "M:scatter") == "0,2,1,3"
    said = " ".join(pin(*machine, "-V", "-p", "-c", "3", "-m", status=0).stderr.split())
    assert "no memory is local to CPU 3, so the nearest is used: M1" in said
    assert "by the kernel's numbers: 1" in said
    assert pin(*machine, "-p", "-c", "2", "-m", status=0).stderr == ""
    assert "numbers: 1" in pin(*machine, "-V", "-p", "-c", "3", "--mem", "dram", status=0).stderr


DAX = note("DAXDevice", "dax0.0")
XEON_MAX, OTHER_XEON = "Intel(R) Xeon(R) CPU Max 9480", "Intel(R) Xeon(R) Gold 6338"


@pytest.mark.parametrize("brand, further, kind", [
    (XEON_MAX, memory(1, 1, DAX), "HBM"),
    (XEON_MAX, memory(1, 1), "HBM"),
    (XEON_MAX, memory(1, 1, DAX, more='subtype="SPM"'), "HBM"),
    (XEON_MAX, memory(1, 1, DAX, size=256 * GIB), "unknown"),
    (OTHER_XEON, memory(1, 1, DAX), "unknown"),
    (OTHER_XEON, memory(1, 1), "unknown"),
], ids=["dax", "bare", "spm", "too large", "other dax", "other bare"])
def test_further_memory_is_not_taken_for_dram(topo, pin, brand, further, kind):
    machine = saved(1, 3, part("Package", 0, 1, 3, note("CPUModel", brand), memory(0, 1), further,
                               core(0, 3)))
    nodes = topo(*machine, "--json", status=0).json["numa_nodes"]
    assert [node["kind"] for node in nodes] == ["DRAM", kind]
    outcome = pin(*machine, "-V", "-p", "-c", "0", "--mem", "hbm")
    said = " ".join(outcome.stderr.split())
    assert ("numbers: 1" if kind == "HBM" else "M1 (kind unknown)") in said
    assert outcome.status == (0 if kind == "HBM" else 125)


def test_other_accelerators_come_after_the_gpus(topo, pin):
    machine = saved(
        3, 3,
        socket(0, pci(1, "0300", "1002:515e"), pci(2, "1200", "8086:0b2b"),
               pci(3, "1200", "1da3:1020")),
        socket(1, pci(0x90, "0302", "10de:20b0"), pci(0x91, "1200", "1002:74a1")))
    assert cpus_of(pin, machine, "G0@G1@G2@G3") == "1,1,0,0"
    devices = topo(*machine, "--io", "--json", status=0).json["devices"]
    assert [device["kind"] for device in devices] == ["gpu", "gpu", "accelerator", "accelerator"]


def test_a_cpu_outside_the_cpuset_of_hwloc_1_is_not_called_offline(topo, pin):
    sets = 'cpuset="0x2" complete_cpuset="{}" online_cpuset="{}" allowed_cpuset="0x2"'.format
    Path("old.xml").write_text(
        f'<topology>\n<object type="Machine" os_index="0" {sets("0x7", "0x3")}>\n'
        f'<object type="PU" os_index="1" {sets("0x2", "0x2")}/>\n</object>\n</topology>\n')
    topo("--input", "old.xml", "-o", "copy.xml", status=0)
    for name in "old.xml", "copy.xml":
        assert "CPU 0 is not allowed" in pin("--input", name, "-p", "-c", 0, status=125).stderr
        assert "CPU 2 is offline;" in pin("--input", name, "-p", "-c", 2, status=125).stderr
        assert topo("--input", name, "--json", status=0).json["machine"]["offline"] == [2]
        assert "Reserved 0 " in topo("--input", name, status=0).stdout


def test_a_file_that_cannot_tell_offline_from_not_allowed_says_so(pin):
    machine = saved(2, 2, socket(1))
    file = Path("odd.xml")
    file.write_text(file.read_text().replace('complete_cpuset="0x2"', 'complete_cpuset="0x3"', 1))
    assert "CPU 0 is offline or not allowed" in pin(*machine, "-p", "-c", 0, status=125).stderr


def test_format_3_loads_whole(topo):
    distances = ('<distances2 type="NUMANode" nbobjs="2" kind="5" indexing="os">'
                 '<indexes length="4">0 1 </indexes>'
                 '<u64values length="12">10 21 21 10 </u64values></distances2>')
    devices = [pci(1, "0108", "144d:a808", named("nvme0n1", 1)),
               pci(2, "0207", "15b3:101b", named("ib0", 16), named("mlx5_0", 48)),
               pci(3, "0302", "10de:20b0", named("card0", 4), named("cuda0", 12))]
    machine = saved(3, 3, socket(0), socket(1, *devices), version="3.0",
                    after=distances + note("Architecture", "ppc64le"))
    document = topo(*machine, "--io", "--json", status=0).json
    assert document["machine"]["architecture"] == "ppc64le"
    assert document["numa_nodes"][1]["distances"] == [21, 10]
    assert {device["name"]: device["kind"] for device in document["devices"]} == {
        "G0": "gpu", "ib0": "network", "mlx5_0": "network", "nvme0n1": "disk"}


def test_a_later_format_is_not_called_damaged(topo):
    assert "has format 4" in topo(*saved(1, 1, socket(0), version="4.0"), status=1).stderr


@pytest.mark.parametrize("lost", [0, 1, 2])
def test_cpus_in_no_package_come_last(pin, lost):
    kept = [cpu for cpu in range(4) if cpu != lost]
    parts = [core(cpu, 1) if cpu == lost else part("Package", kept.index(cpu), 1 << cpu, 1,
                                                   core(cpu, 1)) for cpu in range(4)]
    machine = saved(0xf, 1, memory(0, 0xf), *parts)
    for expression in "S0@S1@S2@S3", "D0@D1@D2@D3", "N":
        assert cpus_of(pin, machine, expression) == ",".join(map(str, [*kept, lost]))


def test_devices_are_drawn_with_their_sockets(topo):
    machine = saved(3, 3, socket(0, pci(1, "0207", "15b3:101b", named("ib0", 2), named("ib1", 2))),
                    socket(1, pci(0x90, "0302", "10de:20b0")),
                    pci(0xa0, "0200", "8086:1521", named("eth0", 2)))
    topo(*machine, "--io", "-o", "node.svg", status=0)
    texts = sorted(ElementTree.parse("node.svg").iter(SVG + "text"), key=lambda t: int(t.get("y")))
    wanted = ["S0 socket, 1 core", "network ib0 ib1", "S1 socket, 1 core",
              "G0 GPU, NVIDIA 10de:20b0", "network eth0: near no single socket"]
    assert [text.text for text in texts if text.text in wanted] == wanted
    drawing = topo(*machine, "--io", "-g", status=0).stdout
    assert drawing.index("ib0 ib1") < drawing.index("S1 socket") < drawing.index("G0 GPU")
    assert "GPU" not in topo(*machine, "-g", status=0).stdout


def test_a_file_that_cannot_hold_a_drawing_gets_a_note(topo):
    assert "-g has no effect on .json" in topo("-g", "-o", "node.json", status=0).stderr
    assert "node.png gets plain text" in topo("-g", "-o", "node.png", status=0).stderr
    assert not topo("-g", "-o", "node.log", status=0).stderr
