#!/usr/bin/env python3
"""Rewrites the tables of groups by CPU at the end of a page, from what `measure -a` says.

    common/data/tabulate.py build/measure/measure docs/groups.md
"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any, Iterable

MARK = "<!-- common/data/tabulate.py writes the rest of this page. -->\n"
NOTES = {"vendor": "CPUVendor", "family": "CPUFamilyNumber", "model": "CPUModelNumber",
         "stepping": "CPUStepping", "implementer": "CPUImplementer", "part": "CPUPart",
         "variant": "CPUVariant", "revision": "CPURevision"}
MAKERS = {"Intel": ("Intel",), "AMD": ("AMD",), "Arm": ("Arm", "Ampere", "Fujitsu")}
RARE = {"DDR_HBM", "FLOPS_HP", "HBM"}
OF_SENSORS = {"GPU", "NETWORK", "SYSTEM", "THERMAL"}
NO_SUCH_EVENT = "this CPU has no such event"
Listing = dict[str, Any]


def first_match(cpu_file: str) -> dict[str, str]:
    """hwloc's notes for the first CPU that the file matches; empty if it matches none."""
    line = cpu_file.partition("\nMATCH\n")[2].partition("\n")[0]
    return {NOTES[key]: value if key == "vendor" else str(int(value, 0))
            for key, value in re.findall(r"(\w+)=(\w+)", line) if key in NOTES}


def saved_machine(notes: dict[str, str], hybrid: bool) -> str:
    """Two cores with one thread each, in hwloc's XML."""
    def element(kind: str, cpus: int, index: int, inside: str = "", more: str = "") -> str:
        return (f'<object type="{kind}" os_index="{index}" cpuset="{cpus:#x}" nodeset="0x1"'
                f' complete_cpuset="{cpus:#x}" complete_nodeset="0x1"{more}>{inside}</object>')

    def info(name: str, value: str) -> str:
        return f'<info name="{name}" value="{value}"/>'

    infos = info("Architecture", "x86_64" if "CPUVendor" in notes else "aarch64")
    infos += "".join(info(name, value) for name, value in notes.items())
    cores = "".join(element("Core", 1 << n, n, element("PU", 1 << n, n)) for n in range(2))
    cache = element("L3Cache", 3, 0, cores, ' depth="3" cache_type="0"')
    package = element("Package", 3, 0, element("NUMANode", 3, 0) + cache)
    machine = element("Machine", 3, 0, infos + package)
    kinds = "".join(f'<cpukind cpuset="{1 << n:#x}">{info("CoreType", name)}</cpukind>'
                    for n, name in enumerate(["IntelCore", "IntelAtom"]) if hybrid)
    return f'<?xml version="1.0"?>\n<topology version="2.0">{machine}{kinds}</topology>\n'


def is_hybrid(name: str, texts: dict[str, str]) -> bool:
    bases = " ".join(re.findall(r"(?m)^EXTENDS (.*)", texts[name])).split()
    return "\natom " in texts[name] or any(is_hybrid(base, texts) for base in bases)


def listings(measure: str) -> list[Listing]:
    texts = {path.stem: path.read_text() for path in (Path(__file__).parent / "cpus").glob("*.txt")}
    found = []
    with tempfile.TemporaryDirectory() as home:
        machine = Path(home) / "machine.xml"
        for name in [name for name, text in texts.items() if first_match(text)]:
            machine.write_text(saved_machine(first_match(texts[name]), is_hybrid(name, texts)))
            # With an empty home, the user's own files stay out of it.
            command = ["env", "-u", "COREWISE_PATH", "-u", "XDG_CONFIG_HOME", f"HOME={home}",
                       measure, "--input", str(machine), "-a", "--json"]
            found.append(json.loads(subprocess.check_output(command)))
    return sorted(found, key=lambda listing: str(listing["cpu"]["identity"]))


def table(rows: Iterable[list[str]]) -> str:
    head, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])


def groups_in(listing: Listing, state: str) -> dict[str, str]:
    """The reason of each group that is in this state."""
    return {group["name"]: group["reason"]
            for group in listing["groups"]
            if group["state"] == state and group["name"] not in OF_SENSORS}


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def cell(listing: Listing, state: str, said: set[str], reasons: list[str]) -> str:
    """The CPU's groups in that state, with the number of a reason after those that share it."""
    names: dict[str, list[str]] = {}
    for name, reason in groups_in(listing, state).items():
        if name not in said:
            names.setdefault(reason, []).append(name)
    plain = names.pop(NO_SUCH_EVENT, [])
    reasons += [reason for reason in names if reason not in reasons]
    return "; ".join([*(f"{quoted(names[reason])}<sup>{reasons.index(reason) + 1}</sup>"
                        for reason in names), *filter(None, [quoted(plain)])])


def section(maker: str, cpus: list[Listing], reasons: list[str]) -> str:
    """What none of a maker's CPUs has is said once, and what few have is said of those."""
    absent = set.intersection(*(set(groups_in(listing, "no")) for listing in cpus)) - RARE
    rows = [[listing["cpu"]["name"].removeprefix(f"{maker} "), listing["cpu"]["checked"],
             quoted(sorted(RARE & set(groups_in(listing, "yes")))),
             *(cell(listing, state, absent | RARE, reasons) for state in ["no", "partly"])]
            for listing in cpus]
    lacking = textwrap.fill(f"None of these has {quoted(sorted(absent))}.", 100) + "\n\n"
    return (f"### {maker}\n\n{lacking if absent else ''}" +
            table([["CPU", "Checked with", "Also has", "Lacks", "Has in part"], *rows]))


def tables(cpus: list[Listing]) -> str:
    reasons: list[str] = []
    parts = [section(maker, [cpu for cpu in cpus if cpu["cpu"]["name"].startswith(starts)], reasons)
             for maker, starts in MAKERS.items()]
    parts.append("".join(textwrap.fill(f"{number}. {reason[0].upper()}{reason[1:]}.", 100,
                                       subsequent_indent="    ") + "\n"
                         for number, reason in enumerate(reasons, 1)))
    return "\n".join(parts)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    page = Path(sys.argv[2])
    prose = page.read_text().partition(MARK)[0]
    page.write_text(f"{prose}{MARK}\n{tables(listings(sys.argv[1]))}")


if __name__ == "__main__":
    main()
