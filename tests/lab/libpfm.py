"""What the installed libpfm4 knows. Old systems have releases that lack newer CPUs."""

import ctypes

import pytest


def skip_unless_it_knows_recent_cpus():
    """Tells by the PMU of Zen 4, which came with 4.13: the library's version number stays 4.0."""
    library = ctypes.CDLL("libpfm.so.4")
    library.pfm_initialize()
    for pmu in range(2048):
        # A pfm_pmu_info_t, which starts with the name.
        info = (ctypes.c_char_p * 7)()
        if library.pfm_get_pmu_info(pmu, info) == 0 and info[0] == b"amd64_fam19h_zen4":
            return
    pytest.skip("needs libpfm4 4.13 on x86")
