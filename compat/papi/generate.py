#!/usr/bin/env python3
"""generate.py PRESETS TEMPLATE FOLDER writes papi.h, its Fortran twins and the table of presets."""

import re
import sys
from ctypes import c_int32
from pathlib import Path

PRESET_MASK = -0x80000000
SIGNS = {"+": 1, "-": -1}
# The presets that have each bit of event_type, by their names.
KINDS = {"MSC": "HW_INT|_[IC]CY|RES_STL|_CYC", "INS": "_INS|_IIS|^VEC_", "IDL": "_IDL",
         "BR": "^BR|BTAC", "CND": "^CSR|^BR_(?!INS|UCN)", "MEM": "^MEM|^(LD|SR|LST)_|^LSU|^CSR",
         "CACH": "^L[123]_|^CA_|^PRF", "L1": "^L1_", "L2": "^L2_", "L3": "^L3_", "TLB": "^TLB",
         "FP": "^F(?!UL|XU)|_OPS|^VEC_.P"}
CACHE_WORDS = {"DC": "data cache", "IC": "instruction cache", "TC": "cache", "LD": "cache load",
               "ST": "cache store", "M": "misses", "H": "hits", "A": "accesses", "R": "reads",
               "W": "writes"}


def recipe_in_c(recipe: str) -> str:
    first, *rest = recipe.split()
    return f'{{"{first}", "{rest[1]}", {SIGNS[rest[0]]}}}' if rest else f'{{"{first}", NULL, 0}}'


def preset_in_c(name: str, line: str) -> str:
    recipes, _, about = line.partition(": ")
    about = about or f"{name[:2]} {CACHE_WORDS[name[3:5]]} {CACHE_WORDS[name[5]]}"
    kinds = " | ".join(f"PAPI_PRESET_BIT_{kind}" for kind in KINDS if re.search(KINDS[kind], name))
    listed = ", ".join(recipe_in_c(recipe) for recipe in recipes.split("|") if recipe.strip())
    return (f'{{.name = "PAPI_{name}", .about = "{about}", .kinds = {kinds}'
            + (f", .recipes = {{{listed}}}" if listed else "") + "},\n")


def main(presets_file: Path, template: Path, folder: Path) -> None:
    lines = [line for line in presets_file.read_text().splitlines() if not line.startswith("#")]
    presets = {name: rest for name, _, rest in (line.partition(" ") for line in lines)}
    (folder / "presets.inc").write_text("".join(preset_in_c(*each) for each in presets.items()))

    header = template.read_text()
    names = [f"PAPI_{name}" for name in [*presets, "END"]]
    indexes = ",\n".join(f"    {name}_idx" for name in names)
    codes = "\n".join(f"#define {name} (PAPI_PRESET_MASK | {index:#04x})"
                      for index, name in enumerate(names))
    (folder / "papi.h").write_text(header.replace("@PRESETS@", f"{codes}\nenum {{\n{indexes}\n}};"))

    plain = re.findall(r"^#define (PAPIF?_\w+) \(?(-?\w+)\)?$", header, re.MULTILINE)
    constants = {name: c_int32(int(value, 0)).value for name, value in plain}
    for members in re.findall(r"enum {(.*?)}", header, re.DOTALL):
        constants.update({name: index for index, name in enumerate(re.findall(r"\w+", members))})
    constants.update({f"PAPI_{name}": PRESET_MASK + index for index, name in enumerate(presets)})
    # Fortran has no literal for the lowest integer. The others stay bare, as DATA wants them.
    texts = {name: "(-2147483647 - 1)" if value == PRESET_MASK else str(value)
             for name, value in constants.items()}
    for file, form in [("fpapi.h", "#define {0} {1}\n"),
                       ("f77papi.h", "      INTEGER {0}\n      PARAMETER ({0} = {1})\n"),
                       ("f90papi.h", "      INTEGER, PARAMETER :: {0} = {1}\n")]:
        (folder / file).write_text("".join(form.format(*each) for each in texts.items()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
