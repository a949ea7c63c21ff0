"""Sizes joblib's and multiprocessing's pools after a thread has run, as NumPy's BLAS starts one."""

import multiprocessing
import os
import re
import threading
from pathlib import Path

import joblib
import numpy


def where(_: object = None) -> str:
    return re.findall(r"Cpus_allowed_list:\t(.*)", Path("/proc/thread-self/status").read_text())[0]


def trace(size: int) -> int:
    return int(numpy.trace(numpy.ones((size, size)) @ numpy.ones((size, size))))


if __name__ == "__main__":
    thread = threading.Thread(target=trace, args=[8])
    thread.start()
    thread.join()
    print("where", where())
    print("workers", joblib.cpu_count(), len(os.sched_getaffinity(0)))
    print(joblib.Parallel(-1, "threading")(joblib.delayed(trace)(n) for n in (10, 100)))
    with multiprocessing.Pool(joblib.cpu_count()) as pool:
        for cpus in pool.map(where, range(2)):
            print("where", cpus)
