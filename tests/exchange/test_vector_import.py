import numpy as np
import pytest

from morelike.errors import UserError
from morelike.exchange.vectors import vector_import
from tests.media.support import xmp
from tests.support import import_array, put

VECTORS = np.float32([[0, 1], [1, 0], [1, 1]])


def table(tmp_path, text):
    return put(tmp_path, "table.csv", text.encode() if isinstance(text, str) else text)


def test_with_no_table_paths_are_row_numbers_and_there_are_no_pictures(library, api):
    id = import_array(library, VECTORS.astype(np.uint8))
    images = api.images(id)
    assert [image["path"] for image in images] == ["0", "1", "2"]
    assert images[0].pop("keywords") == [] and list(images[0].values())[2:] == [None] * 10
    assert "no picture" in api.refusal(404, "GET", f"/images/{images[0]['id']}/thumbnail")
    assert api.client.get(api.start(id, images[0]["id"])).text.count("nameplate") > 3


@pytest.mark.parametrize(
    "text",
    [
        'path,kind\nx/a.png,1\n"b, é.png",2\nc.png,3\n',
        "\ufeffKind;PATH\r\n1;x\\a.png\r\n2;b, é.png\r\n3;c.png",
        "My pictures\n\nsep=\t\n Path \tkind\n\t\nx/a.png\t1\n\nb, é.png\t2\nc.png\n\t\n",
        'path,,\rx/a.png,,\r "b, é.png"\rc.png\r',
    ],
)
def test_tables_are_read_as_spreadsheets_save_them(library, api, tmp_path, text):
    id = import_array(library, VECTORS, table=table(tmp_path, text))
    assert [image["path"] for image in api.images(id)] == ["x/a.png", "b, é.png", "c.png"]


def test_with_a_root_pictures_are_shown_and_absent_ones_reported(library, api, tmp_path, folder):
    put(folder, "a.png", 1), put(folder, "b.png", 2)
    paths = table(tmp_path, f"path\n./a.png\n{folder}/b.png\ngone.png")
    id = import_array(library, VECTORS, table=paths, root=folder)
    a, b, gone = api.images(id)
    assert (a["path"], a["width"], b["path"], gone["width"]) == ("a.png", 40, "b.png", None)
    assert api.client.get(a["thumbnail_url"]).headers["content-type"] == "image/jpeg"
    assert [file["path"] for file in api.items(f"/collections/{id}/skipped")] == ["gone.png"]


def test_with_a_root_dates_come_from_sidecars_too(library, api, tmp_path, folder):
    put(folder, "a.png", 1), put(folder, "a.xmp", xmp('exif:DateTimeOriginal="1998-10-02"'))
    id = import_array(library, VECTORS[:1], table=table(tmp_path, "path\na.png"), root=folder)
    assert api.images(id)[0]["taken_at"].startswith("1998-10-02")


@pytest.mark.parametrize(
    ("vectors", "text", "message"),
    [
        (np.float32([[0, 1], [np.nan, 0]]), None, "Row 1 .* NaN"),
        (np.float64([[1e300, 1]]), None, "too large for float32"),
        (np.zeros(3), None, "two dimensions"),
        (np.zeros((0, 3)), None, "two dimensions"),
        (np.array([["a"]]), None, "not real numbers"),
        (np.array([[None]]), None, "not a whole .npy file of numbers"),
        (VECTORS, "path\na\nb", "has 2 rows, but there are 3 vectors"),
        (VECTORS, "kind\na\nb\nc", "no column named “path”"),
        (VECTORS, "path\na\nb\na", "Line 4 .* repeats 'a' from line 2"),
        (VECTORS, "path,n\na,1\n,2\nc,3", "Line 3 .* no valid path"),
        (VECTORS, "path\na\nb,c\nd", "Line 3 .* more cells"),
        (VECTORS, "path\na\nb\né".encode("cp1252"), "not UTF-8"),
        (VECTORS, "path\na\n../b\nc", "not below"),
        (VECTORS, "path\na\n/etc/b\nc", "not below"),
        (VECTORS, "path\na\nb\nc", "None of the table's paths"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(
    library, tmp_path, folder, vectors, text, message
):
    options = {"table": table(tmp_path, text), "root": folder} if text else {}
    with pytest.raises(UserError, match=message):
        import_array(library, vectors, **options)
    assert not library.collections()
    assert not [
        *library.settings.data_dir.rglob("*.part"),
        *library.settings.data_dir.rglob("*.f32"),
    ]


def test_a_file_that_is_not_npy_is_refused(library, tmp_path):
    with pytest.raises(UserError, match=r"numpy\.save"):
        vector_import.import_vectors(library, put(tmp_path, "v.npy", b"1,2\n3,4\n5,6\n"), "v")


def test_a_root_given_later_keeps_the_ids_and_a_wrong_one_is_refused(
    api, library, folder, tmp_path
):
    files = [put(folder, f"{number}.png", number) for number in range(3)]
    table = put(tmp_path, "t.csv", "\n".join(map(str, ["path", *files])).encode())
    import_array(library, np.eye(3), table=table)
    vector_import.update(library, tmp_path / "vectors.npy", "vectors", table, folder)
    assert [(i["id"], i["path"]) for i in api.images(1)] == [(n + 1, f"{n}.png") for n in range(3)]
    np.save(tmp_path / "more.npy", np.ones((1, 3)))
    put(tmp_path, "t.csv", b"path\nnew.png"), put(tmp_path, "other/new.png", 9)
    with pytest.raises(UserError, match="does not hold the pictures"):
        vector_import.update(library, tmp_path / "more.npy", "vectors", table, tmp_path / "other")
