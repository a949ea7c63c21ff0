"""From addresses to functions, lines and callers."""

import os
import shutil

import pytest

import lab
from lab import profiles
from lab.profiles import take

FAULTS = ["-g", "page-faults"]


def test_functions_have_the_names_of_their_source(host, hot):
    assert set(take(host, *FAULTS, hot, "names", 25).times()) >= {
        "ns::solve<double>", "Grid::operator()", "step(int)::{lambda()#1}::operator()",
        "physics::advance", "mesh::refine", "in_parallel"}


def test_a_stripped_program_keeps_its_functions_apart_and_its_debug_file_names_them(host, hot):
    host.run(f"objcopy --only-keep-debug {hot} names.dbg && "
             f"objcopy --strip-all --add-gnu-debuglink=names.dbg {hot} app", status=0)
    profile = take(host, "--lines", *FAULTS, "./app", "leaf", 40)
    assert profile.hottest() == "leaf" and profile.run["profile"]["lines"][0]["line"] > 0
    # Another build's debug file is not believed.
    host.run(["objcopy", "--only-keep-debug", host.program("profile/marked"), "names.dbg"])
    start = int(host.run(f"nm {hot} | grep ' leaf$'", status=0).stdout.split()[0], 16)
    stripped = take(host, *FAULTS, "./app", "leaf", 40)
    assert stripped.hottest() == f"[app+{start:#x}]"
    assert ["stripped-code" in {notice["code"] for notice in it.run["notices"]}
            for it in (profile, stripped)] == [False, True]


@pytest.mark.parametrize("env", [{}, {"DELETE_PLUGIN": 1}], ids=["kept", "deleted"])
def test_a_library_that_is_loaded_late_is_named_also_if_it_is_gone(host, hot, env):
    plugin = shutil.copy(host.program("profile/libplugin.so"), ".")
    profile = take(host, *FAULTS, hot, "plugin", 40, plugin, env=env, root=False)
    assert profile.hottest() == "plugin_work" and "libplugin.so" in profile.times("library")


def test_generated_code_is_named_by_its_perf_map(host, hot):
    done = host.measure("--profile", "-o", "p.json", *FAULTS, hot, "generated", 40, "js: f <1>",
                        status=0)
    os.unlink(done.stdout.strip())
    assert profiles.Profile("p.json").hottest() == "js: f <1>"


def test_the_hottest_line_is_shown_with_its_text_and_needs_no_binary_later(host, hot):
    shutil.copy(hot, "app")
    take(host, "--lines", *FAULTS, "./app", "leaf", 60)
    os.unlink("app")
    source = (lab.SOURCE / "tests/programs/profile/hot.c").read_text().splitlines()
    number = next(n for n, line in enumerate(source, 1) if "the hot line" in line)
    text = host.measure("--report", "profile.json", "-V", status=0).stdout
    row = next(line for line in text.splitlines() if "the hot line" in line)
    assert f"hot.c:{number}" in text and f"[inner_loop] {source[number - 1].strip()}" in row


def test_lines_of_a_stripped_program_name_the_way_out(host, hot):
    host.run(["objcopy", "--strip-all", hot, "app"], status=0)
    done = host.measure("--lines", *FAULTS, "./app", "leaf", 40, status=0)
    assert "has no debug information" in " ".join(done.stderr.split())


def test_a_long_name_of_a_library_is_cut_in_the_table_of_functions(host, hot):
    plugin = shutil.copy(host.program("profile/libplugin.so"), "_plugin.cpython-311-linux-gnu.so")
    done = host.measure("--profile", *FAULTS, hot, "plugin", 40, f"./{plugin}", status=0)
    assert " _plugin.cpython-3...\n" in done.stderr and f"\n{plugin}" in done.stderr


def test_a_source_that_is_newer_than_the_binary_is_not_quoted(host, hot):
    os.utime(shutil.copy(hot, "app"), (0, 0))
    lines = take(host, "--lines", *FAULTS, "./app", "leaf", 40).run["profile"]["lines"]
    assert lines and not any("text" in line for line in lines)


def test_stacks_are_followed_without_frame_pointers_and_through_a_signal(host, hot):
    host.measure("--stacks", "-o", "p.json", *FAULTS, hot, "calls", 30, status=0, root=False)
    host.measure("--report", "p.json", "-o", "p.folded", status=0)
    stacks = [stack for stack in profiles.folded("p.folded") if "[inlined]" in stack[-1]]
    paths = {stack[stack.index("main"):] for stack in stacks if stack[-1].startswith("inner_loop")}
    assert {stack[0] for stack in stacks} == {"_start"}
    assert ("main", *["recurse"] * 4, "leaf", "inner_loop [inlined]") in paths
    assert all(path[1] == "recurse" or (path[1], path[-3]) == ("interrupted", "handler")
               for path in paths)


def test_a_stack_that_is_too_deep_says_so(host, hot):
    host.measure("--stacks", "-o", "p.folded", *FAULTS, hot, "large", 40, status=0)
    assert ("[unknown callers]", "large_frame", "leaf", "inner_loop [inlined]") in profiles.folded(
        "p.folded")
