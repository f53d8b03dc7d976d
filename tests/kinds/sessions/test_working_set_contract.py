"""The contract of test_api.py again, with limits so low that the digits need a working set."""

import numpy as np
import pytest

from morelike.kinds.sessions.session import Session
from morelike.learning.geometry import neighbours, preparation
from morelike.learning.geometry.structure import to_unit_length
from morelike.learning.geometry.vocabulary import Vocabulary
from morelike.learning.relevance import word_prior
from morelike.library.vectors import working_set
from morelike.teaching import fit, listing
from tests.conftest import open_library
from tests.kinds.sessions import test_api as contract
from tests.support import digit_of, ids, images_of, index

# A working set can miss a good picture, so its promise of order has a test of its own below. The
# contract's other tests never score the digits.
test_answers_improve_the_results = contract.test_answers_improve_the_results
test_pinning = contract.test_labelled_pictures_are_pinned_and_never_asked_again
test_the_answers_alone_count = contract.test_batch_and_results_depend_on_the_answers_alone
test_annotators_vote_and_undo_apart = contract.test_annotators_vote_and_undo_apart
test_find_more = contract.test_find_more_asks_about_the_best_and_the_method_can_change
test_uploads = contract.test_an_upload_finds_its_like_alone_or_with_a_picture


@pytest.fixture(scope="module")
def indexed_digits(request, tmp_path_factory, digits_folder):
    """Like the usual template, but parted into cells as a large collection is."""
    library = open_library(request, tmp_path_factory.mktemp("template") / "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "CELL_SIZE", 15)
        patch.setattr(preparation, "EXACT_NEIGHBOURS_UP_TO", 100)
        patch.setattr(preparation, "SAMPLE", 60)
        patch.setattr(preparation, "MOST_ROWS_TO_CACHE_COLUMNS", 100)  # So it gets no codes.
        index(library, digits_folder)
    library.database.close()
    return library.settings.data_dir


@pytest.fixture(autouse=True)
def through_a_working_set(monkeypatch):
    """Fails the test unless each of its steps left a good part of the pictures unscored."""
    limits = {"EXACT_UP_TO": 100, "SCORED_WHOLE": 100, "CELLS": 6, "HOME_CELLS": 3}
    for name, value in limits.items():
        monkeypatch.setattr(working_set, name, value)
    monkeypatch.setattr(listing, "HEAD", 10)
    shares = []

    def narrow(whole, *arguments):
        part = working_set.narrow(whole, *arguments)
        shares.append(len(part.listed) / len(whole.listed))
        return part

    monkeypatch.setattr(fit, "narrow", narrow)
    yield
    assert shares and max(shares) < 2 / 3


@contract.METHODS
def test_the_head_falls_by_score_and_so_does_the_rest(api, digits, learner):
    session = api.start(digits, 1, learner=learner)
    api.label(session, {300: True, 2: False, 3: None})
    head = api.get(f"{session}/results", hide_answered=True, limit=listing.HEAD)["items"]
    results = api.items(f"{session}/results", hide_answered=True)
    assert ids(results[: listing.HEAD]) == ids(head)
    for part in (head, results[listing.HEAD :]):
        assert part == sorted(part, key=lambda result: -result["score"])


def test_a_rejected_picture_is_last_though_the_working_set_is_short(api, digits, monkeypatch):
    """A filter on a large collection can leave fewer than HEAD pictures of the working set."""
    monkeypatch.setattr(listing, "HEAD", 200)
    api.label(session := api.start(digits, 1), {9: False})
    assert api.items(f"{session}/results")[-1]["id"] == 9


def test_words_are_weighed_as_they_are_on_all_rows(api, library, digits, monkeypatch):
    """Each digit's mean picture stands for its word."""
    collection = library.collection(digits)
    rows = [image.row for image in images_of(library, collection)]
    vectors = library.vector_file(collection).read(collection.rows)[np.array(rows)]
    classes = np.array([*map(digit_of, api.images(digits))])
    means = [vectors[classes == digit].mean(axis=0) - vectors.mean(axis=0) for digit in range(10)]
    words = Vocabulary([*"0123456789"], to_unit_length(np.array(means)))
    session = api.start(digits, 1)
    api.label(session, {2: True, 3: True, 150: False, 300: False})

    def best_scores():
        found = api.get(f"{session}/results", hide_answered=True, limit=3)["items"]
        return [image["score"] for image in found]

    without_words = best_scores()
    monkeypatch.setattr(Session, "vocabulary", words)
    monkeypatch.setattr(word_prior, "prior_trust", lambda space: 0.5)  # Digits are all alike.
    assert api.items(f"{session}/suggestions")[0] == {"text": "0"} and api.items(f"{session}/batch")
    in_a_working_set = best_scores()
    monkeypatch.setattr(fit, "narrow", lambda whole, *_: whole)
    assert in_a_working_set == pytest.approx(best_scores(), abs=1e-4)
    assert in_a_working_set != pytest.approx(without_words, abs=1e-3)
