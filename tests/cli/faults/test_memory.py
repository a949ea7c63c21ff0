"""Large results are written and read in little memory."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("perf_events", "uninstrumented")

# Each region's tree of JSON takes 70 KB, so these need several times the limit if held at once.
REGIONS, LIMIT_KB = 1500, 60000
TOKEN = "0123456789abcdef"


@pytest.fixture
def limited(host, program):
    def run(options, limit=LIMIT_KB, status=0, **settings):
        """The limit is on measure alone, whose data are what grows."""
        marked = f"prlimit --data=unlimited {program('regions/serial')} many {REGIONS}"
        return host.run(f"ulimit -S -d {limit}; measure -q -m -g OS {options} {marked}",
                        status=status, **settings)
    return run


def regions_in(text):
    return {section["region"] for section in json.loads(text)["runs"][-1]["sections"]} - {None}


@pytest.mark.parametrize("options", ["", "-r 2", "--scaling -C N:0-1", "-t 100s",
                                     "--fail-if 'Calls@r1000>2'"])
def test_json(limited, host, cpus, options):
    limited(f"{options} -o r.json")
    text = Path("r.json").read_text()
    assert len(regions_in(text.splitlines()[-1] if "-t" in options else text)) == REGIONS + 1
    if not options:
        again = host.run(f"ulimit -d {LIMIT_KB}; measure --report r.json --json", status=0)
        assert again.stdout == text


@pytest.mark.parametrize("suffix", ["csv", "txt", "md", "html"])
def test_other_formats_of_repeats(limited, suffix):
    limited(f"-r 2 -o r.{suffix}")
    assert f"r{REGIONS}" in Path(f"r.{suffix}").read_text()


def test_a_rank_without_the_shared_folder(limited):
    lines = limited(f"--collect={TOKEN}/absent", env={"PMI_RANK": 0, "PMI_SIZE": 1}).stderr
    pieces = [line.partition(f"{TOKEN}0 ")[2] for line in lines.split("\n")]
    assert len(regions_in("".join(pieces))) == REGIONS + 1


def test_a_report_that_does_not_fit_leaves_the_result_as_json(limited):
    text = limited("-r 2 -o r.html", limit=20000, status=125).stderr
    assert "out of memory" in text and not Path("r.html").exists()
    assert len(regions_in(text[text.index('{\n'):])) == REGIONS + 1
