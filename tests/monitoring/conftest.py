"""Debian's monitoring servers, each with a configuration of the test's, on loopback only."""

import contextlib
import json
import socket
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from lab.system import need
from lab.waiting import wait_for

INFLUXDB = """\
reporting-enabled = false
bind-address = "127.0.0.1:{backup_port}"
[meta]
dir = "meta"
[data]
dir = "data"
wal-dir = "wal"
[monitor]
store-enabled = false
[http]
bind-address = "{address}"
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self):
        self.address = f"127.0.0.1:{free_port()}"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(self, path, data=None, **query):
        url = f"http://{self.address}{path}?{urllib.parse.urlencode(query)}"
        with self.opener.open(url, data, timeout=120) as answer:
            return answer.read().decode()

    def json(self, path, data=None, **query):
        return json.loads(self.ask(path, data, **query))


@pytest.fixture
def serve(host):
    with contextlib.ExitStack() as stack:
        def start(server, ready_path, *command):
            def is_ready():
                assert process.poll() is None, log.read_text()
                with contextlib.suppress(OSError):
                    return server.ask(ready_path) is not None
                return False

            need(command[0])
            log = Path(f"{command[0]}.log")
            process = stack.enter_context(host.start(
                command, stdin=subprocess.DEVNULL, stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT))
            stack.callback(process.kill)
            wait_for(is_ready, command[0])
            return server
        yield start


@pytest.fixture
def prometheus(serve):
    """It scrapes a node_exporter, which serves the folder `textfiles`."""
    Path("textfiles").mkdir()
    exporter, server = Server(), Server()
    serve(exporter, "/metrics", "prometheus-node-exporter", "--collector.disable-defaults",
          "--collector.textfile", "--collector.textfile.directory=textfiles",
          f"--web.listen-address={exporter.address}")
    Path("prometheus.yml").write_text(json.dumps({"scrape_configs": [
        {"job_name": "node", "scrape_interval": "200ms",
         "static_configs": [{"targets": [exporter.address]}]}]}))
    return serve(server, "/-/ready", "prometheus", "--config.file=prometheus.yml",
                 "--storage.tsdb.path=tsdb", f"--web.listen-address={server.address}")


@pytest.fixture
def influxdb(serve):
    """It has the database `nodes`."""
    server = Server()
    Path("influxdb.conf").write_text(INFLUXDB.format(address=server.address,
                                                     backup_port=free_port()))
    serve(server, "/ping", "influxd", "run", "-config", "influxdb.conf")
    server.ask("/query", b"", q="CREATE DATABASE nodes")
    return server
