"""A scale learns from how pictures look, and from its name."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image, ImageFilter
from scipy.stats import spearmanr

from morelike.encoders import ENCODERS
from morelike.encoders.base import Encoder, Encoding
from morelike.errors import Unavailable
from morelike.exchange.backup import back_up
from morelike.indexing.indexer import Indexer
from morelike.indexing.steps import derived_files
from morelike.indexing.steps.adding_extras import ExtrasAdder
from morelike.kinds.attributes.name_hint import says_something
from morelike.library.library import Library
from morelike.web.application import create_app
from tests.colours import Colours, stripes_of
from tests.support import Api, encoded, forget_looks, index, noise, put


class Blind(Encoder):
    """Its vector says nothing of a picture. Only its layers see the grey of the first pixel."""

    name, summary, dimensions, layers = "blind", "For tests", 24, (2, 40)

    def encode(self, picture):
        return self.encode_fully(picture).vector

    def encode_fully(self, picture):
        random = np.random.default_rng(np.asarray(picture)[9].ravel())
        layers = 0.1 * random.normal(size=self.layers)
        layers[1] += picture.getpixel((0, 0))[0] / 255 * np.sin(np.arange(40))
        return Encoding(np.float32(random.normal(size=self.dimensions)), layers=layers)


def blur_of(image):
    return int(image["path"].split("-")[1])


def corner_of(image):
    return int(image["path"].split("-")[2])


def draw(folder, seeds):
    for seed in seeds:
        blur, corner = np.random.default_rng(seed).integers([200, 256])
        picture = noise(seed, (24, 24)).resize((72, 72), Image.Resampling.NEAREST)
        picture = picture.filter(ImageFilter.GaussianBlur(int(blur) / 100))
        picture.putpixel((0, 0), (int(corner),) * 3)
        put(folder, f"{seed}-{blur}-{corner}-.png", encoded(picture))
    return folder


@pytest.fixture
def scan(library, monkeypatch):
    monkeypatch.setitem(ENCODERS, Blind.name, Blind)
    return lambda folder, seeds: index(library, draw(folder, seeds), encoder=Blind.name).id


def started(api, name="scale", **settings):
    if "study" in settings:
        album = api.post("/albums", {"collection_id": 1, "name": "all", "filters": {}})
        settings["album_id"] = album["id"]
    return api.attribute(1, name=name, **settings)


def taught(api, level, rounds=3, **settings):
    scale = started(api, **settings)
    for _ in range(rounds):
        api.answer_pairs(scale, level)
    return scale


def agreement(api, scale, level):
    ranked = api.items(f"{scale}/ranking")
    return spearmanr([each["score"] for each in ranked], [*map(level, ranked)]).statistic


STUDY = {"study": {"precision": 0.5}}


@pytest.mark.parametrize("level", [blur_of, corner_of])
@pytest.mark.parametrize("settings", [{}, STUDY], ids=["order", "study"])
def test_the_answers_find_what_the_vector_lacks(api, library, folder, scan, level, settings):
    scan(folder, range(80))
    scale = taught(api, level, rounds=4, **settings)
    assert agreement(api, scale, level) > 0.75
    forget_looks(library, 1)
    assert agreement(api, scale, level) < 0.6
    ExtrasAdder(library, 1).run()
    assert agreement(api, scale, level) > 0.75


@pytest.mark.parametrize("level", [lambda image: -blur_of(image), corner_of])
def test_the_best_few_are_found_by_their_looks(api, folder, scan, level):
    scan(folder, range(80))
    picks = api.items(f"{taught(api, level, rounds=4, best=8, variety=0)}/best")
    bar = sorted(map(level, api.images(1)))[-20]
    assert sum(level(each) >= bar for each in picks) >= 7


def test_the_paper_learner_keeps_to_its_paper(api, library, folder, scan):
    scan(folder, range(40))
    before = api.table(scale := taught(api, blur_of, learner="paper"))
    forget_looks(library, 1)
    assert api.table(scale) == before


def test_the_page_says_what_the_answers_follow_only_where_that_is_clear(api, folder, scan):
    scan(folder, range(80))
    blurred, other = taught(api, blur_of, rounds=5), taught(api, corner_of, rounds=5)
    follows = api.get(f"{blurred}/settling")["follows"]
    # Blur lowers several measures alike.
    assert (
        follows["measure"] in ("sharpness", "detail", "edges", "contrast") and not follows["rising"]
    )
    assert f"This follows {follows['measure']}, in reverse" in api.client.get(blurred).text
    assert api.get(f"{other}/settling")["follows"] is None
    assert "This follows" not in api.client.get(other).text


@pytest.mark.parametrize("added", [10, 40], ids=["on the same axes", "on new axes"])
def test_pictures_that_come_later_are_ordered_by_their_looks_too(api, library, folder, scan, added):
    scan(folder, range(60))
    scale = taught(api, corner_of)
    scan(folder, range(60, 60 + added))
    newer = [each for each in api.items(f"{scale}/ranking") if each["id"] > 60]
    assert spearmanr([*range(added)], [*map(corner_of, newer)]).statistic < -0.8
    assert len([*library.home(1).glob("*.codes")]) == 1


@pytest.mark.parametrize("level", [blur_of, corner_of])
def test_a_taste_for_looks_carries_over_and_on(api, tmp_path, scan, level):
    for number in range(3):
        scan(tmp_path / f"shoot{number}", range(100 * number, 100 * number + 50))
    scale = taught(api, level, rounds=4)
    for collection in (2, 3):
        body = {"collection_id": collection, "from_attribute_id": api.get(scale)["id"]}
        scale = f"/attributes/{api.post('/attributes', body)['id']}"
        assert agreement(api, scale, level) > 0.75


def test_pictures_that_were_carried_without_looks_gain_them(api, library, tmp_path, scan):
    scan(tmp_path / "a", range(50)), scan(tmp_path / "b", range(100, 150))
    body = {"collection_id": 2, "from_attribute_id": api.get(taught(api, corner_of, 4))["id"]}
    forget_looks(library, 1), api.post("/attributes", body)
    assert agreement(api, "/attributes/2", corner_of) < 0.6
    ExtrasAdder(library, 1).run(), api.post("/attributes", body)
    assert agreement(api, "/attributes/2", corner_of) > 0.75


def test_a_backup_keeps_the_looks_of_answered_pictures_that_have_gone(
    api, library, folder, scan, tmp_path
):
    scan(folder, range(80))
    scale = taught(api, corner_of, rounds=4)
    for row in api.table(scale, scope="answers"):
        (folder / row["left"]).unlink(missing_ok=True), (folder / row["right"]).unlink(True)
    scan(folder, []), back_up(library, tmp_path / "backup")
    Indexer(restored := Library(library.settings.apart(tmp_path / "backup")), 1).run()
    again = Api(TestClient(create_app(restored), base_url="http://localhost"))
    assert agreement(again, scale, corner_of) > 0.75


def test_a_scan_that_is_under_way_takes_no_looks_away(api, folder, scan, monkeypatch):
    scan(folder, range(60))
    scale = taught(api, corner_of, rounds=4)
    monkeypatch.setattr(derived_files, "renew", lambda *_: None)
    scan(folder, range(60, 75))
    older = [each for each in api.items(f"{scale}/ranking") if each["id"] <= 60]
    assert spearmanr([*range(60)], [*map(corner_of, older)]).statistic < -0.75


@pytest.mark.parametrize(
    "damage", [lambda old: old[:100], lambda old: bytes(len(old)), lambda old: b"\xff" * len(old)]
)
def test_a_damaged_file_of_features_is_made_again(api, library, folder, scan, damage):
    scan(folder, range(60))
    before = api.table(scale := taught(api, corner_of))
    file = next(library.home(1).glob("*.codes"))
    file.write_bytes(damage(file.read_bytes()))
    assert api.items(f"{scale}/pairs")
    scan(folder, [])
    assert api.items(f"{scale}/pairs") and api.table(scale) == before


def test_damaged_looks_in_a_model_are_refused(api, tmp_path, scan):
    scan(tmp_path / "a", range(10)), scan(tmp_path / "b", range(10, 20))
    model = json.loads(api.download(f"{taught(api, blur_of, rounds=1)}/model"))
    model["pictures"][0]["looks"] = model["pictures"][0]["looks"][:-8]
    reply = api.send_file("/collections/2/models", json.dumps(model).encode(), 422)
    assert "looks" in reply["error"]["message"]


def red(image):
    return stripes_of(image, "red")


def test_the_name_gives_an_order_before_any_answer_and_fades_if_it_misleads(api, stripes):
    scale = api.attribute(stripes, name="Red")
    assert agreement(api, scale, red) > 0.95 and "by its name" in api.client.get(scale).text
    for _ in range(3):
        api.answer_pairs(scale, lambda image: -red(image))
    assert agreement(api, scale, red) < -0.9


@pytest.mark.parametrize(
    "settings", [{"name": "scale 2"}, {"name": "red", "learner": "paper"}, {"name": "red", **STUDY}]
)
def test_no_order_follows_from_a_placeholder_or_for_a_paper_or_a_study(api, stripes, settings):
    api.refusal(409, "GET", f"{started(api, **settings)}/export")


def test_a_hint_outranks_the_name(api, stripes):
    scale = api.attribute(stripes, name="red", hint={"more": "blue", "less": "red"})
    assert agreement(api, scale, red) < -0.7


def test_a_scale_needs_no_text_model(api, stripes, monkeypatch):
    def fail(*_):
        raise Unavailable("It cannot be downloaded.")

    monkeypatch.setattr(Colours, "encode_words", fail)
    api.answer_pairs(scale := api.attribute(stripes, name="red"), red)
    assert agreement(api, scale, red) > 0.7


def test_names_that_say_something():
    assert all(map(says_something, ["beautiful", "fit to print", "美しい", "美", "test of age"]))
    assert not any(map(says_something, ["x", "Scale 12", "my_test", "q3", "7"]))
