"""The figures for “this, but not that” in docs/benchmarks.md."""

import pytest

pytestmark = pytest.mark.slow


def test_but_not_beats_the_first_word_alone_and_the_plain_sentence(bench):
    alone, plain, split = bench("but-not", "coco")["figures"]
    assert split["gain"]["mean"] > 2 * split["gain"]["error"]
    assert split["right"]["mean"] > plain["right"]["mean"] + 0.2
    assert split["unwanted"]["mean"] < alone["unwanted"]["mean"]


def test_searches_use_nearly_the_best_weight(bench):
    """Rounding decides between two neighbouring weights, so either may come out best."""
    found = bench("but-not", "coco")
    assert abs(found["weight"] - found["best_weight"]) < 0.15
