"""Every code in the CPU files against Linux's tables, which are fetched as the kernels are."""

import re
import shutil

import pytest

from cli.data import tables
from cli.data.families import FAMILIES
from cli.data.test_codes import compare, machine_of
from lab import images

# The CPU files give other sources for these.
ELSEWHERE = (r"topdown-.*|data_(read|write)s|cmem_.*|l2_trans.l1d_wb|arith.divider_starts"
             r"|ocr.reads_to_core.local_dram")


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_the_tables_of_linux_agree(measure, family):
    if not shutil.which("apt-get"):
        pytest.skip("needs apt-get")
    unknown = compare(family, tables.from_cpu_file(measure, machine_of(family)),
                      tables.from_linux(family, images.event_tables()))
    assert [name for name in unknown if not re.fullmatch(ELSEWHERE, name)] == []
