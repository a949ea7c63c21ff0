""".ci/structure.py, on small trees that keep or break each of its rules."""

import shutil
import sys

import pytest

import lab


@pytest.fixture
def check(host, tmp_path):
    """Writes {path: text} beside a copy of the check, and returns what that prints."""
    def run(tree, *chosen):
        for name, text in tree.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / ".ci").mkdir(exist_ok=True)
        script = shutil.copy(lab.SOURCE / ".ci/structure.py", tmp_path / ".ci")
        outcome = host.run([sys.executable, script, *chosen])
        assert (outcome.status, outcome.stderr) == (int(bool(outcome.stdout)), ""), outcome
        return outcome.stdout
    return run


def including(*names):
    return "".join(f'#include "{name}"\n' for name in names)


@pytest.mark.parametrize("file, name, header, reason", [
    ("common/support/a.c", "machine/b.h", "common/machine/b.h", "machine/ stands on support/"),
    ("common/events/a.h", "../cli/b.h", "common/cli/b.h", "cli/ stands on events/"),
    ("common/cli/a.c", "run/b.h", "measure/run/b.h", "measure/ stands on common/"),
    ("common/cli/a.c", "../../compat/b.h", "compat/b.h", "compat/ stands on common/"),
    ("pin/a.c", "../compat/b.h", "compat/b.h", "compat/ stands on pin/"),
    ("pin/a.c", "../topology/b.h", "topology/b.h", "tools do not include one another"),
    ("measure/report/html/a.c", "roofline/b.h", "measure/roofline/b.h",
     "the other folders of measure/ stand on report/"),
])
def test_an_include_against_the_order_is_refused(check, file, name, header, reason):
    assert check({file: "/*\n */\n" + including(name), header: ""}) == (
        f"{file}:3 includes {header}, but {reason}\n")


def test_includes_along_the_order_pass(check):
    assert check({
        "common/include/corewise/base.h": "#include <stdio.h>\n",
        "common/support/a.h": '#include <corewise/base.h>\n/*\n#include "cli/b.h"\n*/\n',
        "common/cli/b.h": including("support/a.h"),
        "measure/options.h": including("cli/b.h"),
        "measure/report/c.h": including("options.h"),
        "measure/report/html/d.h": including("report/c.h"),
        "measure/roofline/e.h": including("report/html/d.h"),
        "compat/programs/f.c": including("roofline/e.h", "support/a.h"),
    }) == ""


def test_a_new_folder_of_the_library_needs_a_place(check):
    assert check({"common/extra/a.c": ""}).startswith("common/extra has no place in the order")


def test_a_circle_runs_through_sources_and_headers(check):
    tree = {"pin/a.c": including("a.h", "b.h"), "pin/a.h": "", "pin/b.h": including("c.h"),
            "pin/c.c": including("c.h"), "pin/c.h": ""}
    assert check(tree) == ""
    assert check({"pin/c.c": including("c.h", "a.h")}).splitlines() == [
        "a circle of modules:", "    pin/a.c:2 includes pin/b.h", "    pin/b.h:1 includes pin/c.h",
        "    pin/c.c:2 includes pin/a.h"]


def test_only_definitions_of_a_tag_count(check):
    tree = {"pin/a.c": "struct row {\n    int a;\n};\n", "tests/b.c": "struct row { int b; };",
            "measure/c.c": "struct row;\n// struct row {\nstruct row first = {0}, *next;\n"}
    assert check(tree) == ""
    assert check({"compat/d.c": 'char *glob = "/*";\nstatic struct row\n{ int d; } a; /**/'}) == (
        "struct row is defined at compat/d.c:2 and pin/a.c:1\n")


def test_chosen_files_show_only_their_own_violations(check):
    tree = {"pin/a.c": "struct one {};", "pin/b.c": "struct one {};", "pin/clean.c": "",
            "measure/c.c": "struct two {};", "measure/d.c": "struct two {};"}
    assert check(tree, "pin/b.c") == "struct one is defined at pin/a.c:1 and pin/b.c:1\n"
    assert check(tree, "measure").startswith("struct two")
    assert check(tree, "pin/clean.c") == ""
