"""The run script, as a newcomer meets it."""

import shutil

import pytest

import lab

SCRIPT_NEEDS = ["dirname", "realpath", "grep", "cat", "env", "true"]


def test_the_first_command_works_in_a_fresh_clone(new_builder, cpus):
    builder = new_builder("run")
    builder.clone()
    builder.env.pop("COREWISE_BUILD", None)
    output = builder.run("./run", "measure", "-C", "N:0-1", "-g", "MEM", "build/triad", 1000, 3)
    assert "triad: 2 threads" in output and "Runtime [s]" in output
    passed_through = builder.run("sh", "-c", "echo input | ./run pin -c N:0 sh -c 'cat; exit 7'; "
                                             "echo $?")
    assert passed_through == "input\n7\n"


@pytest.fixture
def run_with(host, tmp_path):
    """Runs the script, not as root, on a system that has only the given shell scripts."""
    shutil.copy(lab.SOURCE / "run", tmp_path)
    for name in SCRIPT_NEEDS:
        (tmp_path / name).symlink_to(shutil.which(name))

    def run(scripts, *arguments):
        for name, text in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / name).chmod(0o755)
        return host.run(["./run", *arguments], env={"PATH": tmp_path}, root=False)

    return run


def test_only_missing_packages_are_installed_through_sudo(run_with, tmp_path):
    run_with({"dpkg-query": "echo installed gcc; echo not-installed meson",
              "sudo": 'AS=root "$@"', "apt-get": 'echo "$AS $*" >>calls'}, "packages", "build")
    install = (tmp_path / "calls").read_text().splitlines()[-1].split()
    assert install[:2] == ["root", "install"]
    assert "meson" in install and "gcc" not in install and "libcmocka-dev" not in install


@pytest.mark.parametrize("manager, jansson", [("dnf", "jansson-devel"),
                                              ("zypper", "libjansson-devel")])
def test_rpm_systems_get_their_own_names(run_with, tmp_path, manager, jansson):
    outcome = run_with({"rpm": 'test "$3" = gcc', "sudo": 'AS=root "$@"',
                        manager: 'echo "$AS $*" >>calls'}, "packages", "build")
    install = (tmp_path / "calls").read_text().split()
    assert outcome.status == 0 and install[0] == "root" and "install" in install
    assert {"hwloc-devel", jansson} <= set(install) and "gcc" not in install


def test_nothing_is_installed_for_a_user_whose_modules_provide_it(run_with, tmp_path):
    provided = dict.fromkeys(["cc", "meson", "ninja", "pkg-config"], "true")
    installers = dict.fromkeys(["sudo", "dnf", "conda"], "echo $0 >>calls")
    assert run_with({**provided, **installers}, "packages", "build").status == 0
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize("conda", ["conda", "mamba", "micromamba"])
def test_a_user_without_sudo_gets_an_environment_from_conda_forge(run_with, tmp_path, conda):
    run_with({"dnf": "exit 1", "cc": "true", conda: 'echo "$*" >>calls'}, "packages", "build")
    call = (tmp_path / "calls").read_text()
    assert call.startswith(f"create -y -p {tmp_path}/build/conda --override-channels "
                           "-c conda-forge meson ")
    assert "gcc" not in call.split()


@pytest.mark.parametrize("scripts, advice", [
    ({"apt-get": "exit 1"}, "ask an administrator to run: apt-get install gcc"),
    ({"apt-get": "exit 1", "sudo": "exit 1"}, "ask an administrator to run: apt-get install gcc"),
    ({"dnf": "exit 1"}, "ask an administrator to run: dnf install gcc glibc-devel"),
    ({}, "install your system's equivalents of these Debian packages: gcc"),
])
def test_packages_that_cannot_be_installed_are_named(run_with, scripts, advice):
    outcome = run_with(scripts, "topo")
    assert outcome.status == 125 and advice in outcome.stderr


def test_an_unknown_job_gets_the_usage(run_with):
    outcome = run_with({}, "frobnicate")
    assert outcome.status == 125 and outcome.stderr.startswith("Usage: ./run")
