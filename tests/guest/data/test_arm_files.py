"""The Arm CPU files, checked where libpfm4 has Arm's tables and the kernel has a PMU driver."""

import pytest

from cli.data import tables
from cli.data.families import FAMILIES

LIBPFM = {"N1": "arm_n1", "V1": "arm_v1", "V2": "arm_v2", "A64FX": "arm_a64fx"}
# Grace's fabric and the memory controller are no core PMUs, and libpfm4 renames the rest.
OTHERS = {"cmem_rd_data", "cmem_wr_total_bytes", "clkdiv2_allocate",
          "_0inst_commit", "l1i_cache", "l2d_cache"}


@pytest.mark.parametrize("family", [family for family in FAMILIES if family.tag in LIBPFM],
                         ids=str)
def test_libpfm4_agrees(measure, arm_guest, tmp_path, family):
    machine = family.saved(tmp_path)
    ours = {f"{LIBPFM[family.tag]}::{name}": code
            for (name, _), code in tables.from_cpu_file(measure, machine).items()
            if name not in OTHERS}
    theirs = tables.from_measure(arm_guest.measure, machine, ours)
    assert len(ours) > 20 and ours == {name: code for (name, _), code in theirs.items()}


def test_the_file_of_neoverse_n1_gives_the_cpi_of_the_emulator(arm_guest):
    rounds = 5_000_000
    report = arm_guest.measure("-O", "-g", "CPI", arm_guest.program("loop"), rounds, status=0).csv
    assert report.value("INST_RETIRED") == pytest.approx(2 * rounds, rel=0.05)
    assert report.value("CPI") == pytest.approx(1, rel=0.05)
