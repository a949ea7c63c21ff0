"""Regions, hardware counters, topology and pinning. A call that fails raises an OSError."""

from ._counters import Counters, Monitor, Snapshot, available, events, groups, quantities
from ._machine import Location, Machine, allowed_cpus, current_cpu, pin
from ._regions import Session, active, next_group, region
from ._tables import Scope, Table, Value

__all__ = [
    "Counters", "Location", "Machine", "Monitor", "Scope", "Session", "Snapshot", "Table", "Value",
    "active", "allowed_cpus", "available", "current_cpu", "events", "groups", "next_group", "pin",
    "quantities", "region",
]
