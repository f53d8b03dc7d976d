"""The figures for “this, but not that” in docs/benchmarks.md."""

import pytest

from tests.goals import missed

pytestmark = pytest.mark.slow


def test_but_not_beats_the_first_word_alone_and_the_plain_sentence(bench):
    alone, plain, split = bench("but-not", "coco")["figures"]
    assert split["gain"]["mean"] > 2 * split["gain"]["error"]  # A floor. The goal is below.
    assert split["right"]["mean"] > plain["right"]["mean"] + 0.2
    assert split["unwanted"]["mean"] < alone["unwanted"]["mean"]


# These two are so close that a processor's rounding can meet them.
@missed("a gain of three standard errors over the first word alone")
def test_the_gain_of_but_not_is_beyond_doubt(bench):
    gain = bench("but-not", "coco")["figures"][-1]["gain"]
    assert gain["mean"] > 3 * gain["error"]


@missed("the weight of the unwanted words is the best one on the tuning pairs")
def test_searches_use_the_best_weight(bench):
    found = bench("but-not", "coco")
    assert found["weight"] == found["best_weight"]
