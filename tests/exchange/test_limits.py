"""Small input that would take great memory is refused with its limit."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest

from morelike.errors import TooLarge
from morelike.exchange.vectors import vector_import
from tests.exchange.support import within_megabytes, workbook
from tests.support import put


def headings(number):
    return ",".join(["path", "label", *(f"c{n}" for n in range(number - 2))]).encode() + b"\n"


def with_rows(rows):
    """A workbook with this XML below its header."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(["path", "label"]))) as book,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as changed,
    ):
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return content.getvalue()


@pytest.fixture
def session(api, library, digits):
    """A first import has loaded all that is loaded once, so that it is not counted."""
    library.settings = library.settings.model_copy(update={"max_table_answers": 10_000})
    session = api.start(1, 1)
    api.send_file(f"{session}/import", workbook(["path", "label"], ["0001.png", "no"]))
    return session


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        (lambda: headings(16_000) + b"a\n" * 16_000, "2,000 columns"),
        (lambda: headings(2_000) + b"a,yes\n" * 16_000, "limit is 10,000"),
        (lambda: b"[" + b"{},\n" * 1_900_000 + b"," * 300_000, "4,000,000 values"),
        (lambda: headings(2) + b"\n" * 2_000_000, "2,000,000 lines"),
        (lambda: headings(2) + b"," * 3_000_000, "1,000,000 characters"),
        (lambda: headings(2) + (b'"\n"' + b"," * 999) * 3_000, "1,000,000 characters"),
        (lambda: with_rows(b" " * 31_000_000), "30 MB"),
        (lambda: with_rows(b"<row>" + b"<c/>" * 1_000_000 + b"</row>"), "1,000,000 XML elements"),
        (lambda: with_rows(b'<row><c r="XFD2"/></row>' * 200), "2,000,000 cells"),
    ],
)
def test_a_table_past_a_limit_is_refused_in_little_memory(api, session, table, limit):
    table = table()
    with within_megabytes(40):
        assert limit in api.send_file(f"{session}/import", table, 413)["error"]["message"]


def test_a_workbook_that_understates_its_size_is_not_unpacked(api, session):
    book = bytearray(with_rows(b" " * 60_000_000))
    entry = book.rindex(b"PK\x01\x02", 0, book.rindex(b"xl/worksheets/sheet1.xml"))
    struct.pack_into("<I", book, entry + 24, 1000)
    with within_megabytes(20):
        api.send_file(f"{session}/import", bytes(book), 422)


def test_the_empty_cells_of_a_wide_table_take_no_memory(library, tmp_path):
    paths = b"".join(b"%d\n" % row for row in range(2_000))
    table, vectors = put(tmp_path, "t.csv", headings(2_000) + paths), tmp_path / "v.npy"
    np.save(vectors, np.ones((2_000, 1)))
    with within_megabytes(20):
        vector_import.import_vectors(library, vectors, "wide", table)


@pytest.mark.parametrize("shape", [(1_000, 110_000), (1_000_000, 1)])
def test_an_npz_that_unpacks_to_something_huge_is_refused(library, tmp_path, shape):
    with (
        zipfile.ZipFile(tmp_path / "v.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("vectors.npy", "w") as member,
    ):
        np.save(member, np.zeros(shape, np.uint8))
    with within_megabytes(20), pytest.raises(TooLarge, match="100 times its size"):
        vector_import.import_vectors(library, tmp_path / "v.npz", "huge")


@pytest.mark.parametrize("huge", ["rows", "text"])
def test_a_parquet_file_that_unpacks_to_something_huge_is_refused(library, tmp_path, huge):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    rows, text = (1_000_000, "a") if huge == "rows" else (2_000, "a" * 100_000)
    columns = {
        "vector": pa.FixedSizeListArray.from_arrays(np.zeros(rows, np.float32), 1),
        "note": pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text]),
    }
    pq.write_table(pa.table(columns), tmp_path / "v.parquet", store_schema=False)
    with within_megabytes(20), pytest.raises(TooLarge, match="100 times its size"):
        vector_import.import_vectors(library, tmp_path / "v.parquet", "huge")


FIELDS = dict.fromkeys(map(str, range(30_000)), 0)


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("/sessions/1/labels", {"labels": [{}] * 30_000}, 413),
        ("/attributes/1/comparisons", {"comparisons": [{}] * 30_000}, 413),
        ("/attributes/1/grades", {"grades": [{}] * 30_000}, 413),
        ("/sessions", {"query": {"image_ids": [None] * 30_000}}, 413),
        ("/sessions", {"query": {"upload_ids": [""] * 30_000}}, 413),
        ("/sessions", {"filters": {"columns": FIELDS}}, 413),
        ("/sessions/1/labels", {"labels": [FIELDS]}, 413),
        ("/collections", FIELDS, 413),
        ("/sessions/1/labels", {"labels": [dict.fromkeys("abcde", 0)] * 5_000}, 422),
    ],
)
def test_a_request_with_countless_bad_entries_is_refused_in_little_memory(
    api, session, route, body, status
):
    api.attribute(1), api.refusal(422, "POST", route, [])
    content, kind = json.dumps(body), {"content-type": "application/json"}
    with within_megabytes(12):
        reply = api.client.post(f"/api/v1{route}", content=content, headers=kind)
    assert reply.status_code == status and ("limit is 10,000" in reply.text) == (status == 413)


def test_a_form_with_countless_fields_is_refused_in_little_memory(api, session):
    form, kind = "yes=&" * 400_001, {"content-type": "application/x-www-form-urlencoded"}
    api.client.post(f"{session}/answer", content="yes=", headers=kind)
    with within_megabytes(12):
        reply = api.client.post(f"{session}/answer", content=form, headers=kind)
    assert reply.status_code == 422 and "fields is 1000" in reply.text


def test_a_classifier_with_13_000_answers_takes_back_its_table_and_its_model(api, library):
    vectors = np.random.default_rng(0).normal(size=(13_000, 768)).astype(np.float32)
    collection = vector_import.store(
        library, "many", vectors, [{"path": f"{n}.jpg"} for n in range(13_000)], None
    )
    route = f"/collections/{collection.id}"
    table = "\n".join(["path,class", *(f"{n}.jpg,c{n % 5}" for n in range(13_000))]).encode()
    first = f"/classifiers/{api.send_file(f'{route}/classifiers', table, 201)['id']}"
    answers, model = (
        api.download(f"{first}/export", scope="answers"),
        api.download(f"{first}/model"),
    )
    assert len(model) > library.settings.max_upload_mb * 1e6
    assert api.send_file(f"{first}/import", answers)["imported"] == 13_000
    assert api.send_file(f"{route}/models", model, 201)["classifier"]["labels"] == 13_000


def test_other_json_is_not_parsed_to_learn_that_it_is_no_model(api, digits):
    content = b"[" + b"{}," * 2_000_000 + b"{}]"
    with within_megabytes(30):
        api.send_file("/collections/1/models", content, 422)
