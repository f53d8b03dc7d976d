"""The figures for “this, but not that” in docs/benchmarks.md."""

import pytest

pytestmark = pytest.mark.slow


def test_but_not_beats_the_first_word_alone_and_the_plain_sentence(bench):
    found = bench("but-not", "coco")
    alone, plain, split = found["figures"]
    assert split["gain"]["mean"] > 3 * split["gain"]["error"]
    assert split["right"]["mean"] > plain["right"]["mean"] + 0.2
    assert split["unwanted"]["mean"] < alone["unwanted"]["mean"]
    assert found["weight"] == found["best_weight"]
