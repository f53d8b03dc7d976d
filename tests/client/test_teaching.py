import csv
import json
import zipfile

import numpy as np
import pytest

from morelike import ClientError
from tests import quarters
from tests.colours import COLOURS, draw_stripes, give_vocabulary, stripes_of
from tests.quarters import QUARTERS, draw_scenes
from tests.shoots import frames_in, scene
from tests.support import class_of, digit_of, ids, index, put

KINDS = {
    "search": (lambda c: c.new_search(like=1, name="Mine"), True, "searches"),
    "scale": (lambda c: c.new_scale("Mine"), "left", "scales"),
    "classifier": (lambda c: c.new_classifier("Mine", ["a", "b"]), "b", "classifiers"),
}


def lines_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_taught_reopened_and_exported_in_the_same_way(collection, kind, tmp_path):
    create, answer, plural = KINDS[kind]
    subject, reopen = create(collection), getattr(collection, f"open_{kind}")
    questions = subject.ask()
    subject.answer((question, answer) for question in questions[:3])
    assert [answer in each.values() for each in subject.answers()] == [True] * 3
    assert questions[0] not in subject.ask()
    assert subject.undo().startswith("Undid") and not subject.answers()
    assert subject.redo().startswith("Redid") and subject.redo() is None
    subject.take_back(questions[0])
    subject.answer([(questions[0], answer)], annotator="Ann")
    assert [each["annotator"] for each in subject.answers()] == [None, None, "Ann"]

    assert reopen(subject.id) == reopen(" mine") == subject
    subject.change(name="Ours")
    assert subject.name == subject.info()["name"] == "Ours"
    assert getattr(collection, plural)() == [subject]

    scope = "ranking" if kind == "scale" else "all"
    file = subject.export(tmp_path / "top.csv", scope=scope, first=7)
    assert [line["path"] for line in lines_of(file)] == [p["path"] for p in subject.results()[:7]]
    with pytest.raises(TypeError, match="frist"):
        subject.export(tmp_path / "typo.csv", frist=7)
    other = create(collection)
    other.import_answers(subject.export(tmp_path / "answers.csv", scope="answers"))
    assert len(other.answers()) == 3
    subject.delete()
    with pytest.raises(ClientError, match="There is no") as refused:
        subject.results()
    assert refused.value.status == 404


def test_a_picture_is_an_item_an_id_or_a_path_and_numpy_will_do(collection):
    a, b, c, d = collection.pictures(folder="3")[:4]
    search = collection.new_search(like=np.array([a["id"]]), seed=np.int64(3))
    search.answer([(b, np.True_), (np.int64(c["id"]), False), (d["path"], None)])
    said = {each["image_id"]: each["relevant"] for each in search.answers()}
    assert said == {b["id"]: True, c["id"]: False, d["id"]: None}
    assert collection.picture(d["path"]) == d and class_of(d) == "3"
    with pytest.raises(ClientError, match=r"No picture has the path 'nowhere.png'"):
        search.answer({"nowhere.png": True})
    with pytest.raises(ClientError, match="no image 9999"):
        search.answer({9999: True})


def test_matches_are_kept_as_an_album_that_the_next_job_works_within(collection, tmp_path):
    search = collection.new_search(like=collection.pictures(folder="0")[0])
    search.answer((picture, class_of(picture) == "0") for picture in search.ask())
    album, matches = search.keep("Zeros"), search.matches()
    assert ids(album.pictures()) == ids(matches) and 10 < len(matches) < 60
    assert len(search.begin_check()) > 0 and "precision" in search.check()
    album.remove(matches[3:])
    album.add(one := collection.pictures(folder="1")[0])
    kept = [*ids(matches[:3]), one["id"]]
    assert ids(collection.open_album("zeros").pictures()) == kept
    assert collection.albums() == [album]
    for within in (
        collection.new_search(like=one, album=album),
        collection.new_scale("large", album=album),
        collection.new_classifier("kinds", ["a", "b"], album=album),
    ):
        assert sorted(ids(within.results())) == sorted(kept)
    assert len(zipfile.ZipFile(album.export(tmp_path / "a.ZIP", first=2)).namelist()) == 3
    assert json.loads(search.save_model(tmp_path / "model.json").read_text())["session"]
    assert ids(collection.new_album("Mine", kept[::-1]).pictures()) == kept[::-1]


def test_a_slip_is_asked_about_once_more(collection):
    query, slip, *zeros = collection.pictures(folder="0")[:12]
    search = collection.new_search(like=query)
    search.answer([(slip, False), *((zero, True) for zero in zeros)])
    assert ids(search.second_looks()) == [slip["id"]]
    search.answer_again({slip["id"]: None})
    assert not search.second_looks() and search.info()["labels"]["not_relevant"] == 1


def test_a_suggested_word_is_accepted_and_refused(notebook, stripes, monkeypatch, tmp_path):
    give_vocabulary(monkeypatch, tmp_path)
    search = notebook.collection(stripes).new_search(like="6-0-0.png")
    first, second, *_ = search.suggestions()
    search.judge_word(first)
    search.judge_word(second, False)
    assert (search.info()["accepted_words"], search.info()["refused_words"]) == ([first], [second])


def test_a_marked_part_is_found_in_other_pictures(notebook, library, folder, monkeypatch):
    made = index(library, draw_scenes(folder, plain=60), encoder=quarters.register(monkeypatch))
    search = notebook.collection(made.id).new_search(like="thing-0.png")
    before = ids(search.results())
    search.mark_part("thing-0.png", QUARTERS[0])
    other = notebook.collection(made.id).picture("thing-3.png")["id"]
    assert ids(search.results()).index(other) < before.index(other)


def test_a_scale_takes_grades_and_pairs_of_your_own(collection):
    scale = collection.new_scale("large", batch_size=20)
    scale.grade((picture, digit_of(picture) + 1) for picture in scale.ask_grades())
    nine, zero = collection.pictures(folder="9")[0], collection.pictures(folder="0")[0]
    scale.answer({(zero["id"], nine["path"]): "right"})
    assert scale.info()["grades"] == 20 and scale.answers()[0]["right_id"] == nine["id"]
    assert (
        ids(scale.best(5, variety=0))
        == ids(scale.results()[:5])
        == ids(scale.keep("Top", first=5).pictures())
    )
    assert np.mean([*map(digit_of, scale.results(reverse=True)[:30])]) < 3
    assert all("discord" in each for each in scale.at_odds())
    assert sorted(ids(each for each in scale.scores() if each["votes_only"])) == ids([zero, nine])


def test_classes_are_changed_by_name(collection):
    classifier = collection.new_classifier("digits", from_folders=True)
    classifier.answer({(wrong := collection.pictures(folder="0")[0]["id"]): "1"})
    assert classifier.at_odds()[0]["id"] == wrong
    classifier.confirm(wrong)
    assert wrong not in ids(classifier.at_odds())
    classifier.rename_class("0", "zero")
    classifier.merge_class("8", into="9")
    classifier.merge_class("7", into="none of these")
    classifier.remove_class("6")
    classifier.add_class("ten", "a one and a zero")
    assert [c["name"] for c in classifier.classes()] == ["zero", *"123459", "ten", "none of these"]
    assert {class_of(p) for p in classifier.results("9") if p["answered"]} == {"8", "9"}
    assert {class_of(picture) for picture in classifier.begin_check()} == {"6"}
    assert all(len(each["classes"]) == 2 for each in classifier.confusions())
    with pytest.raises(ClientError, match=r"no class named '6'. There are: 'zero'"):
        classifier.remove_class("6")


def test_a_classifier_is_exported_kept_and_saved_with_its_own_options(notebook, stripes, tmp_path):
    kinds = notebook.collection(stripes).new_classifier("kinds", COLOURS)
    kinds.answer({"6-0-0.png": "red", "0-6-0.png": "green", "2-2-2.png": "none of these"})
    every = list(kinds.results())
    least = sorted(picture["confidence"] for picture in every)[10]
    wanted = [p for p in every if p["class"] in ("red", "blue") and p["confidence"] >= least]
    options = {"class_name": ["red", "Blue"], "min_confidence": least}
    assert 3 < len(wanted) < sum(picture["class"] in ("red", "blue") for picture in every)
    assert ids(kinds.keep("Sure", **options).pictures()) == ids(wanted)
    assert ids(kinds.keep("Reds", class_name="red").pictures()) == ids(kinds.results("red"))
    lines = lines_of(kinds.export(tmp_path / "sure.csv", **options))
    assert [line["path"] for line in lines] == [picture["path"] for picture in wanted]

    def parts(seed):
        file = kinds.export(tmp_path / "a.csv", split=(0.7, 1 - 0.7), seed=seed, overwrite=True)
        return [line["split"] for line in lines_of(file)]

    assert parts(1) == parts(1) != parts(2) and set(parts(1)) == {"train", "test"}
    for with_none in (False, True):
        file = kinds.export(tmp_path / f"{with_none}.zip", scope="answered", with_none=with_none)
        assert ("none of these/2-2-2.png" in zipfile.ZipFile(file).namelist()) == with_none
    saved = kinds.save_model(tmp_path / "kinds.json").read_bytes()
    loaded = notebook.send_file(f"/collections/{stripes}/models", saved)["classifier"]
    assert notebook.collection(stripes).open_classifier(loaded["id"]).results() == every


def test_a_table_adds_classes_and_guesses_only_when_asked(collection, tmp_path):
    a, b = (picture["path"] for picture in collection.pictures()[:2])
    file = put(tmp_path, "t.csv", f"path,class,answered\n{a},new,true\n{b},old,false".encode())
    kinds = collection.new_classifier("kinds", ["old"])
    with pytest.raises(ClientError, match="lacks: “new”"):
        kinds.import_answers(file)
    outcome = kinds.import_answers(file, add_classes=True)
    assert (outcome["added_classes"], outcome["guesses"]) == (["new"], 1)
    kinds.import_answers(file, with_guesses=True)
    assert [answer["class"] for answer in kinds.answers()] == ["new", "old"]


def test_odd_ones_out_are_those_of_a_collection_a_folder_or_an_album(collection):
    zeros, stray = collection.pictures(folder="0"), collection.pictures(folder="1")[0]
    assert collection.new_album("Zeros", [*zeros, stray]).odd_ones_out()[0]["id"] == stray["id"]
    assert sorted(ids(collection.odd_ones_out("0"))) == ids(zeros)
    oddness = [picture["oddness"] for picture in collection.odd_ones_out()]
    assert len(oddness) == 300 and oddness == sorted(oddness, reverse=True)


def test_a_folder_is_added_and_searched_in_words(notebook, folder, colours, monkeypatch):
    with pytest.raises(ClientError, match="no collection yet"):
        notebook.collection()
    monkeypatch.chdir(draw_stripes(folder).parent)
    photos = notebook.add_folder(folder.name, name="Café", encoder=colours)
    assert len(photos.pictures()) == 28
    assert notebook.collections() == [photos] == [notebook.collection("cafe\u0301")]
    assert stripes_of(photos.new_search("red").results()[0], "red") == 6
    assert photos.new_search(like_files=folder / "0-0-6.png").results()[0]["path"] == "0-0-6.png"
    with pytest.raises(ClientError, match="matches are not known"):
        photos.open_search("red").matches()
    kinds = photos.new_classifier("kinds", {"sky": "blue", "grass": "green"})
    assert stripes_of(kinds.results("sky")[0], "blue") > 3
    photos.new_search("red")
    with pytest.raises(ClientError, match=r"More than one search is named 'red'.*\[1, \d\]"):
        photos.open_search("red")
    with pytest.raises(ClientError, match="There are: 'Café'"):
        notebook.collection("tea")


def test_waiting_ends_with_the_failure_or_the_timeout(library, notebook, folder):
    put(folder, "a.png", 1)
    photos, seen = notebook.add_folder(folder, encoder="pixels"), []
    with library.lock(photos.id):
        assert notebook.add_folder(folder, wait=False) == photos
        with pytest.raises(TimeoutError, match="still being indexed"):
            photos.wait(0.3, report=seen.append)
        assert "activity" in seen[0]
        notebook.request("DELETE", f"/collections/{photos.id}/scan")
        with pytest.raises(ClientError, match="was stopped"):
            photos.wait()


def test_a_file_is_written_whole_or_not_at_all_and_never_over_another(collection, folder):
    search = collection.new_search(like=1)
    file = put(folder, "mine.txt", b"mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        search.export(file)
    with pytest.raises(ClientError, match="scope"):
        search.export(file, scope="nothing", overwrite=True)
    with pytest.raises(ValueError, match="There is no format for"):
        search.export(folder / "table.xlsx")
    assert [*folder.iterdir()] == [file] and file.read_bytes() == b"mine"
    assert search.export(file, scope="all", overwrite=True).read_text().count(".png\n") == 300


def test_a_shoot_is_culled_and_exported(notebook, tmp_path):
    made = frames_in(tmp_path / "shoot", (scene(seed, (320, 240)) for seed in range(2)))
    shoot = notebook.add_folder(tmp_path / "shoot", encoder="classic")
    cull = shoot.new_cull("Day one")
    assert [each.id for each in shoot.culls()] == [shoot.open_cull("Day one").id] == [cull.id]
    good = [path for path in made if made[path].fault == "good"]
    assert sorted(each["path"] for each in cull.results("keep")) == good
    other = next(path for path in made if made[path].burst == 0 and path not in good)
    cull.answer({good[0]: "spare"}), cull.rate({other: 3})
    lines = lines_of(cull.export(tmp_path / "a.csv", scope="keepers", best=2, best_rating=4))
    assert {line["path"]: line["rating"] for line in lines} == {other: "3", good[1]: "4"}
    cull.stack([*made])
    assert len({each["stack"] for each in cull.results()}) == 1
