"""StarPU of Debian 13, a runtime that counts each task with PAPI 7.1. It needs no guest."""

import shutil
from pathlib import Path

import pytest

from cli.compat.liblikwid import C_FLAGS, compat
from lab import images

PACKAGES = """libstarpu-1.4-6 libstarpu-dev libpapi-dev libhwloc-dev opencl-c-headers libc6 libamd3
              libcolamd3 libfxt2t64 libglpk40 libgmp10 libhwloc15 libltdl7 libsuitesparseconfig7
              ocl-icd-libopencl1""".split()
TASKS = r"""
#include <starpu.h>
#include "work.h"

static void touch(void *buffers[], void *pages) { touch_pages((uintptr_t)pages); }

int main(void)
{
    struct starpu_codelet codelet = {.cpu_funcs = {touch}};
    struct starpu_task *tasks[8];
    if (starpu_init(NULL))
        return 1;
    for (uintptr_t i = 0; i < 8; i++) {
        tasks[i] = starpu_task_create();
        tasks[i]->cl = &codelet;
        tasks[i]->cl_arg = (void *)(1000 * (i + 1));
        tasks[i]->destroy = 0;
        if (starpu_task_submit(tasks[i]))
            return 1;
    }
    starpu_task_wait_for_all();
    for (int i = 0; i < 8; i++)
        printf("%lld\n", tasks[i]->profiling_info->papi_values[1]);
    starpu_shutdown();
}"""


def test_each_task_has_its_own_faults(host, tmp_path, perf_events, uninstrumented):
    """No other libpapi is among the packages."""
    if not shutil.which("apt-get"):
        pytest.skip("needs apt-get")
    root = images.files_of("trixie", *PACKAGES) / "usr"
    loader = next(root.glob("lib/*/ld-linux-*"))
    Path("tasks.c").write_text(TASKS)
    host.run(["cc", *C_FLAGS, f"-I{root}/include/starpu/1.4", f"-idirafter{root}/include",
              f"-idirafter{root}/include/{loader.parent.name}", "tasks.c",
              loader.parent / "libstarpu-1.4.so", "-Wl,--allow-shlib-undefined"], status=0)
    outcome = host.run(
        [loader, "--library-path", f"{compat(host)}/lib:{loader.parent}", "./a.out"], status=0,
        env={"STARPU_HOME": tmp_path, "STARPU_NCPU": 2, "STARPU_NOPENCL": 0, "STARPU_PROFILING": 1,
             "STARPU_PROF_PAPI_EVENTS": "perf::TASK-CLOCK perf::PAGE-FAULTS"})
    assert [int(faults) // 100 for faults in outcome.stdout.split()] == list(range(10, 90, 10))
