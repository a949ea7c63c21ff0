"""The manual's examples run and print what it shows, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import lab

README = lab.SOURCE / "README.md"
MANUAL = sorted((lab.SOURCE / "docs").glob("*.md"))
PAGES = [README, lab.SOURCE / "CHANGELOG.md", *MANUAL]
NEXT_EXAMPLE = "== next example"


def examples(page):
    """Each command after a prompt, with the lines below it, unless it is marked `# needs ...`."""
    found = re.findall(r"(?m)^    \$ (.*)\n((?:\n*    (?!\$ ).*\n)*)", page.read_text())
    return [(command.removeprefix("./run "), [line[4:] for line in shown.splitlines()])
            for command, shown in found if "# needs " not in command]


def without_numbers(line):
    return re.sub(r"[\d.]+", "N", line)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)],
                         ids=lambda page: page.name)
def test_the_examples_run(page, no_pmu, cpus, profiler, uninstrumented):
    """One shell runs a page's examples, since they build on one another."""
    for folder in (lab.BUILD, lab.SOURCE / "docs", lab.SOURCE / "tests"):
        Path("build" if folder == lab.BUILD else folder.name).symlink_to(folder)
    script = "".join(f"{command}\necho '{NEXT_EXAMPLE}' $?\n" for command, _ in examples(page))
    env = {"PREFIX": no_pmu.prefix, "PKG_CONFIG_PATH": no_pmu.prefix / "lib/pkgconfig",
           "OMP_WAIT_POLICY": "passive"}  # Threads that spin are slow on a busy host.
    output = no_pmu.run(["bash", "-c", f"exec 2>&1\n{script}"], env=env, status=0).stdout
    pieces = re.split(rf"(?m)^{NEXT_EXAMPLE} (\d+)\n", output)
    assert len(pieces) // 2 == len(examples(page)), output
    for (command, shown), printed, status in zip(examples(page), pieces[::2], pieces[1::2]):
        is_refusal = bool(shown) and re.match(r"pin: ", shown[0]) is not None
        assert status == ("125" if is_refusal else "0"), f"{command}\n{printed}"
        assert all(Path(name).stat().st_size for name in re.findall(r" -o (\S+)", command))
        lines = printed.splitlines()
        if "--input" in command:  # A saved machine gives the same text everywhere.
            assert [line for line in shown if line not in [*lines, "..."]] == [], printed
        else:  # Advice's numbered findings depend on the host.
            titles = {without_numbers(line) for line in shown if re.match(r"== \D", line)}
            assert titles <= set(map(without_numbers, lines)), f"{command}\n{printed}"


@pytest.mark.parametrize("tool", ["topo", "pin", "measure"])
def test_the_commands_that_cannot_run_here_have_real_options(host, tool):
    helped = host.run([tool, "--help"], status=0).stdout
    known = set(re.findall(r"(?m)(?:^ +|^  -., )(--?[\w-]+)", helped))
    checked = 0
    for page in PAGES:
        for line in re.findall(rf"(?m)^(?:    )?(?:\$ )?{tool} (-.*[^'\n])$", page.read_text()):
            own_words = re.split(r" (?:\||lmp|python3|sh|pin|measure) ", line)[0]
            options = {word.partition("=")[0] for word in shlex.split(own_words, comments=True)
                       if word.startswith("-")}
            assert options <= known, f"{page.name}: {line}"
            checked += 1
    assert checked > 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_to_every_page(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    assert page == README or f"({page.relative_to(lab.SOURCE)})" in README.read_text()


def test_the_pages_that_the_source_names_exist():
    sources = [path for folder in ("common", "compat", "measure", "pin", "topology")
               for path in (lab.SOURCE / folder).rglob("*.[ch]")]
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert named and [name for name in named if not (lab.SOURCE / name).exists()] == []
