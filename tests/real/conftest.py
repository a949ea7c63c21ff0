"""Programs that nobody here wrote, and the tiny inputs that they get."""

import itertools
import shutil
from pathlib import Path

import pytest

from lab.system import need

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture(scope="session")
def pair(cpus):
    """Two CPUs in descending order, so that list order cannot pass for numeric order."""
    return cpus[1], cpus[0]


@pytest.fixture(scope="session")
def on_pair(pair):
    return f"{pair[0]},{pair[1]}"


@pytest.fixture(scope="session")
def inputs(workspace):
    """A copy of the folder inputs, which also takes what is built from them."""
    return Path(shutil.copytree(INPUTS, workspace / "inputs"))


@pytest.fixture(scope="session")
def java(host, inputs):
    need("java")
    host.run("java -m jdk.compiler/com.sun.tools.javac.Main Workers.java", cwd=inputs, status=0)
    # The JVM picks G1 only with 2 GB of memory or more, whatever the CPUs.
    return ["java", "-XX:MaxRAM=4g", "-Xmx64m", "-XX:-UsePerfData", "-cp", inputs, "Workers"]


@pytest.fixture(scope="session", params=["static", "dynamic"])
def go(request, host, inputs):
    need("go")
    program, is_dynamic = inputs / f"go-{request.param}", request.param == "dynamic"
    host.run(["go", "build", "-o", program, "workers.go"], cwd=inputs, status=0,
             env={"CGO_ENABLED": int(is_dynamic), "GOCACHE": inputs / "cache", "GOPROXY": "off"})
    assert ("INTERP" in host.run(["readelf", "-l", program]).stdout) == is_dynamic
    return [program]


@pytest.fixture(scope="session")
def mdrun(host, inputs):
    """GROMACS on 512 atoms of argon, with two ranks that are threads."""
    need("gmx")
    atoms = [f"{n:5}AR      AR{n:5}" + "".join(f"{0.4 * step:8.3f}" for step in place)
             for n, place in enumerate(itertools.product(range(8), repeat=3), 1)]
    (inputs / "argon.gro").write_text("\n".join(["argon", "512", *atoms, "3.2 3.2 3.2\n"]))
    host.run("gmx grompp -f argon.mdp -c argon.gro -p argon.top -o argon.tpr", cwd=inputs, status=0)
    return ["gmx", "mdrun", "-ntmpi", "2", "-ntomp", "1", "-reprod", "-s", inputs / "argon.tpr"]
