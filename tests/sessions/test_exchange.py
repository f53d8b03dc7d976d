"""Exports, imported answers and saved models."""

import io
import json
import os
import shutil
import zipfile

import pytest

from tests.support import class_of, digit_of, ids, index, put

ODD = [
    "=1+1.png",
    "-2.png",
    'a "b", c.png',
    "line\nbreak.png",
    "<b>.png",
    "a/x.png",
    "b/x.png",
    "A/x.png",
    os.fsdecode(b"caf\xe9.png"),
]


def order(api, session):
    return [(image["path"], image["score"]) for image in api.items(f"{session}/results")]


@pytest.fixture
def odd(api, library, folder):
    """A session in which every file, whatever its name, is a match."""
    for seed, name in enumerate(ODD):
        put(folder, name, seed)
    session = api.start(index(library, folder).id, 1, name='=cmd "x"; ü')
    api.label(session, dict.fromkeys(range(2, len(ODD) + 1), True), annotator="@one")
    return session


def test_names_stay_text_in_every_format(api, odd, folder):
    rows = api.table(odd, scope="answers")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    document = json.loads(api.download(f"{odd}/export", format="json"))
    assert {item["path"] for item in document["items"]} == {i["path"] for i in api.images(1)}
    assert (document["encoder"], document["settings"]["learner"]) == ("pixels", "auto")
    listed = api.download(f"{odd}/export", format="paths0").split(b"\0")[:-1]
    assert set(listed) == {bytes(folder / name) for name in ODD}
    header = api.client.get(f"/api/v1{odd}/export").headers["content-disposition"]
    assert header.startswith('attachment; filename="cmd-x-_-matches.csv"; ')
    assert "<b>" not in api.client.get(odd).text and "&lt;b&gt;.png" in api.client.get(odd).text


def test_a_zip_holds_every_original_under_a_name_of_its_own(api, odd, folder):
    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{odd}/export", format="zip")))
    names = [name for name in archive.namelist() if name != "morelike.csv"]
    assert len({name.lower() for name in names}) == len(ODD) == api.get(f"{odd}/results")["matches"]
    assert {archive.read(name) for name in names} == {(folder / name).read_bytes() for name in ODD}
    (folder / "a/x.png").unlink()
    assert "a/x.png" in api.refusal(409, "GET", f"{odd}/export", format="zip")


def test_odd_names_and_annotators_come_back_from_our_own_table(api, odd):
    other = api.start(1, 1)
    api.send_file(f"{other}/import", api.download(f"{odd}/export", scope="answers"))
    given = [
        [(a["image_id"], a["annotator"]) for a in api.items(f"{s}/labels")] for s in (odd, other)
    ]
    assert given[0] == given[1]


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_exported_answers_give_the_same_ranking_in_a_new_session(api, digits, learner):
    query = api.images(1)[100]
    first, second = (
        api.taught(1, query, learner=learner),
        api.start(1, query["id"], learner=learner),
    )
    api.send_file(f"{second}/import", api.download(f"{first}/export", scope="answers"))
    assert order(api, second) == order(api, first)


def test_an_attribute_comes_back_from_its_answers_and_from_its_model(api, digits):
    first, second = api.attribute(1), api.attribute(1)
    api.answer_pairs(first, digit_of), api.grade(first, {5: 1, 200: 7, 9: None})
    api.send_file(f"{second}/import", api.download(f"{first}/export", scope="answers"))
    api.send_file("/collections/1/models", api.download(f"{first}/model"), 201)
    assert api.table(first) == api.table(second) == api.table("/attributes/3")


@pytest.mark.parametrize(
    "text",
    [
        "path,label\n0/0010.png,yes\n1/0001.png,no\n",
        "\ufeffMy answers;;\r\n;;\r\nPATH;Label;Notes\r\n0\\0010.PNG;Yes;a, b\r\n"
        ";;\r\n1\\0001.png;NO;\r\n",
        "File\tRelevant\n0010.png\tTRUE\n0001.png\t0\n0002.png\t\n",
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(api, digits, text):
    session, paths = api.start(1, 1), {image["id"]: image["path"] for image in api.images(1)}
    assert api.send_file(f"{session}/import", text.encode())["imported"] == 2
    given = [
        (paths[label["image_id"]], label["relevant"]) for label in api.items(f"{session}/labels")
    ]
    assert given == [("0/0010.png", True), ("1/0001.png", False)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("absent.png,no", "line 3, 'absent.png'"),
        ("1/0001.png,maybe", "'maybe'"),
        ("0/0010.png,no", "Lines 2 and 3"),
    ],
)
def test_one_bad_row_imports_none(api, digits, row, cause):
    session, text = api.start(1, 1), f"path,label\n0/0010.png,yes\n{row}\n".encode()
    assert cause in api.send_file(f"{session}/import", text, 422)["error"]["message"]
    assert api.items(f"{session}/labels") == []


def test_a_model_gives_the_same_matches_at_home_with_its_line_and_constraints(api, digits):
    session, attribute = api.taught(1, api.images(1)[100]), api.attribute(1)
    api.answer_pairs(attribute, digit_of)
    api.post(f"{session}/constraints", {"attribute_id": 1, "image_id": 7, "relation": "more"})
    api("PATCH", session, {"cutoff": 41})
    loaded = api.send_file("/collections/1/models", api.download(f"{session}/model"), 201)
    assert api.table(f"/sessions/{loaded['session']['id']}") == api.table(session)


def test_a_model_ranks_another_collection_and_is_taught_on_there(
    api, library, digits_folder, tmp_path
):
    for number, file in enumerate(sorted(digits_folder.glob("*/*"))):
        put(tmp_path / f"half{number % 2}", file.relative_to(digits_folder), file.read_bytes())
    first, second = (index(library, tmp_path / f"half{half}").id for half in range(2))
    model = api.download(f"{api.taught(first, api.images(first)[0])}/model")
    shutil.rmtree(tmp_path / "half0"), api("DELETE", f"/collections/{first}")
    session = (
        f"/sessions/{api.send_file(f'/collections/{second}/models', model, 201)['session']['id']}"
    )
    results = api.items(f"{session}/results")
    assert {class_of(image) for image in results[:12]} == {"0"} and len(results) == 150
    assert set(ids(api.answer_batch(session, lambda i: class_of(i) == "0"))) <= set(ids(results))
    assert len(json.loads(api.download(f"{session}/model"))["session"]["labels"]) == 40


def test_a_model_that_does_not_fit_is_refused(api, library, digits, folder):
    put(folder, "a.png", 1)
    other, model = (
        index(library, folder, encoder="classic").id,
        api.download(f"{api.start(1, 1)}/model"),
    )
    for collection, content, status, cause in [
        (other, model, 409, "taught on pixels"),
        (1, model[:-9], 422, "not a whole"),
        (1, model.replace(b'"version":1', b'"version":2'), 409, "newer morelike"),
        (1, model.replace(b'"query":[0]', b'"query":[5]'), 422, "damaged"),
    ]:
        assert (
            cause
            in api.send_file(f"/collections/{collection}/models", content, status)["error"][
                "message"
            ]
        )
    assert api.get("/sessions")["total"] == 1


def test_a_quote_that_is_never_closed_imports_nothing(api, digits):
    table = b'path,label,note\n0001.png,no,\n0002.png,no,"big\n0003.png,no,\n'
    assert "Line 3" in api.send_file(f"{api.start(1, 1)}/import", table, 422)["error"]["message"]


def test_a_title_may_be_the_name_of_a_column(api, digits):
    table = b"Picture,\npath,label\n0001.png,no\n"
    assert api.send_file(f"{api.start(1, 1)}/import", table)["imported"] == 1


def test_a_name_means_the_collections_own_picture_and_not_a_models(api, library, digits, folder):
    model = api.download(f"{api.start(1, 1)}/model")
    put(folder, "z/0000.png", 1), put(folder, "a.png", 2), put(folder, " a.png", 3)
    index(library, folder)
    session = f"/sessions/{api.send_file('/collections/2/models', model, 201)['session']['id']}"
    api.send_file(f"{session}/import", b"path,label\n0000.png,no")
    assert [row["path"] for row in api.table(session, scope="answers")] == ["z/0000.png"]
    assert "by a space" in str(api.send_file(f"{session}/import", b"path,label\n a.png,no", 422))


def test_no_to_a_folded_tile_holds_for_its_identical_copies(api, library, folder):
    for number, seed in enumerate([1, 2, 2, 3]):
        put(folder, f"{number}.png", seed)
    api.label(session := api.start(index(library, folder).id, 1, fold=True), {2: False})
    api("PATCH", session, {"cutoff": 4})
    assert [row["path"] for row in api.table(session)] == ["0.png", "3.png"]
