"""The MPIs that Debian lacks, from conda-forge, once for all checkouts of a user."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest

from lab.stage import check_output

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "corewise-mpi"
PACKAGES = {"intelmpi": "impi_rt=2021", "openmpi5": "openmpi=5", "mvapich": "mvapich=4"}
HYBRID = Path(__file__).parents[1] / "programs/mpi/hybrid.c"


def install(name):
    """The environment's folder. It cannot be moved into place, so a file marks it as complete."""
    folder = CACHE / name
    complete = folder / f"complete-{PACKAGES[name]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            if not shutil.which("micromamba"):
                pytest.skip("needs micromamba, to install MPIs from conda-forge")
            shutil.rmtree(folder, ignore_errors=True)
            check_output("micromamba", "create", "--yes", "--quiet", "--prefix", folder,
                         "--override-channels", "--channel", "conda-forge", PACKAGES[name])
            complete.touch()
    return folder


def build_hybrid(name, prefix):
    """Builds the program hybrid with that MPI, against the install in `prefix`."""
    folder, program = install(name), prefix / f"tests/programs/mpi/hybrid-{name}"
    # Intel's package has no headers. Its library has MPICH's ABI, so Debian's headers fit it.
    headers = (check_output("pkg-config", "--cflags-only-I", "mpich").split()
               if name == "intelmpi" else [f"-I{folder}/include"])
    (corewise,) = prefix.glob("lib*/**/libcorewise.so")
    check_output("cc", "-D_GNU_SOURCE", "-O1", "-fopenmp", HYBRID, "-o", program, *headers,
                 f"-I{prefix}/include", f"-I{HYBRID.parents[1]}/common", corewise,
                 folder / "lib/libmpi.so", f"-Wl,-rpath,{corewise.parent}:{folder}/lib",
                 "-Wl,--allow-shlib-undefined")
    return str(program)
