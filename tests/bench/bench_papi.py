"""Our libpapi beside PAPI's, in one program on the same four events."""

import sysconfig
from pathlib import Path

from bench.harness import Bench

EVENTS = [f"perf::{name}" for name in ("PAGE-FAULTS", "TASK-CLOCK", "MINOR-FAULTS", "MAJOR-FAULTS")]
TURNS = 10
REAL_PAPI = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "libpapi.so.7.0"


def times(bench: Bench, **env: str) -> dict[str, float]:
    output = bench.output([bench.program("papi/speed"), *EVENTS],
                          {"PAPI_EVENTS": ",".join(EVENTS), **env})
    return {name: float(ns) for name, ns in map(str.split, output.splitlines())}


def run(bench: Bench) -> None:
    if not REAL_PAPI.exists():
        bench.skip("libpapi", "PAPI is not installed")
        return
    try:
        turns = [(times(bench), times(bench, LD_PRELOAD=str(REAL_PAPI))) for _ in range(TURNS)]
    except RuntimeError:
        bench.skip("libpapi", "PAPI counts nothing on a CPU that its libpfm4 does not know")
        return
    for name in turns[0][0]:
        ours, peer = (min(side[name] for side in sides) for sides in zip(*turns))
        bench.figures(f"libpapi, {name}", ours, peer, peer_name="PAPI", unit="ns",
                      at_most=1.0 if name == "read" else None)
