import io
import json
import zipfile

import pytest

from morelike.client import ClientError
from morelike.errors import UserError
from morelike.exchange.tables import name_cells
from morelike.exchange.tables.name_cells import OTHERS_UNKNOWN, NameList
from tests.kinds.taggers.support import give, said, tagger
from tests.support import index, printed, put

_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag>{}</rdf:Bag>
</dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""
WHOLE = {1: (["cat", "dog"], None), 2: (["dog"], None)}


@pytest.fixture
def pets(library, folder):
    """The pictures a.png, b.png and c.png have the ids 1 to 3. The first two have keywords."""
    for seed, (name, words) in enumerate([("a", "cat dog"), ("b", "Dog"), ("c", "")]):
        put(folder, f"{name}.png", seed)
        items = "".join(f"<rdf:li>{word}</rdf:li>" for word in words.split())
        put(folder, f"{name}.png.xmp", _SIDECAR.format(items).encode())
    return index(library, folder).id


def test_keywords_are_the_first_answers(api, pets):
    body = {"collection_id": pets, "name": "pets", "from_keywords": True}
    assert [tag["name"] for tag in api.post("/taggers", body)["tags"]] == ["dog", "cat"]
    assert said(api, "/taggers/1") == {1: (["dog", "cat"], None), 2: (["dog"], None)}
    route = tagger(api, pets, ["Cat", "owl"], from_keywords=True)
    assert said(api, route) == {1: (["Cat"], []), 2: ([], ["Cat"])}
    body["tags"] = [{"name": "owl"}]
    assert "The files have “dog”, “cat”" in api.refusal(422, "POST", "/taggers", body)
    assert ">dog\ncat</textarea>" in api.client.get("/collections/1/taggers").text


def test_tables_of_each_layout(api, pets):
    for table, options, expected in [
        ('path,tags\na.png,"cat, dog"\nb.png,Dog\nc.png,\n', {}, WHOLE),
        ("file;keywords\na.png;cat|dog\nb.png;dog\nc.png;[]\n", {}, WHOLE | {3: ([], None)}),
        ("path,label\na.png,cat\nb.png,dog\na.png,dog\n", {}, WHOLE),
        ("path,tags\na.png,['cat' 'dog']\nb.png,['dog']\n", {}, WHOLE),
        (
            '{"file_name":"a.png","tags":["cat","dog"]}\n{"file_name":"b.png","tags":"dog"}',
            {},
            WHOLE,
        ),
        ("path,tags\na.png,cat dog\nb.png,dog\n", {"split_at_spaces": True}, WHOLE),
        ("path,cat,dog\na.png,x,x\nb.png,,x\nc.png,,\n", {}, WHOLE),
        ("path,cat,dog\na.png,1,1\nb.png,0,1\nc.png,,0\n", {}, WHOLE | {3: ([], ["dog"])}),
    ]:
        made = api.send_file("/collections/1/taggers", table.encode(), 201, **options)
        assert said(api, f"/taggers/{made['id']}") == expected, table
    for table, words in [
        ("path,tags\na.png,cat dog\nb.png,dog\n", "Line 2 of answers.csv has the tags 'cat dog'"),
        ("path,cat,dog\na.png,1,0\na.png,0,0\n", "says the opposite of “cat”"),
        ("path,tags\na.png,#REF!\n", "Mend its formula"),
        ("path,tags\nz.png,cat\n", "match no picture"),
    ]:
        reply = api.send_file("/collections/1/taggers", table.encode(), 422)
        assert words in reply["error"]["message"]


def test_an_import_adds_tags_on_request_and_leaves_those_that_it_has_no_column_for(api, pets):
    route, table = tagger(api, pets, ["cat", "owl"]), b"path,cat,dog\na.png,1,0\nb.png,1,1\n"
    give(api, route, 1, ["owl"]), give(api, route, 2, ["cat"])
    assert "lacks: “dog”" in api.send_file(f"{route}/import", table, 422)["error"]["message"]
    outcome = api.send_file(f"{route}/import", table, add_tags=True)
    assert outcome["added_tags"] == ["dog"] and [r["paths"] for r in outcome["replaced"]] == [
        ["a.png"]
    ]
    assert said(api, route) == {1: (["cat", "owl"], None), 2: (["cat", "dog"], None)}
    assert len(api.post(f"{route}/undo")["tags"]) == 2


def test_exports_hold_the_tags_and_come_back(api, pets, library, tmp_path):
    names = ["=1+1", "Smith, J", "(none)"]
    route, other = tagger(api, pets, names), tagger(api, pets, names)
    give(api, route, 1, names), give(api, route, 2, []), give(api, route, 3, [], not_tags=names[1:])
    assert api.table(route)[0]["tags"] == '\'=1+1, "Smith, J", "(none)"'
    for options in ({}, {"format": "json"}, {"format": "jsonl"}):
        assert api.send_file(f"{other}/import", api.download(f"{route}/export", **options))[
            "guesses"
        ]
        assert said(api, other) == {1: (names, None), 2: ([], None)}
        api.post(f"{other}/undo")
    table = put(tmp_path, "answers.csv", api.download(f"{route}/export", scope="answers"))
    options = ("--create-in", "pictures", "--tagger", "again")
    assert printed("answers", table, *options, data_dir=library.settings.data_dir)["imported"] == 3
    assert {*said(api, "/taggers/3")[3][1]} == {*names[1:]}

    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="zip")))
    lines = [*map(json.loads, archive.read("metadata.jsonl").splitlines())]
    assert lines[0] == {"file_name": "images/a.png", "tags": names, "answered": True}
    assert {line["file_name"] for line in lines} < set(archive.namelist())
    sidecars = zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="xmp")))
    assert all(f">{w}<" in sidecars.read("a.png.xmp").decode() for w in ("cat", "=1+1", "Smith J"))


@pytest.mark.parametrize("name", ['"a"', "(not) a", "a;b|c", "[1]", "{a}", 'a "b", c', "(skipped)"])
def test_any_name_comes_back_from_a_cell(name):
    for written in (NameList({name: True}), NameList({"z": True, name: False}, OTHERS_UNKNOWN)):
        found = name_cells.read(str(written))
        assert (found.names, found.others) == (written.names, written.others)


def test_a_cell_of_nested_json_is_refused():
    with pytest.raises(UserError, match="no plain list"):
        name_cells.read('[{"id": 1, "name": "cat"}]')


def test_a_no_takes_the_keyword_out_of_the_sidecars(api, library, folder, pets):
    route = tagger(api, pets, ["Cat", "owl"])
    give(api, route, 1, ["owl"]), give(api, route, 3, ["owl"])
    for expected in (["owl"], []):
        api.post(f"{route}/sidecars", {"scope": "answered"}), index(library, folder)
        assert [image["keywords"] for image in api.images(pets)] == [
            ["dog", "owl"],
            ["Dog"],
            expected,
        ]
        give(api, route, 3, [])


def test_a_tag_with_the_name_of_an_empty_cell_comes_back(api, pets):
    give(api, route := tagger(api, pets, ["None"]), 1, ["None"])
    table = api.download(f"{route}/export", scope="answers")
    made = api.send_file("/collections/1/taggers", table, 201)
    assert said(api, f"/taggers/{made['id']}") == {1: (["None"], None)}


@pytest.mark.parametrize("gap", [None, "no", float("nan")])
def test_the_client_takes_no_gap_for_an_answer(api, pets, gap):
    with pytest.raises(ClientError, match="True or False"):
        api.collection(pets).new_tagger("pets", ["cat"]).answer_tag("cat", {1: True, 2: gap})
    assert said(api, "/taggers/1") == {}
