"""Each way to install gives working tools, and a library that build systems find."""

import ast
import re
import shutil

import pytest

import lab
from lab.system import Host

TRIAD = lab.SOURCE / "docs/examples/triad.c"
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(triad C)
# The RPM uses lib64, which only Debian's CMake leaves out.
set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS TRUE)
find_package(corewise {version} REQUIRED)
find_package(OpenMP REQUIRED)
add_executable(triad triad.c)
target_link_libraries(triad corewise::corewise OpenMP::OpenMP_C)
"""


@pytest.fixture(scope="module",
                params=["from_git", "from_tarball", "from_debian_package", "from_rpm_package"])
def installed(request):
    return Host(request.getfixturevalue(request.param))


@pytest.fixture
def triad_source(tmp_path):
    shutil.copy(TRIAD, tmp_path)


def library_folder(installed):
    return next(installed.prefix.rglob("libcorewise.so")).parent


def assert_triad_is_measured(installed, env=None):
    outcome = installed.measure("-O", "-m", "-C", "N:0-1", "-g", "MEM", "./triad", 1000, 3,
                                env=env, root=False, status=0)
    assert outcome.stdout.startswith("triad: 2 threads")
    assert outcome.csv.value("Runtime [s]", region="triad") > 0


def cmake(installed, tmp_path, version, status):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE_PROJECT.format(version=version))
    return installed.run(["cmake", f"-DCMAKE_PREFIX_PATH={installed.prefix}", "."], status=status)


def test_the_main_job(installed, cpus):
    assert "Domain N:" in installed.pin("-p", root=False, status=0).stdout
    assert installed.topo("--json", root=False, status=0).json
    outcome = installed.measure("-O", "-C", "N:0-1", "-g", "MEM", "xz", "-T2", input="text",
                                root=False, status=0)
    assert outcome.csv.value("Runtime [s]") > 0


def test_the_thread_placer_is_found_in_the_install(installed, cpus):
    maps = installed.pin("-c", "N:0-1", "cat", "/proc/self/maps", status=0).stdout
    assert f"{installed.prefix}/" in maps


def test_pkg_config_finds_the_library(installed, triad_source, cpus):
    folder = library_folder(installed)
    installed.run("cc -fopenmp -o triad triad.c $(pkg-config --cflags --libs corewise)",
                  env={"PKG_CONFIG_LIBDIR": folder / "pkgconfig"}, status=0)
    # Only an install meant for /usr leaves it to the loader to find the library.
    unpacked = installed.prefix.name == "usr"
    assert_triad_is_measured(installed, {"LD_LIBRARY_PATH": folder if unpacked else None})


def test_cmake_finds_the_library(installed, triad_source, tmp_path, cpus):
    cmake(installed, tmp_path, "1.0", status=0)
    installed.run(["cmake", "--build", "."], status=0)
    assert_triad_is_measured(installed)


def test_cmake_refuses_another_major_version(from_git, triad_source, tmp_path):
    assert "compatible with requested version" in " ".join(
        cmake(Host(from_git), tmp_path, "2.0", status=1).stderr.split())


@pytest.mark.parametrize("tool", ["topo", "pin", "measure"])
def test_each_tool_has_a_man_page_and_completion(installed, tool):
    assert list(installed.prefix.glob(f"share/man/man1/{tool}.1*"))
    assert (installed.prefix / "share/bash-completion/completions" / tool).exists()
    assert list(installed.prefix.glob("share/zsh/*/_corewise"))


def test_no_file_has_privileges_or_is_open_to_others(installed):
    assert installed.run(["find", installed.prefix, "!", "-type", "l", "-perm", "/6022"],
                         status=0).stdout == ""


def test_apt_accepts_the_debian_package(debian_package, from_debian_package):
    installed = Host(from_debian_package)
    version, depends = (installed.run(["dpkg-deb", "--field", debian_package, name]).stdout.strip()
                        for name in ["Version", "Depends"])
    assert version in installed.measure("--version").stdout.split()
    assert "libhwloc" in depends and "libpfm4" not in depends
    assert "likwid" not in depends and "papi" not in depends
    assert "Inst corewise" in installed.run(["apt-get", "install", "--simulate", debian_package],
                                            status=0).stdout


def test_the_debian_package_has_the_list_of_changes(host, from_debian_package):
    shipped = host.run(["zcat", from_debian_package / "share/doc/corewise/changelog.gz"], status=0)
    assert shipped.stdout.startswith("# Changes")


def test_the_rpm_package_is_clean(host, rpm_package):
    host.run(["rpmlint", "--rpmlintrc", lab.SOURCE / "packaging/corewise.rpmlintrc", rpm_package,
              lab.SOURCE / "packaging/corewise.spec"], status=0)
    needs, offers = (host.run(["rpm", "-qp", option, rpm_package], status=0).stdout
                     for option in ["--requires", "--provides"])
    assert "libhwloc" in needs and "libcorewise.so.1" in offers
    assert "likwid" not in needs + offers and "papi" not in needs + offers


def test_the_module_file_gives_the_tools_the_library_and_the_python_package(installed):
    found = installed.run(["bash", "-ec", f"""
        source /usr/share/modules/init/bash
        module use {installed.prefix}/share/corewise/modulefiles
        module load corewise
        command -v measure
        realpath $(pkg-config --variable=prefix corewise)
        python3 -B -c 'import corewise; print(corewise.__file__)'
    """], env={"PATH": "/usr/bin:/bin"}, status=0).stdout.split()
    assert len(found) == 3 and all(path.startswith(str(installed.prefix)) for path in found)


@pytest.mark.parametrize("recipe", ["corewise.spec", "Corewise-*.eb", "spack/*/*/package.py"])
def test_each_recipe_names_this_version(measure, recipe):
    path = next((lab.SOURCE / "packaging").glob(recipe))
    version = re.search(r"(?im)^ *version\W+([\d.]+)", path.read_text())[1]
    assert version in measure("--version").stdout.split()
    if path.suffix != ".spec":
        ast.parse(path.read_text())
