"""Hand-made sensors under real launchers: what the ranks of a host share counts once."""

import errno
import os

import pytest

from lab import mpi
from lab.sensors import SensorNode


@pytest.mark.parametrize("name", ["mpich", "openmpi"])
def test_two_ranks_count_their_host_and_their_gpus_once(site, cpus, name):
    node = SensorNode(site, cpus[:2], without=(), errors={"power": errno.EACCES})
    card = node.write("/sys/class/net/eth0",
                      {"device": "", "statistics/rx_bytes": 0, "statistics/tx_bytes": 0})
    gpus = [node.nvidia_gpu(f"0000:{bus}:00.0", uuid=f"GPU-{bus}", percent=bus)
            for bus in (10, 20, 60)]
    changes = {node.zone("intel-rapl:0", "package-0"): 2 * 10**6,
               node.zone("intel-rapl:1", "package-3"): 3 * 10**6,
               card / "statistics/rx_bytes": 700, **{gpu / "millijoules": 4000 for gpu in gpus}}
    os.mkfifo("arrived")
    os.mkfifo("changed")
    # Both ranks are being measured while one of them changes the files.
    script = (f"if mkdir first; then read _ <arrived; {node.setting(changes)[-1]}; echo >changed; "
              "else echo >arrived; read _ <changed; fi")
    report = node.measure("--mpi", name, "--np", 2, "-O", "-g",
                          "package_joules,net-received,gpu-energy,gpu-utilisation", "sh", "-c",
                          script, env={**mpi.ENV, "CUDA_VISIBLE_DEVICES": "0,2"}, status=0).csv
    assert [report.value(value, **mpi.WHOLE_JOB) for value in (
        "package_joules", "net-received", "gpu-energy", "gpu-utilisation")] == pytest.approx(
            [5, 700, 8, 35])
