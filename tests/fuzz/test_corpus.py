"""Replays the seeds, and each input that once broke a parser."""

from pathlib import Path

import pytest

import lab

CORPUS = Path(__file__).parent / "corpus"


@pytest.mark.parametrize("target", sorted(folder.name for folder in CORPUS.iterdir()))
def test_the_corpus_breaks_nothing(host, target, request):
    if target == "samples":
        request.getfixturevalue("profiler")
    inputs = sorted(map(str, (CORPUS / target).iterdir()))
    outcome = host.run([lab.BUILD / "tests/fuzz/fuzz", *inputs], env={"FUZZ_TARGET": target},
                       cwd=CORPUS.parents[2], status=0)
    assert outcome.stdout.splitlines() == inputs
