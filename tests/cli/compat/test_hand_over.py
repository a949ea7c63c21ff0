"""Code that needs more of the site's LIKWID or PAPI than we have still runs under the layer."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from cli.compat.liblikwid import activated, add_daemon, compat, need_debians, our_flags

pytestmark = pytest.mark.usefixtures("uninstrumented")
OURS, SITES = 4, 40
SOURCES = {
    "site.c": """int likwid_getMinorVersion(void) { return 40; }
                 int nvmon_init(void) { return 2; }
                 int future_call(void) { return 2; }
                 int cpuFeatures_get(int cpu, int feature) { return 2; }
                 __thread int state = 2;
                 int future_state(void) { return state; }
                 int future_data = 2;""",
    "call.c": """int likwid_getMinorVersion(void), nvmon_init(void), future_call(void);
                 int future_state(void), cpuFeatures_get(int cpu, int feature);
                 int perfmon_addEventSet(const char *events);
                 extern int future_data;
                 int call(void) { return likwid_getMinorVersion() + MORE; }""",
    "main.c": """#include <stdio.h>
                 #include <stdlib.h>
                 int call(void);
                 int main(int count, char **words) {
                     printf("%s %s\\n", words[count - 1], getenv("LD_LIBRARY_PATH"));
                     return call(); }""",
    # What matters of the site's likwid-perfctr -m: its library, and the name of its result file.
    "perfctr.py": """import ctypes, os, subprocess, sys
ctypes.CDLL(sys.argv[1])
os.environ["LIKWID_FILEPATH"] = f"/tmp/likwid_{os.getpid()}.txt"
sys.exit(subprocess.call(sys.argv[2:]))""",
}
LINK = "-Lsite -l:liblikwid.so.5.4"
NOW = "-Wl,-z,now"


def python_calling(library, function="call"):
    """Python loads a library as it does a module: all is bound at once, and nothing is global."""
    return [sys.executable, "-c", f"import ctypes; exit(ctypes.CDLL('{library}').{function}())"]


@pytest.fixture
def cc(host):
    def build(words, more="nvmon_init()"):
        host.run(["cc", f"-DMORE={more}", "-Wl,--no-as-needed,-rpath-link=site", *words.split()],
                 status=0)

    for name, text in SOURCES.items():
        Path(name).write_text(text)
    Path("site").mkdir()
    build("-shared -fPIC site.c -Wl,-soname,liblikwid.so.5.4 -o site/liblikwid.so.5.4")
    return build


@pytest.fixture
def site(tmp_path):
    return {"LD_LIBRARY_PATH": tmp_path / "site"}


@pytest.mark.parametrize("flags, more", [
    ("-Wl,-z,lazy", "nvmon_init()"), (NOW, "nvmon_init()"), ("-fno-plt", "future_call()"),
    ("-no-pie -fno-pie -Wl,--hash-style=sysv", "future_data"),
    (f"{NOW} -fsanitize=address", "future_call()")])
def test_a_program_is_started_again_without_the_layer(host, cc, site, flags, more):
    cc(f"main.c call.c {LINK} {flags}", more)
    outcome = activated(host, "./a.out", "two words", status=SITES + 2,
                        env={**site, "ASAN_OPTIONS": "detect_leaks=0"})
    assert outcome.stdout == f"two words {site['LD_LIBRARY_PATH']}\n"
    assert f"needs {more.strip('()')}, so it gets the site's" in outcome.stderr


@pytest.mark.parametrize("of_library, of_program", [(f"{NOW} {LINK}", ""), ("-Wl,-z,lazy", LINK)])
def test_so_is_one_whose_library_needs_more(host, cc, site, of_library, of_program):
    cc(f"-shared -fPIC call.c {of_library} -o site/libcall.so")
    cc(f"main.c -Lsite -lcall {of_program}")
    activated(host, "./a.out", env=site, status=SITES + 2)


def test_and_one_that_the_environment_binds_at_once(host, cc, site):
    cc(f"main.c call.c {LINK} -Wl,-z,lazy")
    activated(host, "./a.out", env={**site, "LD_BIND_NOW": 1}, status=SITES + 2)


def test_only_our_folder_leaves_the_path_and_the_placer_stays(host, cc, tmp_path, cpus):
    cc(f"main.c call.c {LINK} {NOW}")
    ours = compat(host) / "lib"
    outcome = host.pin("-q", "-c", f"{cpus[0]},{cpus[1]}", "./a.out", status=SITES + 2,
                       env={"LD_LIBRARY_PATH": f"{ours}64:{ours}//:{ours.parent}:site:{ours}"})
    assert outcome.stdout == f"./a.out {ours}64:{ours.parent}:site\n"


@pytest.mark.parametrize("by_runpath", [False, True])
def test_a_module_is_bound_to_the_sites_library(host, cc, site, by_runpath):
    cc(f"-shared -fPIC call.c {LINK} -o module.so" +
       " -Wl,--enable-new-dtags,-rpath=$ORIGIN/site" * by_runpath, "future_state()")
    outcome = activated(host, *python_calling("./module.so"), env={} if by_runpath else site,
                        status=SITES + 2)
    assert "needs future_state, so it gets the site's" in outcome.stderr


@pytest.fixture(params=["program", "module"])
def client(request, cc):
    """Builds call.c as either, and gives the command that runs it."""
    def build(more, link=LINK):
        is_module = request.param == "module"
        cc(f"{'-shared -fPIC' if is_module else 'main.c'} call.c {link} {NOW}", more)
        return python_calling("./a.out") if is_module else ["./a.out"]
    return build


def test_code_that_needs_no_more_keeps_our_library(host, client, site):
    assert activated(host, *client("0"), env=site, status=OURS).stderr == ""


def build_late(cc):
    Path("late.c").write_text("#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym("
                              'dlopen("libcall.so", RTLD_LAZY), "call"))(); }')
    cc("late.c -ldl -o late")


@pytest.mark.parametrize("is_copy", [False, True])
def test_so_does_code_with_a_call_that_nobody_has(host, cc, site, is_copy):
    """Tools leave such calls, as to an MPI that the program does not link."""
    Path("spare.c").write_text("int MPI_Init(void); int spare(void) { return MPI_Init(); }")
    cc(f"-shared -fPIC call.c spare.c {LINK} -Wl,-z,lazy -o site/libcall.so", "0")
    cc("main.c -Lsite -lcall -Wl,--allow-shlib-undefined")
    build_late(cc)
    ours = compat(host) / "lib"
    if is_copy:
        Path("bundle").mkdir()
        shutil.copy(ours / "liblikwid.so.5.4", "bundle")
        ours = f"bundle:{next(host.prefix.glob('lib*/**/libcorewise.so.1')).parent}"
    env = {"LD_LIBRARY_PATH": f"{ours}:{site['LD_LIBRARY_PATH']}"}
    for program in "./a.out", "./late":
        assert host.run([program], env=env, status=OURS).stderr == ""


@pytest.mark.parametrize("more, status", [
    ("nvmon_init()", SITES + 2), ("(perfmon_addEventSet(0) < 0)", OURS + 1)])
def test_such_calls_neither_hide_a_need_nor_upset_the_loader(host, cc, site, more, status):
    """An error's message lies in thread-local storage, which the site's library has too."""
    absent = [f"absent_{i}" for i in range(20)]
    Path("spare.c").write_text(
        "".join(f"int {name}(void); int to_{name}(void) {{ return {name}(); }}" for name in absent))
    cc(f"-shared -fPIC spare.c call.c {LINK} -Wl,-z,lazy -o site/libcall.so", more)
    cc("main.c -Lsite -lcall -Wl,--allow-shlib-undefined")
    build_late(cc)
    for program in "./a.out", "./late":
        activated(host, program, env=site, status=status)


@pytest.mark.parametrize("more, status", [("0", OURS), ("nvmon_init()", SITES + 2)])
def test_a_program_may_have_a_copy_of_the_loaders_variable(host, cc, site, more, status):
    """Garbage collectors find the stack by it."""
    Path("stack.c").write_text("extern void *__libc_stack_end;"
                               "void *stack_end(void) { return __libc_stack_end; }")
    cc(f"main.c call.c stack.c -no-pie -fno-pie {LINK} {NOW}", more)
    activated(host, "./a.out", env=site, status=status)


@pytest.mark.parametrize("flag", ["-Ttext-segment=0x800000000000000", "--hash-style=sysv"])
def test_symbols_are_found_in_libraries_that_are_linked_unusually(host, cc, site, flag):
    """A symbol that seemed to be missing would send the program to the site's library."""
    names = [f"function_{i}_with_a_name_of_some_length" for i in range(200)]
    Path("many.c").write_text("".join(f"int {name}(void) {{ return 0; }}" for name in names))
    Path("use.c").write_text("".join(f"int {name}(void), (*to_{name})(void) = {name};"
                                     for name in names))
    cc(f"-shared -fPIC many.c -Wl,{flag} -o site/libmany.so")
    cc(f"main.c call.c use.c -lmany {LINK} {NOW}", "0")
    assert activated(host, "./a.out", env=site, status=OURS).stderr == ""


def test_without_a_sites_library_the_missing_symbol_is_named(host, client):
    outcome = activated(host, *client("nvmon_init()"))
    assert outcome.status in (1, 127) and "nvmon_init" in outcome.stderr


def test_a_call_for_registers_goes_to_a_site_whose_daemon_reaches_them(host, client, site,
                                                                       tmp_path):
    command = client("(cpuFeatures_get(0, 0) > 0)")
    add_daemon(tmp_path, 0o755)
    assert "registers are the kernel's" in activated(host, *command, env=site, status=OURS).stderr
    add_daemon(tmp_path)
    outcome = activated(host, *command, env=site, status=SITES + 1)
    assert "needs cpuFeatures_get, so it gets the site's" in outcome.stderr
    activated(host, "measure", "-m", *command, env=site, status=OURS)
    assert activated(host, *client("0"), env=site, status=OURS).stderr == ""


def test_the_sites_perfctr_gets_its_own_library(host, client, site):
    outcome = activated(host, sys.executable, "perfctr.py", "site/liblikwid.so.5.4", *client("0"),
                        env=site, status=SITES)
    assert "to report to the site's likwid-perfctr" in outcome.stderr


def test_or_else_there_is_a_warning(host, client, site):
    of_other_release = client("0", " ".join([*our_flags(host), "-llikwid"]))
    by_dlsym = python_calling("liblikwid.so.5.4", "likwid_getMinorVersion")
    for command, ours in (of_other_release, 3), (by_dlsym, OURS):
        outcome = activated(host, sys.executable, "perfctr.py", "site/liblikwid.so.5.4", *command,
                            env=site, status=ours)
        assert "may report this program wrongly" in outcome.stderr


def print_library_of(function, more=""):
    Path("call.c").write_text(f"""#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int {function}(void);
        {more}
        int call(void) {{ Dl_info found;
                          dladdr({function}, &found); puts(found.dli_fname); return 0; }}""")


def test_a_symbol_of_the_sites_papi_is_treated_alike(host, cc, client, site):
    cc("-shared -fPIC site.c -Wl,-soname,libpapi.so.7.1 -o site/libpapi.so.7.1")
    outcome = activated(host, *client("future_call()", "-Lsite -l:libpapi.so.7.1"), env=site,
                        status=SITES + 2)
    assert "libpapi.so.7.1: this program needs" in outcome.stderr


def test_debians_library_takes_over(host, client):
    need_debians()
    symbol = "luaopen_liblikwid"
    print_library_of("topology_init", f"int {symbol}(void), (*volatile needed)(void) = {symbol};")
    command = client("0", "-fPIC -llikwid -ldl")
    before, after = host.run(command, status=0), activated(host, *command, status=0)
    paths = [Path(outcome.stdout.split()[-1]).resolve() for outcome in (before, after)]
    assert paths[0] == paths[1] and f"needs {symbol}" in after.stderr


@pytest.fixture
def papi_client(client):
    """Prints the library that it has got."""
    need_debians()
    print_library_of("PAPI_library_init")
    return lambda link="": client("0", f"-fPIC -lpapi -ldl {link}")


def has_our_library(host, outcome):
    return outcome.stdout.split()[-1].startswith(str(compat(host)))


def test_an_event_that_cannot_be_borrowed_gets_the_sites_papi(host, papi_client):
    command = papi_client()
    for event, word, variable in [
            ("appio:::READ_BYTES", "{}", ""), ("intel_gpu:::busy", "-e{}", ""),
            ("rocp_sdk:::SQ_WAVES", "", "rapl:::DRAM_ENERGY:PACKAGE0,{},PAPI_TOT_CYC"),
            ("rocm:::SQ_WAVES:device=0", "", "TIME,PAPI_NATIVE_{}")]:
        outcome = activated(host, *command, word.format(event),
                            env={"METRICS": variable.format(event)}, status=0)
        assert not has_our_library(host, outcome)
        assert f"needs {event}, so it gets the site's" in outcome.stderr


def test_so_does_a_file_of_the_users_events(host, papi_client):
    command = papi_client()
    outcome = activated(host, *command, env={"PAPI_USER_EVENTS_FILE": "mine.csv"}, status=0)
    assert not has_our_library(host, outcome) and "needs PAPI_USER_EVENTS_FILE" in outcome.stderr
    assert has_our_library(host, activated(host, *command, env={"PAPI_USER_EVENTS_FILE": ""}))


def test_other_components_and_colons_do_not(host, papi_client):
    outcome = activated(host, *papi_client(), "perf_event:::cycles", ":::", "a", "tcp:::80", ":::x",
                        "rocm:::", "myrocm:::fit", "rocm_smi:::busy", "cuda:::dram__bytes",
                        "/a/src:::lib", "-:::x",
                        "-erapl:::PACKAGE_ENERGY:PACKAGE0", status=0,
                        env={"TAU_METRICS": "PAPI_NATIVE_rapl:::PACKAGE_ENERGY:PACKAGE0"})
    assert has_our_library(host, outcome) and outcome.stderr == ""


@pytest.mark.parametrize("tags", ["enable", "disable"])
def test_nor_does_code_that_names_our_folder_itself(host, papi_client, tags):
    command = papi_client(f"-Wl,--{tags}-new-dtags,-rpath={compat(host)}/lib")
    for outcome in (activated(host, *command, "appio:::READ_BYTES", status=0),
                    host.run([*command, "appio:::READ_BYTES"], status=0)):
        assert has_our_library(host, outcome) and outcome.stderr == ""


def test_nor_code_that_gets_ours_preloaded(host, papi_client):
    outcome = activated(host, *papi_client(), "appio:::READ_BYTES", status=0,
                        env={"LD_PRELOAD": compat(host) / "lib/libpapi.so.7.0"})
    assert has_our_library(host, outcome) and outcome.stderr == ""


def test_a_program_that_could_not_start_without_the_layer_keeps_it(host, papi_client, site):
    command = [*papi_client(LINK), "appio:::READ_BYTES"]
    assert not has_our_library(host, activated(host, *command, env=site, status=0))
    is_module = command[0] == sys.executable
    assert has_our_library(host, activated(host, *command, status=0)) != is_module


def test_our_folder_may_be_on_the_path_under_two_names(host, cc, site):
    Path("link").symlink_to(compat(host) / "lib")
    cc(f"main.c call.c {LINK} -Wl,-z,lazy")
    activated(host, "./a.out", env={"LD_LIBRARY_PATH": "link:site"}, status=SITES + 2)


def loader_of(host):
    return re.search(r"interpreter: (.*)]", host.run(["readelf", "-l", "a.out"]).stdout)[1]


def test_a_program_may_be_given_to_the_loader_by_hand(host, cc):
    """An old loader then moves the arguments, as Debian 11's does."""
    Path("call.c").write_text("int PAPI_is_initialized(void);"
                              "int call(void) { return 7 + PAPI_is_initialized(); }")
    cc(" ".join(["main.c call.c", *our_flags(host), "-lpapi"]))
    activated(host, loader_of(host), "./a.out", "word", status=7)


@pytest.mark.parametrize("flags", [NOW, "-Wl,-z,lazy"])
def test_and_is_handed_over_with_the_loaders_own_words(host, cc, site, flags):
    cc(f"main.c call.c {LINK} {flags}")
    outcome = activated(host, loader_of(host), "--inhibit-cache", "./a.out", "", "two words",
                        env=site, status=SITES + 2)
    assert outcome.stdout == f"two words {site['LD_LIBRARY_PATH']}\n"


def test_a_call_that_may_never_come_does_not_cost_a_program_our_other_library(host, cc, site):
    """The site has no libpapi of that release."""
    cc(f"main.c call.c {LINK} {our_flags(host)[1]} -l:libpapi.so.7.2 -Wl,-z,lazy",
       "(likwid_getMinorVersion() == 40 ? nvmon_init() : 0)")
    assert activated(host, "./a.out", env=site, status=OURS).stderr == ""


def test_a_client_of_dlsym_is_told_what_we_lack_and_has_a_way_out(host, cc, site):
    command = python_calling("liblikwid.so.5.4", "nvmon_init")
    assert "undefined symbol: nvmon_init" in activated(host, *command, env=site, status=1).stderr
    activated(host, "sh", "-c", 'LD_LIBRARY_PATH=site:$LD_LIBRARY_PATH exec "$@"', "sh", *command,
              status=2)
