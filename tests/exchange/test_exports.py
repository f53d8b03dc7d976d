import io
import json
import os
import zipfile

import pytest

from tests.support import index, put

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


def test_only_a_pages_csv_has_the_mark_that_excel_needs(api, odd):
    def both(format):
        routes = (f"{odd}/export", f"/api/v1{odd}/export")
        return [api.client.get(route, params={"format": format}).content for route in routes]

    of_page, of_api = both("csv")
    assert of_api.startswith(b"path,") and of_page == b"\xef\xbb\xbf" + of_api
    assert [zipfile.ZipFile(io.BytesIO(z)).read("morelike.csv")[:3] for z in both("zip")] == [
        b"\xef\xbb\xbf",
        b"pat",
    ]
    assert len(set(both("json"))) == len(set(both("paths"))) == 1
