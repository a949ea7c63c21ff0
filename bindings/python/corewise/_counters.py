"""Event sets and monitors: <corewise/counters.h> and <corewise/monitor.h>."""

from __future__ import annotations

from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_uint, c_void_p
from typing import Any

from ._library import Handle, declare, decode, encode
from ._tables import Table, copy_table, fetch_table

GROUPS, QUANTITIES, EVENTS = range(3)
Visitor = CFUNCTYPE(c_int, POINTER(c_char_p), c_void_p)

counters_open = declare("counters_open", c_int, c_char_p, c_uint, c_void_p)
counters_close = declare("counters_close", None, c_void_p)
counters_start = declare("counters_start", c_int, c_void_p)
counters_stop = declare("counters_stop", c_int, c_void_p)
counters_reset = declare("counters_reset", c_int, c_void_p)
counters_read = declare("counters_read", c_int, c_void_p, c_void_p)
counters_lap = declare("counters_lap", c_int, c_void_p, c_void_p)
counters_query = declare("counters_query", c_int, c_char_p, c_uint)
counters_list = declare("counters_list", c_int, c_int, Visitor, c_void_p)
monitor_open = declare("monitor_open", c_int, c_char_p, c_char_p, c_uint, c_void_p)
monitor_close = declare("monitor_close", None, c_void_p)
monitor_start = declare("monitor_start", c_int, c_void_p)
monitor_stop = declare("monitor_stop", c_int, c_void_p)
monitor_snapshot = declare("monitor_snapshot", c_int, c_void_p, c_void_p)
monitor_difference = declare("monitor_difference", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
snapshot_free = declare("snapshot_free", None, c_void_p)


def count_flags(kernel: bool, multiplex: bool, strict: bool) -> int:
    return kernel | multiplex << 1 | strict << 2


class Counters:
    """A group or a list of events, for the calling thread. It counts inside `with` blocks."""

    def __init__(self, events: str, *, kernel: bool = False, multiplex: bool = False,
                 strict: bool = False) -> None:
        self._handle = Handle(counters_close, counters_open, encode(events),
                              count_flags(kernel, multiplex, strict))

    def __enter__(self) -> Counters:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        counters_start(self._handle)

    def stop(self) -> None:
        counters_stop(self._handle)

    def reset(self) -> None:
        counters_reset(self._handle)

    def read(self, *, reset: bool = False) -> Table:
        """All that was counted since the last reset."""
        table = c_void_p()
        (counters_lap if reset else counters_read)(self._handle, byref(table))
        return copy_table(table)

    def close(self) -> None:
        self._handle.close()


class Snapshot:
    """A monitor's counters at one moment. `later - earlier` is a Table."""

    def __init__(self, monitor: Handle) -> None:
        self._monitor = monitor
        self._handle = Handle(snapshot_free, monitor_snapshot, monitor)

    def __sub__(self, earlier: Snapshot) -> Table:
        return fetch_table(monitor_difference, self._monitor, earlier._handle, self._handle)


class Monitor:
    """Counts all that runs on some CPUs, or with process=True this process alone."""

    def __init__(self, events: str, cpus: str | None = None, *, process: bool = False,
                 boxes: bool = False, kernel: bool = False, multiplex: bool = False,
                 strict: bool = False) -> None:
        self._handle = Handle(monitor_close, monitor_open, encode(events),
                              None if cpus is None else encode(cpus),
                              count_flags(kernel, multiplex, strict) | process << 8 | boxes << 9)

    def __enter__(self) -> Monitor:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        monitor_start(self._handle)

    def stop(self) -> None:
        monitor_stop(self._handle)

    def snapshot(self) -> Snapshot:
        return Snapshot(self._handle)

    def read(self) -> Table:
        """All that was counted so far."""
        return fetch_table(monitor_difference, self._handle, None, None)

    def close(self) -> None:
        self._handle.close()


def available(events: str, *, kernel: bool = False, multiplex: bool = False) -> bool:
    """Whether all of a group or a list can be counted. Counters(strict=True) tells why not."""
    try:
        counters_query(encode(events), count_flags(kernel, multiplex, False))
    except OSError:
        return False
    return True


def summaries(kind: int) -> dict[str, str]:
    found = {}

    def visit(texts: Any, _: object) -> int:
        found[decode(texts[0])] = decode(texts[1])
        return 0

    counters_list(kind, Visitor(visit), None)
    return found


def groups() -> dict[str, str]:
    """Each known name with its summary, whether or not it can be counted here."""
    return summaries(GROUPS)


def quantities() -> dict[str, str]:
    return summaries(QUANTITIES)


def events() -> dict[str, str]:
    return summaries(EVENTS)
