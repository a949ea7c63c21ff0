"""Our hottest functions against perf's, for programs that nobody here wrote."""

import math
import random
import re
from bisect import bisect
from collections import Counter
from pathlib import Path

import pytest

from lab import mpi
from lab.profiles import Profile, folded, take
from lab.system import need

NUMPY = """
import numpy
x = numpy.random.default_rng(1).random(1 << 18)
for _ in range(12):
    numpy.sort(x), numpy.argsort(x), numpy.cumsum(x), x[:40000].reshape(200, 200) @ x[:200]
"""
OPENMP = """
__attribute__((noinline)) static double relax(long n) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (long i = 1; i < n; i++) sum += 1.0 / i;
    return sum;
}
double unrelated(void) { return 1; }
int main(int argc, char **argv) { return relax(argc * 100000000L) < unrelated(); }
"""


def lammps(inputs):
    larger = (inputs / "melt.lmp").read_text().replace("0 4", "0 10").replace("run 50", "run 400")
    Path("melt.lmp").write_text(larger)
    return ["lmp", "-in", "melt.lmp", "-log", "none", "-screen", "none"]


def numpy(inputs):
    return ["/usr/bin/python3", "-c", NUMPY]


def zstd(inputs):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefgh", k=6)) for _ in range(5000)]
    Path("words").write_text(" ".join(chance.choices(words, k=250_000)))
    return ["zstd", "-q", "-19", "--single-thread", "words"]


def function_starts(host, path):
    """The addresses of the functions, and how far the code's addresses lie above its offsets."""
    text = host.run(["readelf", "-lW", "--debug-dump=frames,no-follow-links", path]).stdout
    offset, address = re.search(r"LOAD +(\w+) (\w+) .* R E ", text).groups()
    return (sorted(int(start, 16) for start in re.findall(r"FDE .* pc=(\w+)\.\.", text)),
            int(address, 16) - int(offset, 16))


def samples_of_perf(host):
    """By function. perf leaves stripped code as offsets, which readelf sorts into functions."""
    report = host.run("perf report -i perf.data -v --stdio -n --sort comm,dso,sym -t '|'",
                      status=0).stdout
    samples, starts = Counter(), {}
    for count, command, path, name in re.findall(
            r"^ *[\d.]+% *\| *(\d+) *\|(.*?) *\|(.*?) *\|.*?\[\.\] (.*?) *$", report, re.M):
        if command in ("measure", "perf-exec"):
            continue
        if name.startswith("0x") and path.startswith("/"):
            starts[path] = starts.get(path) or function_starts(host, path)
            addresses, shift = starts[path]
            start = addresses[bisect(addresses, int(name, 16) + shift) - 1]
            name = f"[{Path(path).name}+{start:#x}]"
        samples[name.partition("(")[0]] += int(count)
    return samples


@pytest.mark.parametrize("workload", [lammps, numpy, zstd])
def test_the_five_hottest_functions_agree_with_perf(host, inputs, profiler, workload):
    command = workload(inputs)
    need("perf", "readelf", command[0])
    # Both watch the same run, so that only the luck of their samples differs.
    host.run(["perf", "record", "-o", "perf.data", "-N", "-e", "task-clock:u", "-c", 700_001,
              "measure", "--profile", "-o", "p.json", *command], status=0,
             env={**mpi.ENV, "OPENBLAS_NUM_THREADS": 1, "OMPI_MCA_ess_singleton_isolated": 1})
    profile, theirs = Profile("p.json"), samples_of_perf(host)
    ours = Counter({name: ms for name, ms in profile.times().items()
                    if name not in ("[kernel]", "[unsampled]", "[lost]")})
    all_ours, all_theirs = sum(ours.values()), sum(theirs.values())
    del ours["[other]"]
    assert ours.most_common(1)[0][1] > 0.1 * all_ours
    for name, _ in ours.most_common(5) + theirs.most_common(5):
        share = (ours[name] + theirs[name] + 4) / (all_ours + all_theirs)
        spread = math.sqrt(share * (1 - share) * (1 / all_ours + 1 / all_theirs))
        assert abs(ours[name] / all_ours - theirs[name] / all_theirs) < 4.5 * spread, (
            name, ours.most_common(8), theirs.most_common(8))


@pytest.mark.parametrize("compiler", ["gcc -O2", "clang -O2", "clang -O0 -g -fno-pie -no-pie"])
def test_an_openmp_region_goes_by_its_parents_name(host, profiler, compiler):
    need(compiler.split()[0])
    host.run(f"{compiler} -fopenmp -x c - -o app", input=OPENMP, status=0)
    times = take(host, "./app", env={"OMP_WAIT_POLICY": "passive"}).times()
    assert "relax" in times and not any("omp_outlined" in name or "_omp_fn" in name
                                        for name in times)


def test_the_stack_of_a_goroutine_is_whole(host, inputs, profiler):
    need("go")
    Path("fib.go").write_text("package main\n"
                              "func fib(n int) int { if n < 2 { return n }; "
                              "return fib(n-1) + fib(n-2) }\n"
                              "func main() { println(fib(36)) }\n")
    host.run("go build fib.go", status=0, env={"GOCACHE": inputs / "cache", "GOPROXY": "off"})
    host.measure("--stacks", "-o", "fib.folded", "./fib", status=0)
    stacks = [stack for stack in folded("fib.folded") if "main.main" in stack]
    assert stacks and all(stack[0].startswith("runtime.goexit") for stack in stacks)
