"""The unit as it is installed, under a systemd that is the first process of a namespace."""

import shutil
from pathlib import Path

import pytest

from lab.monitor import Samples

BOOT = """
mount -t tmpfs none /run && mount -t tmpfs none /var/log && mount -t tmpfs none /etc/default
mount --bind {prefix}/bin /usr/local/bin
umount /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup
echo 'MONITOR_OPTIONS="-t 1s -g page-faults --cgroup system.slice/*"' >/etc/default/corewise
mkdir /run/corewise-jobs && echo yield 7 >/run/corewise-jobs/7.yield
container=test SYSTEMD_UNIT_PATH=$PWD/units exec /lib/systemd/systemd --unit=check.service
"""
CHECK = """
trap 'systemctl --force exit 0' EXIT
until grep -qs check.service /run/corewise/node.prom; do
    systemctl -q is-failed corewise-monitor && exit
    sleep 0.5
done
cp /run/corewise/node.prom .
cp /proc/$(systemctl show --value -p MainPID corewise-monitor)/status .
systemctl reload corewise-monitor
timeout 100 head -n 2 /run/corewise/answers >answers
systemctl stop corewise-monitor
systemctl show --value -p Result corewise-monitor >result
ls /run >run
"""


def test_the_service_counts_without_root_and_leaves_nothing_behind(guest):
    if not Path("/lib/systemd/systemd").exists():
        pytest.skip("needs systemd")
    units = Path("units").resolve()
    units.mkdir()
    shutil.copy(guest.prefix / "share/corewise/site/corewise-monitor.service", units)
    for name in "sysinit", "basic":
        (units / f"{name}.target").write_text("[Unit]\nDefaultDependencies=no\n")
    Path("check").write_text(CHECK)
    (units / "check.service").write_text(
        "[Unit]\nWants=corewise-monitor.service\nAfter=corewise-monitor.service\n"
        f"[Service]\nWorkingDirectory={Path.cwd()}\nExecStart=sh check\n")
    with guest.sysctl("kernel.perf_event_paranoid", 2), guest.cpuset("0-15") as inside:
        inside.run(["unshare", "--pid", "--fork", "--mount-proc", "--cgroup", "--net", "sh", "-c",
                    BOOT.format(prefix=guest.prefix)], status=0)
    samples = Samples(Path("node.prom").read_text())
    assert samples.value("event_total", scope="/system.slice/check.service") > 0
    status = dict(line.split(":", 1) for line in Path("status").read_text().splitlines())
    assert int(status["Uid"].split()[0]) > 0 and int(status["CapEff"], 16) == 1 << 38
    assert Path("answers").read_text() == "ack\nack\n"
    assert Path("result").read_text() == "success\n"
    assert "corewise" not in Path("run").read_text().split()
