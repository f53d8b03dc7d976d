import base64
import io
import itertools
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from morelike import ClientError, Listing
from morelike.client._listing import Pages
from morelike.web.schemas import LONGEST_LIST
from tests.client.conftest import TOKEN
from tests.support import ids, import_array, put

MARKUP = "<img src=x onerror=\"a('$1$')\">&amp;"


def numbered(total):
    """A list of so many items, and the size of each page that it has fetched."""
    fetched = []

    def fetch(offset, limit):
        assert offset >= 0 and limit <= LONGEST_LIST
        fetched.append(len(page := range(total)[offset:][:limit]))
        return {"total": total, "items": [{"id": id} for id in page]}

    return Listing(None, Pages(fetch)), fetched


@given(st.sampled_from([0, 1, 100, 101, 700]), st.slices(700), st.slices(300))
def test_slices_and_indices_are_those_of_a_list(total, first, second):
    part, expected = numbered(total)[0][first][second], list(range(total))[first][second]
    assert len(part) == len(expected)
    if expected:
        assert (part[-1]["id"], part[0]["id"]) == (expected[-1], expected[0])
    assert ids(reversed(part)) == expected[::-1]
    assert part == [{"id": id} for id in expected] and part != [*part, {}]
    with pytest.raises(IndexError):
        part[len(expected)]


def test_a_long_list_is_fetched_only_as_far_as_it_is_read():
    listing, fetched = numbered(100_000)
    assert len(listing[5:]) == 99_995 and listing[3] == {"id": 3} and "100,000" in repr(listing)
    assert fetched == [100]
    assert ids(itertools.islice(listing, 150)) == list(range(150))
    assert ids(listing[-2:]) + ids(listing[::40_000]) == [99_998, 99_999, 0, 40_000, 80_000]
    assert sum(fetched) < 1_500
    assert ids(listing) == list(range(100_000))
    assert len(fetched) < 40


def test_a_list_refuses_to_mix_two_rankings(collection):
    search = collection.new_search(like=collection.pictures()[0])
    lazy, whole = search.results(), search.results()
    before = list(whole)
    search.answer({before[-1]["id"]: True})
    assert lazy[:100] == before[:100] and whole == before
    with pytest.raises(ClientError, match="has changed"):
        lazy[100]


class Shown(HTMLParser):
    def __init__(self, listing):
        super().__init__()
        self.html, self.tags, self.sources, self.texts = listing._repr_html_(), set(), [], []
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert set(dict(attributes)) <= {"class", "style", "title", "src", "alt"}
        self.sources += [value for name, value in attributes if name == "src"]

    def handle_data(self, text):
        self.texts.append(text)


def test_thumbnails_are_few_and_need_neither_the_token_nor_the_server(notebook, collection):
    pictures = collection.pictures()
    shown = Shown(pictures[5:])
    assert len(shown.sources) == 24 and shown.texts[-1].startswith("The first 24 of 295.")
    content = base64.b64decode(shown.sources[0].removeprefix("data:image/jpeg;base64,"))
    assert content == notebook.download(f"/images/{pictures[5]['id']}/thumbnail")
    assert Image.open(io.BytesIO(content)).format == "JPEG"
    for text in (shown.html, repr(pictures), repr(notebook), repr(collection)):
        assert TOKEN not in text
    assert notebook.url not in shown.html
    pairs = collection.new_scale("large", batch_size=3).ask()
    assert len(Shown(pairs).sources) == 6
    assert Shown(pictures[:0]).texts == ["The list is empty."]


def test_names_stay_text_and_a_file_that_has_gone_hides_no_other(library, notebook, folder):
    put(folder, f"{MARKUP}.png", 1), put(folder, "b.png", 2), put(folder, "gone.png", 3)
    photos = notebook.add_folder(folder, encoder="pixels")
    classifier = photos.new_classifier("kinds", [MARKUP, "other"])
    classifier.answer({f"{MARKUP}.png": MARKUP})
    (folder / "gone.png").unlink()
    for thumbnail in library.home(photos.id).glob("thumbnails/**/*.*"):
        thumbnail.unlink()
    shown = Shown(classifier.results())
    assert len(shown.sources) == 2 and shown.tags == {"div", "img", "p"}
    assert {f"{MARKUP}.png", f"class: {MARKUP}"} <= set(shown.texts)
    assert any(text.startswith("The file gone.png is gone") for text in shown.texts)
    assert MARKUP in (table := Shown(classifier.classes())).texts and "img" not in table.tags


def test_vectors_with_no_pictures_show_as_a_short_table(library, notebook, tmp_path):
    table = put(tmp_path, "t.csv", f"path\n{'long' * 10_000}\nb\nc\nd".encode())
    vectors = notebook.collection(import_array(library, np.eye(4), table=table))
    shown = Shown(vectors.new_search(like="b").results())
    assert {"path", "score", "b"} <= set(shown.texts) and "thumbnail_url" not in shown.texts
    assert "table" in shown.tags and not shown.sources and len(shown.html) < 2_000
