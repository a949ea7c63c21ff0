"""How ranks learn who they are and divide a host, on saved machines."""

import os

import pytest

LAUNCHERS = {
    "openmpi": lambda rank, count: {
        "OMPI_COMM_WORLD_RANK": 100 + rank,
        "OMPI_COMM_WORLD_SIZE": 200,
        "OMPI_COMM_WORLD_LOCAL_RANK": rank,
        "OMPI_COMM_WORLD_LOCAL_SIZE": count,
        "SLURM_PROCID": 1,
        "SLURM_LOCALID": 0
    },
    "hydra": lambda rank, count: {
        "PMI_RANK": 100 + rank,
        "PMI_SIZE": 200,
        "MPI_LOCALRANKID": rank,
        "MPI_LOCALNRANKS": count,
        "SLURM_PROCID": 1,
        "SLURM_LOCALID": 0
    },
    "srun": lambda rank, count: {
        "SLURM_PROCID": 100 + rank,
        "PMI_RANK": 100 + rank,
        "SLURM_LOCALID": rank,
        "SLURM_STEP_NUM_TASKS": 200,
        "SLURM_NODEID": 3,
        "SLURM_STEP_TASKS_PER_NODE": f"50(x2),9,{count}(x4),1"
    },
    "pals": lambda rank, count: {
        "PALS_RANKID": 100 + rank,
        "PALS_LOCAL_RANKID": rank,
        "PALS_LOCAL_SIZE": count,
        "PMIX_RANK": 100 + rank
    },
    "pals with Cray's PMI": lambda rank, count: {
        "PALS_RANKID": 100 + rank,
        "PALS_LOCAL_RANKID": rank,
        "PMI_RANK": 100 + rank,
        "PMI_SIZE": 200,
        "PMI_LOCAL_SIZE": count
    },
    "flux inside slurm": lambda rank, count: {
        "FLUX_TASK_RANK": rank,
        "FLUX_TASK_LOCAL_ID": rank,
        "FLUX_JOB_SIZE": count,
        "FLUX_JOB_NNODES": 1,
        "PMI_RANK": rank,
        "SLURM_PROCID": 0,
        "SLURM_LOCALID": 0,
        "SLURM_STEP_ID": 0,
        "SLURM_STEP_TASKS_PER_NODE": 1
    },
}


@pytest.fixture
def shares(pin, machines):
    def of(machine, count, *options):
        source = machine if ":" in machine else machines / f"{machine}.xml"
        listing = pin("--input", source, "-p", "--json", "--np", count, *options, status=0).json
        return [domain["cpus"] for domain in listing["domains"]]
    return of


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_each_launchers_ranks_divide_the_list(pin, machines, launcher):
    ranks = [pin("--input", machines / "guest.xml", "-p", "-c", "S1:0-5",
                 env=LAUNCHERS[launcher](rank, 3), status=0) for rank in range(3)]
    assert [rank.stdout for rank in ranks] == ["8,10\n", "12,14\n", "9,11\n"]


@pytest.mark.parametrize("count, options, expected", [
    (4, ["--threads", 2], [[0, 2], [4, 6], [8, 10], [12, 14]]),
    (2, ["--threads", 6], [[0, 2, 4, 6, 1, 3], [8, 10, 12, 14, 9, 11]]),
    (4, ["--per-domain", "M:1"], [[0, 2], [4, 6], [8, 10], [12, 14]]),
    (3, ["--per-domain", "s:2:1"], [[0], [2], [8]]),
    (2, ["--per-domain", "M:1", "--threads", 4, "-c", "S1"], [[8, 10, 9, 11], [12, 14, 13, 15]]),
    (2, ["--per-rank", "S1:0-1_3"], [[8, 10], [3]]),
])
def test_ways_to_share(shares, count, options, expected):
    assert shares("guest", count, *options) == expected


def test_expressions_are_resolved_on_each_host(shares):
    assert shares("package:2 core:12 pu:1", 2, "--per-domain", "S:1")[1] == list(range(12, 24))
    assert shares("package:2 core:10 pu:1", 2, "--per-domain", "S:1")[1] == list(range(10, 20))


def test_nodes_with_hbm_beside_them_give_disjoint_ranks(shares):
    assert shares("package:2 [numa] [numa] core:2 pu:1", 2, "--per-domain", "M:1") == [[0, 1],
                                                                                       [2, 3]]


def test_each_rank_is_next_to_its_gpu_and_gpus_on_the_same_cpus_divide_them(shares, pin, machines):
    near = [set(domain["cpus"]) for domain in
            pin("--input", machines / "zen3-gpus.xml", "-p", "--json").json["domains"]
            if domain["name"].startswith("G")]
    lists = shares("zen3-gpus", len(near), "--per-domain", "G:1")
    assert len(near) > 1 and all(cpus and set(cpus) <= gpu for cpus, gpu in zip(lists, near))
    assert len(set().union(*lists)) == sum(map(len, lists))


@pytest.mark.parametrize("options, cause", [
    (["--np", 5, "--per-domain", "M:1"], "places 4 ranks on this host"),
    (["--np", 4, "--threads", 5], "need 20 CPUs"),
    (["--np", 3, "-c", "0-1"], "--no-share"),
    (["--np", 3, "--per-rank", "0_1"], "has 2 expressions"),
    (["--np", 2, "-c", "0,0"], "would go to two ranks"),
    (["--np", 1, "--per-domain", "G:1"], "0 G domains"),
    (["--np", 1, "--per-domain", "M1"], "KIND:RANKS[:THREADS]"),
    (["--np", 1, "--per-domain", "M:1:2", "--threads", 1], "keep one"),
])
def test_ranks_that_do_not_fit_are_refused(pin, machines, options, cause):
    assert cause in pin("--input", machines / "guest.xml", "-p", *options, status=125).stderr


def test_a_rank_may_keep_a_list_of_its_own(pin, machines):
    done = pin("--input", machines / "guest.xml", "-p", "-c", "2,4", "--no-share",
               env=LAUNCHERS["hydra"](1, 2), status=0)
    assert done.stdout == "2,4\n"


def test_the_listing_shows_what_a_run_would_give(shares, pin, machines):
    assert shares("guest", 2, "-c", "2,4", "--no-share") == [[2, 4], [2, 4]]
    done = pin("--input", machines / "guest.xml", "-p", "--np", 2, status=0)
    assert "the launcher's binding would stand" in done.stderr


@pytest.mark.parametrize("option", [["--mpi", "mpich"], ["--hostfile", "hosts"]])
def test_the_listing_says_what_it_leaves_aside(pin, option):
    done = pin("-p", "-c", "N:0", *option, status=0)
    assert "leaves --mpi and --hostfile aside" in done.stderr and done.stdout.strip().isdigit()


@pytest.mark.parametrize("tool", ["pin", "measure"])
def test_the_launchers_spelling_of_np_is_put_right(host, tool):
    assert "did you mean --np?" in host.run([tool, "-np", 2, "true"], status=125).stderr


def test_ranks_of_an_unknown_number_never_overlap_on_siblings(pin, machines):
    def rank(number, status):
        return pin("--input", machines / "small-split-siblings.xml", "-p", "--threads", 4,
                   env={"PMI_RANK": number, "PMI_LOCAL_RANK": number, "PMI_SIZE": 3}, status=status)
    assert [rank(0, 0).stdout, rank(1, 0).stdout] == ["0,1,2,3\n", "4,5,6,7\n"]
    assert "more CPUs than it has cores" in rank(2, 125).stderr


def test_ranks_do_not_overwrite_one_file(measure):
    env = LAUNCHERS["openmpi"](0, 2)
    assert "put %r in the name" in measure("-o", "all.json", "true", env=env, status=125).stderr
    measure("-o", "of-%r.json", "true", env=env, status=0)
    measure("-o", "folder/", "true", env=env, status=0)
    assert os.path.exists("of-100.json") and os.listdir("folder") == ["rank100.json"]


def test_an_earlier_jobs_file_does_not_stand_in_for_a_killed_rank(measure):
    env = LAUNCHERS["hydra"](0, 2)
    measure("-o", "folder/", "true", env=env, status=0)
    measure("-o", "folder/", "-g", "NO_SUCH_GROUP", "true", env=env, status=125)
    assert os.listdir("folder") == ["rank100.json"]
    measure("-o", "folder/", "sh", "-c", "kill -KILL $PPID", env=env, status=137)
    assert os.listdir("folder") == []


NODE = ["--input", "core:8 pu:2", "-p"]
TASK_0_OF_2 = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_LOCALID": 0, "SLURM_NTASKS": 2,
               "SLURM_TASKS_PER_NODE": 2, "SLURM_NODEID": 0}


@pytest.mark.parametrize("variables", [
    {}, {"SLURM_STEP_ID": -5}, {"SLURM_STEP_ID": 4294967291},
    {"SLURM_STEP_ID": -6, "SLURM_STEP_NUM_TASKS": 2}, {"SLURM_STEP_ID": 4294967290},
    {"SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 2, "SLURM_PTY_PORT": 40000, "PMI_RANK": 0,
     "PALS_RANKID": 0, "PALS_LOCAL_RANKID": 0, "PMI_LOCAL_SIZE": 2},
])
def test_batch_scripts_and_interactive_shells_are_no_ranks(host, cpus, variables):
    env = {**TASK_0_OF_2, **variables}
    done = host.pin(*NODE, "-c", "0-3", env=env, status=0)
    assert (done.stdout, done.stderr) == ("0,1,2,3\n", "")
    done = host.run(["taskset", "-c", cpus[1], "pin", "-p", "-c", "N"], env=env, status=0)
    assert done.stdout == f"{cpus[1]}\n"


@pytest.mark.parametrize("options", [[], ["--threads", 2]])
def test_a_note_says_that_a_list_is_divided(pin, options):
    done = pin(*NODE, "-c", "0-3", *options, env={**TASK_0_OF_2, "SLURM_STEP_ID": 0}, status=0)
    assert "divide the CPU list, and rank 0 gets 0-1" in done.stderr


@pytest.mark.parametrize("variable", ["PMI_RANK", "PMIX_RANK"])
def test_a_rank_with_no_known_place_says_so(pin, variable):
    done = pin(*NODE, "-c", "0-3", env={variable: 0}, status=0)
    assert done.stdout == "0,1,2,3\n" and "their place on the host" in done.stderr
    assert "its place on the host" in pin(*NODE, "--threads", 1, env={variable: 0},
                                          status=125).stderr


def test_where_the_number_of_ranks_on_a_host_is_unknown_no_share_rests_on_it(pin):
    env = {"FLUX_TASK_RANK": 5, "FLUX_TASK_LOCAL_ID": 1, "FLUX_JOB_SIZE": 8, "FLUX_JOB_NNODES": 2}
    assert pin(*NODE, "-c", "0-7", "--threads", 2, env=env, status=0).stdout == "2,3\n"
    assert pin(*NODE, "--threads", 2, env=env, status=0).stdout == "4,6\n"
    assert pin(*NODE, "--per-domain", "N:4", env=env, status=0).stdout == "4,6\n"
    for options in ["-c", "0-7"], ["--threads", 5]:
        assert "how many ranks are on this host" in pin(*NODE, *options, env=env, status=125).stderr


@pytest.mark.parametrize("launch, number, place", [
    ({"PALS_LOCAL_SIZE": 2}, "PALS_RANKID", "PALS_LOCAL_RANKID"),
    ({"FLUX_JOB_SIZE": 2, "FLUX_JOB_NNODES": 1}, "FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID"),
])
def test_the_files_of_pals_and_flux_merge_unless_they_are_of_two_jobs(measure, launch, number,
                                                                      place):
    def run(rank, job, output="results/", status=0):
        env = {**launch, number: rank, place: rank, "PALS_APID": job, "FLUX_JOB_ID": job}
        return measure("-o", output, "true", env=env, status=status)

    assert "would write to" in run(0, "first", "all.json", status=125).stderr
    run(0, "first")
    run(1, "first")
    assert "2 ranks on 1 host" in measure("--report", "results", status=0).stdout
    run(1, "second")
    assert "from the job first" in measure("--report", "results", status=125).stderr


@pytest.mark.parametrize("sharing", [[], ["--no-share"]])
def test_the_mpi_library_is_told_not_to_pin_again(pin, cpus, sharing):
    names = ["I_MPI_PIN", "MV2_ENABLE_AFFINITY", "MVP_ENABLE_AFFINITY"]
    done = pin("-c", cpus[0], *sharing, "printenv", *names, env=LAUNCHERS["hydra"](0, 1), status=0)
    assert done.stdout.split() == ["off", "0", "0"]


def test_cpus_that_a_list_has_over_are_told(pin):
    node = ["--input", "core:8 pu:1", "-p", "-c", "0-5"]
    assert "each gets 1, and the rest stay unused" in pin(*node, "--np", 4, status=0).stderr
    assert pin(*node, "--np", 3, status=0).stderr == ""
