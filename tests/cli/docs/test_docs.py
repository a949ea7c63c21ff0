"""The manual's commands run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import lab

PAGES = [lab.SOURCE / "README.md", *sorted((lab.SOURCE / "docs").glob("*.md"))]


def test_the_tutorial_runs(no_pmu, cpus, uninstrumented):
    Path("build").symlink_to(lab.BUILD)
    commands = re.findall(r"^    \$ (.*)", (lab.SOURCE / "docs/tutorial.md").read_text(), re.M)
    done = {command: no_pmu.run(command, status=0) for command in commands}
    assert "memory (" in done["measure --report triad.json"].stdout
    assert "Region triad" in done[commands[-1]].stdout
    assert "<svg" in Path("roofline.svg").read_text() and "<svg" in Path("triad.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_to_every_page(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
