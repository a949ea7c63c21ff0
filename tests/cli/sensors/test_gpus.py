"""The group GPU, against a stand-in for NVIDIA's library and a hand-made tree of amdgpu."""

import json
import re

import pytest

from lab.mpi import WHOLE_JOB

USED, MEMORY, PEAK = "GPU utilisation [%]", "GPU memory [MBytes]", "GPU peak memory [MBytes]"
ENERGY, HEAT = "GPU energy [J]", "GPU temperature [C]"
GIB = 2**30
NO_PERMISSION, LOST, BLOCKED = "error 4", "error 15", "error 17"


def gpus(node, *command, **variables):
    return node.measure("-O", "-g", "GPU", *(command or node.setting({})), env=variables,
                        status=0).csv


def by_gpu(report, name, **fields):
    return {row["scope"]: round(float(row["value"])) for row in report.rows
            if row["name"] == name and re.match(r"G\d", row["scope"])
            and fields.items() <= row.items()}


@pytest.fixture
def three(node):
    """G0 to G2, which are 10, 20 and 60% busy, and a console that is no GPU."""
    node.pci_device("0000:02:00.0", 0x1a03, 0x2000, 0x030000)
    return [node.nvidia_gpu(f"0000:{bus}:00.0", uuid=f"GPU-{uuid}", percent=percent, bytes=GIB,
                            celsius=30 + percent)
            for bus, uuid, percent in [("17", "ab12-0", 10), ("9c", "ab34-0", 20),
                                       ("b1", "cd56-0", 60)]]


def test_values_add_up_or_average_as_they_should(node, three):
    changes = {three[0] / "millijoules": 2500, three[2] / "millijoules": 500}
    report = gpus(node, *node.setting(changes))
    assert by_gpu(report, USED) == {"G0": 10, "G1": 20, "G2": 60}
    assert [report.value(name) for name in (USED, HEAT, MEMORY, ENERGY, "GPU frequency [MHz]")] == (
        pytest.approx([30, 60, 3e-6 * GIB, 3, 345]))
    assert report.value("GPU power [W]") == pytest.approx(3 / report.value("Runtime [s]"))


def test_topo_and_the_domains_have_the_same_numbers(node, three):
    listed = re.findall(r"^\s*(G\d)\b.*?0000:(\w\w):", node.topo("--io", status=0).stdout, re.M)
    assert listed == [("G0", "17"), ("G1", "9c"), ("G2", "b1")]
    report = gpus(node, "-C", "G2:0", "sleep", 0.01, CUDA_VISIBLE_DEVICES="2")
    assert by_gpu(report, USED) == {"G2": 60}


def test_the_peak_of_memory_lies_within_the_run(node, three):
    file = three[1] / "bytes"
    # Each look reads the file twice, for the mean and for the peak.
    report = gpus(node, *node.telling(*[(file, 9 * GIB)] * 3, (file, GIB)))
    assert report.value(PEAK, "G1") == pytest.approx(9e-6 * GIB)
    assert 1e-6 * GIB < report.value(MEMORY, "G1") < 9e-6 * GIB


def test_a_time_that_may_hold_no_step_of_the_energy_counter_is_no_zero(node, three):
    run = node.measure("--json", "-o", "-", "-g", "gpu-energy", "sleep", 0.06,
                       status=0).json["runs"][0]
    status = run["sections"][0]["rows"][0]["events"]["gpu-energy"]["status"]
    assert status == "not-counted" or run["seconds"] > 0.1


def test_an_old_gpu_has_its_power_summed_over_the_time(node):
    node.nvidia_gpu("0000:17:00.0", uuid="GPU-aa", millijoules=None, milliwatts=250000)
    run = node.measure("--json", "-o", "-", "-g", "gpu-energy", "true", status=0).json["runs"][0]
    count = run["sections"][0]["rows"][0]["events"]["gpu-energy"]
    assert count["count"] == pytest.approx(250 * count["wanted_ns"] / 1000, abs=2)


@pytest.mark.parametrize("visible, expected", {
    "2,0": "G0 G2", "1,1": "G1", "0,2,-1,1": "G0 G2", "1,7,0": "G1", "GPU-cd": "G2",
    "GPU-ab34-0, 0": "G0 G1", "2,GPU-ab,0": "G2"}.items())
def test_cuda_visible_devices(node, three, visible, expected):
    assert " ".join(by_gpu(gpus(node, CUDA_VISIBLE_DEVICES=visible), USED)) == expected


def test_a_list_may_name_a_gpu_any_number_of_times(node, three):
    assert by_gpu(gpus(node, CUDA_VISIBLE_DEVICES="2," * 60000 + "0"), USED) == {"G0": 10, "G2": 60}


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles"])
def test_no_visible_gpu_is_no_zero(node, three, visible):
    row = gpus(node, CUDA_VISIBLE_DEVICES=visible).row(ENERGY)
    assert (row["status"], row["value"]) == ("not-counted", "")
    assert "no GPU is visible" in row["note"]


@pytest.mark.parametrize("refusal", [NO_PERMISSION, BLOCKED])
def test_indexes_count_only_what_the_device_cgroup_allows(node, three, refusal):
    (three[0] / "uuid").write_text(refusal)
    assert by_gpu(gpus(node), USED) == {"G1": 20, "G2": 60}
    assert by_gpu(gpus(node, CUDA_VISIBLE_DEVICES="1"), USED) == {"G2": 60}


@pytest.mark.parametrize("call", ["uuid", "percent"])
def test_a_gpu_that_has_failed_leaves_the_others_their_values(node, three, call):
    (three[1] / call).write_text(LOST)
    report = gpus(node)
    assert [report.value(USED, scope) for scope in ("G0", "G2")] == pytest.approx([10, 60])
    for scope in ("G1", "total"):
        assert not report.row(USED, scope)["value"]
        assert "Get nvidia-smi to work" in report.row(USED, scope)["note"]
    assert by_gpu(gpus(node, CUDA_VISIBLE_DEVICES="GPU-cd"), USED) == {"G2": 60}


def test_indexes_beside_a_gpu_that_has_failed_are_not_guessed(node, three):
    (three[0] / "uuid").write_text(LOST)
    assert gpus(node, CUDA_VISIBLE_DEVICES="1").status(USED) == "unsupported"


def test_indexes_among_unlike_gpus_are_not_guessed(node, three):
    (three[0] / "name").write_text("T400")
    assert "CUDA_DEVICE_ORDER=PCI_BUS_ID" in gpus(node, CUDA_VISIBLE_DEVICES="0").row(USED)["note"]
    for variables in [{"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"},
                      {"CUDA_VISIBLE_DEVICES": "GPU-ab12"}]:
        assert by_gpu(gpus(node, **variables), USED) == {"G0": 10}


@pytest.mark.parametrize("visible, slices", [
    ("MIG-bb", {"G0/mig5": 2147}), ("MIG-GPU-aa/3/0", {"G0/mig3": 1074}),
    ("0", {"G0/mig3": 1074, "G0/mig5": 2147}), (None, {"G0/mig3": 1074, "G0/mig5": 2147})])
def test_a_mig_slice_has_its_own_memory_and_its_gpus_energy(node, visible, slices):
    gpu = node.nvidia_gpu("0000:17:00.0", uuid="GPU-aa", percent=None, bytes=NO_PERMISSION)
    for index, (uuid, instance, size) in enumerate([("aa", 3, 1), ("bb", 5, 2), ("cc", 5, 2)]):
        node.write(f"/nvml/0000:17:00.0/mig{index}",
                   {"uuid": f"MIG-{uuid}", "instance": instance, "bytes": size * GIB})
    report = gpus(node, *node.setting({gpu / "millijoules": 7000}), CUDA_VISIBLE_DEVICES=visible)
    assert (by_gpu(report, MEMORY), by_gpu(report, ENERGY)) == (slices, {"G0": 7})
    assert report.status(USED) == "unsupported" and "MIG" in report.row(USED)["note"]


def test_a_driver_that_is_not_there_is_named(node, three):
    node.write("/nvml", {"start": "error 9"})
    assert "Driver Not Loaded" in gpus(node).row(USED)["note"]
    node.path("/nvml/libnvidia-ml.so.1").unlink()
    node.path("/nvml/libnvidia-ml.so.1").write_text("")
    assert "libnvidia-ml.so.1 cannot be loaded" in gpus(node).row(USED)["note"]


def test_a_job_counts_a_shared_gpu_once(node, host, three):
    for rank, visible in enumerate(["0", "0,2", "2", ""]):
        for gpu in three:
            (gpu / "millijoules").write_text("0")
        node.measure("-g", "GPU", "-o", "results/",
                     *node.setting({gpu / "millijoules": 4000 for gpu in three}), status=0,
                     env={"PMI_RANK": rank, "MPI_LOCALRANKID": rank, "PMI_SIZE": 4,
                          "MPI_LOCALNRANKS": 4, "CUDA_VISIBLE_DEVICES": visible})
    report = host.measure("--report", "results", "-O").csv
    assert [report.value(name, **WHOLE_JOB) for name in (ENERGY, USED, MEMORY)] == pytest.approx(
        [8, 35, 2e-6 * GIB])


def test_a_timeline_has_each_gpu_in_each_interval(node, three):
    command = node.telling(*[(three[0] / "percent", 90)] * 4)
    outcome = node.measure("-O", "-t", "60ms", "-g", "GPU", *command, status=0)
    busy = [float(row["value"]) for row in outcome.csv.rows
            if row["time"] and (row["name"], row["scope"]) == (USED, "G0")]
    assert len(busy) > 1 and busy[0] < 90 and busy[-1] == pytest.approx(90, abs=0.1)


def test_a_saved_machine_plans_its_gpus(node, measure, three):
    node.topo("-o", "node.xml", status=0)
    plan = json.loads(measure("--input", "node.xml", "--explain", "--json", "-g", "gpu-energy",
                              status=0).stdout)
    assert [batch["scope"] for batch in plan["groups"][0]["batches"]] == ["G0", "G1", "G2"]


@pytest.fixture
def instinct(node):
    """Two MI250X, which are four GPUs. ROCm has them in the order G2, G3, G0, G1."""
    nodes = "/sys/class/kfd/kfd/topology/nodes"
    node.write(nodes, {"0/properties": "cpu_cores_count 64\nsimd_count 0\nlocation_id 0\ndomain 0"})
    for number, bus in enumerate([0xc1, 0xc6, 0xd1, 0xd6]):
        node.pci_device(f"0000:{bus:x}:00.0", 0x1002, 0x7408, 0x038000, {
            "gpu_busy_percent": 10 * number, "mem_info_vram_used": GIB,
            "hwmon/hwmon4/name": "amdgpu",
            "hwmon/hwmon4/temp2_input": 55000, "hwmon/hwmon4/temp3_input": 70000,
            "hwmon/hwmon4/freq1_input": 1700 * 10**6, "hwmon/hwmon4/freq2_input": 10**9,
            "hwmon/hwmon4/power1_cap": 560 * 10**6,
            **({} if number % 2 else {"hwmon/hwmon4/power1_average": 300 * 10**6})})
        node.write(nodes, {f"{9 + (number + 2) % 4}/properties": (
            f"cpu_cores_count 0\nsimd_count 440\nlocation_id {bus << 8}\ndomain 0\n"
            f"unique_id {0xdead0000beef0000 + number}")})
    return node.path(nodes)


def test_amd_values(node, instinct):
    report = gpus(node)
    assert [report.value(name) for name in (USED, MEMORY, HEAT, "GPU frequency [MHz]")] == (
        pytest.approx([15, 4e-6 * GIB, 55, 1700]))
    assert list(by_gpu(report, ENERGY)) == ["G0", "G2"] and report.status(ENERGY) == "measured"
    assert report.value(ENERGY) >= 600 * 0.06
    for visible, status in [("0", "measured"), ("1", "not-counted")]:
        row = gpus(node, ROCR_VISIBLE_DEVICES=visible).row(ENERGY)
        assert row["status"] == status and "first GPU of an MI250" in row["note"]


@pytest.mark.parametrize("variables, expected", [
    ({"ROCR_VISIBLE_DEVICES": "0,3"}, "G1 G2"),
    ({"ROCR_VISIBLE_DEVICES": "GPU-DEAD0000BEEF0001"}, "G1"),
    ({"ROCR_VISIBLE_DEVICES": "3,1", "HIP_VISIBLE_DEVICES": "1", "CUDA_VISIBLE_DEVICES": "0"},
     "G3"),
    ({"CUDA_VISIBLE_DEVICES": "2"}, "G0")], ids=str)
def test_rocm_visible_devices(node, instinct, variables, expected):
    assert " ".join(by_gpu(gpus(node, **variables), USED)) == expected


def test_a_device_cgroup_hides_amd_gpus(node, instinct):
    for hidden in ("9", "11"):
        (instinct / hidden / "properties").chmod(0)
    outcome = node.measure("-O", "-g", "GPU", "sleep", 0.01, root=False, status=0,
                           env={"ROCR_VISIBLE_DEVICES": "1"})
    assert by_gpu(outcome.csv, USED) == {"G1": 10}
