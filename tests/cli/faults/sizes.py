"""Commands whose input has a given size in one respect. They write to the working folder."""

import json
from collections.abc import Iterable
from pathlib import Path

from lab import stored

Command = list[str]


def listing(expression: str, machine: str = "core:256 pu:1") -> Command:
    return ["pin", "--input", machine, "-p", "-c", expression]


def explained(*groups: str) -> Command:
    return ["measure", "--explain", *(word for group in groups for word in ("-g", group))]


def written(path: str, lines: Iterable[str]) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines))
    return path


def group_file(metrics: Iterable[str], events: int = 1) -> Command:
    lines = ["EVENTSET", *(f"e{n} {fault_event(f'f{n}')}" for n in range(events)),
             "METRICS", *metrics]
    return explained(written(f"group{sum(map(len, lines))}.txt", lines))


def fault_event(name: str) -> str:
    return f"software/config=2,name={name}/"


def machine_cpus(count: int) -> Command:
    return ["topo", "--input", f"package:2 core:{count // 4} pu:2"]


def expression_bytes(size: int) -> Command:
    return listing("0" + ",1" * ((size - 1) // 2) + "0" * (1 - size % 2))


def expression_cpus(count: int) -> Command:
    return listing("@".join(["N"] * (count // 256) + ["0"] * (count % 256)))


def listed_events(count: int) -> Command:
    return explained(",".join(fault_event(f"f{n}") for n in range(count)))


def event_bytes(size: int) -> Command:
    return explained(fault_event("x" * (size - len(fault_event("")))))


def groups(count: int) -> Command:
    return explained(*["OS"] * count)


def formula_depth(depth: int) -> Command:
    return group_file([f"m = {'(' * (depth - 1)}e0{')' * (depth - 1)}"])


def formula_bytes(size: int) -> Command:
    return group_file(["m = e0" + "+1" * (size // 2 - 1) + "0" * (size % 2)])


def formula_names(count: int) -> Command:
    return group_file(["m = " + "+".join(f"e{n}" for n in range(count))], events=count)


def group_events(count: int) -> Command:
    return group_file(["m = e0"], events=count)


def group_metrics(count: int) -> Command:
    return group_file([f"m{n} = {n} * e0" for n in range(count)])


def file_lines(count: int) -> Command:
    return group_file(["m = e0", *["#"] * (count - 4)])


def nested_quantities(depth: int) -> Command:
    written(".config/corewise/cpus/generic.txt",
            ["EXTENDS generic", "QUANTITIES", "q1 = {page-faults}",
             *(f"q{n + 1} = q{n}" for n in range(1, depth))])
    return explained(f"q{depth}")


def vendor_table(entries: list[stored.Json], *options: str) -> Command:
    written("tables/all.json", [json.dumps(entries)])
    return ["measure", "--explain", "--tables", "tables", *(options or ("--metric", "m"))]


def vendor_metric(expression: str, **more: str) -> Command:
    return vendor_table([{"MetricName": "m", "MetricExpr": expression, **more}])


def vendor_depth(depth: int) -> Command:
    return vendor_metric(f"{'(' * (depth - 1)}cs{')' * (depth - 1)}")


def vendor_events(count: int) -> Command:
    return vendor_table([{"EventName": f"A.B{n}", "EventCode": "1", "Experimental": "1"}
                         for n in range(count)], "-g", "A.B0")


def repeats(count: int) -> Command:
    return ["measure", "--dry-run", "--try", "N", "-r", str(count), "--warmup", str(count), "true"]


def sides(count: int) -> Command:
    return ["measure", "--dry-run", "--mpi", "mpich", "--np", "1",
            *["--versus=true"] * (count - 1), "true"]


def steps(count: int) -> Command:
    return ["measure", "--dry-run", "--input", "core:1024 pu:1", f"--scaling=1-{count}"]


def placements(count: int) -> Command:
    return ["measure", "--dry-run", "--input", "core:64 pu:1",
            *(f"--try={n // 64},{n % 64}" for n in range(count))]


def host_file(lines: list[str]) -> Command:
    return ["pin", "--mpi", "mpich", "--dry-run", "--hostfile",
            written(f"hosts{len(lines)}", lines), "true"]


def host_slots(count: int) -> Command:
    return host_file([f"node:{count}"])


def hosts(count: int) -> Command:
    return host_file([f"n{n}:2" for n in range(count)])


def reported(name: str, sections: list[stored.Json], *options: str) -> Command:
    path = stored.save(Path(f"{name}{len(sections)}-{len(sections[0]['rows'])}.json"),
                       stored.run(sections))
    return ["measure", *options, str(path)]


def rows(count: int) -> list[stored.Json]:
    return [stored.row(f"thread{n}", cycles=n + 1, instructions=1) for n in range(count)]


def stored_regions(count: int) -> Command:
    return reported("regions", [stored.section(rows(2), f"r{n}") for n in range(count)], "--report")


def stored_threads(count: int) -> Command:
    return reported("threads", [stored.section(rows(count), "r")], "--report")


def stored_intervals(count: int) -> Command:
    return reported("intervals", [stored.section(rows(2), time=n + 1.0) for n in range(count)],
                    "--report")


def compared_regions(count: int) -> Command:
    path = stored_regions(count)[-1]
    return ["measure", "--compare", path, path]


def regions_as_html(count: int) -> Command:
    return ["measure", "-o", "page.html", *stored_regions(count)[1:]]
