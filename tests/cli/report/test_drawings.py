"""Text, Markdown and the page are drawn from one document, so they must say the same."""

import json
import math
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab import pages, stored

MARKUP = "a|b *c* _d_ `e` [f](g) <h> ~~i~~ @j #1 :k: www.l.m http://n \\"


class Content(HTMLParser):
    """The headings, sentences and table rows of a page or of rendered Markdown, in order."""

    UNITS = {"h2", "h3", "h4", "summary", "dt", "dd", "p", "li", "th", "td"}
    PAGE_ONLY = {"head", "header", "nav", "footer", "svg", "figure"}

    def __init__(self, source):
        super().__init__()
        self.tags, self.skipped, self.unit = set(), None, None
        self.headings, self.sentences, self.tables = [], [], []
        # The placement is a chart, and the appendix repeats each run.
        source = re.sub(r'<div class="topology">.*?</p>', "", source, flags=re.S)
        self.feed(re.split(r'<h2 id="\w+">Each (?:rank|run)<', source)[0])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if self.skipped or tag in self.PAGE_ONLY:
            self.skipped = self.skipped or tag
        elif tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in self.UNITS and tag != "dd":
            self.unit = ""

    def handle_data(self, data):
        if not self.skipped and self.unit is not None:
            self.unit += data

    def handle_endtag(self, tag):
        if self.skipped:
            self.skipped = None if tag == self.skipped else self.skipped
        elif tag in ("dt", "b"):
            self.unit += ": "
        elif tag in self.UNITS:
            words, self.unit = " ".join(self.unit.split()), None
            if tag in ("th", "td"):
                self.tables[-1][-1] += [words] if words else []
            else:
                (self.sentences if tag in ("dd", "p", "li") else self.headings).append(words)


def rendered(path):
    markdown_it = pytest.importorskip("markdown_it")
    parser = markdown_it.MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser.render(Path(path).read_text())


def partial_run():
    """The cycles of one CPU leave out some work, and `cas` is known for the whole alone."""
    rows = [stored.row(f"cpu{cpu}", 1.5, cycles=3000, instructions=7000) for cpu in (0, 1)]
    rows[0]["events"]["cycles"].update(
        status="partial", gap={"status": "partial", "reason": "a thread was not followed"})
    rows.append({**stored.row("total", 1.5, cas=1000), "kind": "whole"})
    return stored.run([stored.section(rows)], [stored.MEM_DP], cpus=[0, 1])


def job_with_notes(folder, count):
    for rank in range(count):
        run = pages.full_run(2, [0, 1], 1 + rank / 7, rank=rank, rank_count=count + 1,
                             host=f"node{rank // 3}", exit_status=3 * (rank == 1))
        run["sections"][0]["note"] = f"of kind {rank % 2}"
        stored.save(folder / f"{rank}.json", run)
    return folder


SUBJECTS = {
    "run": lambda at: ["--report", stored.save(at / "a.json", partial_run())],
    "regions, timeline and roofline":
        lambda at: ["--report", stored.save(at / "a.json", pages.full_run(2, [0, 1]))],
    "many CPUs":
        lambda at: ["--report", stored.save(at / "a.json", pages.full_run(256, range(24)))],
    "small job": lambda at: ["--report", job_with_notes(at / "job", 4)],
    "large job": lambda at: ["--report", job_with_notes(at / "job", 12)],
    "repeats": lambda at: ["--report", pages.repeats(at / "a.json", 1), "--fail-if", "CPI>1"],
    "sweep": lambda at: ["--report", stored.save(
        at / "a.json", *(pages.full_run(2, range(n), n ** 0.7, step=n) for n in (1, 2)))],
    "comparison": lambda at: ["--compare", pages.repeats(at / "a.json", 1),
                              pages.repeats(at / "b.json", 1.3, cpus=[0]),
                              "--fail-if", "CPI>+50%", "--fail-if", "Runtime<-5%"],
}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_three_drawings_have_the_same_content(measure, tmp_path, subject):
    arguments = SUBJECTS[subject](tmp_path)
    for suffix in ("txt", "md", "html"):
        measure(*arguments, "-o", f"report.{suffix}")
    page, markdown = Content(Path("report.html").read_text()), Content(rendered("report.md"))
    assert page.tables and page.tables == markdown.tables
    assert page.sentences and page.sentences == markdown.sentences
    chart_only = re.compile(r"Placement$|node\d: \d ranks?$")
    titles = [title for title in page.headings if not chart_only.match(title)]
    assert titles == markdown.headings[1:]

    # Text folds sentences and breaks wide tables, so it is compared word by word.
    text = Path("report.txt").read_text()
    flat = " ".join(text.split())
    assert all(sentence in flat for sentence in page.sentences)
    assert set(re.findall(r"^== (.*)", text, re.M)) == {
        title for title in markdown.headings[1:] if not title.startswith("The values of")}
    cells = [cell for table in page.tables for row in table for cell in row]
    words = set(" ".join([*cells, *page.sentences, *page.headings]).split())
    shown = {word for word in text.split() if not re.fullmatch(r"==|\[\d+\]", word)}
    assert shown <= words and set(" ".join(cells).split()) <= shown
    assert max(len(line) for line in text.splitlines() if not line.startswith("==")) <= 80


def test_a_jobs_page_has_every_ranks_note_the_quartiles_and_the_slowest(measure, tmp_path):
    measure(*SUBJECTS["large job"](tmp_path), "-o", "job.html", status=1)
    page = Content(Path("job.html").read_text())
    assert {"note: ranks 0,2,4,6,8,10: of kind 0", "note: ranks 1,3,5,7,9,11: of kind 1",
            "Failed: rank 1: exit status 3",
            "Slowest ranks: 0 on node0 (10 s), 1 on node0 (8.750 s), 2 on node0 (7.778 s)",
            "Slowest hosts: node0 (10 s), node1 (7 s), node2 (5.385 s)"} <= set(page.sentences)
    assert any({"25%", "median", "75%"} <= set(table[0]) for table in page.tables)
    assert "Group MEM_DP, by host" in page.headings


def test_rules_show_in_every_format_of_a_comparison(measure, tmp_path):
    arguments = SUBJECTS["comparison"](tmp_path)
    rules = measure(*arguments, "--json", "-o", "-", status=1).json["rules"]
    assert [(rule["rule"], rule["failed"]) for rule in rules] == [
        ("CPI>+50%", False), ("Runtime<-5%", True)]
    assert "-23.1%" in rules[1]["finding"]
    measure(*arguments, "-o", "change.html", status=1)
    assert {f"passed: 'CPI>+50%': {rules[0]['finding']}",
            f"FAILED: 'Runtime<-5%': {rules[1]['finding']}"} <= set(
                Content(Path("change.html").read_text()).sentences)


def test_users_text_stays_text_in_markdown(measure, tmp_path):
    regions = [pages.section([0], 1, 1, 1, f"{MARKUP}{n}") for n in range(3)]
    run = stored.run(regions, command=[MARKUP], notices=[{"warning": True, "text": MARKUP}])
    measure("--report", stored.save(tmp_path / "a.json", run), "-o", "a.md", status=0)
    content = Content(rendered("a.md"))
    assert content.tables[0][1][0] == f"{MARKUP}0" and f"warning: {MARKUP}" in content.sentences
    assert f"Region {MARKUP}2, group MEM_DP" in content.headings
    assert not content.tags & {"a", "em", "code", "s", "h"}
    assert not re.search(r"@j|#1|:k:|www\.|http://", Path("a.md").read_text())


def test_a_partial_value_has_its_mark_and_its_cause(measure, tmp_path):
    text = measure(*SUBJECTS["run"](tmp_path), status=0).stdout
    assert re.search(r"^cycles +\*6000 +partial +\*3000 +3000$", text, re.M)
    assert re.search(r"^CPI +\*0\.4286 +partial ", text, re.M)
    assert ("partial: * marks what leaves out some work. CPI: a thread was not followed."
            in " ".join(text.split()))
    assert text.count("not followed") == 1


def test_two_cpus_stay_in_one_block_with_their_decimal_points_in_line(measure, tmp_path):
    run = pages.full_run(2, [0, 1], speed=1.7)
    long_name = "FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE"
    run = json.loads(json.dumps({**run, "sections": run["sections"][:1], "ceilings": []})
                     .replace("packed", long_name))
    text = measure("--report", stored.save(tmp_path / "a.json", run), status=0).stdout
    assert re.findall(r"^(?:Event|Metric) +(.*)", re.sub(" +", " ", text), re.M) == [
        "total status cpu0 cpu1 S0"] * 2
    metrics = text[text.index("\nMetric"):].split("\n\n")[0]
    totals = list(re.finditer(r"(?m)^\S.*?  ~?(\d+)\.(\d+)(?![\d%])", metrics))
    assert len({total.end(1) - total.start() for total in totals}) == 1 < len(totals)
    assert all(len(total[1] + total[2]) <= 6 for total in totals)
    assert max(len(line) for line in text.splitlines()) <= 80


def test_a_cause_is_said_once_but_a_file_is_complete(no_pmu):
    def times_said(text):
        return " ".join(text.split()).count("no hardware counters")
    assert times_said(no_pmu.measure("true", status=0).stderr) == 1
    assert times_said(no_pmu.measure("-q", "true", status=0).stderr) == 1
    assert times_said(no_pmu.measure("-o", "a.txt", "true", status=0).stderr) == 1
    assert times_said(Path("a.txt").read_text()) == 1


def test_no_row_or_chart_repeats_a_metric(measure, perf_events):
    measure("-g", "OS", "-t", "10ms", "-o", "a.json", "sleep", "0.03", status=0)
    for arguments in ["--report", "a.json"], ["--compare", "a.json", "a.json"]:
        measure(*arguments, "-o", "a.html", status=0)
        page = Path("a.html").read_text()
        assert "Page faults" in page and "page-faults" not in page
        assert "<figcaption>Runtime" not in page


def test_roofline_markers_of_equal_points_stand_apart(measure, tmp_path):
    run = pages.full_run(2, [0, 1])
    run["sections"] = [pages.section([0], 1, 1e9, 1e8, region) for region in [None, *"abcdef"]]
    measure("--report", stored.save(tmp_path / "a.json", run), "-o", "a.svg", status=0)
    circles = [[float(circle.get(name)) for name in ("cx", "cy", "r")]
               for circle in ElementTree.parse("a.svg").iter("{http://www.w3.org/2000/svg}circle")]
    numbered = [circle[:2] for circle in circles if circle[2] == 8]
    assert len(numbered) == 2 * 7 and len({tuple(c) for c in circles if c[2] < 8}) == 1
    assert all(math.dist(a, b) >= 16 for i, a in enumerate(numbered) for b in numbered[:i])
