#!/usr/bin/env python3
"""generate.py PRESETS TEMPLATE FOLDER writes papi.h, its Fortran twins and the table of presets."""

import re
import sys
from pathlib import Path

PRESET_MASK = -0x80000000
SIGNS = {"+": 1, "-": -1}


def recipe_in_c(recipe: str) -> str:
    first, *rest = recipe.split()
    return f'{{"{first}", "{rest[1]}", {SIGNS[rest[0]]}}}' if rest else f'{{"{first}", NULL, 0}}'


def preset_in_c(name: str, recipes: str) -> str:
    listed = ", ".join(recipe_in_c(recipe) for recipe in recipes.split("|") if recipe.strip())
    return f'{{.name = "{name}"' + (f", .recipes = {{{listed}}}" if listed else "") + "},\n"


def main(presets_file: Path, template: Path, folder: Path) -> None:
    lines = [line for line in presets_file.read_text().splitlines() if not line.startswith("#")]
    presets = {f"PAPI_{name}": rest for name, _, rest in (line.partition(" ") for line in lines)}
    (folder / "presets.inc").write_text("".join(preset_in_c(*each) for each in presets.items()))

    defines = (f"#define {name} (PAPI_PRESET_MASK | {index:#04x})"
               for index, name in enumerate(presets))
    header = template.read_text().replace("@PRESETS@", "\n".join(defines))
    (folder / "papi.h").write_text(header)

    plain = re.findall(r"^#define (PAPI_\w+) \(?(-?\w+)\)?$", header, re.MULTILINE)
    constants = {name: int(value, 0) for name, value in plain}
    constants.update({name: PRESET_MASK + index for index, name in enumerate(presets)})
    # Fortran has no literal for the lowest integer.
    texts = {name: "-2147483647 - 1" if value == PRESET_MASK else str(value)
             for name, value in constants.items()}
    for file, form in [("fpapi.h", "#define {0} ({1})\n"),
                       ("f77papi.h", "      INTEGER {0}\n      PARAMETER ({0} = {1})\n"),
                       ("f90papi.h", "      INTEGER, PARAMETER :: {0} = {1}\n")]:
        (folder / file).write_text("".join(form.format(*each) for each in texts.items()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
