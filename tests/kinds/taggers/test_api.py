import pytest

from tests.colours import COLOURS, stripes_of
from tests.judges.support import Visitor, judges, link
from tests.kinds.taggers.support import give, result, said, tagger
from tests.support import ids


def test_names_give_guesses_at_once_and_answers_correct_them(api, stripes):
    route = tagger(api, stripes, batch_size=4)

    def mistakes():
        results = api.items(f"{route}/results")
        return sum((c in r["tags"]) != (stripes_of(r, c) > 1) for r in results for c in COLOURS)

    reds = api.items(f"{route}/results", tag="RED")
    assert reds[0]["path"] == "6-0-0.png" and min(stripes_of(each, "red") for each in reds) > 2
    before = mistakes()
    for _ in range(3):
        for image in api.items(f"{route}/batch"):
            give(api, route, image["id"], [c for c in COLOURS if stripes_of(image, c) > 1])
    assert mistakes() < before / 3
    for tag in api.items(f"{route}/tags"):
        having = api.items(f"{route}/results", tag=tag["name"])
        assert tag["pictures"] == len(having) and tag["confirmed"] + tag["refused"] == 12
        assert min(each["chances"][tag["name"]] for each in having) >= tag["threshold"]


def test_an_answer_on_some_tags_says_nothing_of_the_others(api, stripes):
    route = tagger(api, stripes)
    guessed = result(api, route, 1)["chances"]["blue"]
    give(api, route, 1, ["red"], not_tags=[])
    give(api, route, 1, [], not_tags=["green"])
    assert said(api, route) == {1: (["red"], ["green"])}
    found = result(api, route, 1)
    assert found["chances"] == {"red": 1, "green": 0, "blue": guessed} and not found["answered"]
    give(api, route, 1, None)
    assert said(api, route) == {1: (["red"], ["green"])}
    api("PATCH", route, {"batch_size": 28})
    assert len(asked := ids(api.items(f"{route}/batch"))) == 27 and 1 not in asked
    give(api, route, 1, ["blue"], not_tags=["red"])
    assert said(api, route) == {1: (["blue"], None)} and result(api, route, 1)["answered"]
    assert "“blue” on 0-0-6.png" in api.post(f"{route}/undo")["undone"]
    for body, words in [
        ({"tags": ["mauve"]}, "no tag 'mauve'"),
        ({"tags": ["red"], "not_tags": ["Red"]}, "in both"),
        ({"tags": [], "not_tags": []}, "must name a tag"),
    ]:
        labels = {"labels": [{"image_id": 2} | body]}
        assert words in api.refusal(422, "POST", f"{route}/labels", labels)


def test_tags_are_added_renamed_and_removed_and_keep_their_answers(api, stripes):
    names = [f"tag {number}" for number in range(70)]  # Too many for the column of values.
    route = tagger(api, stripes, names, names_as_words=False)
    give(api, route, 1, ["tag 0", "tag 69"])
    api.post(f"{route}/tags", {"name": "new"})
    assert said(api, route)[1] == (["tag 0", "tag 69"], names[1:-1])
    assert 0 < result(api, route, 1)["chances"]["new"] < 1
    give(api, route, 2, ["new"], annotator="ann")
    assert "adding the tag “new”" in api.post(f"{route}/undo", any=True)["undone"]
    api.post(f"{route}/tags", {"name": "other"})
    assert said(api, route)[2] == ([], names)
    api("PATCH", f"{route}/tags/70", {"name": "last"})
    api("DELETE", f"{route}/tags/1")
    assert said(api, route)[1][0] == ["last"]
    api.post(f"{route}/undo", any=True)
    assert said(api, route)[1][0] == ["tag 0", "last"]
    assert api.table(route, tag="tag 69")[0]["tags"] == "tag 0, last"
    assert "Two tags" in api.refusal(422, "POST", f"{route}/tags", {"name": "LAST"})


def test_a_threshold_is_fixed_for_one_tag_and_its_least_sure_lie_round_it(api, stripes):
    route = tagger(api, stripes)
    red, *others = api.items(f"{route}/tags")
    api("PATCH", f"{route}/tags/{red['id']}", {"fixed_threshold": 0.05})
    lowered, *same = api.items(f"{route}/tags")
    assert lowered["pictures"] > red["pictures"] and same == others
    gaps = [each["chances"]["red"] - 0.05 for each in api.items(f"{route}/least-sure", tag="red")]
    assert [*map(abs, gaps)] == pytest.approx(sorted(map(abs, gaps)), abs=2e-4)
    assert min(gaps) < 0 < max(gaps)
    api.send_file("/collections/1/models", api.download(f"{route}/model"), 201)
    assert api.items("/taggers/2/tags")[0] == lowered
    api("PATCH", f"{route}/tags/{red['id']}", {"fixed_threshold": None})
    assert api.items(f"{route}/tags")[0] == red


def test_votes_are_counted_tag_by_tag_and_the_owners_word_holds(api, stripes):
    route = tagger(api, stripes)
    for name, tags in [("ann", ["red", "green"]), ("bo", ["red"]), ("cy", ["green", "blue"])]:
        give(api, route, 1, tags, annotator=name)
    assert result(api, route, 1)["tags"] == ["red", "green"]
    api.client.post(f"{route}/decide", data={"selected": "1", "entry_id": 1, "says": "no"})
    assert result(api, route, 1)["tags"] == ["green"]
    assert judges(api, route)["cy"]["agreement"] == pytest.approx(1 / 3)
    api.client.post(f"{route}/decide", data={"selected": "1", "entry_id": 1, "says": "forget"})
    assert result(api, route, 1)["tags"] == ["red", "green"] and None not in judges(api, route)


def test_a_colleague_ticks_tags_and_sees_no_guess(api, stripes):
    route = tagger(api, stripes, ["red", 'a, "b"'])
    ann = Visitor(api, link(api, route, "ann"))
    assert 'data-tick="2"' in ann.page and "data-ticks" not in ann.page
    for choice in ['"red", "a, ""b"""', "(none)", "(skipped)"]:
        sent = {"question": ann.reload().number, "choice": choice}
        ann.client.post(f"{ann.own_url}/answer", data=sent).raise_for_status()
    assert [tags for tags, _ in said(api, route).values()] == [["red", 'a, "b"'], [], None]
    sent = {"question": ann.reload().number, "choice": '"red"', "menu": ann.find(r'menu="(\d+)')}
    api.post(f"{route}/tags", {"name": "blue"})
    assert "answer was not saved" in ann.client.post(f"{ann.own_url}/answer", data=sent).text
    assert len(said(api, route)) == 3


def test_the_page_stores_only_what_it_showed(api, stripes):
    route = tagger(api, stripes)

    def post(verb, **fields):
        return api.client.post(f"{route}/{verb}", data=fields).raise_for_status().text

    post("answer", ticked="1-2", offered="1 2")
    assert said(api, route) == {1: (["green"], ["red"])}
    reply = post("answer", unmarked=["1-1-1", "2-1-1"], wrong="3-1-1")
    assert "1 question had been answered elsewhere" in reply
    assert said(api, route) == {1: (["green"], ["red"]), 2: (["red"], []), 3: ([], ["red"])}
    assert 'data-question="3-1-1" data-mark="wrong"' in post("undo")
    assert 'data-question="1-0-2"' in post("undo") and said(api, route) == {}


def test_the_client(api, stripes, tmp_path):
    tags = api.collection(stripes).new_tagger("colours", {"warm": "red", "blue": None})
    tags.answer({"6-0-0.png": "warm", "3-0-3.png": ("warm", "blue"), "0-6-0.png": []})
    tags.answer_tag("blue", {"0-0-6.png": True, "5-1-0.png": False})
    tags.add_tag("green"), tags.rename_tag("warm", "red"), tags.set_threshold("red", 1)
    tags.remove_tag("green")
    assert [(t["name"], t["confirmed"], t["refused"]) for t in tags.tags()] == [
        ("red", 2, 1),
        ("blue", 2, 3),
    ]
    assert len(tags.results("red")) == len(tags.keep("reds", tag="red").pictures()) == 2
    assert len(tags.least_sure("blue")) == 23
    assert tags.export(tmp_path / "metadata.jsonl").read_text().count('"file_name"') == 28
