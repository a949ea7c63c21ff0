import pytest


@pytest.fixture(scope="session")
def hot(program, perf_events):
    return program("profile/hot")
