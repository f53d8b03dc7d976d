"""Runs the speed benchmark, and checks what it computes. Times are reported, and never tested."""

import pytest

from morelike.kinds.registry import KINDS

pytestmark = pytest.mark.slow


def facts(found, what):
    return next(each["facts"] for each in found["comparisons"] if each["what"].startswith(what))


def test_speed_of_files(bench, with_torch):
    parts = ("--only", "indexing", "--only", "decoding", "--only", "rescan")
    found = bench("speed", "corel5k", *parts, program=[with_torch, "-m", "morelike"])
    assert facts(found, "Indexing")["MAP"] >= facts(found, "Indexing")["its MAP"] - 0.005


def test_speed_of_steps(bench):
    found = bench("speed", "corel5k", "--only", "million")
    step, export = facts(found, "A step at 1,000,000"), facts(found, "Exporting")
    assert step["average precision"] >= step["with exact scoring"] - 0.02
    assert export["rows"] == export["exact matches"] > 200_000


def test_speed_of_a_map(bench):
    making, reading = bench("speed", "corel5k", "--only", "map")["comparisons"]
    assert reading["seconds"] < making["seconds"]  # It is made only once.


def test_speed_of_every_feature(bench):
    parts = (option for part in ("features", "crowded", "camera") for option in ("--only", part))
    timed = [each["what"] for each in bench("speed", "corel5k", *parts)["comparisons"]]
    for kind in KINDS:
        for interface in ("page", "REST", "client", "command"):
            assert any(what.startswith(kind.capitalize()) and interface in what for what in timed)
