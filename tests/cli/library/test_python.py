import shutil
import sys
import textwrap

import pytest

import lab

PACKAGE = lab.SOURCE / "bindings/python"
PRELUDE = """
import errno, mmap, os
import corewise

def touch(pages):
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1

def failure(call, *arguments):
    try:
        call(*arguments)
    except Exception as error:
        return error
"""

pytestmark = pytest.mark.usefixtures("uninstrumented")


@pytest.fixture
def python(host):
    """Runs a script, whose assertions are the test's, in an interpreter of its own."""
    def run(script, before=()):
        return host.run([*before, sys.executable, "-B", "-c", PRELUDE + textwrap.dedent(script)],
                        env={"PYTHONPATH": PACKAGE}, status=0)
    return run


def test_pip_installs_it_offline_and_the_example_runs(host, measure, tmp_path):
    if host.run([sys.executable, "-c", "import setuptools, wheel, pip"]).status:
        pytest.skip("needs pip, setuptools and wheel")
    shutil.copytree(PACKAGE, "source")
    host.run([sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation",
              "--target", "site", "./source"], status=0)
    assert (tmp_path / "site/corewise/py.typed").exists()
    version = measure("--version", status=0).stdout.split()[-1]
    assert (tmp_path / f"site/corewise-{version}.dist-info").exists()
    outcome = measure("-m", "-O", "-g", "page-faults", sys.executable,
                      lab.SOURCE / "docs/examples/regions.py", env={"PYTHONPATH": "site"}, status=0)
    assert "500000.0" in outcome.stdout
    assert outcome.csv.value("Calls", region="sum") == 1
    assert outcome.csv.value("page-faults", region="fill") > 0


def test_sessions_can_follow_each_other(python, tmp_path):
    python("""
        @corewise.region("failing")
        def fail():
            touch(100)
            raise KeyError

        for pages in 300, 500:
            assert not corewise.active()
            with corewise.Session("page-faults", "task-clock") as session:
                assert isinstance(failure(fail), KeyError)
                with corewise.region("block") as block:
                    touch(pages)
                    block.declare(flops=1 << 40)
                assert block.read().total.calls == 1
                assert corewise.next_group() == 1
            tables = {table.region: table for table in reversed(session.tables())}
            assert pages <= tables["block"]["page-faults"].number < pages + 100
            assert tables["block"]["declared_flops"].number == 1 << 40
            assert tables["failing"].total.calls == 1
            session.save("result.csv")
    """)
    assert ",block," in (tmp_path / "result.csv").read_text()


def test_a_session_leaves_measure_in_charge(python):
    outcome = python("""
        with corewise.Session("task-clock"):
            pass
        with corewise.region("after"):
            touch(100)
    """, before=["measure", "-m", "-O", "-g", "page-faults"])
    assert outcome.csv.value("page-faults", region="after") >= 100


def test_counters_and_monitors(python, perf_events):
    python("""
        counters = corewise.Counters("page-faults")
        for _ in range(2):
            with counters:
                touch(1000)
            touch(1000)
        assert 2000 <= counters.read(reset=True)["page-faults"].number < 2100
        assert counters.read()["page-faults"] == corewise.Value(0, "measured", 1, None)
        counters.close()
        assert failure(counters.read).errno == errno.EINVAL

        corewise.pin("N:0")
        with corewise.Monitor("page-faults", process=True) as monitor:
            before = monitor.snapshot()
            touch(1000)
            table = monitor.snapshot() - before
        assert 1000 <= table.scopes[f"cpu{corewise.current_cpu()}"]["page-faults"].number < 1100
        assert monitor.read()["page-faults"].number >= table["page-faults"].number

        assert "MEM" in corewise.groups() and "flops" in corewise.quantities()
        assert corewise.events()["page-faults"] == "Page faults"
        assert corewise.available("page-faults") and not corewise.available("no-such-event")
    """)


def test_topology_and_pinning(python, machines, cpus):
    python(f"""
        machine = corewise.Machine("{machines}/icelake-2x36.xml")
        assert machine.resolve("S1:0-3") == machine.domains["S1"][:4] == [36, 37, 38, 39]
        assert machine.locate(40).socket == 1 and machine.locate(40).allowed
        corewise.pin({cpus[1]})
        assert corewise.allowed_cpus() == [corewise.current_cpu()] == [{cpus[1]}]
        corewise.pin({cpus[:2]})
        assert sorted(os.sched_getaffinity(0)) == {cpus[:2]}

        class Number:  # like NumPy's integers, it is no int
            def __index__(self):
                return {cpus[0]}
        corewise.pin(Number())
        assert corewise.allowed_cpus() == [{cpus[0]}]
    """)


def test_bad_input_raises(python):
    python("""
        assert "task-clock" in str(failure(corewise.Counters, "task-clok"))
        assert failure(corewise.pin, "S999:0").errno == errno.EINVAL
        assert isinstance(failure(corewise.pin, 1 << 32), ValueError)
        assert isinstance(failure(corewise.region, "a\\0b"), ValueError)
        assert isinstance(failure(corewise.region("lazy"), lambda: (yield)), TypeError)
        assert failure(corewise.region("off").read).errno == errno.ENODATA
    """)
