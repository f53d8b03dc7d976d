import pytest

from tests.exchange.support import labels_of, workbook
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


WANTED = {"0/0010.png": True, "1/0001.png": False}
LINES = [["path", "label"], ["0/0010.png", "yes"], ["1/0001.png", "no"]]


@pytest.mark.parametrize(
    "header", ["filepath,label", "file_name,choice", "Image Path,Choice", "image,choice"]
)
def test_other_tools_headings_are_understood(api, digits, header):
    session = api.start(1, 1)
    api.send_file(f"{session}/import", f"{header}\n0/0010.png,yes\n1/0001.png,no".encode())
    assert labels_of(api, session) == WANTED


def test_our_own_heading_wins_over_another_tools(api, digits):
    session = api.start(1, 1)
    api.send_file(f"{session}/import", b"file_path,file,choice,label\nx,0001.png,yes,no")
    assert labels_of(api, session) == {"1/0001.png": False}


def test_label_studios_export_is_read_as_it_comes(api, digits):
    session = api.start(1, 1)
    table = (
        '"annotation_id","annotator","choice","created_at","id","image","lead_time"\n'
        '7,1,"Yes","2024-05-01T10:00:00Z",1,"/data/local-files/?d=set/0/0010.png",2.5\n'
        '8,1,"No","2024-05-01T10:00:05Z",2,"/data/upload/2/0a1b2c3d-0001.png",1.5\n'
        ',,,,3,"/data/upload/2/1a1b2c3d-0002.png",\n'
    )
    assert api.send_file(f"{session}/import", table.encode())["blank"] == 1
    assert labels_of(api, session) == WANTED


@pytest.mark.parametrize(
    ("table", "counts"),
    [
        (b"left,right,choice\n0001.png,0002.png,left", (1, 0)),
        (b"image_path,choice\n0001.png,3", (0, 1)),
        (b"image,left,right,choice\n0001.png,0001.png,0002.png,left", (1, 0)),
    ],
)
def test_a_choice_may_be_a_side_or_a_grade(api, digits, table, counts):
    api.send_file(f"{(scale := api.attribute(1))}/import", table)
    assert (api.get(scale)["comparisons"], api.get(scale)["grades"]) == counts


@pytest.mark.parametrize(
    "book",
    [
        lambda: workbook(*LINES),
        lambda: workbook(
            ["Mine"],
            [],
            [None, "Path", "Label"],
            [None, "0010.png", True, "a note"],
            [],
            [None, "0001.png", 0.0],
        ),
        lambda: workbook(*LINES, Notes=[["Picture"], ["Answer yes or no"]], Empty=[]),
        lambda: workbook(*LINES, Old=[LINES[0], ["0002.png", "yes"]], hidden=["Old"]),
    ],
)
def test_a_workbook_is_read(api, digits, book):
    api.send_file(f"{(session := api.start(1, 1))}/import", book())
    assert labels_of(api, session) == WANTED


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        (lambda: workbook(*LINES, Ann=LINES), "both “Ann” and “Answers”"),
        (lambda: workbook(*LINES, [], ["0002.png", "maybe"]), "Line 5"),
        (lambda: workbook(), "no column named “path”"),
        (lambda: workbook(*LINES)[:-100], "Save it as .xlsx"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save it as .xlsx"),
    ],
)
def test_a_workbook_that_cannot_be_used_says_why(api, digits, book, cause):
    assert cause in api.send_file(f"{api.start(1, 1)}/import", book(), 422)["error"]["message"]


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_only_when_it_is_named(api, library, folder, encoding):
    put(folder, "a.png", 1), put(folder, "cafe\u0301.png", 2)
    session = api.start(index(library, folder).id, 1)
    table = "path\tlabel\r\ncafé.png\tno\r\n".encode(encoding)
    assert "--encoding" in api.send_file(f"{session}/import", table, 422)["error"]["message"]
    api.send_file(f"{session}/import", table, encoding=encoding)
    assert labels_of(api, session) == {"cafe\u0301.png": False}


@pytest.mark.parametrize("encoding", ["klingon", "base64", "a\0b", "undefined"])
def test_an_encoding_that_does_not_exist_is_refused(api, digits, encoding):
    reply = api.send_file(f"{api.start(1, 1)}/import", b"path,label", 422, encoding=encoding)
    assert "such as cp1252" in reply["error"]["message"]


def test_the_path_of_a_models_picture_is_not_cut_down_to_a_namesake(api, library, digits, folder):
    model = api.download(f"{api.start(1, 1)}/model")
    put(folder, "0000.png", 1)
    index(library, folder)
    session = f"/sessions/{api.send_file('/collections/2/models', model, 201)['session']['id']}"
    reply = api.send_file(f"{session}/import", b"path,label\n0/0000.png,no", 422)
    assert "part of the query" in reply["error"]["message"]


def test_a_vote_that_was_set_aside_stays_so_through_a_workbook(api, digits):
    book = workbook(["image", "choice", "annotator", "set_aside"], ["0001.png", "no", "Ann", "yes"])
    api.send_file(f"{(session := api.start(1, 1))}/import", book)
    assert [row["set_aside"] for row in api.table(session, scope="answers")] == ["yes"]
