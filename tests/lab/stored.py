"""Writes stored results by hand, as docs/formats.md describes them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def group(name: str, events: Sequence[str], quantities: Mapping[str, str],
          metrics: Mapping[str, str], shared: Collection[str] = ()) -> Json:
    def derived(formulas: Mapping[str, str]) -> list[Json]:
        return [{"name": name, "formula": formula} for name, formula in formulas.items()]

    return {
        "name": name,
        "events": [{
            "name": event,
            "scale": 1.0,
            "shared": event in shared
        } for event in events],
        "quantities": derived(quantities),
        "metrics": derived(metrics)
    }


MEM_DP = group("MEM_DP", ["cycles", "instructions", "scalar", "packed", "cas"],
               {"cycles": "cycles", "instructions": "instructions", "flops": "scalar+4*packed",
                "bytes": "64*cas"},
               {"Runtime [s]": "time", "CPI": "cycles/instructions",
                "DP [MFLOP/s]": "1E-6*flops/time", "Memory data volume [GBytes]": "1E-9*bytes",
                "Operational intensity [FLOP/Byte]": "flops/bytes"}, shared=["cas"])


def row(scope: str, seconds: float = 1.0, calls: int = 1, **counts: int | str) -> Json:
    """A count is an int, or the name of a status without a number."""
    kind = next((kind for kind in ("cpu", "thread") if scope.startswith(kind)), "unit")
    return {"scope": scope, "kind": kind, "seconds": seconds, "calls": calls,
            "events": {name: {"status": count, "count": None} if isinstance(count, str)
                       else {"status": "measured", "count": count}
                       for name, count in counts.items()}}


def section(rows: Sequence[Json], region: str | None = None, time: float | None = None,
            **more: Any) -> Json:
    return {"group": 0, "region": region, "time": time, "rows": rows,
            "seconds": max(row["seconds"] for row in rows), **more}


def run(sections: Sequence[Json], groups: Sequence[Json] = (MEM_DP,), brand: str = "Test CPU",
        cpus: Sequence[int] = (0,), **more: Any) -> Json:
    return {"host": "node0", "command": ["./app"], "exit_status": 0, "signal": 0,
            "started": "2026-01-01T00:00:00Z",
            "machine": {"brand": brand, "sockets": 2, "nodes": 2, "domains": {}, "cores": []},
            "placement": {"cpus": list(cpus), "pinned": True}, "groups": list(groups),
            "seconds": max(section["seconds"] for section in sections), "sections": sections,
            **more}


def function(name: str, library: str | None = "app", seconds: float = 1.0, **counts: int) -> Json:
    """A sampled section with one thread. Each count has an error of 2%."""
    events = {event: {"status": "sampled", "count": count, "error": 0.02 * count}
              for event, count in {"task-clock": round(1e9 * seconds), **counts}.items()}
    time = {"seconds": seconds, "seconds_error": 0.02 * seconds}
    return {"group": 0, "region": f"function:{name}", "time": None, "sampled": "function", **time,
            "rows": [{"scope": "thread0", "kind": "thread", "events": events, **time}],
            **({"library": library} if library else {})}


def save(path: Path, *runs: Json) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"format": "corewise-result", "version": 1, "runs": runs}))
    return path
