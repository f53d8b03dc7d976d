from morelike.exchange import backup
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.registry import opened
from morelike.library.library import Library
from tests.colours import COLOURS
from tests.kinds.classifiers.support import accuracy, class_ids, classifier, give, teach
from tests.support import class_of, index, put

# As the first release with classifiers saved it. Never edit it: such files must keep opening.
STORED = b"""{"format":"morelike-model","version":2,"encoder":{"name":"colours","revision":"1",
"dimensions":3},"session":null,"attributes":[],"classifier":{"options":{"name":"hues",
"learner":"auto","selector":"auto","batch_size":10,"seed":0},"classes":[{"name":"warm",
"text":"red"},{"name":"blue","text":null}],"names_as_words":true,"labels":[{"annotator":"Ann",
"time":"2026-01-01T00:00:00Z","picture":0,"class_name":"warm"}]},"pictures":[{"path":"x.png",
"content_hash":null,"vector":"AACAPwAAAAAAAAAA"}]}"""


def loaded(api, collection, model):
    reply = api.send_file(f"/collections/{collection}/models", model, 201)
    assert (reply["session"], reply["attributes"]) == (None, [])
    return f"/classifiers/{reply['classifier']['id']}"


def test_a_classifier_comes_back_from_its_model_after_its_classes_have_changed(api, stripes):
    route = classifier(api, stripes, [*COLOURS, "navy", "gone"], names_as_words=False, seed=4)
    give(api, route, {1: "navy", 2: "gone", 3: None, 9: "none of these", 7: "green", 28: "red"})
    give(api, route, {28: "green"}, annotator="Ann")
    ids = class_ids(api, route)
    api.post(f"{route}/classes/{ids['navy']}/merge", {"into": ids["blue"]})
    api("DELETE", f"{route}/classes/{ids['gone']}")
    api("PATCH", f"{route}/classes/{ids['red']}", {"name": "warm", "text": "red"})
    copy = loaded(api, stripes, model := api.download(f"{route}/model"))
    for options in ({"split": "80,20"}, {"scope": "answers"}):
        assert api.table(copy, **options) == api.table(route, **options)
    assert api.download(f"{copy}/model") == model and not api.get(copy)["uses_words"]


def test_a_stored_model_sorts_by_its_words_and_a_damaged_one_makes_nothing(api, stripes):
    route = loaded(api, stripes, STORED)
    found = {line["path"]: line["class"] for line in api.table(route)}
    assert (found["5-0-1.png"], found["0-0-6.png"]) == ("warm", "blue")
    for old, new, cause in [
        (b'"class_name":"warm"', b'"class_name":"cold"', "no class 'cold'"),
        (b'"picture":0', b'"picture":1', "damaged"),
        (b'"name":"blue"', b'"name":"Warm"', "Two classes"),
    ]:
        reply = api.send_file("/collections/1/models", STORED.replace(old, new), 422)
        assert cause in reply["error"]["message"]
    assert api.get("/classifiers")["total"] == 1


def test_a_model_sorts_another_collection_and_a_backup_takes_it_along(
    api, library, digits, digits_folder, tmp_path
):
    route = teach(api, classifier(api, digits, batch_size=25), rounds=2)
    answered = {line["path"] for line in api.table(route, scope="answered")}
    for image in [each for each in api.images(digits) if each["path"] not in answered][::5]:
        put(tmp_path / "new", image["path"], (digits_folder / image["path"]).read_bytes())
    other = loaded(api, index(library, tmp_path / "new").id, api.download(f"{route}/model"))
    api("DELETE", f"/collections/{digits}")
    assert api.get("/classifiers")["total"] == 1
    assert accuracy(api, other, class_of) > 0.8 and len(api.table(other)) == 50

    backup.back_up(library, tmp_path / "backup")
    copy = Library(library.settings.apart(tmp_path / "backup"))
    with opened(copy, Classifier, 2) as subject:
        assert (subject.answer_count, len(subject.settings.classes)) == (50, 10)
    copy.database.close()
