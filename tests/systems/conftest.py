"""Systems other than this host, each made for one test and removed after it."""

import shutil

import pytest

from lab import roots


@pytest.fixture
def micromamba():
    return shutil.which("micromamba") or pytest.skip("needs micromamba")


@pytest.fixture
def new_root(tmp_path):
    """Gives a minimal Debian of a release, with the packages named."""
    if not shutil.which("mmdebstrap") or not roots.can_be_entered():
        pytest.skip("needs mmdebstrap, and root with the right to make namespaces")
    yield lambda release, packages=(): roots.Root(tmp_path / "root", release, packages)
    shutil.rmtree(tmp_path / "root", ignore_errors=True)
