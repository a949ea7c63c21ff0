"""Reads the profile in a stored result."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import lab

# An error is a 95% interval. One that is this much wider fails less than once in 100,000 times.
SURELY = 2.5
HOSTILE_NAME = """<script>alert("x")</script><img src=x> & 'y';]]> {{title}}"""


def periods(name):
    """The fixed periods of the two samplers of TIME or of FAULT."""
    source = (lab.SOURCE / "measure/profile/samplers.c").read_text()
    return [int(n) for n in re.search(rf"{name}_PERIODS\[\] = {{(\d+), (\d+)}}", source).groups()]


@dataclass
class Estimate:
    value: float
    error: float
    status: str

    def covers(self, truth, widening=1):
        return abs(self.value - truth) <= widening * self.error


class Profile:
    def __init__(self, path, run=0):
        self.run = json.loads(Path(path).read_text())["runs"][run]
        self.sections = {section["region"]: section for section in self.run["sections"]
                         if section["group"] == 0 and section["time"] is None}
        self.notices = {notice["code"] for notice in self.run["notices"]}

    def of(self, function, event="task-clock"):
        total = self.sections[f"function:{function}"]["total"]["events"][event]
        return Estimate(total["value"], total.get("error", 0), total["status"])

    def total(self, event):
        return self.sections[None]["total"]["events"][event]

    def times(self, kind="function"):
        """Milliseconds by name, hottest first, without the functions of marked regions."""
        return {region.split(":", 1)[1]: section["total"]["events"]["task-clock"]["value"] / 1e6
                for region, section in self.sections.items()
                if section.get("sampled") == kind and "parent" not in section}

    def hottest(self):
        """The first function that is no stand-in, such as [kernel]."""
        return next(name for name in self.times() if "library" in self.sections[f"function:{name}"])


def take(system, *arguments, file="profile.json", **options):
    system.measure("--profile", "-o", file, *arguments, status=0, **options)
    return Profile(file)


def folded(path):
    """{(outermost, ..., innermost): samples}"""
    lines = [line.rpartition(" ") for line in Path(path).read_text().splitlines()]
    return {tuple(stack.split(";")): int(samples) for stack, _, samples in lines}
