"""The figures for “this, but not that” in docs/benchmarks.md."""

import pytest

pytestmark = pytest.mark.slow


def test_but_not_beats_the_first_word_alone_and_the_plain_sentence(bench):
    found = bench("but-not", "coco")
    *others, split = found["figures"]
    for other in others:
        assert split["precision"] - other["precision"] > 2 * (split["error"] + other["error"])
    assert found["weight"] == found["best_weight"]
