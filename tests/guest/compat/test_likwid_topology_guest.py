"""likwid-topology beside Debian's, in the guest: what that prints depends on the CPU's model."""

import re

import pytest

from lab.dropin import comparable, likwid, original


def without_thread_numbers(lines):
    """In the guest LIKWID 5.2 takes every CPU for thread 0."""
    return "\n".join(re.sub(r"^(\d+(?: +|,))\d", r"\1", line) for line in lines)


@pytest.mark.parametrize("flags", [[], ["-caches", "-C"]])
def test_text_agrees_with_likwid(guest, flags):
    theirs = comparable(original(guest, "topology", *flags))
    ours = comparable(likwid(guest, "topology", *flags, status=0))
    assert without_thread_numbers(ours) == without_thread_numbers(theirs)


def test_the_drawing_agrees_with_likwid(guests):
    """On cores with one thread. With two, LIKWID 5.2 draws the guest's L1 caches twice."""
    ours, theirs = (run(guests("dies"), "topology", "-g").stdout.split("Graphical Topology")[1]
                    for run in (likwid, original))
    # It halves the L3 of a socket with two dies. The kernel gives each die 16 MB.
    assert ours == theirs.replace(" 8 MB", "16 MB")


def test_csv_agrees_with_likwid_but_for_its_blank_aligned_table(guest):
    theirs = [",".join(line.split()) if re.match(r"HWThread |\d+ ", line) else line
              for line in comparable(original(guest, "topology", "-O", "-c"))]
    ours = comparable(likwid(guest, "topology", "-O", "-c", status=0))
    assert without_thread_numbers(ours) == without_thread_numbers(theirs)
