"""Copies of the library's tables."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_uint64, c_void_p
from dataclasses import dataclass
from math import isnan
from typing import Any

from ._library import Handle, declare, decode

TOTAL = -1


@dataclass(frozen=True)
class Value:
    number: float | None  # None unless it is measured, scaled, sampled, declared or partial
    status: str  # as in reports: "measured", "denied", ...
    coverage: float  # the share that was really counted
    note: str | None  # why there is no number, or a caveat


@dataclass(frozen=True)
class Scope:
    """The values of one thread, CPU or shared unit, or their total, by name."""

    cpu: int | None
    calls: int
    seconds: float
    values: dict[str, Value]

    def __getitem__(self, name: str) -> Value:
        return self.values[name]


@dataclass(frozen=True)
class Table:
    """One group's events and metrics. table[name] is short for table.total[name]."""

    region: str | None
    parent: str | None
    group: str
    total: Scope
    scopes: dict[str, Scope]

    def __getitem__(self, name: str) -> Value:
        return self.total[name]


class CInfo(Structure):
    _fields_ = [("region", c_char_p), ("parent", c_char_p), ("group", c_char_p),
                ("group_index", c_int), ("event_count", c_int), ("metric_count", c_int),
                ("scope_count", c_int)]


class CScope(Structure):
    _fields_ = [("name", c_char_p), ("cpu", c_int), ("calls", c_uint64), ("seconds", c_double)]


class CValue(Structure):
    _fields_ = [("name", c_char_p), ("status", c_int), ("number", c_double), ("count", c_uint64),
                ("coverage", c_double), ("note", c_char_p)]


status_name = declare("status_name", c_char_p, c_int)
table_describe = declare("table_describe", POINTER(CInfo), c_void_p)
table_scope = declare("table_scope", POINTER(CScope), c_void_p, c_int)
table_value = declare("table_value", POINTER(CValue), c_void_p, c_int, c_int)
table_free = declare("table_free", None, c_void_p)


def optional(text: bytes | None) -> str | None:
    return None if text is None else decode(text)


def copy_value(value: CValue) -> Value:
    number = None if isnan(value.number) else value.count or value.number
    return Value(number, decode(status_name(value.status)), value.coverage, optional(value.note))


def copy_scope(table: object, index: int, lines: int) -> Scope:
    scope = table_scope(table, index).contents
    values = [table_value(table, line, index).contents for line in range(lines)]
    # An event and a metric may have one name. The event's count is the exact one.
    by_name: dict[str, Value] = {}
    for value in values:
        if value.status:
            by_name.setdefault(decode(value.name), copy_value(value))
    return Scope(scope.cpu if scope.cpu >= 0 else None, scope.calls, scope.seconds, by_name)


def copy_table(table: object) -> Table:
    info = table_describe(table).contents
    lines = info.event_count + info.metric_count
    scopes = {decode(table_scope(table, index).contents.name): copy_scope(table, index, lines)
              for index in range(info.scope_count)}
    return Table(optional(info.region), optional(info.parent), decode(info.group),
                 copy_scope(table, TOTAL, lines), scopes)


def fetch_table(make: Any, *arguments: Any) -> Table:
    """From a C function whose table is the caller's to free."""
    return copy_table(Handle(table_free, make, *arguments))
