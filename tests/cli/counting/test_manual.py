"""The manual pages against --help."""

import re
from pathlib import Path

import pytest

PAGES = Path(__file__).parents[3] / "docs/man"


@pytest.mark.parametrize("tool", ["topo", "pin", "measure"])
def test_the_manual_page_has_the_options_of_the_help(host, tool):
    text = host.run([tool, "--help"], status=0).stdout
    helped = {name for pair in re.findall(r"(?m)^  (?:(-\w),|   ) (--[\w-]+)", text)
              for name in pair if name}
    entries = re.findall(r"(?m)^\*-.*(?=\n\t)", (PAGES / f"{tool}.1.scd").read_text())
    assert set(re.findall(r"\*(-[\w-]+)\*", " ".join(entries))) == helped


def test_the_short_help_is_one_screen_of_real_options(measure):
    lines = measure("-h", status=0).stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) < 80
    whole = measure("--help", status=0).stdout
    shown = set(re.findall(r" (--?[A-Za-z]+)", " ".join(lines)))
    assert len(shown) > 10 and shown <= set(re.findall(r"(?m)(?:^ +|, )(--?[A-Za-z]+)", whole))
