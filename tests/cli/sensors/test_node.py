"""CPU times, pressure and networks."""

import pytest

USED = "CPU utilisation [%]"


def rewriting(changes):
    """In place, since a file that is mounted by itself cannot be replaced."""
    return ["sh", "-c", "".join(f"printf '{text}' >{path}; " for path, text in changes.items())
            + "sleep 0.06"]


def stat(node, *lines):
    return "cpu  9 9 9 9 9 9 9 9 9 9\n" + "".join(
        f"cpu{cpu} {line}\n" for cpu, line in zip(node.cpus, lines)) + "intr 0\n"


@pytest.mark.parametrize("root", [True, False])
def test_utilisation_and_pressure_need_no_privilege(node, root):
    some = "some avg10=0.00 avg60=0.00 avg300=0.00 total={}\nfull avg10=0.00 total=7\n"
    proc = node.write("/proc", {"stat": stat(node, *["10 " * 10] * 2), **{
        f"pressure/{name}": some.format(1000) for name in ("cpu", "memory", "io")}})
    node.files.cover("/proc/stat", "/proc/pressure")
    # user, nice, system, idle, iowait, irq, softirq, steal, and guests within the first two
    changes = {proc / "stat": stat(node, "40 20 15 30 20 13 12 30 35 10",
                                   "10 10 10 115 5 10 10 10 10 10"),
               proc / "pressure/cpu": some.format(31000)}
    for path in changes:
        path.chmod(0o666)
    report = node.measure("-O", "--system", "--per-cpu", "-g", "SYSTEM", *rewriting(changes),
                          root=root, status=0).csv
    first, second = (f"cpu{cpu}" for cpu in node.cpus)
    assert [report.value(name, first) for name in (
        USED, "User [%]", "System [%]", "I/O wait [%]", "Steal [%]")] == [50, 40, 10, 10, 20]
    assert (report.value(USED, second), report.value(USED)) == (0, 25)
    assert report.value("I/O wait [%]", second) == 0
    if node.run("test -d /proc/pressure").status == 0:
        assert report.value("CPU pressure [%]") == pytest.approx(3 / report.value("Runtime [s]"))
        assert report.value("I/O pressure [%]", "N") == 0


def test_pressure_that_the_kernel_has_switched_off_names_the_boot_option(node):
    """Its files are then missing, or cannot be read."""
    node.path("/proc/pressure/cpu").mkdir(parents=True)
    node.files.cover("/proc/pressure")
    row = node.measure("-O", "-g", "cpu-pressure", "true", status=0).csv.row("cpu-pressure")
    assert row["status"] == "unsupported" and "psi=1" in row["note"]


def test_an_offline_cpu_adds_no_time(node):
    file = node.write("/proc", {"stat": stat(node, *["10 " * 10] * 2)}) / "stat"
    node.files.cover("/proc/stat")
    command = rewriting({file: stat(node, "40 10 10 20 10 10 10 10 10 10")})
    report = node.measure("-O", "--system", "-g", "SYSTEM", *command, status=0).csv
    assert (report.value(USED), report.status(USED)) == (75, "measured")


def test_a_busy_cpu_of_this_host_shows_in_the_default_group(measure, program, cpus):
    report = measure("-O", "--system", "-C", cpus[0], program("spin"), 300, status=0).csv
    assert report.value("CPU time [s]") > 0.1
    assert report.value("CPU time [s]") == pytest.approx(
        report.value("User time [s]") + report.value("System time [s]"))


def test_cpu_times_alone_are_something_to_measure_only_if_asked_for(node):
    is_refused = node.measure("-S", "1ms", "-g", "faults", root=False).status == 125
    node.measure("-S", "1ms", "-g", "CPI", root=False, status=125 if is_refused else 0)
    node.measure("-S", "1ms", "-g", "SYSTEM", root=False, status=0)


def test_a_program_has_no_utilisation(measure):
    row = measure("-O", "-g", "SYSTEM", "true", status=0).csv.row(USED)
    assert row["status"] == "unsupported" and "--system" in row["note"]


def interface(node, name, *entries):
    return node.write(f"/sys/class/net/{name}", {
        "statistics/rx_bytes": 5, "statistics/tx_bytes": 5, **dict.fromkeys(entries, "")})


def received(node, interfaces):
    command = node.setting({folder / "statistics/rx_bytes": 1005 for folder in interfaces})
    report = node.measure("-O", "-g", "NETWORK", *command, status=0).csv
    return {row["scope"]: int(row["value"]) for row in report.rows
            if row["name"] == "net-received" and row["scope"] not in ("min", "max", "mean")}


def test_data_counts_at_the_hardware_alone(node):
    interfaces = [interface(node, "lo"), interface(node, "eth0", "device"),
                  interface(node, "eth1", "device"), interface(node, "bond0", "lower_eth0"),
                  interface(node, "veth7")]
    node.write("/sys/class/net", {"bonding_masters": "bond0"})
    assert received(node, interfaces) == {"eth0": 1000, "eth1": 1000, "total": 2000}


def test_a_container_has_only_virtual_interfaces(node):
    interfaces = [interface(node, "lo"), interface(node, "eth0"),
                  interface(node, "eth0.5", "lower_eth0")]
    assert received(node, interfaces) == {"eth0": 1000, "total": 1000}


def test_infiniband_counts_words_of_four_bytes_and_may_be_full(node):
    port = node.write("/sys/class/infiniband/mlx5_0/ports/1/counters",
                      {"port_rcv_data": 2**60, "port_xmit_data": 2**32 - 1})
    command = node.setting({port / "port_rcv_data": 2**60 + 251})
    report = node.measure("-O", "-g", "NETWORK", *command, status=0).csv
    assert report.value("ib-received", "mlx5_0/1") == 1004
    assert "32-bit counter of mlx5_0/1 is full" in report.row("ib-sent")["note"]


def test_sensors_go_on_through_the_turns_of_other_groups(node):
    file = interface(node, "eth0", "device") / "statistics/rx_bytes"
    report = node.measure("-O", "-T", "10ms", "-g", "NETWORK", "-g", "OS",
                          *node.setting({file: 1005}), status=0).csv
    assert (report.value("net-received"), report.status("net-received")) == (1000, "measured")


def test_no_sensor_is_looked_for_unless_a_group_asks(node):
    node.nvidia_gpu("0000:17:00.0", uuid="GPU-aa")
    for words, is_loaded in [([], False), (["-g", "ENERGY"], False), (["-g", "GPU"], True)]:
        outcome = node.measure(*words, "sh", "-c", "cat /proc/$PPID/maps", status=0)
        assert ("sensors/nvml.so" in outcome.stdout) == is_loaded
