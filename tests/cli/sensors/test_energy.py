"""Energy from powercap and hwmon, against hand-made trees."""

import errno

import pytest

from cli.regions.marked import marked
from lab.mpi import WHOLE_JOB
from lab.sensors import SensorNode

JOULE = 10**6
RANGE = 262143328850


def energy(node, *arguments, **options):
    return node.measure("-O", "-g", "ENERGY", *arguments, status=0, **options).csv


def test_powercap_zones_go_to_their_sockets_and_count_once(node):
    zones = {("intel-rapl:0", "package-3"): 5, ("intel-rapl:0:0", "dram"): 1,
             ("intel-rapl:0:1", "uncore"): 100, ("intel-rapl:1", "package-0-die-0"): 7,
             ("intel-rapl:2", "package-0-die-1"): 11, ("intel-rapl:2:0", "core"): 2,
             ("intel-rapl:3", "psys"): 40, ("intel-rapl-mmio:0", "package-0"): 100}
    changes = {node.zone(*zone, JOULE): (1 + joules) * JOULE for zone, joules in zones.items()}
    report = energy(node, *node.setting(changes))
    assert [report.value("Energy [J]", scope) for scope in ("S0", "S1", "total")] == [18, 5, 23]
    assert report.value("Energy DRAM [J]", "S1") == report.value("Energy DRAM [J]") == 1
    assert report.value("Energy PP0 [J]", "S0") == 2
    assert report.value("Energy PLATFORM [J]", "N") == 40
    assert report.value("Power [W]") == pytest.approx(23 / report.value("Runtime [s]"))


def test_only_the_sockets_of_the_chosen_cpus_count(node):
    changes = {node.zone(f"intel-rapl:{n}", f"package-{n}"): (1 + n) * JOULE for n in (0, 3)}
    assert energy(node, "-C", "S1:0", *node.setting(changes)).value("Energy [J]") == 4


def test_amd_has_one_counter_a_socket_however_many_dies_are_listed(host, cpus):
    node = SensorNode(host, cpus[:2], "zen3")
    changes = {node.zone(f"intel-rapl:{n}", f"package-0-die-{n}"): 9 * JOULE for n in range(4)}
    assert energy(node, *node.setting(changes)).value("Energy [J]") == 9


def test_the_pmu_goes_first(host, cpus):
    node = SensorNode(host, cpus[:2], without=())
    node.zone("intel-rapl:0", "package-0")
    plan = node.measure("--explain", "-g", "package_joules,powercap-pkg", status=0).stdout
    assert "= {energy-pkg}" in plan and "S0: /sys/class/powercap/intel-rapl:0/energy_uj" in plan


def denying(host, cpus, model="icelake"):
    return SensorNode(host, cpus[:2], model, without=(), errors={"power": errno.EACCES})


def test_powercap_stands_in_for_a_pmu_that_is_denied(host, cpus):
    node = denying(host, cpus)
    changes = {node.zone("intel-rapl:0", "package-0"): 5 * JOULE,
               node.zone("intel-rapl:1", "package-3"): 100 * JOULE}
    report = energy(node, "-C", "S0:0", *node.setting(changes))
    assert report.value("Energy [J]") == report.value("energy-pkg", "S0") == pytest.approx(5)
    assert "from sysfs" in report.row("energy-pkg")["note"]
    assert report.status("Energy DRAM [J]") == "denied"
    assert energy(node, *node.setting(dict.fromkeys(changes, 101 * JOULE))).value(
        "Energy [J]") == pytest.approx(96 + 1)
    node.measure("-S", "1ms", "--strict", "-g", "package_joules", root=False, status=0)


def test_hwmon_stands_in_where_powercap_is_closed_too(host, cpus):
    node = denying(host, cpus, "zen3")
    node.zone("intel-rapl:0", "package-0").chmod(0)
    assert energy(node, "true", root=False).status("Energy [J]") == "denied"
    chip = node.chip("zenergy", "zenergy.0", {"energy1_label": "Esocket0", "energy1_input": 0,
                                              "energy2_label": "Esocket1", "energy2_input": 0})
    chip.chmod(0o777)
    command = node.setting({chip / "energy1_input": 3 * JOULE})
    assert energy(node, *command, root=False).value("Energy [J]") == pytest.approx(3)


def test_a_region_names_the_denial_that_powercap_cannot_mend(host, cpus, perf_events):
    node = denying(host, cpus)
    node.zone("intel-rapl:0", "package-0")
    report = marked(node, "serial plain 100", groups=["page-faults,energy-pkg"]).csv
    assert {(bool(row["region"]), row["status"])
            for row in report.select(name="energy-pkg", scope="total")} == {
                (False, "measured"), (True, "denied")}


def test_a_counter_may_go_round_many_times(node):
    counter = node.zone("intel-rapl:0", "package-0", RANGE - 100 * JOULE)
    steps = [(counter, value) for value in (200 * JOULE, RANGE - JOULE, 50 * JOULE)]
    report = energy(node, *node.telling(*steps))
    assert report.status("Energy [J]") == "measured"
    assert report.value("Energy [J]") == pytest.approx((RANGE + 150 * JOULE) / JOULE, abs=1e-3)


def test_a_reset_is_not_taken_for_a_round(node):
    counter = node.zone("intel-rapl:0", "package-0", 1000 * JOULE)
    report = energy(node, *node.setting({counter: JOULE}))
    assert report.status("Energy [J]") in ("not-counted", "scaled")
    assert not float(report.row("Energy [J]")["value"] or 0)


def test_no_number_where_a_round_may_have_passed_unseen(node):
    counter = node.zone("intel-rapl:0", "package-0", most=JOULE // 100)
    row = energy(node, *node.setting({counter: 5000})).row("Energy [J]")
    assert row["status"] != "measured", row


def test_a_file_for_root_alone_is_denied_with_the_remedy(node):
    node.zone("intel-rapl:0", "package-0").chmod(0)
    outcome = node.measure("-O", "-g", "ENERGY", "true", root=False, status=0)
    row = outcome.csv.row("Energy [J]")
    assert (row["status"], row["value"]) == ("denied", "")
    assert "sudo chmod a+r /sys/class/powercap/*/energy_uj" in row["note"]
    node.measure("--strict", "-g", "package_joules", "true", root=False, status=125)


def test_hwmon_energy_and_power(node):
    chip = node.chip("amd_energy", "amd_energy.0", {
        "energy1_label": "Ecore000", "energy2_label": "Esocket0", "energy3_label": "Esocket1",
        "energy1_input": 0, "energy2_input": 0, "energy3_input": 0})
    node.chip("power_meter", "ACPI000D:00", {"device/power1_average": 400 * JOULE})
    report = energy(node, *node.setting({chip / f"energy{n}_input": n * JOULE for n in (1, 2, 3)}))
    assert [report.value("Energy [J]", scope) for scope in ("S0", "S1")] == [2, 3]
    assert_integral(node, "platform_joules", "hwmon-platform", 400)


def assert_integral(node, quantity, event, watts):
    run = node.measure("--json", "-o", "-", "-g", quantity, "sleep", 0.01, status=0).json["runs"][0]
    count = run["sections"][0]["rows"][0]["events"][event]
    assert count["count"] / JOULE == pytest.approx(watts * count["wanted_ns"] / 1e9, abs=1e-5)


def test_grace_has_a_meter_for_each_socket(node):
    for index, (name, watts) in enumerate({"Module": 900, "CPU": 80}.items()):
        node.chip("power_meter", f"ACPI000D:0{index}", {
            "device/power1_average": watts * JOULE,
            "device/power1_oem_info": f"{name} Power Socket 0"})
    assert_integral(node, "package_joules", "hwmon-pkg", 80)
    assert "PLATFORM" not in node.measure("-g", "ENERGY", "true", status=0).stderr


def test_a_job_has_a_hosts_energy_once(node, host):
    counter = node.zone("intel-rapl:0", "package-0")
    for rank in (1, 0):
        command = node.setting({counter: (8 - 3 * rank) * JOULE})
        node.measure("-g", "ENERGY", "-o", "results/", *command, status=0, env={
            "PMI_RANK": rank, "MPI_LOCALRANKID": rank, "PMI_SIZE": 2, "MPI_LOCALNRANKS": 2})
    assert host.measure("--report", "results", "-O").csv.value("Energy [J]", **WHOLE_JOB) == 3
