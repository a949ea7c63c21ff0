"""Every JSON output follows its schema, and has no member that the schema lacks."""

import json
from pathlib import Path

import pytest

import lab
from abi.schemas import FOLDER, validate
from lab.dropin import likwid
from lab.sensors import SensorNode

TRIAD = [lab.BUILD / "triad", 1000, 1]


def stored(name="out.json"):
    return json.loads(Path(name).read_text())


@pytest.fixture
def node(host, perf_events):
    """Known counters, so that the outputs are as full on every host."""
    return host.standin("icelake", faults={"cpu": [0xc0, 0x01c7], "uncore_imc_?": [0x0f04]})


def test_the_schemas_are_valid():
    jsonschema = pytest.importorskip("jsonschema")
    for path in FOLDER.iterdir():
        jsonschema.Draft202012Validator.check_schema(json.loads(path.read_text()))


def test_a_member_that_a_schema_lacks_is_found_at_any_depth(measure):
    jsonschema = pytest.importorskip("jsonschema")
    measure("-r", 2, "-o", "out.json", "true", status=0)
    for place in (lambda it: it, lambda it: it["summary"]["series"][0]["median"],
                  lambda it: it["runs"][0]["machine"]):
        document = stored()
        place(document)["novel"] = 1
        with pytest.raises(jsonschema.ValidationError):
            validate("result", document)


@pytest.mark.parametrize("schema, line", [
    ("topology", "topo -C --io --highlight N:0"),
    ("topology", "topo --io --input zen3-gpus.xml"),
    ("topology", "topo --input arm-two-kinds.xml"),
    ("topology", "topo --input tiers.xml"),
    ("domains", "pin -p"),
    ("domains", "pin -p -c N:0"),
    ("domains", "pin -p --np 2 --input guest.xml"),
    ("audit", "pin --audit -c N:0,0 -o - sh -c false"),
    ("doctor", "measure --doctor"),
    ("listing", "measure -a"),
    ("listing", "measure -E load_retired --input icelake-2x36.xml"),
    ("listing", "measure -H -g TMA -g OS"),
    ("listing", "measure --explain -g MEM_DP -g GPU -g rc0 --input icelake-2x36.xml"),
    ("listing", "measure --explain -g TMA --input hybrid-4p8e.xml"),
    ("variants", "measure --try auto --dry-run --input guest.xml"),
    ("variants", "measure --scaling --np 4 --dry-run --input guest.xml"),
    ("result", "measure --roofline -C N:0"),
])
def test_what_the_tools_print(host, machines, schema, line):
    tool, *words = line.split()
    validate(schema, host.run([tool, "--json", *words], cwd=machines).json)


def test_verify(node):
    validate("verify", node.measure("--verify", "--json", "-g", "OS", "-g", "CPI", "-g", "L2").json)


@pytest.mark.parametrize("options", [
    "", "-g MEM -g TMA --audit -C N:0", "-m -r 2", "-m -r 2 --dense", "--auto", "--advise",
    "-m --roofline -C N:0", "--scaling=1,2 -C N:0,0 -m", "-m -r 3 --try N:0 --try N:0,0",
    "-m -r 3 --versus true --fail-if Runtime>+1000000%"])
def test_results(node, options):
    node.measure(*options.split(), "-o", "out.json", *TRIAD, status=0)
    validate("result", stored())


def test_a_profile(measure, program, profiler):
    measure("-m", "--lines", "--stacks", "-o", "out.json", program("profile/marked"), 20, status=0)
    validate("result", stored())


def test_a_finding(measure):
    measure("--advise", "-o", "out.json", "sleep", 0.3, status=0)
    validate("result", stored())


def test_a_comparison(measure):
    measure("-r", 3, "-m", "-o", "a.json", *TRIAD, status=0)
    measure("-r", 3, "-o", "b.json", "true", status=0)
    validate("comparison", measure("--compare", "a.json", "b.json", "a.json", "--json",
                                   "--fail-if", "Runtime>+5%").json)


def test_a_timeline(measure):
    measure("-t", "20ms", "-o", "out.jsonl", "sleep", 0.1, status=0)
    lines = Path("out.jsonl").read_text().splitlines()
    assert len(lines) > 2
    for line in lines:
        validate("timeline", json.loads(line))


def test_cgroups(measure, cgroup):
    job = cgroup.add("slurmstepd.scope/job_7")
    measure("--cgroup", job.path, "-o", "out.json", *job.around("true"), status=0)
    validate("result", stored())


def test_sensors(host, cpus):
    node = SensorNode(host, cpus[:2])
    node.chip("coretemp", "coretemp.0", {"temp1_label": "Package id 0", "temp1_input": 40000})
    node.measure("-g", "THERMAL", "-o", "out.json", "sleep", 0.01, status=0)
    validate("result", stored())
    validate("listing", node.measure("--explain", "-g", "THERMAL", "--json", status=0).json)


def test_a_job_and_its_ranks(measure, pin):
    for rank in 0, 1:
        env = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2}
        measure("-m", "-o", "job/", *TRIAD, env=env, status=0)
        validate("audit", pin("--audit", "--json", "-o", "-", "true", env=env, status=0).json)
    validate("result", stored(min(Path("job").iterdir())))
    for form in "--json", "--dense", "--summary":
        validate("result", measure("--report", "job", form, status=0).json)


def test_likwids_programs(node):
    likwid(node, "topology", "-c", "-o", "out.json", status=0)
    validate("likwid", stored())
    likwid(node, "perfctr", "-C", "S0:0", "-g", "FLOPS_DP", "-o", "out.json", "true", status=0)
    validate("likwid", stored())


def test_papis_regions(host, program, perf_events):
    host.run([program("papi/regions")], env={"PAPI_EVENTS": "perf::PAGE-FAULTS"}, status=0)
    validate("papi", stored(*Path("papi_hl_output").iterdir()))
