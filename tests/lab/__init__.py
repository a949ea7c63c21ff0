"""What the tests run on: a staged install, this host, emulated guests and stand-in PMUs."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COREWISE_BUILD", SOURCE / "build")).resolve()
MACHINES = SOURCE / "tests/machines"
