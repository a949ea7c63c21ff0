"""Named regions: <corewise/marker.h>."""

from __future__ import annotations

import inspect
import os
from contextlib import ContextDecorator
from ctypes import POINTER, Structure, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, sizeof
from typing import Any, Callable, TypeVar

from ._library import Handle, declare, encode, unsigned
from ._tables import Table, fetch_table

Function = TypeVar("Function", bound=Callable[..., Any])


class COptions(Structure):
    _fields_ = [("size", c_size_t), ("groups", POINTER(c_char_p)), ("cpus", c_char_p),
                ("flags", c_uint64)]


region_start = declare("region_start", c_int, c_char_p)
region_start_process = declare("region_start_process", c_int, c_char_p)
region_stop = declare("region_stop", c_int, c_char_p)
region_reset = declare("region_reset", c_int, c_char_p)
region_sample = declare("region_sample", c_int, c_char_p, c_uint)
region_declare = declare("region_declare", c_int, c_char_p, c_uint64, c_uint64)
region_read = declare("region_read", c_int, c_char_p, c_void_p)
marker_open = declare("marker_open", c_int, POINTER(COptions))
marker_close = declare("marker_close", c_int, c_void_p)
marker_result = declare("marker_result", c_int, c_void_p)
marker_active = declare("marker_active", c_int)
marker_next_group = declare("marker_next_group", c_int)
result_save = declare("result_save", c_int, c_void_p, c_char_p)
result_table_count = declare("result_table_count", c_int, c_void_p)
result_table = declare("result_table", c_int, c_void_p, c_int, c_void_p)
result_free = declare("result_free", None, c_void_p)


class region(ContextDecorator):
    """Counts a `with` block, or each call of a decorated function, on the calling thread.

    With process=True it counts all threads, such as those of NumPy's BLAS library.
    """

    def __init__(self, name: str, *, process: bool = False) -> None:
        self._name = encode(name)
        self._start = region_start_process if process else region_start

    def __enter__(self) -> region:
        self._start(self._name)
        return self

    def __exit__(self, *_: object) -> None:
        region_stop(self._name)

    def __call__(self, function: Function) -> Function:
        if (inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function)
                or inspect.isasyncgenfunction(function)):
            raise TypeError(f"{function.__name__} returns before its work is done; "
                            "put a `with` block inside it")
        return super().__call__(function)

    def declare(self, *, flops: int = 0, bytes: int = 0) -> None:
        """Adds work that this thread did, which gives rates labelled as declared."""
        region_declare(self._name, unsigned(flops, 64), unsigned(bytes, 64))

    def sample(self, one_in: int) -> None:
        """Reads the counters in one call of so many, and labels the counts as scaled."""
        region_sample(self._name, unsigned(one_in))

    def read(self) -> Table:
        """This thread's finished calls."""
        return fetch_table(region_read, self._name)

    def reset(self) -> None:
        region_reset(self._name)


class Session:
    """Measures regions inside a `with` block, without `measure`. Its results outlast the block.

    If measuring is on already, as under `measure -m`, the groups chosen there stand.
    """

    def __init__(self, *groups: str, cpus: str | None = None, pin: bool = False,
                 kernel: bool = False) -> None:
        self._options = COptions(sizeof(COptions),
                                 (c_char_p * (len(groups) + 1))(*map(encode, groups)),
                                 None if cpus is None else encode(cpus), pin | kernel << 1)
        self._joined = False
        self._final: Handle | None = None

    def __enter__(self) -> Session:
        self._joined = bool(marker_open(self._options))
        self._final = None
        return self

    def __exit__(self, *_: object) -> None:
        self._final = Handle(result_free, marker_result if self._joined else marker_close)

    def _result(self) -> Handle:
        return self._final or Handle(result_free, marker_result)

    def tables(self) -> list[Table]:
        """One for each group over the whole run, then one for each region and group."""
        result = self._result()
        return [fetch_table(result_table, result, i) for i in range(result_table_count(result))]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes text, .csv or .json, as `measure -o` does."""
        result_save(self._result(), encode(path))


def active() -> bool:
    """Whether regions are being measured."""
    return bool(marker_active())


def next_group() -> int:
    """Switches all threads to the next group, and returns its index."""
    return int(marker_next_group())
