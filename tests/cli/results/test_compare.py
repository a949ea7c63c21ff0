"""--compare and --fail-if on stored results."""

import pytest

from lab.stored import row, run, save, section


@pytest.fixture
def store(tmp_path):
    def write(name, cycles, **more):
        runs = [run([section([row("cpu0", cycles=value, instructions=100, scalar=0, packed=1),
                              row("S0", cas="denied")]),
                     section([row("thread0", cycles=value // 2, instructions=50)], "a<b@c")],
                    repeat=repeat, **more) for repeat, value in enumerate(cycles)]
        return save(tmp_path / name, *runs)
    return write


def test_changes_are_shown_with_their_verdict(measure, store):
    a, b = store("a.json", [198, 200, 202]), store("b.json", [218, 220, 222])
    report = measure("--compare", a, b, "-O", status=0).csv
    assert report.value("CPI", "B", region="") == 2.2
    assert report.value("cycles", "percent", region="a<b@c") == 10
    assert report.row("cycles", "change", region="")["note"] == "changed"
    assert report.row("instructions", "change", region="")["note"] == "same"
    assert report.value("cas", "change") is None
    noisy = store("c.json", [150, 220, 290])
    assert "within noise" in measure("--compare", a, noisy, status=0).stdout
    changes = measure("--compare", a, b, "--json", status=0).json["changes"]
    assert changes[0]["change"] == {"status": "measured", "value": 20}


def test_single_runs_do_not_claim_to_know_the_noise(measure, store):
    text = measure("--compare", store("a.json", [200]), store("b.json", [400]), status=0).stdout
    assert "+100.0%" in text and "noise unknown" in text and "-r 5" in text


def test_another_machine_or_placement_is_warned_of(measure, store):
    text = measure("--compare", store("a.json", [200]),
                   store("b.json", [200], brand="Other CPU", cpus=[2, 3]), status=0).stdout
    assert "Test CPU in A, Other CPU in B" in text and "0 in A, 2-3 in B" in text


def test_jobs_are_held_against_each_other_rank_by_rank(measure, tmp_path):
    def job(name, cpus, **more):
        return save(tmp_path / name, *(
            run([section([row("cpu0", cycles=1)])], cpus=[cpu], rank=rank, rank_count=len(cpus),
                **more) for rank, cpu in enumerate(cpus)))

    def warnings(*other, **more):
        return measure("--compare", job("a.json", [0, 1, 2]), job("b.json", *other, **more),
                       "--json", status=0).json["warnings"]

    assert warnings([0, 1, 2]) == []
    assert warnings([0, 4, 8]) == [
        "The placement's CPU list differs in rank 1 and 1 more: 1 in A, 4 in B."]
    assert warnings([0, 1, 2], host="other") == ["The host differs: node0 in A, other in B."]
    assert warnings([5, 1]) == ["The placement's CPU list differs in rank 0: 0 in A, 5 in B.",
                                "The number of ranks differs: 3 in A, 2 in B."]


@pytest.mark.parametrize("rule, status", [
    ("cycles>+5%", 1), ("cycles>+10%", 0), ("cycles>=+10%", 1), ("cycles<-5%", 0),
    ("cycles>+19", 1), ("cycles > +20", 0), ("cpi>2.1", 1), ("CPI<2.1", 0), ("DP<1", 1),
    ("cycles@a<b@c>+10", 0), ("cycles@a<b@c>+9", 1), ("scalar>+0%", 0),
])
def test_rules(measure, store, rule, status):
    done = measure("--compare", store("a.json", [200]), store("b.json", [220]), "--fail-if", rule,
                   status=status)
    assert ("FAILED" if status else "passed") in done.stderr


def test_a_fall_and_any_one_of_several_rules_fails(measure, store):
    measure("--compare", store("a.json", [220]), store("b.json", [200]), "--fail-if", "cycles>+5%",
            "--fail-if", "cycles<-5%", status=1)


@pytest.mark.parametrize("rule, cause", [
    ("cas>+5%", "cas is denied"), ("Memory data volume>1", "is denied"),
    ("cycels>+5%", "did you mean 'cycles'?"), ("cycles@absent>+5%", "was not measured"),
    ("Runtme>+5%", "did you mean 'Runtime'?"),
])
def test_a_rule_without_a_value_fails(measure, store, rule, cause):
    a = store("a.json", [200])
    assert cause in measure("--compare", a, a, "--fail-if", rule, status=1).stderr


@pytest.mark.parametrize("rule", ["cycles", ">5", "cycles>5%", "cycles>many", "cycles>+1,5%"])
def test_a_malformed_rule_is_explained(measure, store, rule):
    a = store("a.json", [200])
    assert "write it as in" in measure("--compare", a, a, "--fail-if", rule, status=125).stderr


def test_misuse_names_the_way_out(measure, store, tmp_path):
    a = store("a.json", [200])
    (tmp_path / "table.csv").write_text("host,rank\n")
    assert "two stored results" in measure("--compare", a, status=125).stderr
    assert "not a stored result" in measure("--report", "table.csv", status=125).stderr
    assert "needs --compare" in measure("--report", a, "--fail-if", "CPI>+1%", status=125).stderr
    measure("--report", a, "--fail-if", "CPI>1.5", status=1)
