"""The machine model on a real kernel: in a cpuset, with CPUs offline, and with odd NUMA nodes."""


def domains(document, key="allowed"):
    return {domain["name"]: domain[key] for domain in document["domains"]}


def refusal(system, expression):
    return system.topo("--highlight", expression, status=1).stderr


def test_the_whole_guest(guest):
    document = guest.topo("--json", "--io", root=False, status=0).json
    assert list(domains(document)) == "N S0 S1 D0 D1 C0 C1 M0 M1 M2 M3".split()
    assert domains(document)["M2"] == [8, 9, 10, 11]
    assert [cpu["core"] for cpu in document["cpus"]] == [cpu // 2 for cpu in range(16)]
    assert document["machine"]["model"] == 106
    node = document["numa_nodes"][1]
    assert node["distances"] == [12, 10, 21, 21]
    assert 0 < node["free_bytes"] < node["bytes"] <= 512 << 20


def test_a_job_sees_the_whole_node_and_what_it_may_use(guest, tmp_path):
    with guest.cpuset("3,4", mems="0") as job:
        document = job.topo("--json", root=False, status=0).json
        assert "Allowed  3-4 (2 of 16 CPUs)" in job.topo(status=0).stdout
        assert "no CPU of S1 is allowed" in refusal(job, "S1:0")
        assert "no CPU of S1 is allowed" in job.pin("-c", "S1:0", "true", status=125).stderr
        assert "CPU 5 is not allowed" in refusal(job, "3-5")
        job.topo("-o", "node.xml", status=0)
    assert len(document["cpus"]) == 16
    assert (domains(document)["S0"], domains(document)["S1"]) == ([3, 4], [])
    assert [node["allowed"] for node in document["numa_nodes"]] == [True, False, False, False]
    assert domains(guest.topo("--input", "node.xml", "--json", status=0).json) == domains(document)


def test_offline_cpus_are_left_out_and_named(guest):
    with guest.offline(1, 4, 5, 6, 7):
        document = guest.topo("--json", status=0).json
        assert "CPU 4 is offline" in refusal(guest, "2-4")
        assert "CPU 16 does not exist" in refusal(guest, "16")
        assert "CPU 1 is offline" in guest.pin("-c", "1", "true", status=125).stderr
    assert document["machine"]["offline"] == [1, 4, 5, 6, 7]
    assert [domains(document)[name] for name in ("S0", "M1", "M2")] == [
        [0, 2, 3], [], [8, 9, 10, 11]]


def test_a_saved_machine_replays_the_same_anywhere(guest, host):
    confined = ["taskset", "-c", "2-9", "topo"]
    with guest.offline(15):
        live = guest.run([*confined, "--json", "--io"], status=0).json
        guest.run([*confined, "-o", "node.xml"], status=0)
    replayed = host.topo("--input", "node.xml", "--json", "--io", status=0).json
    for node in live["numa_nodes"] + replayed["numa_nodes"]:
        assert node.pop("free_bytes") > 0
    assert replayed == live


def test_dies_and_nodes_without_memory_or_cpus(guests):
    document = guests("dies").topo("--json", status=0).json
    cpus = domains(document, "cpus")
    assert [cpus[f"D{die}"] for die in range(4)] == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert [cpus[f"M{node}"] for node in range(4)] == [[0, 1], [2, 3], [4, 5, 6, 7], []]
    assert [node["bytes"] > 0 for node in document["numa_nodes"]] == [True, False, True, True]


def test_an_arm_cpu_is_named(arm_guest):
    machine = arm_guest.topo("--json", status=0).json["machine"]
    assert (machine["architecture"], machine["brand"]) == ("aarch64", "Neoverse N1")


def assert_both_paths_agree(system):
    program = system.program("machine/domains")
    for expression in [], ["S1"], ["M1@D0"]:
        short, full = (system.run([program, path, *expression], status=0).stdout
                       for path in ("short", "full"))
        assert short == full


def test_the_short_path_gives_hwlocs_domains(guest, guests):
    assert_both_paths_agree(guest)
    with guest.cpuset("3-5,9,12", mems="0,2") as job:
        assert_both_paths_agree(job)
    with guest.offline(1, 2, 3, 8):
        assert_both_paths_agree(guest)
    assert_both_paths_agree(guests("dies"))


def test_the_short_path_finds_a_ranks_whole_cpuset(guest):
    rank = {"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 2,
            "OMPI_COMM_WORLD_LOCAL_RANK": 1, "OMPI_COMM_WORLD_LOCAL_SIZE": 2}
    command = ["taskset", "-c", "3", "pin", "-p", "--per-domain", "S:1"]
    with guest.cpuset("3-5,9,12") as job:
        for through_hwloc in {}, {"HWLOC_HIDE_ERRORS": 1}:
            assert job.run(command, env={**rank, **through_hwloc}, status=0).stdout == "9,12\n"
