"""The cases of expressions.tsv. A machine is a file of tests/machines or a synthetic one."""

import csv
from pathlib import Path

import pytest

with open(Path(__file__).with_name("expressions.tsv")) as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("machine", sorted({case["machine"] for case in CASES}))
def test_each_expression_gives_its_cpus_or_is_refused(pin, machines, machine):
    source = machine if ":" in machine else machines / machine
    for case in CASES:
        if case["machine"] == machine:
            outcome = pin("--input", source, "-p", "-c", case["expression"])
            expected = (125, "") if case["cpus"] == "ERROR" else (0, case["cpus"] + "\n")
            assert (outcome.status, outcome.stdout) == expected, outcome
