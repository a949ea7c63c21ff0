"""Completion, by pressing Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess

import pytest

TAB, START_OF_LINE = "\t", "\x01"
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source {}/share/bash-completion/completions/measure"),
    "zsh": (["zsh", "-f", "-i"], "bindkey -e; fpath+=({}/share/zsh/site-functions); "
                                 "autoload compinit; compinit -u -D"),
}


def wait_for_prompt(terminal, number):
    """Keys typed earlier would meet the terminal's line editor instead of the shell's."""
    seen = b""
    while f"<{number}>".encode() not in seen:
        assert select.select([terminal], [], [], 120)[0], seen
        seen += os.read(terminal, 4096)


@pytest.fixture(params=SHELLS)
def complete(request, host, tmp_path):
    """Gives the command line as it stands after typing a text and Tab."""
    command, setup = SHELLS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    terminal, shell_side = pty.openpty()
    shell = host.start(command, env={"TERM": "vt100"}, stdin=shell_side, stdout=shell_side,
                       stderr=subprocess.STDOUT)

    def press_tab(typed):
        os.write(terminal, f'{setup.format(host.prefix)}; PS1="<$((1))>"\n'.encode())
        wait_for_prompt(terminal, 1)
        os.write(terminal, f'{typed}{TAB}{START_OF_LINE}PS1="<$((2))>"; echo >line \n'.encode())
        wait_for_prompt(terminal, 2)
        return (tmp_path / "line").read_text().strip()

    yield press_tab
    shell.kill()
    shell.wait()
    os.close(terminal)
    os.close(shell_side)


@pytest.mark.parametrize("typed, completed", [
    ("topo --js", "topo --json"),
    ("pin -c S0:0-1 --aud", "pin -c S0:0-1 --audit"),
    ("measure -C N:0 -g BRA", "measure -C N:0 -g BRANCH"),
    ("measure --group=FLOPS_D", "measure --group=FLOPS_DP"),
    ("measure -C N", "measure -C N:"),
    ("pin -c S0", "pin -c S0:"),
    ("pin -c S0:co", "pin -c S0:cores"),
    ("measure -C S0:0@M:c", "measure -C S0:0@M:cbalanced"),
    ("topo --input sav", "topo --input saved.xml"),
    ("measure --if-c", "measure --if-changed"),
    ("measure --try a", "measure --try auto"),
    ("measure --try S0", "measure --try S0:"),
    ("measure --versus sha512s", "measure --versus sha512sum"),
    ("measure --auto=omp,k", "measure --auto=omp,kokkos"),
    ("measure --tables s", "measure --tables source"),
    ("measure --compare saved.xml sa", "measure --compare saved.xml saved.xml"),
    ("measure --report sa", "measure --report saved.xml"),
    ("measure --mpi sl", "measure --mpi slurm"),
    ("measure --env LC_AL", "measure --env LC_ALL"),
    ("pin --mem h", "pin --mem hbm"),
    ("pin --per-domain M", "pin --per-domain M:"),
    ("measure -g MEM sha512s", "measure -g MEM sha512sum"),
    ("measure -g MEM unheard-of --js", "measure -g MEM unheard-of --js"),
    ("measure -g MEM cat sav", "measure -g MEM cat saved.xml"),
])
def test_tab(complete, tmp_path, typed, completed):
    (tmp_path / "saved.xml").touch()
    (tmp_path / "source").mkdir()
    assert complete(typed).rstrip("/") == completed  # Only bash keeps the slash after a folder.


def test_tab_completes_a_cgroup(complete, cgroup):
    cgroup.add("job_42")
    typed = f"measure --cgroup {cgroup.path[1:]}/jo"
    assert complete(typed).rstrip("/") == f"{typed}b_42"
