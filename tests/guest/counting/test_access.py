"""What a user who is not root gets at each setting, and what they are advised."""

import pytest

PARANOID = "kernel.perf_event_paranoid"


def advice(level):
    return f"sysctl {PARANOID}={level}"


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("level", [3, 2, 1, 0])
def test_each_level_gives_the_right_result_and_advice(guest, level):
    def measure(*arguments, **options):
        return guest.measure(*arguments, root=False, **options)

    with guest.sysctl(PARANOID, level):
        own = measure("-O", "-C", "2", "-g", "page-faults,context-switches,cpu-migrations",
                      guest.program("counting/phases"), "touch=1000", "nap=10", status=0).csv
        whole = measure("-O", "-S", "10ms", "-c", "1", "-g", "cpu-clock")
        kernel = measure("--kernel", "--strict", "-g", "cpu-migrations", "true")
        checks = {c["check"]: c for c in measure("--doctor", "--json", status=0).json["checks"]}

    assert 1000 <= own.value("page-faults") < 1400 and own.value("context-switches") >= 10
    assert ("wait4" in own.row("page-faults")["note"]) == (level == 3)
    assert ("wait4" in own.row("context-switches")["note"]) == (level >= 2)
    assert own.status("cpu-migrations") == ("denied" if level >= 2 else "measured")
    for outcome, needed in [(whole, 0), (kernel, 1)]:
        assert outcome.status == (0 if level <= needed else 125)
        assert (advice(needed) in words(outcome.stderr)) == (level > needed)
    for check, needed in [("own-programs", 2), ("kernel-mode", 1), ("whole-cpus", 0)]:
        assert checks[check]["verdict"] == ("yes" if level <= needed else "no")
        assert level <= needed or advice(needed) in checks[check]["remedy"]


def test_in_a_slurm_job_the_advice_is_for_the_job(guest):
    outcome = guest.measure("--doctor", env={"SLURM_JOB_ID": 7}, root=False, status=0)
    assert "your site's option" in words(outcome.stdout) and "sudo sysctl" not in outcome.stdout


def test_another_users_process_is_refused(guest):
    with guest.sysctl(PARANOID, 2):
        outcome = guest.measure("--pid", 1, "-S", "1ms", "-g", "OS", root=False, status=125)
    assert "another user's" in words(outcome.stderr)


def test_cap_perfmon_counts_whole_cpus_and_stays_with_measure(guest):
    guest.run("cp $(command -v measure) /var/tmp/capable; setcap cap_perfmon=ep /var/tmp/capable",
              status=0)
    with guest.sysctl(PARANOID, 2):
        for scope in [["--system"], ["--kernel"]]:
            outcome = guest.run(["/var/tmp/capable", "-O", *scope, "--strict", "-g", "faults",
                                 "grep", "CapPrm", "/proc/self/status"], root=False, status=0)
            assert int(outcome.stdout.split()[1], 16) == 0 and outcome.csv.value("faults") > 0


@pytest.mark.parametrize("wrapper, ms, status",
                         [([], 1, "not-counted"), (["env"], 4000, "partial")])
def test_a_setuid_program_is_not_shown_as_idle(guest, wrapper, ms, status):
    guest.run(["install", "-m", "4755", guest.program("spin"), "/var/tmp/setuid-spin"], status=0)
    with guest.sysctl(PARANOID, 2):
        outcome = guest.measure("-O", "-g", "faults", *wrapper, "/var/tmp/setuid-spin", ms,
                                root=False, status=0)
    assert outcome.csv.status("faults") == status
    assert "setuid" in outcome.csv.row("faults")["note"]


def test_core_metrics_stand_where_dram_is_denied(guest):
    node = guest.standin("icelake", faults={"cpu": [0xc0, 0x3c, 0x1c7]})
    with guest.sysctl(PARANOID, 2):
        outcome = node.measure("-O", "-C", "M1:0", "-g", "MEM_DP", guest.program("touch"), 1000,
                               root=False, status=0)
    report = outcome.csv
    assert report.value("CPI") == pytest.approx(1) and report.value("DP [MFLOP/s]") > 0
    denied = report.select(scope="total", kind="metric", status="denied")
    assert {row["value"] for row in denied} == {""}
    assert all(any(part in row["name"] for row in denied) for part in ["bandwidth", "intensity"])
    assert advice(0) in words(outcome.stderr)


def test_the_advice_for_tracefs_works(guest):
    def writes():
        return guest.measure("-O", "-g", "syscalls:sys_enter_write", "dd", "if=/dev/zero",
                             "of=/dev/null", "count=50", "status=none", root=False,
                             status=0).csv.row("syscalls:sys_enter_write")

    with guest.sysctl(PARANOID, 2):
        for status in "unsupported", "denied":
            row = writes()
            assert row["status"] == status
            guest.run(row["note"].split("sudo ")[1], status=0)
        assert writes()["value"] == "50"
    guest.run("chmod 700 /sys/kernel/tracing && umount /sys/kernel/tracing", status=0)
