"""libcorewise through ctypes."""

from __future__ import annotations

import ctypes
import operator
import os
import shutil
import weakref
from pathlib import Path
from typing import Any

SONAME = "libcorewise.so.1"


def load() -> ctypes.CDLL:
    """The library that belongs to the `measure` on PATH, or else the one that the loader finds."""
    measure = shutil.which("measure")
    # Debian has a folder for each architecture, such as lib/x86_64-linux-gnu.
    folders = ["lib*", f"lib/{os.uname().machine}-*"]
    beside = [path for folder in folders if measure
              for path in sorted(Path(measure).resolve().parent.parent.glob(f"{folder}/{SONAME}"))]
    try:
        return ctypes.CDLL(str(beside[0]) if beside else SONAME)
    except OSError as error:
        raise ImportError(f"{error}; install Corewise and put its bin folder on PATH") from None


library = load()


def declare(name: str, result: Any, *arguments: Any) -> Any:
    """The C function cw_NAME. One that returns an int raises an error if that is negative."""
    function = library[f"cw_{name}"]
    function.restype, function.argtypes = result, arguments
    if result is ctypes.c_int:
        function.errcheck = raise_on_failure
    return function


def raise_on_failure(result: Any, *_: Any) -> Any:
    if result < 0:
        raise OSError(-result, decode(last_error()))
    return result


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def unsigned(number: int, bits: int = 32) -> int:
    """ctypes would wrap a number that does not fit."""
    number = operator.index(number)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{number} is not between 0 and {(1 << bits) - 1}")
    return number


class Handle:
    """An object that a C function makes through its last argument. Once closed, it is NULL."""

    def __init__(self, release: Any, make: Any, *arguments: Any) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        make(*arguments, ctypes.byref(self._as_parameter_))
        self._release = weakref.finalize(self, release, self._as_parameter_.value)

    def close(self) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self._release()


last_error = declare("last_error", ctypes.c_char_p)
