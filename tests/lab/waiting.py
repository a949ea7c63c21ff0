"""Ways to wait for a thing itself, so that no test has to guess how long it takes."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 120

# For a shell that measure runs with -t or -T: lasts until measure has woken a few more times, and
# so has ended intervals or switched groups, however late a busy machine lets it.
AWAIT_TICKS = """
naps() { while read -r name n; do case $name in vol*) naps=$n; esac; done </proc/$PPID/status; }
naps; enough=$((naps + 6))
while [ $naps -lt $enough ]; do naps; done
"""


def wait_for(condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def read_screen(screen, terminal):
    """All that was written to a pseudo-terminal, which passes it on in parts. Closes both ends."""
    os.close(terminal)
    text = b""
    # The end shows as EIO.
    with contextlib.suppress(OSError):
        while part := os.read(screen, 4096):
            text += part
    os.close(screen)
    return text.decode()
