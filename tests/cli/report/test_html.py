import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from lab import pages, stored
from lab.waiting import AWAIT_TICKS

VOID = {"meta"}


class Page(HTMLParser):
    """Checks as it reads that tags nest, and that nothing is fetched or run."""

    def __init__(self, path):
        super().__init__()
        self.open, self.elements, self.words, self.rows = [], [], [], []
        self.source = Path(path).read_text()
        self.feed(self.source)
        assert not self.open and not re.search(r"url\(|@import|https?:", self.source)
        anchors = [element["id"] for element in self.elements if "id" in element]
        assert len(anchors) == len(set(anchors))
        assert all(element["href"][1:] in anchors for element in self.elements if "href" in element)
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "link", "iframe") and "src" not in dict(attributes)
        self.elements.append({"tag": tag, **dict(attributes)})
        if tag not in VOID:
            self.open.append(tag)
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if data.strip() and self.open[-1] != "style":
            self.words.append(data.strip())
            if "tr" in self.open and "svg" not in self.open:
                self.rows[-1].append(data)

    def having(self, style):
        return [element for element in self.elements if element.get("class") == style]

    def row(self, label):
        return next(row[1:] for row in self.rows if row[0] == label)


@pytest.fixture
def page_of(measure):
    def page(*arguments, status=0):
        measure("-o", "report.html", *arguments, status=status)
        return Page("report.html")
    return page


@pytest.fixture
def page(page_of, tmp_path):
    return page_of("--report", stored.save(tmp_path / "run.json", pages.full_run(256, range(8))))


def test_users_text_stays_text(page):
    assert page.words.count(pages.HOSTILE) == 2
    assert f"Region {pages.HOSTILE}, group MEM_DP" in page.words
    assert page.source.count("color-scheme: light") == 1


def test_the_placement_is_marked_on_the_topology(page):
    assert len(page.having("cpu")) == 248 and len(page.having("domain")) == 2 + 4 + 16
    assert [cpu["title"] for cpu in page.having("cpu used")] == [f"place {n}" for n in range(8)]


def test_values_come_with_their_status_and_caveats(page):
    assert page.row("Runtime [s]")[:2] == ["10", "10"]
    total, status = page.row("CPI")[:2]
    assert total.startswith("~") and status.startswith("scaled")
    assert "cpu3" in page.row("Metric") and "cpu3: 10" in page.words
    for words in ["denied", "it was left open", "Two threads shared a CPU."]:
        assert words in page.words


def test_regions_nest_under_their_parents(page):
    first = [row[0] for row in page.rows].index("Region") + 1
    tree = page.rows[first:first + 4]
    assert [(row[0], row[3]) for row in tree] == [
        ("solve", "80.0%"), ("triad", "50.0%"), ("matmul", "20.0%"), (pages.HOSTILE, "10.0%")]
    assert "denied" in tree[-1] and "denied" not in tree[0]
    assert page.source.count('<th style="--depth:1">') == 2


def test_of_very_many_regions_the_longest_are_shown_in_detail(page_of, tmp_path):
    sections = [pages.section([0], 1 + n, 1, 1, f"r{n}", parent=f"r{n - 1}") for n in range(1000)]
    page = page_of("--report", stored.save(tmp_path / "many.json", stored.run(sections)))
    assert page.row("r0") and "Region r799, group MEM_DP" not in page.words
    assert "Region r800, group MEM_DP" in page.words


def test_a_timeline_breaks_where_an_interval_has_no_number(page):
    assert {curve["d"].count("M") for curve in page.having("curve")} == {1, 2}
    assert "no number in 1 of 20" in page.words


def test_the_roofline_is_drawn_and_tabled(page):
    assert page.having("roofline")
    assert any(row[0] == "triad" and "memory (DRAM)" in row for row in page.rows)


def test_a_job_shows_its_balance_and_its_missing_ranks(page_of, tmp_path):
    page = page_of("--report", pages.job(tmp_path / "job", 20, absent=[7]), status=1)
    assert "rank 7 left no whole result" in page.text and "20 ranks on 2 hosts" in page.words
    assert {"rank0: 10", "rank4: 7.143", "Group MEM_DP"} <= set(page.words)
    assert "rank 17, place 1" in [cpu["title"] for cpu in page.having("cpu used")]


def test_repeats_and_a_comparison(page_of, tmp_path):
    before = pages.repeats(tmp_path / "before.json", speed=1)
    assert "Runs 6. The true median" in page_of("--report", before).text
    page = page_of("--compare", before, pages.repeats(tmp_path / "after.json", 2, cpus=[0]))
    assert page.row("Runtime [s]")[2] == "-50.0%" and page.having("strong")
    assert page.words.index("warning") < page.words.index("Metric")


def test_a_live_run_with_a_timeline(page_of, cpus, perf_events):
    page = page_of("-C", cpus[0], "-t", "10ms", "-g", "OS", "sh", "-c", AWAIT_TICKS + "exit 3",
                   status=3)
    assert "Timeline of group OS, totals" in page.words and len(page.having("cpu used")) == 1
    assert "Ended exit status 3" in page.text and page.having("fact warning")


def test_a_live_run_has_its_caches_drawn(page_of, measure, host):
    caches = set(re.findall(r"\bC\d+\b", host.pin("-p", status=0).stdout))
    measure("-g", "OS", "-o", "run.json", "true", status=0)
    for page in page_of("-g", "OS", "true"), page_of("--report", "run.json"):
        assert caches and caches <= set(page.words)


def test_the_audit_shows_where_each_thread_ran(page_of, cpus):
    page = page_of("-C", cpus[-1], "--audit", "-g", "OS", "sleep", "0.05")
    assert page.row("Thread")[:3] == ["Name", "Allowed", "Seen on"]
    assert ["sleep", str(cpus[-1]), str(cpus[-1])] in [row[1:4] for row in page.rows]


def test_lines_that_a_section_lacks_are_left_out(page_of, program):
    page = page_of("-m", "-g", "OS", program("triad"), 1000, 1)
    assert all(len(row) > 1 for row in page.rows) and page.row("declared_flops")[0] == "2000"


def test_a_live_sweep(page_of, cpus):
    page = page_of("-C", f"{cpus[0]},{cpus[1]}", "--scaling", "true")
    assert "Speed-up" in page.words and page.row("1")[1] == "1"
