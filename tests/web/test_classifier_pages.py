import html
import re
from collections import Counter

import pytest

from morelike.errors import Unavailable
from morelike.teaching import named
from tests.colours import COLOURS, MOST_WORDS, Colours
from tests.kinds.classifiers.support import class_ids, classifier, give, teach
from tests.support import class_of, ids, index, put

AS_A_PAGE = {"HX-Request": "true"}


def post(client, path, status=200, **fields):
    reply = client.post(path, data=fields, headers=AS_A_PAGE)
    assert reply.status_code == status, reply.text
    return reply.headers.get("HX-Redirect") or html.unescape(reply.text)


def questions(text):
    return re.findall(r'data-question="([\d-]+)"', text)


def results(text):
    return [*map(int, re.findall(r'id="result-(\d+)"', text))]


def image_of(question):
    return int(question.split("-")[0])


def labels(api, route):
    return {each["image_id"]: each["class"] for each in api.items(f"{route}/labels")}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("cat, dog,\n\n bird ", [("cat", ""), ("dog", ""), ("bird", "")]),
        ("cat; dog;bird;", [("cat", ""), ("dog", ""), ("bird", "")]),
        ("cat\tdog，ox、hen", [("cat", ""), ("dog", ""), ("ox", ""), ("hen", "")]),
        ("cat: small; soft; dog: loud", [("cat", "small; soft"), ("dog", "loud")]),
        ("A7: a cracked, grey tile\nB2", [("A7", "a cracked, grey tile"), ("B2", "")]),
        ("ox, cat: a pet, dog: a hound", [("ox", ""), ("cat", "a pet"), ("dog", "a hound")]),
    ],
)
def test_classes_are_typed_with_commas_or_on_lines(text, wanted):
    assert [(each["name"].strip(), each["text"].strip()) for each in named.typed(text)] == wanted


def test_filters_confine_new_classes_and_a_refusal_leaves_nothing_behind(api, client, stripes):
    start = f"/collections/{stripes}/classifiers?file_name=0"
    assert "at least one class" in post(client, start, 422, names=" , ")
    assert "Two classes" in post(client, start, 422, names="red, Red")
    assert "No picture meets" in post(client, f"{start}x", 409, names="red")
    assert api.items("/albums") == api.items("/classifiers") == []
    route = post(client, start, 204, names="red, green\nsky: blue")
    found = {image["path"]: image["class"] for image in api.items(f"{route}/results")}
    assert len(found) == 18 and found["0-0-6.png"] == "sky"
    assert "already" in post(client, start, 409, names="a, b", name="Red, green, sky")
    again = post(client, start, 204, names="red, green, sky")
    assert api.get(again)["name"] == "red, green, sky (2)"
    for page in ("/", "/classifiers", start.partition("?")[0], f"/collections/{stripes}/remove"):
        assert "red, green, sky" in client.get(page).text


def test_the_subfolders_of_the_folder_on_the_screen_become_classes(api, client, library, folder):
    paths = ["été/cat/1.png", "e\u0301te\u0301/dog/2.png", "été/3.png", "other/ox/4.png"]
    for seed, path in enumerate(paths):
        put(folder, path, seed)
    start = f"/collections/{index(library, folder).id}/classifiers"
    assert "Use the 2 subfolders" in client.get(f"{start}/folders?folder=été").text
    route, _, view = post(client, f"{start}?folder=été", 204, source="folders").partition("?")
    assert sorted(labels(api, route).values()) == ["cat", "dog"] and view == "show=odds"
    assert len(api.items(f"{route}/results")) == 3


def test_a_table_starts_classes_and_the_page_says_what_was_left_out(api, client, stripes):
    start = f"/collections/{stripes}/classifiers?file_name=0"
    table = "path,class\n6-0-0.png,red\n0-0-6.png,Blue\n0-6-0.png,none of these\n"

    def send(table, status, **fields):
        files, fields = {"file": ("Hues.csv", table)}, {"source": "table", **fields}
        reply = client.post(start, data=fields, files=files, headers=AS_A_PAGE)
        assert reply.status_code == status, reply.text
        return reply.headers.get("HX-Redirect") or reply.text

    assert "No table" in post(client, start, 422, source="table")
    assert "match no picture" in send(f"{table}gone.png,red", 422)
    assert api.items("/albums") == api.items("/classifiers") == []
    route = send(table, 204).removesuffix("?show=odds")
    assert api.get(route)["name"] == "Hues" and len(api.items(f"{route}/results")) == 18
    assert [*labels(api, route).values()] == ["red", "Blue", "none of these"]
    assert "has classes named “Hues”" in send(table, 409, name="Hues")
    outcome = send(f"{table}gone.png,red", 200, name="Again", skip_unmatched=True)
    assert "Line 5, gone.png" in outcome and 'href="/classifiers/2?show=odds"' in outcome


def test_without_the_text_model_the_names_can_be_turned_off(api, client, stripes, monkeypatch):
    def fail(self, text):
        raise Unavailable("The model is not there.")

    monkeypatch.setattr(Colours, "encode_words", fail)
    route = classifier(api, stripes, COLOURS)
    give(api, route, {1: "red"})
    for part in ("batch", "results", "export"):
        said = api.refusal(503, "GET", f"{route}/{part}")
        assert "The model is not there." in said and "names_as_words" in said
    assert client.get(f"{route}/export?scope=answers").text.count("red") == 1
    page = client.get(route).text
    assert "The model is not there." in page and 'name="names_as_words" value="false"' in page
    assert questions(post(client, f"{route}/words", names_as_words=False))
    assert "The model is not there." in post(client, f"{route}/undo")
    api("PATCH", route, {"names_as_words": False})
    assert len(api.items(f"{route}/results")) == 28


def test_the_page_says_when_a_description_is_cut(api, client, stripes):
    texts = {"short": "red", "long": "blue " * (MOST_WORDS + 1)}
    route = classifier(api, stripes, classes=[{"name": n, "text": t} for n, t in texts.items()])
    id_of = class_ids(api, route)
    pages = [client.get(f"{route}?show=sure&of={id_of[name]}").text for name in texts]
    assert ["cut to what the model reads" in page for page in pages] == [False, True]


def test_pages_say_classes_and_never_classifier(api, client, stripes):
    album = api.post("/albums", {"collection_id": stripes, "name": "a", "image_ids": [1, 2]})
    route = classifier(api, stripes, COLOURS, album_id=album["id"])
    removals = (f"/albums/{album['id']}/remove", f"/collections/{stripes}/remove")
    for path in ("/", route, "/classifiers/99", *removals):
        words = re.sub("<[^>]*>", " ", client.get(path).text).lower()
        assert "classes" in words and not re.search("classifier|(of|a|this) classes", words), path


def test_the_guess_on_the_screen_stays_though_the_model_changes_its_mind(api, client, stripes):
    route = classifier(api, stripes, COLOURS)
    id_of, red = class_ids(api, route), api.items(f"{route}/results", **{"class": "red"})[0]["id"]
    shown = f"{red}-{id_of['blue']}"
    assert questions(post(client, f"{route}/refresh", keep=shown))[0] == shown
    api("DELETE", f"{route}/classes/{id_of['blue']}")
    assert questions(post(client, f"{route}/refresh", keep=shown))[0] == f"{red}-{id_of['red']}"
    assert "removed" in post(client, f"{route}/answer", 409, **{f"class-{id_of['blue']}": shown})
    assert "cannot be read" in post(client, f"{route}/answer", 422, **{"class-x": shown})


def test_a_grid_holds_one_class_and_undo_brings_back_its_marks(api, client, digits):
    route = teach(api, classifier(api, digits), 2)
    id_of, before = class_ids(api, route), labels(api, route)
    view = f"?mode=grid&confirm={id_of['3']}"
    grid = questions(client.get(route + view).text)
    threes = ids(api.items(f"{route}/results", hide_answered=True, **{"class": "3"}))
    shown = [*map(image_of, grid)]
    assert len(set(shown)) == 8 and shown == [id for id in threes if id in shown]
    assert (shown[0], shown[-1]) == (threes[0], threes[-1])
    moved = {f"class-{id_of['8']}": grid[:2]}
    after = post(
        client, f"{route}/answer{view}", keep=grid, unmarked=grid[3:], skip=grid[2], **moved
    )
    assert labels(api, route) == before | dict(zip(shown, ["8", "8", None, *"33333"], strict=True))
    assert not set(questions(after)) & set(grid)
    undone = post(client, f"{route}/undo{view}", keep=questions(after))
    assert questions(undone) == grid
    assert re.findall(r'data-mark="(.*?)"', undone) == [*moved, *moved, "skip"]


def test_with_no_class_chosen_the_grid_turns_to_the_least_answered(api, client, digits):
    route = classifier(api, digits, ["0", "1", "2"])
    give(
        api,
        route,
        {
            image["id"]: class_of(image)
            for name, count in [("0", 3), ("1", 1), ("2", 2)]
            for image in api.items(f"/collections/{digits}/images", folder=name)[:count]
        },
    )
    grid, id_of = questions(client.get(f"{route}?mode=grid").text), class_ids(api, route)
    for name in "120":
        assert {question.split("-")[1] for question in grid} == {str(id_of[name])}
        grid = questions(
            post(client, f"{route}/answer?mode=grid", keep=grid, unmarked=grid[:3], skip=grid[3:])
        )


def test_a_confirmed_answer_leaves_at_odds_until_it_changes_or_is_undone(api, client, digits):
    route = classifier(api, digits, from_folders=True)
    id_of, zeros = (
        class_ids(api, route),
        [i["id"] for i in api.images(digits) if class_of(i) == "0"],
    )
    kept, moved = zeros[:2]
    give(api, route, {kept: "1", moved: "4"})

    def at_odds():
        listed = results(client.get(f"{route}?show=odds").text)
        assert listed == ids(api.items(f"{route}/at-odds"))
        return {kept, moved} & set(listed)

    assert at_odds() == {kept, moved}
    post(client, f"{route}/decide", **{f"class-{id_of['0']}": moved})
    order = [*labels(api, route)]
    post(client, f"{route}/decide", **{f"class-{id_of['1']}": kept})
    assert [*labels(api, route)] == order  # So the model need not be fitted again.
    assert at_odds() == set() and labels(api, route)[kept] == "1"
    post(client, f"{route}/undo")
    assert at_odds() == {kept}
    api("POST", f"{route}/labels/{kept}/confirm", status=204)
    assert at_odds() == set()
    give(api, route, {kept: "7"})
    assert at_odds() == {kept}
    assert "not been given" in api.refusal(404, "POST", f"{route}/labels/9999/confirm")


def test_the_page_lists_what_the_api_lists_and_an_album_keeps_it(api, client, digits):
    route = teach(api, classifier(api, digits), 2)
    id_of, every = class_ids(api, route), api.items(f"{route}/results")
    sevens = [image["id"] for image in every if image["class"] == "7"]
    assert results(client.get(f"{route}?show=sure&of={id_of['7']}").text) == sevens
    assert results(client.get(f"{route}?show=unsure&of={id_of['7']}").text) == sevens[::-1]
    pair = api.items(f"{route}/confusions")[0]["classes"]
    torn = [i["id"] for i in every if not i["answered"] and {i["class"], i["runner_up"]} == {*pair}]
    between = client.get(f"{route}?show=between&of={id_of[pair[0]]}&other={id_of[pair[1]]}")
    assert results(between.text) == torn[::-1] != []
    counts = re.findall(
        r'<strong>(\d)</strong> <span class="quiet">(\d+) p', client.get(route).text
    )
    assert +Counter({name: int(n) for name, n in counts}) == Counter(i["class"] for i in every)

    source = {"collection_id": digits, "name": "kept", "classifier_id": int(route.split("/")[2])}
    for more, wanted in [({"class": "7"}, sevens), ({"scope": "answered"}, ids(every[:20]))]:
        assert (
            ids(api.items(f"/albums/{api.post('/albums', source | more)['id']}/images")) == wanted
        )
    form = {"classifier_id": source["classifier_id"], "class": "7", "name": "7", "first": 3}
    album = post(client, f"/collections/{digits}/albums", 204, **form)
    assert ids(api.items(f"{album}/images")) == sevens[:3]
    assert "no class 'x'" in api.refusal(422, "POST", "/albums", source | {"class": "x"})
    wrong = source | {"classifier_id": None, "image_ids": [1], "class": "7"}
    assert "only with classifier_id" in api.refusal(422, "POST", "/albums", wrong)


def test_a_check_hides_its_guesses_and_then_reports_the_accuracy(api, client, digits):
    route = teach(api, classifier(api, digits), 2)
    asked = questions(client.get(post(client, f"{route}/check", 204)).text)
    drawn = api.get(f"{route}/check")["questions"]
    assert asked == [str(id) for id in ids(drawn)[:10]]
    assert "Guessed as" not in client.get(f"{route}/pictures/{asked[0]}").text
    give(api, route, {image["id"]: class_of(image) for image in drawn})
    accuracy = api.get(f"{route}/check")["accuracy"]
    words = "between {low:.0%} and {high:.0%}".format(**accuracy)
    assert words in client.get(f"{route}?mode=check").text


def test_a_picture_whose_file_has_gone_leaves_the_check(api, library, folder, stripes):
    route = classifier(api, stripes, COLOURS)
    gone, *others = api("POST", f"{route}/check?size=3")["questions"]
    (folder / gone["path"]).unlink()
    index(library, folder, encoder=Colours.name)
    assert ids(api.get(f"{route}/check")["questions"]) == ids(others)
    give(api, route, dict.fromkeys(ids(others), "red"))
    report = api.get(f"{route}/check")
    assert (report["asked"], report["answered"], report["questions"]) == (2, 2, [])


def test_a_class_that_is_named_by_a_digit_has_that_key(api, client, digits):
    def keys(names):
        text = client.get(classifier(api, digits, names)).text
        return dict(re.findall(r'data-say="\d+" data-key="(.)" title="(.*?)"', text))

    assert keys(["a", "1", "b"]) == {"2": "a", "1": "1", "3": "b", "0": "none of these"}
    assert keys(["0", "a"]) == {"0": "0", "1": "a", "n": "none of these"}


@pytest.mark.parametrize("state", ["untaught", "empty album", "all skipped", "all answered"])
def test_every_view_of_a_dead_end_says_what_to_do(api, client, digits, state):
    members = [] if state == "empty album" else [1, 2]
    album = api.post("/albums", {"collection_id": digits, "name": "a", "image_ids": members})
    route = classifier(api, digits, ["a", "b"], album_id=album["id"])
    if state.startswith("all"):
        give(api, route, dict.fromkeys(members, None if state == "all skipped" else "a"))
    advice = {
        "untaught": "Give a few pictures their class",
        "empty album": "Its album has no pictures",
        "all skipped": "Every picture has been skipped",
        "all answered": "Every picture has been answered",
    }[state]
    a, b, _ = class_ids(api, route).values()
    for view in (
        "",
        f"mode=grid&confirm={a}&show=unsure&of={b}",
        f"mode=check&show=between&of={a}&other={b}",
        "show=odds",
        "show=answers",
        "mode=grid&show=sure&of=999",
    ):
        assert advice in client.get(f"{route}?{view}").text, view
    assert client.get(f"{route}/pictures/1").status_code == 200
