import pytest

from lab.sensors import SensorNode


@pytest.fixture
def node(host, cpus):
    return SensorNode(host, cpus[:2])
