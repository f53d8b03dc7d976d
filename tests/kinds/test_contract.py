"""What every kind of subject does, through REST, its pages and the commands."""

import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO

import pytest

from morelike.kinds.registry import KINDS
from tests.support import class_of, ids, index, printed, put


@dataclass(frozen=True)
class Script:
    """All that the suite needs to know of a kind."""

    new: Callable  # Given the id of a picture, the fields that start a subject.
    answers: str  # The route, and the list in its body.
    says: Callable  # Given a number from 0 to 9, the fields of an answer.
    results: str
    everything: str  # The scope that lists all the pictures it works on.
    views: tuple[str, ...]
    kept: str | None = None  # The scope of an album, where an export has more than is kept.


SCRIPTS = {
    "session": Script(
        lambda id: {"query": {"image_ids": [id]}},
        "labels",
        lambda number: {"relevant": number % 2 == 0},
        "results",
        "all",
        ("mode=one", "mode=check", "show=line", "show=unanswered", "show=answers"),
    ),
    "attribute": Script(
        lambda _: {"name": "large"},
        "grades",
        lambda number: {"level": 1 + number},
        "ranking",
        "pool",
        ("mode=grades", "mode=check", "show=least", "show=odds", "show=answers"),
    ),
    "classifier": Script(
        lambda _: {"name": "parity", "classes": [{"name": "even"}, {"name": "odd"}]},
        "labels",
        lambda number: {"class": "odd" if number % 2 else "even"},
        "results",
        "all",
        ("mode=grid", "mode=check", "show=odds", "show=answers"),
    ),
    "tagger": Script(
        lambda _: {"name": "kinds", "tags": [{"name": "odd"}, {"name": "high, or not"}]},
        "labels",
        lambda number: {"tags": ["odd"] * (number % 2) + ["high, or not"] * (number > 4)},
        "results",
        "all",
        ("mode=grid&show=pictures", "show=sure&of=1", "show=unsure&of=2", "show=answers"),
    ),
    "cull": Script(
        lambda _: {"name": "digits"},
        "labels",
        lambda number: {"verdict": "reject" if number % 2 else "keep", "rating": number % 6},
        "results",
        "all",
        ("stack=1", "stack=9999", "show=spare", "show=rejects", "show=rest"),
        kept="keepers",
    ),
}


class Subject:
    def __init__(self, api, kind, collection=1, **options):
        self.api, self.kind, self.script = api, kind, SCRIPTS[kind]
        body = {"collection_id": collection} | self.script.new(api.images(collection)[0]["id"])
        self.id = api.post(f"/{kind}s", body | options, status=201)["id"]
        self.route = f"/{kind}s/{self.id}"

    def asked(self):
        return self.api.items(f"{self.route}/batch")

    def answer(self, images):
        given = [{"image_id": i["id"]} | self.script.says(int(class_of(i))) for i in images]
        return self.api.post(f"{self.route}/{self.script.answers}", {self.script.answers: given})

    def taught(self, rounds=3):
        for _ in range(rounds):
            if asked := self.asked():
                self.answer(asked)
        return self

    def answered(self):
        return [each["image_id"] for each in self.api.items(f"{self.route}/{self.script.answers}")]

    def listed(self):
        return [image["path"] for image in self.api.items(f"{self.route}/{self.script.results}")]

    def exported(self, **options):
        return [line["path"] for line in self.api.table(self.route, **options)]

    def check_that_nothing_fails(self):
        """Every page opens, and every route gives a result or a refusal that is meant."""
        api, pages = self.api, [f"{self.route}?{view}" for view in ("", *self.script.views)]
        for page in (*pages, f"{self.route}/filters", f"/colleagues{self.route}", "/"):
            assert api.client.get(page).status_code == 200, page
        for verb in ("refresh", "undo", "redo"):
            assert api.client.post(f"{self.route}/{verb}").status_code == 200, verb
        start = f"/api/v1/{self.kind}s/{{{self.kind}_id}}"
        for path, methods in api.client.app.openapi()["paths"].items():
            rest = path.removeprefix(start)
            if "get" in methods and path.startswith(start) and "{" not in rest:
                reply = api.client.get(f"/api/v1{self.route}{rest}")
                assert reply.status_code in (200, 404, 409), f"{rest}: {reply.text}"
        made = api.post(f"{self.route}/links", {"name": "ann"})
        assert api.client.get(made["url"]).status_code == 200
        api("DELETE", f"/links/{made['id']}")


@pytest.fixture(params=KINDS)
def new(request, api):
    return lambda *collection, **options: Subject(api, request.param, *collection, **options)


@pytest.fixture
def album(api, digits):
    """The paths in album 1, which has zeros, ones and twos."""
    members = api.images(digits)[:90:3]
    api.post("/albums", {"collection_id": digits, "name": "some", "image_ids": ids(members)})
    return {image["path"] for image in members}


def test_asking_changes_nothing_and_no_answered_picture_is_asked_again(new, digits):
    subject = new()
    first = subject.asked()
    assert first == subject.asked() != []
    subject.answer(first)
    assert subject.answered() == ids(first)
    assert not set(ids(first)) & set(ids(subject.asked()))


def test_answers_are_taken_back_undone_and_redone(new, api, digits):
    subject = new().taught(2)
    given, order = subject.answered(), subject.listed()
    api("DELETE", f"{subject.route}/{subject.script.answers}/{given[0]}", status=204)
    assert subject.answered() == given[1:]
    name = api.get(f"/images/{given[0]}")["path"].rpartition("/")[2]
    assert name in api.post(f"{subject.route}/undo")["undone"]
    assert (
        f'data-view="{given[0]}"'
        in re.search(r'id="last-step".*?</div>', api.client.get(subject.route).text, re.S).group()
    )
    assert (subject.answered(), subject.listed()) == (given, order)
    assert api.post(f"{subject.route}/redo")["redone"] and subject.answered() == given[1:]


def test_a_bad_answer_stores_none_of_its_batch(new, api, digits):
    subject = new()
    given = [{"image_id": id} | subject.script.says(1) for id in (5, 9999)]
    route, body = f"{subject.route}/{subject.script.answers}", {subject.script.answers: given}
    assert "9999" in api.refusal(422, "POST", route, body)
    assert subject.answered() == []


def test_filters_confine_every_list_and_make_no_album(new, api, digits):
    subject = new(filters={"file_name": "01"}).taught()
    inside = {image["path"] for image in api.items("/collections/1/images", file_name="01")}
    assert {image["path"] for image in subject.asked()} < inside
    assert set(subject.listed()) == set(subject.exported(scope=subject.script.everything)) == inside
    assert f": {len(inside)} of 300" in api.client.get(subject.route).text
    assert api.get("/albums")["total"] == 0
    api.client.post(f"{subject.route}/filters").raise_for_status()
    assert len(subject.listed()) == 300
    assert "the filter" in api.post(f"{subject.route}/undo", any=True)["undone"]
    assert set(subject.listed()) == inside


def test_the_page_the_route_the_command_and_an_album_have_one_default(new, api, library, album):
    subject = new(filters={"album_id": 1}).taught()
    usual = subject.exported()
    chosen = re.search(r'<select id="scope".*?value="(.*?)"', api.client.get(subject.route).text)[1]
    assert usual == subject.exported(scope=chosen) and set() < set(usual) <= album
    by_command = printed(
        "export", f"--{subject.kind}", subject.id, data_dir=library.settings.data_dir
    )
    assert [item["path"] for item in by_command["items"]] == usual
    kept = api.post(
        "/albums", {"collection_id": 1, "name": "kept", f"{subject.kind}_id": subject.id}
    )
    assert [
        image["path"] for image in api.items(f"/albums/{kept['id']}/images")
    ] == subject.exported(scope=subject.script.kept or chosen)
    archive = zipfile.ZipFile(
        BytesIO(api.download(f"{subject.route}/export", format="zip", first=2))
    )
    assert sum(name.endswith(".png") for name in archive.namelist()) == 2


def test_its_answers_travel_as_a_table_and_as_a_model(new, api, digits):
    subject, other = new().taught(), new()
    api.send_file(f"{other.route}/import", api.download(f"{subject.route}/export", scope="answers"))
    assert (other.answered(), other.listed()) == (subject.answered(), subject.listed())
    api.send_file("/collections/1/models", api.download(f"{subject.route}/model"), 201)
    other.route = f"/{subject.kind}s/3"
    assert (other.answered(), other.listed()) == (subject.answered(), subject.listed())


def test_it_is_renamed_and_removed(new, api, digits):
    subject = new().taught(1)
    assert api("PATCH", subject.route, {"name": "<b>"})["name"] == "<b>"
    assert "&lt;b&gt;" in api.client.get("/").text
    api("DELETE", subject.route, status=204)
    assert "may have been removed" in api.refusal(404, "GET", subject.route)
    assert api.get(f"/{subject.kind}s")["total"] == 0


def test_with_no_answer(new, digits):
    new().check_that_nothing_fails()


def test_with_one_picture(new, library, folder):
    put(folder, "0/only.png", 1)
    subject = new(index(library, folder).id)
    subject.check_that_nothing_fails()
    subject.taught().check_that_nothing_fails()
    assert subject.asked() == []


def test_with_every_answer(new, album):
    subject = new(filters={"album_id": 1}).taught(rounds=8)
    assert subject.asked() == [] and set(subject.listed()) == album
    subject.check_that_nothing_fails()


def test_with_filters_that_no_picture_meets_any_more(new, api, album):
    subject = new(filters={"album_id": 1}).taught(1)
    api.post("/albums/1/images/remove", {"image_ids": ids(api.items("/albums/1/images"))})
    assert subject.asked() == subject.listed() == []
    subject.check_that_nothing_fails()


def test_with_its_album_removed(new, api, album):
    subject = new(filters={"album_id": 1}).taught(2)
    before = subject.listed()
    api("DELETE", "/albums/1")
    assert subject.listed() == before
    api.post(f"{subject.route}/undo", any=True)
    assert set(subject.listed()) == album
    subject.check_that_nothing_fails()


def test_with_all_its_files_gone(new, api, library, folder):
    files = [put(folder, f"{number % 3}/{number}.png", number) for number in range(9)]
    subject = new(index(library, folder).id).taught(1)
    given = subject.answered()
    put(folder, "notes.txt", b"An empty folder would be taken for a drive that is away.")
    for file in files:
        file.unlink()
    index(library, folder)
    assert api.get("/collections/1")["images"] == 0 and subject.answered() == given
    subject.check_that_nothing_fails()


# A cull chooses between identical files, so they cannot share their answers there.
SHARING = pytest.mark.parametrize(
    "new", [name for name, kind in KINDS.items() if kind.subject.shares_answers], indirect=True
)


@SHARING
def test_copies_take_the_place_of_deleted_originals(new, api, library, folder):
    files = [put(folder, f"{number % 4}/{number}.png", number) for number in range(16)]
    members = ids(api.images(index(library, folder).id))[:12]
    api.post("/albums", {"collection_id": 1, "name": "some", "image_ids": members})
    subject = new(filters={"album_id": 1}).taught(1)
    before, answers = subject.listed(), subject.exported(scope="answers")
    in_album = [image["path"] for image in api.items("/albums/1/images")]
    for file in files:
        put(file.parent, f"copies/{file.name}", file.read_bytes())
    index(library, folder)
    for file in files:
        file.unlink()
    index(library, folder)

    def moved(paths):
        return [path.replace("/", "/copies/") for path in paths]

    assert [image["path"] for image in api.items("/albums/1/images")] == moved(in_album)
    assert (subject.listed(), subject.exported(scope="answers")) == (moved(before), moved(answers))
    assert not {image["path"] for image in subject.asked()} & set(moved(answers))
    assert api.get("/collections/1/missing")["total"] == api.get("/albums/1")["missing"] == 0
    assert json.loads(api.download(f"{subject.route}/model"))["pictures"]
    subject.check_that_nothing_fails()


@SHARING
def test_an_answer_that_is_changed_on_a_stand_in_holds_when_the_file_returns(
    new, api, library, folder
):
    files = [put(folder, f"{number % 4}/{number}.png", number) for number in range(8)]
    copies = [put(file.parent, f"copies/{file.name}", file.read_bytes()) for file in files]
    subject = new(index(library, folder).id)
    id_of = {folder / image["path"]: image["id"] for image in api.images(1)}
    answers = f"{subject.route}/{subject.script.answers}"
    subject.answer({"id": id_of[file], "path": "0"} for file in files[1:3])
    for file in files[1:3]:
        file.unlink()
    index(library, folder)
    subject.answer([{"id": id_of[copies[1]], "path": "1"}])
    api("DELETE", f"{answers}/{id_of[copies[2]]}")
    assert api.post(f"{subject.route}/undo")["undone"].startswith("Undid: taking back 1 ")
    api.post(f"{subject.route}/redo")
    before = api.items(answers)
    for file, copy in zip(files[1:3], copies[1:3], strict=True):
        file.write_bytes(copy.read_bytes())
    index(library, folder)
    assert api.items(answers) == before and subject.answered() == [id_of[copies[1]]]
