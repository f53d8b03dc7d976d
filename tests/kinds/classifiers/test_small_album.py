import pytest

from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import opened
from tests.kinds.classifiers.support import classifier, give
from tests.support import class_of


def test_a_small_album_gets_the_guesses_of_the_whole_collection(api, library, digits):
    album = {"collection_id": digits, "name": "few", "image_ids": list(range(1, 300, 10))}
    found = []
    for album_id in (None, api("POST", "/albums", album)["id"]):
        route = classifier(api, digits, album_id=album_id)
        give(api, route, {image["id"]: class_of(image) for image in api.images(digits)[::12]})
        with opened(library, Classifier, int(route.rpartition("/")[2])) as sorting:
            fit = sorting.fit
            assert fit.part(answered=True).guesses is fit.guesses
            found.append([*fit.assignments([11, 21, 151]), *fit.assignments([2, 299])])
    assert (fit.guesses.confidence > 0).sum() < 60
    for whole, confined in zip(*found, strict=True):
        assert confined.chosen.name == whole.chosen.name
        assert confined.confidence == pytest.approx(whole.confidence, abs=1e-4)
