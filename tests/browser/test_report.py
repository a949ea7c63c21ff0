"""The HTML report in headless Chromium. COREWISE_SCREENSHOTS names a folder to keep pictures in."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lab import pages, stored
from lab.profiles import HOSTILE_NAME

FINDINGS = """({
    overflows: document.documentElement.scrollWidth > innerWidth,
    fetched: performance.getEntriesByType("resource").length,
    foreign: document.querySelectorAll("script, img").length,
    paper: getComputedStyle(document.body).backgroundColor,
    outside: [...document.querySelectorAll("svg text")].filter(text => {
        const box = text.getBoundingClientRect();
        const frame = text.ownerSVGElement.getBoundingClientRect();
        return box.right > frame.right + 1 || box.left < frame.left - 1;
    }).map(text => text.textContent),
})"""


class Browser:
    """Speaks the DevTools protocol over descriptors 3 and 4."""

    def __init__(self, program, profile):
        (their_input, commands), (answers, their_output) = os.pipe(), os.pipe()
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (their_input, their_output)]
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--remote-debugging-pipe", f"--user-data-dir={profile}",
                 *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank"]
        self.process = subprocess.Popen(
            ["bash", "-c", 'exec "$@" 3<&{} 4>&{}'.format(*theirs), "-", program, *flags],
            pass_fds=theirs, stderr=subprocess.DEVNULL)
        for end in [their_input, their_output, *theirs]:
            os.close(end)
        self.commands, self.answers = open(commands, "wb", 0), open(answers, "rb", 0)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.answers.read(1 << 20)
            assert more, "the browser has gone"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(message)
        self.events.append(message.get("method"))
        return message

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.commands.write(json.dumps(request).encode() + b"\0")
        while "id" not in (message := self.receive()):
            pass
        assert "error" not in message, message
        return message["result"]

    def show(self, path, width, scheme):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get(
            "value")

    def keep_picture(self, name):
        if folder := os.environ.get("COREWISE_SCREENSHOTS"):
            picture = self.call("Page.captureScreenshot", captureBeyondViewport=True)
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(picture["data"]))

    def close(self):
        self.commands.close()
        self.process.wait()
        self.answers.close()


@pytest.fixture(scope="module")
def browser(workspace):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("needs chromium")
    browser = Browser(program, workspace / "chromium")
    yield browser
    browser.close()


def wordy_run():
    """Its texts are long and of wide letters, and its many groups make long contents."""
    run = pages.full_run(2, [0, 1], command=["./app", "two  blanks", "WIDE_NAME_" * 15],
                         host="node1." + "computing-centre." * 8 + "example")
    run["sections"][3]["region"] = "COMPUTE_MOMENTUM_WITH_HALO_EXCHANGE"
    for number in range(30):
        run["groups"].append({**run["groups"][0], "name": f"ANOTHER_GROUP_{number}"})
        run["sections"].append({**run["sections"][0], "group": 1 + number})
    return run


SUBJECTS = {
    "wordy": lambda at: ["--report", stored.save(at / "a.json", wordy_run())],
    "small": lambda at: ["--report", stored.save(at / "a.json", pages.full_run(2, [0, 1]))],
    "large": lambda at: ["--report", stored.save(at / "a.json", pages.full_run(256, range(192)))],
    "job": lambda at: ["--report", pages.job(at / "job", 32)],
    "repeats": lambda at: ["--report", pages.repeats(at / "a.json", 1)],
    "comparison": lambda at: ["--compare", pages.repeats(at / "a.json", 1),
                              pages.repeats(at / "b.json", 1.3, cpus=[0])],
}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_page_fits_in_light_and_dark_and_needs_nothing(browser, measure, tmp_path, subject):
    measure(*SUBJECTS[subject](tmp_path), "-o", "report.html", status=0)
    for width, scheme, paper in [(1200, "light", "rgb(255, 255, 255)"),
                                 (1200, "dark", "rgb(18, 22, 28)"),
                                 (320, "light", "rgb(255, 255, 255)")]:
        browser.show(tmp_path / "report.html", width, scheme)
        browser.keep_picture(f"{subject}-{scheme}-{width}")
        assert browser.evaluate(FINDINGS) == {
            "overflows": False, "fetched": 0, "foreign": 0, "paper": paper, "outside": []}


def test_a_region_in_the_tree_opens_its_fold(browser, measure, tmp_path):
    measure(*SUBJECTS["small"](tmp_path), "-o", "report.html", status=0)
    browser.show(tmp_path / "report.html", 1200, "light")
    is_open = "document.querySelector('details > div[id]').parentElement.open"
    assert browser.evaluate(is_open) is False
    browser.evaluate("document.querySelector('tbody a').click();")
    assert browser.evaluate(is_open) is True


def test_a_link_in_long_contents_shows_its_heading_and_blanks_stay(browser, measure, tmp_path):
    measure(*SUBJECTS["wordy"](tmp_path), "-o", "report.html", status=0)
    for width in 1200, 420:
        browser.show(tmp_path / "report.html", width, "light")
        assert browser.evaluate("""(() => {
            const link = document.querySelectorAll("nav a")[9];
            link.click();
            const heading = document.querySelector(link.hash);
            const box = heading.getBoundingClientRect();
            return document.elementFromPoint(box.left + 2, box.top + 2) === heading;
        })()""") is True
    assert browser.evaluate("""[...document.querySelectorAll("h1, dd")].filter(
        element => element.innerText.includes("two  blanks")).length""") == 2


def test_a_wide_table_keeps_the_names_of_its_rows_in_view(browser, measure, tmp_path):
    measure(*SUBJECTS["large"](tmp_path), "-o", "report.html", status=0)
    browser.show(tmp_path / "report.html", 1000, "light")
    shifts = browser.evaluate("""[...document.querySelectorAll(".scroll")].flatMap(box => {
        box.scrollLeft = 500;
        return box.scrollLeft < 20 ? [] : [Math.round(box.querySelector("tbody th")
            .getBoundingClientRect().left - box.getBoundingClientRect().left)];
    })""")
    assert set(shifts) == {0}


FLAME = """(() => {
    const frames = [...document.querySelectorAll(".frame")];
    const named = name => frames.find(frame => frame.querySelector("text").textContent === name);
    const share = name => Math.round(100 * named(name).querySelector("rect").getBBox().width
        * (named(name).style.display !== "none") / frames[0].parentElement.clientWidth);
    const click = name => named(name).dispatchEvent(new MouseEvent("click"));
    const search = words => {
        const input = document.querySelector(".flame input");
        input.value = words;
        input.dispatchEvent(new Event("input"));
        return [document.querySelectorAll(".found").length,
                document.querySelector("output").textContent];
    };
    const hostile = %s, shares = () => [share(hostile), share("solve"), share("main")];
    return {
        whole: shares(), zoomed: (click(hostile), shares()), back: (click("all"), shares()),
        found: search('<script>alert("X")'), nested: search("solve"), cleared: search(""),
        foreign: [document.scripts.length, document.images.length],
        overflows: document.documentElement.scrollWidth > innerWidth,
        fetched: performance.getEntriesByType("resource").length,
    };
})()""" % json.dumps(HOSTILE_NAME)


def test_the_flame_graph_zooms_and_searches_and_names_stay_text(browser, measure, tmp_path):
    group = stored.group("WORK", ["task-clock"], {}, {})
    run = stored.run([stored.function(HOSTILE_NAME), stored.function("solve")], [group])
    run["profile"] = {
        "period": 0.001, "samples": 1000,
        "lines": [{"function": HOSTILE_NAME, "inlined": HOSTILE_NAME, "file": HOSTILE_NAME,
                   "line": 1, "text": HOSTILE_NAME, "samples": 200}],
        "frames": [[-1, "main", 100], [0, "solve", 300], [1, "solve", 300], [0, HOSTILE_NAME, 200],
                   [-1, "[kernel]", 100]]}
    measure("--report", stored.save(tmp_path / "a.json", run), "-o", "report.html", status=0)
    browser.show(tmp_path / "report.html", 1200, "light")
    browser.keep_picture("flame")
    assert browser.evaluate(FLAME) == {
        "whole": [20, 60, 90], "zoomed": [100, 0, 100], "back": [20, 60, 90],
        "found": [1, "20.0% of the time"], "nested": [2, "60.0% of the time"], "cleared": [0, ""],
        "foreign": [1, 0], "overflows": False, "fetched": 0}


def test_a_search_of_the_flame_graph_says_that_it_misses_rare_calls(browser, measure, tmp_path):
    run = stored.run([stored.function("main")], [stored.group("WORK", ["task-clock"], {}, {})])
    run["profile"] = {"period": 0.001, "samples": 100001, "lines": [],
                      "frames": [[-1, "main", 50000], [0, "malloc", 50000], [-1, "malloc", 1]]}
    measure("--report", stored.save(tmp_path / "a.json", run), "-o", "report.html", status=0)
    browser.show(tmp_path / "report.html", 1200, "light")
    assert browser.evaluate("""(input => {
        input.value = "malloc";
        input.dispatchEvent(new Event("input"));
        return document.querySelector("output").textContent;
    })(document.querySelector(".flame input"))""") == (
        "50.0% of the time, without calls too rare to draw")
