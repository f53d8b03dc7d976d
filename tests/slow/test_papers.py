"""The experiments of both papers. docs/benchmarks.md says which of their claims hold."""

import pytest

from tests.slow.test_search_bench import SEED

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "options"),
    [("usps", ()), ("corel5k", ("--encoder", "classic", "--each", 2))],
)
def test_apal_paper(bench, name, options):
    found = bench("apal", name, *options, "--batch-size", 10, "--batch-size", 20)
    assert found("apal, k = 10", "P@100", 20) > found("margin, k = 10", "P@100", 20)


def test_time_of_a_round(bench):
    """The paper's table 1. One process, so that no method waits for another's memory."""
    found = bench("apal", "usps", "--batch-size", 5, "--rounds", 1, "--each", 5, "--jobs", 1)
    assert found("apal, k = 5", "P@100") > found("apal, k = 5", "P@100", 5)


@pytest.mark.parametrize(("name", "options"), [("pubfig", ()), ("osr", ("--encoder", "gist"))])
def test_degal_paper(bench, name, options):
    sweeps = ("--sweeps", "--method", "degal", "--trials", 2)
    for part, more in (("", ("--trials", 10)), ("-sweeps", sweeps)):
        found = bench("degal", name, *SEED, *options, *more, name=part)
        for method in (series["name"] for series in found["series"]):
            assert found(method, "accuracy") > found(method, "accuracy", 32), method
