"""The codes in the CPU files, as measure encodes them, agree with tables that others made.

That checks transcription and the packing of bits, not what the silicon counts.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from cli.data import tables
from cli.data.families import FAMILIES
from lab import libpfm

# Where one name of ours stands for an event that a later core or the small cores call otherwise.
OTHER_NAMES = {
    "mem_inst_retired.all_loads": ["mem_uops_retired.all_loads"],
    "mem_inst_retired.all_stores": ["mem_uops_retired.all_stores"],
    "uops_retired.slots": ["uops_retired.all"],
    "l3_lookup_state.l3_miss": ["l3_misses"],
    "data_read": ["unc_mc0_rdcas_count_freerun"],
    "data_write": ["unc_mc0_wrcas_count_freerun"],
    "icache.any_misses": ["icache.misses", "l2_rqsts.all_code_rd"],
    "l2_request_g1.all_dc": ["l2_cache_accesses_from_dc_misses"],
    **{f"large_cores.{width}_{precision}": [f"fp_arith_inst_retired.{width}_{precision}"]
       for width in ["scalar", "128b_packed", "256b_packed"] for precision in ["single", "double"]},
    **{name: [f"{name}.all", f"{name}.l2_hwpf"]
       for name in ["l2_pf_hit_l2", "l2_pf_miss_l2_hit_l3", "l2_pf_miss_l2_l3"]},
}

# Linux sets reserved bits of Zen's FLOP event before Zen 4, and no kind of operation on Zen 5.
FLOP_MASKS = {"ZEN2": (r"\.all", 0xf000), "ZEN3": (r"\.all", 0xf000), "ZEN5": ("_flops", 0x0f00)}

# The names that libpfm4 has for Zen 4, which Debian's perf takes for a Zen 3.
ZEN4_IN_LIBPFM = {
    "ex_ret_instr": "RETIRED_INSTRUCTIONS",
    "ex_ret_ops": "RETIRED_OPS",
    "ex_ret_brn": "RETIRED_BRANCH_INSTRUCTIONS",
    "ex_ret_brn_misp": "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
    "ex_ret_brn_tkn": "RETIRED_TAKEN_BRANCH_INSTRUCTIONS",
    "ex_ret_cond": "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS",
    "ex_div_busy": "DIV_CYCLES_BUSY_COUNT",
    "ex_div_count": "DIV_OP_COUNT",
    "ls_not_halted_cyc": "CYCLES_NOT_IN_HALT",
    "ls_not_halted_p0_cyc.p0_freq_cyc": "P0_FREQ_CYCLES_NOT_IN_HALT:P0_FREQ_CYCLES",
    "ls_dispatch.ld_dispatch": "LS_DISPATCH:LD_DISPATCH",
    "ls_dispatch.store_dispatch": "LS_DISPATCH:STORE_DISPATCH",
    "ls_dispatch.ld_st_dispatch": "LS_DISPATCH:LD_ST_DISPATCH",
    "fp_ret_sse_avx_ops.all": "RETIRED_SSE_AVX_FLOPS:ANY",
    "de_no_dispatch_per_slot.no_ops_from_frontend": "DISPATCH_STALLS_1:FE_NO_OPS",
    "de_no_dispatch_per_slot.backend_stalls": "DISPATCH_STALLS_1:BE_STALLS",
    "de_no_dispatch_per_slot.smt_contention": "DISPATCH_STALLS_1:SMT_CONTENTION",
}


def families(condition):
    return pytest.mark.parametrize("family", list(filter(condition, FAMILIES)), ids=str)


def machine_of(family):
    return family.saved(Path.cwd())


def comparable(family, name, code, config1_bits):
    suffix, disputed = FLOP_MASKS.get(family.tag, ("$^", 0))
    if not re.fullmatch(rf"fp_ret_sse_avx_ops.*{suffix}", name):
        disputed = 0
    # Before Zen 3, AMD's sum of the requests for data leaves out the reads of shared lines.
    if name == "l2_request_g1.all_dc" and family.identity[0] == 0x17:
        disputed = 0x2000
    return code[0] & ~disputed, code[1] % 2**config1_bits


def compare(family, codes, table, config1_bits=64):
    """Returns the names that the table does not know."""
    unknown = set()
    for (name, small), code in codes.items():
        known = [table[other, small] for other in [name, *OTHER_NAMES.get(name, [])]
                 if (other, small) in table]
        if known:
            assert (comparable(family, name, code, config1_bits) ==
                    comparable(family, name, known[0], config1_bits)), name
        else:
            unknown.add(name)
    print(f"{family.title}: {len(codes)} codes; the table lacks {len(unknown)}: {sorted(unknown)}")
    return unknown


@families(lambda family: family.tag in ["HSX", "BDX", "SKL", "SKX", "CLX", "ICX", "SPR", "EMR",
                                        "ADL", "ZEN2", "ZEN3"])
def test_perf_agrees(host, family, tmp_path):
    if not shutil.which("perf") or os.uname().machine != "x86_64":
        pytest.skip("needs perf on x86")
    codes = tables.from_cpu_file(host.measure, machine_of(family))
    if family.tag == "EMR":  # The events that it shares with its predecessor keep their codes.
        family = next(other for other in FAMILIES if other.tag == "SPR")
    table = tables.from_perf(host, family, tmp_path / "sys")
    # perf 6.1 lacks a cmask and the free-running codes, and cuts off-core responses to 32 bits.
    table = {key: code for key, code in table.items()
             if key[0] != "arith.idiv_active" and not key[0].endswith("_freerun")}
    assert len(compare(family, codes, table, config1_bits=32)) < len(codes) / 3


@families(lambda family: family.tag == "ZEN4")
def test_libpfm4_agrees(measure, family):
    libpfm.skip_unless_it_knows_recent_cpus()
    machine = machine_of(family)
    codes = tables.from_cpu_file(measure, machine)
    theirs = {name: f"amd64_fam19h_zen4::{other}" for name, other in ZEN4_IN_LIBPFM.items()}
    table = tables.from_measure(measure, machine, theirs.values())
    assert ({name: codes[name, False] for name in theirs} ==
            {name: table[other.lower(), False] for name, other in theirs.items()})
