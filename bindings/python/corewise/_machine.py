"""Topology and pinning: <corewise/machine.h> and <corewise/placement.h>."""

from __future__ import annotations

import os
from ctypes import Structure, byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, sizeof
from dataclasses import dataclass, fields
from typing import Any, Iterable

from ._library import Handle, declare, decode, encode, unsigned

machine_load = declare("machine_load", c_int, c_char_p, c_uint, c_void_p)
machine_free = declare("machine_free", None, c_void_p)
domain_name = declare("machine_domain_name", c_char_p, c_void_p, c_size_t)
domain_cpus = declare("machine_domain_cpus", c_int, c_void_p, c_size_t, c_void_p, c_size_t)
machine_resolve = declare("machine_resolve", c_int, c_void_p, c_char_p, c_void_p, c_size_t)
machine_locate = declare("machine_locate", c_int, c_void_p, c_uint, c_void_p)
thread_confine = declare("thread_confine", c_int, c_void_p, c_size_t)
thread_cpu = declare("thread_cpu", c_int)
thread_allowed_cpus = declare("thread_allowed_cpus", c_int, c_void_p, c_size_t)


@dataclass(frozen=True)
class Location:
    """Where a CPU sits. A socket of 1 means domain S1, and so on; -1 means that none is known."""

    socket: int
    die: int
    cache: int
    numa_node: int
    kind: int
    core: int
    thread: int
    allowed: bool


class CLocation(Structure):
    _fields_ = [("size", c_size_t), ("numbers", c_int * len(fields(Location)))]


def fetch_cpus(function: Any, *arguments: Any) -> list[int]:
    cpus = (c_uint * function(*arguments, None, 0))()
    count = function(*arguments, cpus, len(cpus))
    return list(cpus[:count])


class Machine:
    """This machine with the CPUs that the calling thread may use, or a saved one."""

    def __init__(self, input: str | os.PathLike[str] | None = None, *,
                 whole_cpuset: bool = False) -> None:
        self._handle = Handle(machine_free, machine_load, None if input is None else encode(input),
                              whole_cpuset)

    @property
    def domains(self) -> dict[str, list[int]]:
        """The allowed CPUs of each domain, as `pin -p` lists them."""
        found: dict[str, list[int]] = {}
        while name := domain_name(self._handle, len(found)):
            found[decode(name)] = fetch_cpus(domain_cpus, self._handle, len(found))
        return found

    def resolve(self, expression: str) -> list[int]:
        """The CPUs of an expression such as "S1:0-3", in the order that threads take them."""
        return fetch_cpus(machine_resolve, self._handle, encode(expression))

    def locate(self, cpu: int) -> Location:
        location = CLocation(sizeof(CLocation))
        machine_locate(self._handle, unsigned(cpu), byref(location))
        socket, die, cache, numa_node, kind, core, thread, allowed = location.numbers
        return Location(socket, die, cache, numa_node, kind, core, thread, bool(allowed))


def pin(cpus: int | str | Iterable[int]) -> None:
    """Confines the calling thread to a CPU, to several, or to an expression within the cpuset."""
    if isinstance(cpus, str):
        numbers = Machine(whole_cpuset=True).resolve(cpus)
    elif hasattr(cpus, "__iter__"):
        numbers = [unsigned(cpu) for cpu in cpus]
    else:
        numbers = [unsigned(cpus)]
    thread_confine((c_uint * len(numbers))(*numbers), len(numbers))


def current_cpu() -> int:
    return int(thread_cpu())


def allowed_cpus() -> list[int]:
    """Those that the calling thread may run on."""
    return fetch_cpus(thread_allowed_cpus)
