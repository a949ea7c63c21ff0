"""What the tests of --auto and --advise share."""

import json
from pathlib import Path

import lab

SOURCES = lab.SOURCE / "tests/programs/auto"


def compile_with(host, compiler, source, *flags, output="program"):
    host.run([compiler, "-D_GNU_SOURCE", "-g", "-O2", "-fopenmp", f"-I{SOURCES.parent}/common",
              SOURCES / source, *flags, "-o", output], status=0)
    return f"./{output}"


def only_region(report, prefix):
    name, = {row["region"] for row in report.rows if row["region"].startswith(prefix)}
    return name


def findings(path="advice.json"):
    """By code, with the largest saving first."""
    return {finding["code"]: finding
            for finding in json.loads(Path(path).read_text())["advice"]["findings"]}


def notices(path):
    return {notice["code"]: notice for run in json.loads(Path(path).read_text())["runs"]
            for notice in run["notices"]}


def check_exact_counts(measure, teams):
    """What holds for the program teams under any runtime, however busy the host is."""
    def count(*scene, env=None):
        outcome = measure("--auto", "-O", "-g", "faults", teams, *scene, env=env, status=0)
        return outcome.csv, outcome

    report, _ = count("lopsided", 2)
    region = only_region(report, "omp:")
    assert report.value("Calls", region=region) == 4
    assert 4000 <= report.value("faults", "thread0", region=region) < 4050
    assert 2000 <= report.value("faults", "thread1", region=region) < 2050
    assert report.value("Work [s]", "thread0", region=region) >= 0.4

    report, _ = count("tasks")
    assert 8000 <= report.value("faults", region=only_region(report, "omp:")) < 8100
    report, _ = count("turns")
    assert report.value("Calls", region=only_region(report, "omp:")) == 2
    assert count("loops", 1000)[1].stdout == "504450\n"

    report, outcome = count("nested", env={"OMP_NESTED": "true", "OMP_MAX_ACTIVE_LEVELS": 2})
    assert "are nested" in outcome.stderr
    assert report.status("Thread load balance [%]", region="") == "partial"
    report, _ = count("unlike", 4)
    assert report.status("Imbalance [%]", region=only_region(report, "omp:")) == "not-counted"
    assert report.value("Waiting [s]", region=only_region(report, "omp:")) > 0
    return region
