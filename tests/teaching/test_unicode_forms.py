"""Words mean the same in each of Unicode's forms."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morelike.names import plain_words
from tests.colours import Colours
from tests.kinds.classifiers.support import classifier
from tests.media.support import jpeg, xmp
from tests.support import import_array, index, put

FORMS = ("NFC", "NFD", "NFKC", "NFKD")
WORDS = "빨간 café ガラス น้ำ"


@settings(derandomize=True, database=None)
@given(st.text(st.characters(max_codepoint=0xFFFF, exclude_categories=["Cs"])))
def test_every_form_of_a_text_is_read_as_one(text):
    assert len({plain_words(unicodedata.normalize(form, text)) for form in FORMS}) == 1


@pytest.mark.parametrize("form", FORMS)
def test_queries_hints_and_class_names_reach_the_encoder_as_people_type_them(
    api, stripes, monkeypatch, form
):
    read, encode = set(), Colours.encode_words
    monkeypatch.setattr(Colours, "encode_words", lambda e, text: read.add(text) or encode(e, text))
    words = unicodedata.normalize(form, WORDS)
    api.items(f"{api.start(stripes, query={'text': f'ｒｅｄ {words}'})}/results")
    api.attribute(stripes, hint={"more": f"green {words}", "less": "blue"})
    api.items(f"{classifier(api, stripes, [f'blue {words}', 'red'])}/results")
    assert read == {"red", "blue", *(f"{each} {WORDS}" for each in ("red", "green", "blue"))}


@pytest.mark.parametrize(("own", "other"), [("\u00e9", "E\u0301"), ("e\u0301", "\u00c9")])
def test_a_column_and_a_camera_match_the_other_form(api, library, folder, tmp_path, own, other):
    put(folder, "a.jpg", jpeg(xmp=xmp(f'tiff:Model="Cam{own}ra"'))), put(folder, "b.png", 2)
    table = put(tmp_path, "table.csv", f"path,{own}\na.jpg,{own}\nb.png,e".encode())
    for collection, filters in (
        (index(library, folder).id, {"camera": f"cam{other}ra"}),
        (import_array(library, np.eye(2), table=table), {"columns": {other: other}}),
    ):
        session = api.start(collection, api.images(collection)[0]["id"], filters=filters)
        assert [each["path"] for each in api.items(f"{session}/results")] == ["a.jpg"]
