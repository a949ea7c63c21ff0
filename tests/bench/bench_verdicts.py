"""How often a comparison of ten runs a side is wrong, idle and beside a load that comes and goes.

A false alarm is a comparison of identical programs in which any value is called changed.
The program is `chain`. The time of `loop` can double with what a virtual machine's neighbours run
on the same core, so for that program such a machine is never idle. It has a row without a target.
"""

import contextlib
import json
import os
import random
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from typing import Any

from bench.harness import Bench, Command

COMPARISONS = 100
SECONDS_A_RUN = 0.01
Changes = list[dict[str, Any]]


def in_turns(bench: Bench, a: Command, b: Command) -> Changes:
    text = bench.output(["measure", "--json", "-o", "-", "--warmup", 1, "--versus",
                         shlex.join(map(str, b)), *a])
    changes: Changes = json.loads(text)["summary"]["changes"]
    return changes


def one_after_the_other(bench: Bench, a: Command, b: Command) -> Changes:
    for name, command in ("a.json", a), ("b.json", b):
        bench.output(["measure", "-r", 10, "-o", name, *command])
    text = bench.output(["measure", "--json", "--compare", "a.json", "b.json"])
    changes: Changes = json.loads(text)["changes"]
    return changes


def runtime(changes: Changes) -> dict[str, Any]:
    return next(change for change in changes if change["name"] == "Runtime [s]")


def programs(bench: Bench, name: str) -> tuple[Command, Command]:
    """Two loops, of which the second takes 10% longer from its start to its end."""
    loop, rounds = bench.program(name), 30_000_000
    times = runtime(in_turns(bench, [loop, 1], [loop, rounds]))
    start = times["a"]["value"]
    per_round = (times["b"]["value"] - start) / rounds
    return ([loop, round(SECONDS_A_RUN / per_round)],
            [loop, round((1.1 * (start + SECONDS_A_RUN) - start) / per_round)])


@contextlib.contextmanager
def coming_and_going(bench: Bench) -> Iterator[None]:
    """A busy process on each CPU, all on and then all off for 20 to 400 ms at a time."""
    load = [subprocess.Popen([bench.program("loop"), str(10**13)])
            for _ in os.sched_getaffinity(0)]
    is_over = threading.Event()

    def switch() -> None:
        is_on = True
        while not is_over.wait(random.uniform(0.02, 0.4)):
            is_on = not is_on
            for process in load:
                process.send_signal(signal.SIGCONT if is_on else signal.SIGSTOP)

    switcher = threading.Thread(target=switch)
    switcher.start()
    try:
        yield
    finally:
        is_over.set()
        switcher.join()
        for process in load:
            process.kill()
            process.wait()


def run(bench: Bench) -> None:
    steady, erratic = programs(bench, "chain"), programs(bench, "loop")
    usual = steady[0]

    def false_alarms(name: str, compare: Callable[[Bench, Command, Command], Changes]) -> None:
        count = sum(any(change["verdict"] == "changed" for change in compare(bench, usual, usual))
                    for _ in range(COMPARISONS))
        bench.figures(f"false alarms, {name}", count, COMPARISONS, peer_name="comparisons",
                      unit="", at_most=0.02)

    def found(name: str, pair: tuple[Command, Command], tries: int, at_least: float | None) -> None:
        changes = [runtime(in_turns(bench, *pair)) for _ in range(tries)]
        count = sum(change["verdict"] == "changed" and change["change"]["value"] > 0
                    for change in changes)
        bench.figures(f"10% changes found, {name}", count, tries, peer_name="comparisons",
                      unit="", at_least=at_least)

    false_alarms("--versus, idle", in_turns)
    found("--versus, idle", steady, COMPARISONS, 0.95)
    found("--versus, idle, an erratic program", erratic, COMPARISONS // 4, None)
    with coming_and_going(bench):
        false_alarms("--versus, under load", in_turns)
        found("--versus, under load", steady, COMPARISONS // 4, None)
        false_alarms("-r and --compare, under load", one_after_the_other)
