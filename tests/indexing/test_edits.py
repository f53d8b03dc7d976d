"""An edited picture keeps its id and answers. A different one under its name gets neither."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_image

from morelike.media.edit_detection import is_edit
from tests.slow.edits import HEAVY, LIGHT, saved
from tests.support import encoded, index, noise, put

EDITS = LIGHT | HEAVY


@pytest.fixture(scope="module")
def temple():
    return Image.fromarray(load_sample_image("china.jpg")).reduce(2)


@pytest.fixture(scope="module")
def flower():
    return Image.fromarray(load_sample_image("flower.jpg")).reduce(2)


@pytest.fixture
def session(api, library, folder, temple):
    """A search in which image 6, photo.jpg, is answered with yes."""
    for seed in range(5):
        put(folder, f"{seed}.png", seed)
    put(folder, "photo.jpg", saved(temple))
    api.label(session := api.start(index(library, folder).id, 1), {6: True})
    return session


@pytest.fixture
def save_photo(api, library, folder, session):
    """Saves a picture as photo.jpg and scans. Gives the id and the label that the file then has."""

    def save(content, **options):
        put(folder, "photo.jpg", content), index(library, folder, **options)
        (photo,) = (i for i in api.items(f"{session}/results") if i["path"] == "photo.jpg")
        return photo["id"], photo["label"]

    return save


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_told_from_another_photograph(temple, flower, edit):
    edited = saved(EDITS[edit](temple))
    assert is_edit(saved(temple), edited) and not is_edit(saved(flower), edited)


@pytest.mark.parametrize("size", [(1, 1), (400, 1), (2, 400), (50, 50)])
def test_a_blank_picture_of_any_shape_is_no_edit(temple, size):
    red, blue = (saved(Image.new("RGB", size, colour)) for colour in ("red", "blue"))
    assert not is_edit(red, blue) and not is_edit(saved(temple), blue)


def test_an_edited_picture_keeps_its_answers(api, save_photo, temple):
    edited = ImageOps.mirror(HEAVY["black and white"](HEAVY["several at once"](temple)))
    assert save_photo(saved(edited)) == (6, "relevant")
    assert save_photo(saved(temple)) == (6, "relevant")
    assert api.get("/collections/1")["missing"] == 0


@pytest.mark.parametrize("scanned_between", [False, True])
def test_a_different_picture_inherits_nothing_and_the_old_one_returns_with_its_file(
    api, library, folder, save_photo, temple, flower, scanned_between
):
    (folder / "photo.jpg").unlink()
    if scanned_between:
        index(library, folder)
    assert save_photo(saved(flower)) == (7, None)
    (old,) = api.items("/collections/1/missing")
    assert (old["id"], old["answers"], old["replaced"]) == (6, 1, True)
    assert save_photo(saved(temple)) == (6, "relevant")
    assert save_photo(saved(LIGHT["warmer"](flower))) == (7, None)


def test_a_different_picture_inherits_nothing_through_a_table_either(api, save_photo, flower):
    save_photo(saved(flower))
    table, session = api.download("/sessions/1/export", scope="answers"), api.start(1, 1)
    outcome = api.send_file(f"{session}/import", table, skip_unmatched=True)
    assert outcome["imported"] == 0 and "replaced" in outcome["unmatched"][0]["reason"]


def test_a_copy_of_an_indexed_picture_is_a_different_picture_too(save_photo):
    assert save_photo(encoded(noise(3))) == (7, None)


def test_an_edit_is_recognised_while_the_encoder_changes(save_photo, temple):
    edited = saved(HEAVY["turned"](temple))
    assert save_photo(edited, encoder="classic", may_encode_again=True) == (6, "relevant")


@pytest.mark.parametrize("thumbnails", ["gone", "cut short"])
@pytest.mark.parametrize("is_edited", [True, False])
def test_without_the_old_thumbnail_the_vectors_decide(
    library, save_photo, temple, flower, thumbnails, is_edited
):
    if thumbnails == "gone":
        shutil.rmtree(library.home(1) / "thumbnails")
    for file in library.home(1).rglob("*.jpg"):
        file.write_bytes(file.read_bytes()[:700])
    content = saved(LIGHT["half the size"](temple) if is_edited else flower)
    assert save_photo(content) == ((6, "relevant") if is_edited else (7, None))


def test_a_thumbnail_that_is_made_before_the_scan_does_not_pass_for_the_old_one(
    api, library, folder, save_photo, flower
):
    shutil.rmtree(library.home(1) / "thumbnails")
    put(folder, "photo.jpg", saved(flower))
    api.download("/images/6/thumbnail")
    assert save_photo(saved(flower)) == (7, None)


def test_a_blank_picture_that_is_saved_again_keeps_its_id(api, library, folder):
    for format in ("PNG", "BMP"):
        put(folder, "blank", encoded(Image.fromarray(np.full((9, 9), 200, np.uint8)), format))
        assert [image["id"] for image in api.images(index(library, folder).id)] == [1]
