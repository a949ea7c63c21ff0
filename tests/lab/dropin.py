"""Runs the programs that stand in for LIKWID's, and reads their output as scripts do."""

import os
import re

import pytest

from lab import vendors

# The table of each CPU that LIKWID has groups for, by its short name.
GROUP_TABLES = {
    "haswellEP": "haswellx", "broadwellEP": "broadwellx", "skylake": "skylake",
    "skylakeX": "skylakex", "CLX": "cascadelakex", "ICL": "icelake", "ICX": "icelakex",
    "TGL": "tigerlake", "RKL": "rocketlake", "SPR": "sapphirerapids", "EMR": "emeraldrapids",
    "GNR": "graniterapids", "SRF": "sierraforest", "zen": "amdzen1", "zen2": "amdzen2",
    "zen3": "amdzen3", "zen4": "amdzen4", "zen5": "amdzen5", "arm8_n1": "neoverse-n1",
    "arm64fx": "a64fx", "nvidia_grace": "neoverse-n2-v2"}


def likwid(system, name, *arguments, before=(), **options):
    program = system.prefix / f"libexec/corewise/compat/bin/likwid-{name}"
    return system.run([*before, program, *arguments], **options)


def original(system, name, *arguments, before=()):
    program = f"/usr/bin/likwid-{name}"
    if not os.path.exists(program):
        pytest.skip("needs Debian's likwid to compare with")
    return system.run([*before, program, *arguments], status=0)


def exported(system, library):
    lines = system.run(["nm", "-D", "--defined-only", library], status=0).stdout.splitlines()
    return {line.split()[-1] for line in lines}


def comparable(outcome):
    """The lines, without padding, notes, what changes from run to run, and what 5.2 does not know.

    It lacks the dies and newer CPUs, and calls the inclusive L2 of Zen "Non Inclusive".
    """
    left_out = "INFO:|CPU clock:|Free memory:|CPU dies:|CPU type:|Cache type:"
    return [line.rstrip(",") for line in outcome.stdout.splitlines()
            if not re.match(left_out, line)]


def tables(text):
    """{"Group 1 Raw" or "Region a,Group 1 Raw": {a row's first field: its other fields}}."""
    found, rows = {}, {}
    for line in text.splitlines():
        first, *rest = line.rstrip(",").split(",")
        if first == "TABLE":
            rows = found[",".join(rest[:-2])] = {}
        elif first == "STRUCT":
            rows = {}
        else:
            rows[first] = rest
    return found


def groups_with_unknown_names(system, folder, scratch):
    """Plans the files in LIKWID's folder of groups. Gives each CPU's unknown names."""
    unknown = {}
    for short_name, table in GROUP_TABLES.items():
        files = sorted((folder / short_name).glob("*.txt"))
        if not files:
            continue
        plan = system.measure("--input", vendors.cpu_named(table).saved(scratch), "--explain",
                              "--json", *(word for path in files for word in ("-g", path)),
                              status=0)
        assert len(plan.json["groups"]) == len(files)
        if names := set(re.findall(r"this CPU has no event (\w+)", plan.stdout)):
            unknown[short_name] = sorted(names)
    return unknown
