import errno

from cli.library.driver import PROCESS, drive, totals


def test_each_cpu_has_its_own_counts(host, cpus, perf_events, uninstrumented):
    first, second = cpus[:2]
    seen = drive(host, f"""pin {first} monitor {PROCESS} page-faults {second},{first},{second}
                           start snap touch 100 pin {second} touch 300 snap touch 1000 stop
                           touch 500 subtract 1 2  subtract 0 0""")
    between, whole = seen.readings
    assert list(between) == ["total", f"cpu{second}", f"cpu{first}"]
    counts = [scope["page-faults"].count for scope in between.values()]
    assert [count // 10 for count in counts] == [40, 30, 10] and counts[0] == sum(counts[1:])
    assert whole["total"]["page-faults"].count // 100 == 14


def test_later_threads_count(host, perf_events):
    seen = drive(host, f"""monitor {PROCESS} page-faults N:
                           thread start touch 2000 done stop subtract 0 0""")
    assert totals(seen)[0] >= 2000


def test_threads_that_were_there_before_count(host, perf_events):
    seen = drive(host, f"""thread monitor {PROCESS} page-faults N: start done
                           touch 2000 stop subtract 0 0""")
    assert totals(seen)[0] >= 2000


def test_whole_cpus_include_other_processes(host, cpus, cpu_wide_events):
    seen = drive(host, f"""monitor 0 page-faults {cpus[0]} start
                           child pin {cpus[0]} touch 3000 done subtract 0 0""")
    assert totals(seen)[0] >= 3000


def test_a_whole_cpus_time_is_not_that_of_its_clock(host, cpus, cpu_wide_events):
    seen = drive(host, f"monitor 0 OS {cpus[0]} start stop subtract 0 0")
    total = seen.readings[0]["total"]
    assert total["CPU time [s]"].status == total["busy-time"].status
    assert "too short" in total["CPU time [s]"].note or "ticks" in total["CPU time [s]"].note


def test_misuse_is_an_error(host):
    seen = drive(host, f"""monitor 0 faults S999:0  monitor 0 no-such-event N:
                           monitor {PROCESS} faults N: stop snap snap subtract 2 1
                           child start done  monitor {PROCESS} faults N: subtract 1 0""")
    assert seen.errors == [errno.EINVAL, errno.ENOENT, errno.EALREADY, errno.EINVAL, errno.EPERM,
                           errno.EINVAL]
    assert "wrong order" in seen.messages[3] and "another monitor" in seen.messages[5]
