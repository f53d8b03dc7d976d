import pytest

from tests.support import index, put


def order(api, session):
    return [(image["path"], image["score"]) for image in api.items(f"{session}/results")]


@pytest.mark.parametrize("learner", ["auto", "paper"])
def test_exported_answers_give_the_same_ranking_in_a_new_session(api, digits, learner):
    query = api.images(1)[100]
    first, second = (
        api.taught(1, query, learner=learner),
        api.start(1, query["id"], learner=learner),
    )
    api.send_file(f"{second}/import", api.download(f"{first}/export", scope="answers"))
    assert order(api, second) == order(api, first)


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
