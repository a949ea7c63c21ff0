#!/usr/bin/env python3
"""Makes the built-in tables of event names and codes from Linux's source.

    ninja -C build common/condense
    common/data/tables/update.py build/common/condense LINUX_SOURCE [OLDER_LINUX_SOURCE]

The JSON files are read by the code that also reads them for `measure --tables`. An older
release supplies only the unit masks that the newer one has lost.
"""

import csv
import re
import subprocess
import sys
from pathlib import Path

# The CPUs that have a CPU file.
TABLES = {
    "x86": """haswellx broadwellx skylake skylakex cascadelakex icelake icelakex tigerlake
              rocketlake alderlake alderlaken meteorlake lunarlake arrowlake sapphirerapids
              emeraldrapids graniterapids sierraforest grandridge
              amdzen1 amdzen2 amdzen3 amdzen4 amdzen5""",
    "arm64": """arm/neoverse-n1 arm/neoverse-v1 arm/neoverse-n2-v2 arm/neoverse-n3 arm/neoverse-v3
                fujitsu/a64fx ampere/ampereone ampere/ampereonex""",
}
TREE = "tools/perf/pmu-events/arch"
HERE = Path(__file__).parent


def linux_version(source: Path) -> str:
    makefile = (source / "Makefile").read_text()
    return ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$", makefile, re.M))


def condensed(condense: str, source: Path, table: str) -> list[str]:
    folder = source / TREE / table
    if not folder.exists():
        return []
    return sorted(set(subprocess.check_output([condense, folder], text=True).splitlines(True)))


def with_masks(lines: list[str], older: list[str]) -> list[str]:
    whole = {line.split()[0]: line for line in older if "lost-mask" not in line}
    return [whole.get(line.split()[0], line) if "lost-mask" in line else line for line in lines]


def main(condense: str, source: Path, older: Path) -> None:
    origin = (f"# From Linux {linux_version(source)}, with lost masks from {linux_version(older)}."
              " update.py writes this file.\n")
    index = []
    for architecture, names in TABLES.items():
        map_file = source / TREE / architecture / "mapfile.csv"
        for row in csv.reader(map_file.read_text().splitlines()):
            if len(row) > 2 and row[2] in names.split():
                index.append(f"{architecture}/{row[2]} {row[0]}\n")
        for name in names.split():
            lines = with_masks(*(condensed(condense, each, f"{architecture}/{name}")
                                 for each in (source, older)))
            (HERE / f"{Path(name).name}.txt").write_text(origin + "".join(lines))
    (HERE / "index").write_text(origin + "".join(index))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[-1]))
