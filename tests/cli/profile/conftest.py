import pytest


@pytest.fixture(scope="session")
def hot(program, profiler):
    return program("profile/hot")
