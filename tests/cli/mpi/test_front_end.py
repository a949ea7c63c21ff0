"""The command that the front end builds. tests/cluster runs it on the real launchers."""

import os
import shlex
from pathlib import Path

import pytest

from lab.system import need


@pytest.fixture
def command(host, tmp_path):
    """The launcher's part of the dry run, where only the given programs are installed."""
    def of(*options, installed=(), env=None):
        folder = tmp_path / "bin"
        folder.mkdir(exist_ok=True)
        for name, real in dict(installed).items():
            (folder / real).touch(0o755)
            if name != real:
                (folder / name).symlink_to(real)
        tool = str(host.prefix / "bin/pin")
        done = host.run([tool, "--dry-run", *options, "./app"], env={
            "PATH": folder,
            **(env or {})
        }, status=0)
        words = shlex.split(done.stdout)
        return " ".join(words[:words.index(tool)])
    return of


@pytest.mark.parametrize("installed, env, expected", [
    ({"mpirun": "orterun", "srun": "srun"}, {}, "mpirun -n 2 --bind-to none"),
    ({"mpirun": "mpiexec.hydra"}, {}, "mpirun -n 2 -bind-to none"),
    ({"mpirun": "mpirun"}, {"I_MPI_ROOT": "."}, "mpirun -n 2"),
    ({"mpirun": "orterun", "srun": "srun"}, {"SLURM_JOB_ID": 5, "SLURM_JOB_NUM_NODES": 2},
     "srun --ntasks-per-node 1 -n 2 --cpu-bind none"),
    ({"srun": "srun"}, {}, "srun -n 2 --cpus-per-task 3 --cpu-bind none"),
])
def test_the_launcher_is_detected(command, installed, env, expected):
    assert command("--np", 2, "--threads", 3, installed=installed, env=env) == expected


def test_the_sites_defaults_and_the_users_options_stand(command):
    assert command("--mpi", "slurm", "--np", 2) == "srun -n 2"
    assert command("--mpi", "openmpi", "--np", 2, "--threads", 1, "--mpi-options",
                   "--bind-to 'core'") == "mpirun -n 2 --bind-to core"


@pytest.mark.parametrize("text", [
    "a slots=1\nb:3\n", "\ufeffa\tSLOTS=1 max-slots=9 \r\n\r\n# spare\r\nb:3",
    "a:1\nb\nB\nb # again\n"
])
def test_host_files_as_people_save_them(command, text):
    Path("hosts").write_bytes(text.encode())
    assert command("--mpi", "mpich", "--hostfile", "hosts") == "mpiexec.hydra -hosts a:1,b:3 -n 4"
    assert command("--mpi", "openmpi", "--hostfile", "hosts", "--np",
                   3) == "mpirun --host a:1,b:2 -n 3"


@pytest.mark.parametrize("text, cause", [("a\nb slots=two\n", "hosts:2: 'two' is not a number"),
                                         ("a 4\n", "hosts:1: '4' is not understood"),
                                         ("-x\n", "not a host's name"), ("\n", "names no host"),
                                         ("a:1\n", "1 slots for 2 ranks"),
                                         ("a max_slots=1\n", "1 slots for 2 ranks"),
                                         ("a slots=3 max_slots=2\n", "less than the host's 3"),
                                         ("a binding=rr\n", "'binding' is not understood")])
def test_a_bad_host_file_is_explained(pin, text, cause):
    Path("hosts").write_text(text)
    assert cause in pin("--mpi", "openmpi", "--np", 2, "--hostfile", "hosts", "--dry-run", "true",
                        status=125).stderr


@pytest.mark.parametrize("mpi, text, options, expected", [
    ("mpich", "a a a b", ["--np", 4], "-hosts a:3,b:1"),
    ("openmpi", "a a a b", ["--np", 4], "--host a:3,b:1"),
    ("slurm", "a a a b", ["--np", 4], "--nodelist a,a,a,b"),
    ("mpich", "a a a b", ["--np", 4, "--threads", 2], "-hosts a:3,b:1"),
    ("intelmpi", "a a a b", ["--np", 4], "-hosts a,a,a,b -ppn 1 -n 4"),
    ("intelmpi", "a:2 b:2 c:2", ["--np", 4], "-hosts a,b -ppn 2 -n 4"),
    ("mpich", "a:4 b:4", ["--np", 4], "-hosts a:4 "),
    ("mpich", "a:4 b:4", ["--np", 4, "--threads", 2], "-hosts a:2,b:2"),
    ("openmpi", "a b", ["--np", 5], "--host a:3,b:2"),
    ("openmpi", "a:1 b:2", ["--np", 5, "--mpi-options", "--oversubscribe"], "--host a:2,b:3"),
    ("mpich", f"localhost b 127.0.0.1 {os.uname().nodename}", [], "-hosts localhost:3,b:1"),
    ("mpich", "a b:1", ["--per-rank", "0_1_2"], "-hosts a:3,b:1 -n 4"),
    ("mpich", "a:2\tbinding=rr", ["--np", 2], "-machinefile ./hosts -n 2"),
    ("openmpi", "a\tport=2222", [], "--hostfile ./hosts"),
    ("slurm", "n1*2", [], "--nodelist ./hosts --distribution arbitrary"),
])
def test_ranks_are_dealt_to_the_hosts(command, mpi, text, options, expected):
    Path("hosts").write_text(text.replace(" ", "\n"))
    assert expected in command("--mpi", mpi, "--hostfile", "hosts", *options)


@pytest.mark.parametrize("tool", ["pin", "measure"])
def test_a_bare_host_gets_the_ranks_that_its_domains_take(host, tool):
    Path("hosts").write_text("a\nb\n")
    sockets = [domain for domain in host.pin("-p", "--json", status=0).json["domains"]
               if domain["name"].startswith("S") and domain["cpus"]]
    done = host.run([tool, "--mpi", "mpich", "--hostfile", "hosts", "--per-domain", "S:2",
                     "--dry-run", "true"], status=0)
    each = 2 * len(sockets)
    assert f"-hosts a:{each},b:{each} -n {2 * each}" in done.stdout
    assert "as this host would" in done.stderr


def test_intel_mpi_is_known_without_its_module_and_told_to_follow_our_layout(command):
    installed = {"mpirun": "mpirun", "impi_info": "impi_info"}
    words = command("--np", 4, "--threads", 1, installed=installed,
                    env={"SLURM_JOB_ID": 5, "SLURM_JOB_NUM_NODES": 2})
    assert words == "env I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpirun -ppn 2 -n 4 -bootstrap slurm"


def test_a_dry_run_leaves_nothing_behind(measure):
    done = measure("--mpi", "slurm", "--np", 2, "--threads", 2, "-g", "L2", "--dry-run", "./a.out",
                   "a b", "", status=0)
    words = shlex.split(done.stdout)
    assert words[0] == "srun" and "--group=L2" in words and words[-3:] == ["./a.out", "a b", ""]
    assert os.listdir() == []


@pytest.mark.parametrize("options, before", [([], True), (["-r", 2], True), (["-q"], False)])
def test_what_the_ranks_cannot_count_is_said_once(no_pmu, options, before):
    need("mpiexec.hydra")
    said = no_pmu.measure("--mpi", "mpich", "--np", 2, "-g", "CLOCK", *options, "true",
                          status=0).stderr
    assert said.count("Clock, CPI: ") == 1 and ("cannot count Clock" in said) == before
