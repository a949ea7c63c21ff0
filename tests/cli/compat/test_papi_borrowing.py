"""The components that we lack come from the site's PAPI: Debian's sde, and a mock for GPUs."""

import shutil
import subprocess
from pathlib import Path

import pytest

import lab
from cli.compat.liblikwid import C_FLAGS, activated, compat, our_flags
from cli.compat.test_papi import ENOEVNT, build_for_debians, report

pytestmark = pytest.mark.usefixtures("uninstrumented")
PROGRAMS = lab.SOURCE / "tests/programs/papi"
ONES, TENS, FAULTS = "sde:::lib::ones", "sde:::lib::tens", "perf::PAGE-FAULTS"
WATCHED = "sde:::lib::watched"
ECMP, ENOEVST, EMISC, ENOCMP, ECMP_DISABLED = -4, -11, -14, -17, -25
OWN_COMPONENTS = "perf_event perf_event_uncore rapl sysdetect"


def results(outcome):
    """What the steps gave, but for a bare PAPI_OK."""
    return [line for line in outcome.stdout.splitlines() if not line.endswith(": 0")]


@pytest.fixture
def with_sde(host):
    if not Path("/usr/include/sde_lib.h").exists():
        pytest.skip("needs libpapi-dev with libsde")

    def run(steps, *flags, beside_debians=False, **env):
        program = build_for_debians(host, "cc", PROGRAMS / "steps.c", *C_FLAGS, *flags,
                                    "-Wl,--no-as-needed", "-lsde", "-ldl")
        outcome = activated(host, program, *steps.split(), env=env, status=0)
        assert outcome.stderr == ""
        if beside_debians:
            assert host.run([program, *steps.split()], env=env, status=0).stdout == outcome.stdout
        return results(outcome)
    return run


@pytest.mark.parametrize("thread", ["", "thread_init thread"])
def test_software_defined_events_count_as_with_debians(with_sde, thread):
    assert with_sde(f"init query={ONES} {thread} create add={ONES} add={TENS} is_of=sde "
                    f"start work read reset work work accum work stop remove={ONES} start work "
                    f"stop cleanup add={ONES} start stop", beside_debians=True) == [
        "is_of: 1", "read: 1 10 0", "accum: 3 30 0", "stop: 1 10 0", "stop: 10 0", "stop: 0 0"]


def test_they_are_listed(with_sde):
    (walk,) = with_sde("init walk=sde", beside_debians=True)
    assert sorted(walk.split()) == ["0", ONES, TENS, WATCHED, "walk:"]


@pytest.mark.parametrize("steps", [f"remove={TENS} cleanup", "cleanup", "start stop", "walk=sde"])
def test_a_thread_need_not_have_met_the_site_before(with_sde, steps):
    given = with_sde(f"init create add={ONES} add={TENS} thread {steps}")
    assert all(line.endswith(" 0") for line in given)


def test_they_share_a_set_with_our_own(with_sde, perf_events):
    *_, stop = with_sde(f"init create add={TENS} add={FAULTS} add={ONES} start work stop")
    tens, faults, ones, status = map(int, stop.split()[1:])
    assert (tens, ones, status) == (10, 1, 0) and 100 <= faults < 110


def test_and_a_high_level_region(with_sde, perf_events):
    with_sde("begin=a work work end=a", PAPI_EVENTS=f"{FAULTS},{TENS}")
    region = report()["threads"]["0"]["regions"]["0"]
    assert region[TENS] == "20" and 200 <= int(region[FAULTS]) < 210
    assert report()["event_definitions"][TENS] == {"component": "sde", "type": "delta"}


def test_a_region_keeps_the_names_of_events_that_are_withdrawn(with_sde):
    with_sde("begin=a work end=a withdraw", PAPI_EVENTS=f"{ONES},{TENS}")
    region = report()["threads"]["0"]["regions"]["0"]
    assert (region[ONES], region[TENS]) == ("1", "10")


def test_a_forked_child_has_regions_of_its_own(with_sde):
    assert with_sde("begin=a work end=a fork begin=b work work end=b", PAPI_EVENTS=TENS) == []
    region = report()["threads"]["0"]["regions"]["0"]
    assert (region["name"], region[TENS]) == ("b", "20")


def test_one_overflows_as_with_debians(with_sde):
    assert with_sde(f"init create add={ONES} add={WATCHED} overflow={WATCHED} start work work work "
                    "overflows", beside_debians=True) == ["overflows: vector 2, calls 3"]


@pytest.mark.parametrize("first, second", [(FAULTS, WATCHED), (WATCHED, FAULTS)])
def test_a_mixed_set_cannot_overflow(with_sde, perf_events, first, second):
    assert with_sde(f"init create add={first} add={second} overflow={first} poll={first} "
                    f"remove={second} overflow={first} add={second}") == [
        f"overflow: {ECMP}", f"poll: {ECMP}", f"add: {ECMP}"]


def test_a_running_set_is_stopped_by_a_shutdown(with_sde):
    counting = f"init create add={ONES} start work"
    assert with_sde(f"{counting} shutdown {counting} stop") == ["stop: 1 0"]


def test_also_one_whose_starter_has_ended_while_other_threads_live(with_sde):
    making = f"init create add={ONES}"
    assert with_sde(f"{making} thread_init idle start_elsewhere shutdown {making} start work stop"
                    ) == ["stop: 1 0"]


def test_the_sites_library_uses_the_programs_malloc(with_sde):
    assert with_sde(f"init create add={ONES} start work stop", "-fsanitize=address",
                    ASAN_OPTIONS="detect_leaks=0") == ["stop: 1 0"]


@pytest.fixture(params=["now", "lazy"])
def with_mock(request, host):
    Path("site").mkdir()
    host.run(["cc", "-shared", "-fPIC", *our_flags(host), PROGRAMS / "site.c",
              f"-Wl,-z,relro,-z,{request.param}", "-o", "site/libpapi.so.7.0"], status=0)
    host.run(["cc", *C_FLAGS, *our_flags(host), PROGRAMS / "steps.c", "-lpapi", "-ldl"], status=0)

    def run(steps, *before, **env):
        return activated(host, *before, "./a.out", *steps.split(), status=0,
                         env={"LD_LIBRARY_PATH": "site", **env})
    return run


def test_components_follow_ours_and_may_start_late(with_mock):
    outcome = with_mock("init components walk=cuda counters=nvml walk=appio")
    assert results(outcome) == [f"components: {OWN_COMPONENTS} cuda nvml 0",
                                "walk: cuda:::a cuda:::b cuda:::stuck 0", "counters: 40",
                                f"walk: {ENOCMP}"]
    assert outcome.stderr == "the site has 5 components\n"


def test_the_site_is_left_alone_while_we_have_all_that_is_asked(with_mock, perf_events):
    outcome = with_mock(f"init counters=perf_event create add={FAULTS} start stop",
                        LD_DEBUG="files")
    assert "site/libpapi" not in outcome.stderr and "libcorewise" in outcome.stderr


def test_but_it_starts_at_once_beside_an_amd_gpu(with_mock):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs user namespaces")
    for script, is_started in ("", False), ("&& touch /dev/kfd", True):
        outcome = with_mock("init", "unshare", "-rm", "sh", "-c",
                            f'mount -t tmpfs none /dev {script} && exec "$@"', "sh")
        assert ("the site has" in outcome.stderr) == is_started


def test_each_event_is_added_once_and_keeps_its_place(with_mock):
    assert results(with_mock(
        "init create add=rapl:::THERMAL_SPEC:PACKAGE0 is_of=rapl add=cuda:::a add=nvml:::limit "
        "add=cuda:::b start stop remove=cuda:::a start write stop")) == [
        "is_of: 1", "stop: 501 101 601 201 0", "stop: 7 8 9 0"]


def test_the_sites_sets_are_given_back(with_mock):
    assert results(with_mock("init create " + "add=cuda:::a add=nvml:::limit remove=cuda:::a "
                             "cleanup query=cuda:::b " * 10)) == []


@pytest.mark.parametrize("steps, leaves", [
    ("add=NO_SUCH", True), ("add=cuda:::a cleanup", True), ("begin=a end=a", True),
    ("add=cuda:::a", False)])
def test_and_so_is_a_thread_unless_its_set_is_still_there(with_mock, steps, leaves):
    outcome = with_mock(f"init walk=cuda thread create {steps}", PAPI_EVENTS="cuda:::a")
    assert ("has left" in outcome.stderr) == leaves


@pytest.mark.parametrize("steps, times", [("", 0), ("thread_init", 1), ("thread", 1)])
def test_the_site_gets_its_locks_only_with_threads(with_mock, steps, times):
    assert with_mock(f"init walk=cuda {steps} walk=cuda").stderr.count("has locks") == times


def test_the_sites_rapl_counts_only_where_ours_cannot(host, with_mock, perf_events):
    energy = "rapl:::PACKAGE_ENERGY:PACKAGE0"
    words = ["./a.out", *f"init walk=rapl create add={energy} start stop".split()]
    env = {"LD_LIBRARY_PATH": f"{compat(host)}/lib:site"}
    assert results(host.standin("icelake", without=["power"]).run(words, env=env, status=0)) == [
        f"walk: rapl:::THERMAL_SPEC:PACKAGE0 {energy} 0", "stop: 801 0"]
    walk, stop = results(host.standin("icelake").run(words, env=env, status=0))
    assert "DRAM_ENERGY" in walk and "THERMAL" not in walk and stop == "stop: 0 0"


def test_nvmls_events_are_levels_in_a_region(with_mock):
    with_mock("begin=a end=a", PAPI_EVENTS="nvml:::limit,cuda:::a")
    region = report()["threads"]["0"]["regions"]["0"]
    assert (region["nvml:::limit"], region["cuda:::a"]) == ("602", "0")


def test_what_cannot_be_borrowed_is_refused(with_mock):
    outcome = with_mock("disable=nvml init create add=nvml:::limit add=ONLY_AT_SITE perror "
                        "add=cuda:::a attach")
    assert results(outcome) == [f"add: {ECMP_DISABLED}", f"add: {ENOEVNT}", f"attach: {ECMP}"]
    assert "ONLY_AT_SITE" in outcome.stderr


def test_appio_names_its_way_out(host, with_mock):
    """Built for our folder, the program is not handed over for a name in its arguments."""
    host.run(["cc", *C_FLAGS, *our_flags(host), PROGRAMS / "steps.c", "-lpapi", "-ldl",
              f"-Wl,-rpath={compat(host)}/lib"], status=0)
    outcome = with_mock("init create add=appio:::READ_BYTES perror")
    assert results(outcome) == [f"add: {ENOEVNT}"] and "LD_LIBRARY_PATH" in outcome.stderr


def test_a_failure_of_the_site_leaves_no_set_running_and_no_value_out_of_place(with_mock):
    outcome = with_mock("init create add=cuda:::stuck add=cuda:::a add=nvml:::no_start start "
                        "perror remove=nvml:::no_start start stop remove=cuda:::stuck start")
    assert results(outcome) == [f"start: {EMISC}", "stop: 301 101 0", f"remove: {EMISC}",
                                f"start: {ENOEVST}"]
    assert "the site's PAPI says: the GPU is busy" in outcome.stderr


def test_a_preloaded_layer_borrows_from_the_programs_own_papi(host, with_mock):
    host.run(["cc", *C_FLAGS, *our_flags(host), PROGRAMS / "steps.c", "-lpapi", "-ldl",
              "-Wl,--disable-new-dtags,-rpath=$ORIGIN/site"], status=0)
    outcome = host.run(["./a.out", "init", "components"], status=0,
                       env={"LD_PRELOAD": compat(host) / "lib/libpapi.so.7.0"})
    assert results(outcome) == [f"components: {OWN_COMPONENTS} cuda nvml 0"]


def test_copies_of_ours_lend_nothing(host, with_mock):
    for folder in "a", "b":
        Path(folder).mkdir()
        shutil.copy(compat(host) / "lib/libpapi.so.7.0", folder)
    assert results(with_mock("init components", LD_LIBRARY_PATH="a:b")) == [
        f"components: {OWN_COMPONENTS} 0"]


def test_a_library_that_is_no_papi_lends_nothing(host, with_mock):
    host.run(["cc", "-shared", "-xc", "/dev/null", "-o", "site/libpapi.so.7.0"], status=0)
    assert results(with_mock("init components create add=cuda:::a")) == [
        f"components: {OWN_COMPONENTS} 0", f"add: {ENOEVNT}"]


def test_a_sites_papi_that_cannot_be_loaded_is_named(host):
    """Debian has no PAPI of that release to take its place."""
    Path("libpapi.so.6.0").write_text("cut short")
    host.run(["cc", *C_FLAGS, *our_flags(host), PROGRAMS / "steps.c", "-l:libpapi.so.6.0", "-ldl",
              "-o", "steps"], status=0)
    outcome = activated(host, "./steps", "init", "query=cuda:::flops", "perror",
                        "query=perf_event:::typo", "perror",
                        env={"LD_LIBRARY_PATH": "."}, status=0)
    assert results(outcome) == [f"query: {ENOEVNT}"] * 2
    assert outcome.stderr.count("cannot be loaded: ./libpapi.so.6.0 (") == 1
