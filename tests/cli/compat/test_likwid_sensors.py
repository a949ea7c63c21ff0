"""Energy, temperature and clocks under LIKWID's names, on a node whose sysfs the tests write."""

import re
import shlex

import pytest

from cli.compat.liblikwid import built, facts, on_ours
from lab.dropin import likwid, tables
from lab.sensors import CPU_FOLDER, SensorNode

pytestmark = pytest.mark.usefixtures("uninstrumented", "perf_events")
CPUFREQ = {"scaling_cur_freq": 1900000, "scaling_min_freq": 1200000, "scaling_max_freq": 2800000,
           "cpuinfo_min_freq": 800000, "cpuinfo_max_freq": 3500000, "base_frequency": 2400000,
           "scaling_governor": "performance", "scaling_available_frequencies": "3500000 800000",
           "scaling_available_governors": "performance powersave"}
UNCORES = [f"{CPU_FOLDER}/intel_uncore_frequency/package_03_die_0{die}" for die in (0, 1)]


@pytest.fixture
def bare(host, cpus):
    return SensorNode(host, sorted(cpus[:2]))


@pytest.fixture
def node(bare):
    """Only the second socket has a rating, an uncore driver and a meter for its DRAM."""
    bare.meters = [bare.zone("intel-rapl:0", "package-0"), bare.zone("intel-rapl:1", "package-3"),
                   bare.zone("intel-rapl:1:0", "dram")]
    bare.zone("intel-rapl:0:0", "dram")
    bare.write("/sys/class/powercap/intel-rapl:1", {
        "constraint_0_max_power_uw": 250000000, "constraint_0_power_limit_uw": 200000000,
        "constraint_0_time_window_us": 999424})
    for cpu in bare.cpus:
        bare.write(f"{CPU_FOLDER}/cpu{cpu}/cpufreq", CPUFREQ)
        bare.write(f"{CPU_FOLDER}/cpu{cpu}/power", {"energy_perf_bias": 6})
    bare.write(f"{CPU_FOLDER}/intel_pstate", {"no_turbo": 0})
    for folder in UNCORES:
        bare.write(folder, {"min_freq_khz": 800000, "max_freq_khz": 2400000})
    for number, (package, degrees) in enumerate([(0, 40), (3, 55)]):
        bare.chip("coretemp", f"coretemp.{number}", {
            "temp1_label": f"Package id {package}", "temp1_input": 70000,
            "temp2_label": "Core 4", "temp2_input": degrees * 1000})
    return bare


def burning(node):
    return node.setting(dict(zip(node.meters, [3000000, 12500000, 2000000])))


def play(host, node, scene, *words):
    return node.run([built(host, "bindings.c"), scene, node.cpus[1], *words], env=on_ours(host))


def test_the_powermeter_tells_each_sockets_domains(node):
    text = likwid(node, "powermeter", *burning(node), status=0).stdout
    seconds = float(re.search(r"(?m)^Runtime: (\S+) s$", text)[1])
    assert re.findall(r"Measure for socket (\d) on CPU (\d+)", text) == [
        (str(socket), str(cpu)) for socket, cpu in enumerate(node.cpus)]
    found = re.findall(r"Domain (\w+):\nEnergy consumed: (\S+) Joules\nPower consumed: (\S+) Watt",
                       text)
    assert [(name, float(joules)) for name, joules, _ in found] == [
        ("PKG", 3), ("DRAM", 0), ("PKG", 12.5), ("DRAM", 2)]
    assert float(found[2][2]) == pytest.approx(12.5 / seconds, rel=1e-4)


def test_the_powermeter_takes_a_socket_and_a_time_or_a_programs_status(node):
    text = likwid(node, "powermeter", "-c", 1, "-s", "100ms", status=0).stdout
    assert re.findall(r"Measure for socket (\d)", text) == ["1"]
    assert float(re.search(r"Runtime: (\S+)", text)[1]) >= 0.1
    likwid(node, "powermeter", "sh", "-c", "exit 7", status=7)
    assert "no socket 2; the last is 1" in likwid(node, "powermeter", "-c", 2, status=1).stderr
    assert "Clock [MHz]" in likwid(node, "powermeter", "-p", "true", status=0).stdout


def test_the_powermeter_counts_through_the_power_pmu(host, program, cpu_wide_events):
    text = likwid(host.standin("icelake", faults={"power": [2]}), "powermeter", "-c", 0, "-s",
                  "100ms", status=0).stdout
    assert re.findall(r"Domain (\w+):", text) == ["PKG", "DRAM"]


def test_a_cores_energy_goes_to_its_own_cpu_and_socket(host, cpus, cpu_wide_events):
    node = SensorNode(host, sorted(cpus[:2]), "zen3", without=())
    pmu = (node.devices / "power").rename(node.devices / "power_core")
    (pmu / "cpumask").write_text(",".join(map(str, node.cpus)))
    for file in list((pmu / "events").iterdir()):
        file.rename(file.with_name(file.name.replace("pkg", "core")))
    outcome = likwid(node, "perfctr", "-O", "-g", "RAPL_CORE_ENERGY:PWR0", "true", status=0)
    assert tables(outcome.stdout)["Group 1 Raw"]["RAPL_CORE_ENERGY"] == ["PWR0", "0", "0"]
    assert likwid(node, "powermeter", "true", status=0).stdout.count("Domain CORE:") == 2


def test_the_powermeter_tells_ratings_and_temperatures(node):
    text = likwid(node, "powermeter", "-i", "-c", 1, status=0).stdout
    for line in ("Base clock:\t2400.00 MHz", "Minimal clock:\t800.00 MHz",
                 "Info for RAPL domain PKG:\nThermal Spec Power: 250 Watt",
                 "Maximal Uncore frequency: 2400 MHz", "Performance energy bias: 6"):
        assert f"\n{line}" in text
    assert "Runtime" not in text and "DRAM" not in text
    for option, degrees in ("-t", ["40 C", "55 C"]), ("-f", ["104 F", "131 F"]):
        assert re.findall(r"Socket \d HWThread \d+: (.*)",
                          likwid(node, "powermeter", option, status=0).stdout) == degrees


def test_without_meters_the_powermeter_runs_nothing(bare, tmp_path):
    outcome = likwid(bare, "powermeter", "touch", "ran", status=1)
    assert "cannot measure energy" in outcome.stderr and not (tmp_path / "ran").exists()
    assert "no hwmon driver" in likwid(bare, "powermeter", "-t", status=1).stderr


def test_likwids_counters_read_the_same_sensors(node):
    outcome = likwid(node, "perfctr", "--execpid", "-O", "-g",
                     "PWR_PKG_ENERGY:PWR0,PWR_DRAM_ENERGY:PWR3,TEMP_CORE:TMP0", *burning(node),
                     status=0)
    raw = tables(outcome.stdout)["Group 1 Raw"]
    assert raw["PWR_PKG_ENERGY"] == ["PWR0", "3", "12.5000"]
    assert raw["PWR_DRAM_ENERGY"] == ["PWR3", "0", "2"]
    assert raw["TEMP_CORE"] == ["TMP0", "70", "70"]


def test_the_library_gives_a_sockets_energy(host, node):
    seen = facts(play(host, node, "energy", shlex.join(burning(node))))
    assert (seen["power_init(cpu)"], seen["start PKG"], seen["start PP0"]) == ("1", "0", "-95")
    assert (seen["PKG"], seen["DRAM"], seen["PP0"]) == ("12.5 19 250000000", "2 1 0", "nan 0 0")
    assert seen["limit"] == "200000000 999424"
    assert [seen[f"info->{field}"] for field in ("baseFrequency", "uncoreMaxFreq", "perfBias")] == [
        "2400", "2400", "6"]
    assert seen["power_printEnergy(&wrapped) / power_getEnergyUnit(PKG)"] == "4"


def test_perfmon_gives_each_thread_its_sockets_temperature(host, node):
    seen = facts(node.run([built(host, "perfmon.c"), "count", "N:0-1", "ENERGY"],
                          env=on_ours(host)))
    for thread in 0, 1:
        assert float(seen[f"{thread} Temperature [C]"]) == pytest.approx(70)


def test_the_library_reads_and_sets_clocks(host, node):
    assert list(facts(play(host, node, "clocks")).values()) == [
        "0", "1900000", "1200000", "2800000", "800000", "3500000", "performance",
        "performance powersave", "3500000 800000", "2000000", "0", "1", "0", "800", "0"]
    cpufreq = f"{CPU_FOLDER}/cpu{node.cpus[1]}/cpufreq"
    assert [node.path(path).read_text() for path in (
        f"{cpufreq}/scaling_max_freq", f"{cpufreq}/scaling_governor",
        f"{CPU_FOLDER}/intel_pstate/no_turbo", *(f"{die}/max_freq_khz" for die in UNCORES))] == [
        "2000000", "powersave", "1", "1800000", "1800000"]
    assert facts(play(host, node, "temperature"))["celsius"] == "55"


def test_without_drivers_the_library_fails_as_likwid_does(host, bare):
    outcome = play(host, bare, "clocks")
    assert list(facts(outcome).values()) == ["0", "0", *["-1"] * 4, *["NULL"] * 3, "-22",
                                             *["-1"] * 3, "0", "-95"]
    assert "scaling_governor" in outcome.stderr
    assert facts(play(host, bare, "temperature"))["thermal_read(cpu_of_scene(), &celsius)"] == "-5"
    seen = facts(play(host, bare, "energy", "true"))
    assert (seen["power_init(cpu)"], seen["PKG"]) == ("0", "nan 0 0")


def test_the_memsweeper_refuses_what_is_no_domain(host):
    assert "the last is" in likwid(host, "memsweeper", "-c", "0,9999", status=1).stderr
    assert "not a list" in likwid(host, "memsweeper", "-c", "M0", status=1).stderr
