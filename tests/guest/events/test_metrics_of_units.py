"""A vendor's metric that divides by the number of sockets is right in every scope."""

import json

import pytest


@pytest.mark.parametrize("cpus, scopes", [("S0:0@S1:0", ["S0", "S1"]), ("S1:0", ["S1"])])
def test_the_number_of_packages_is_that_of_the_value(guest, tmp_path, cpus, scopes):
    (tmp_path / "table").mkdir()
    (tmp_path / "table/metrics.json").write_text(json.dumps([
        {"MetricName": "boxes", "MetricExpr": "source_count(UNC_M_CLOCKTICKS) * #num_packages"
         " + 0 * UNC_M_CLOCKTICKS"}]))
    rows = guest.standin("icelake").measure(
        "-O", "-C", cpus, "--tables", tmp_path / "table", "--metric", "boxes", "true", status=0).csv
    assert [rows.value("boxes", scope=scope) for scope in scopes] == [2] * len(scopes)
    assert rows.value("boxes") == 2 * len(scopes)
