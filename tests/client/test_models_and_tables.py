"""The client applies saved models, reads tables from memory, and gives lists as records."""

import math

import numpy as np
import pytest

from morelike import Classifier, ClientError, Scale, Search
from tests.support import class_of, digit_of


def test_a_saved_model_is_applied_and_leaves_nothing_or_is_opened(collection, tmp_path):
    pictures = collection.pictures()[::20]
    scale = collection.new_scale("large")
    scale.answer({(pictures[-1]["id"], pictures[0]["id"]): "left"})
    search = collection.new_search(like=pictures[0], name="round")
    search.sort_by(scale)
    classes = collection.new_classifier("digits", [*"0123456789"])
    classes.answer({each["id"]: class_of(each) for each in pictures})

    def subjects():
        return collection.searches() + collection.scales() + collection.classifiers()

    for subject, kind in ((classes, Classifier), (scale, Scale), (search, Search)):
        file, before = subject.save_model(tmp_path / f"{subject.name}.json"), subjects()
        assert collection.apply_model(file) == subject.results() and subjects() == before
        opened = collection.open_model(file)
        assert type(opened) is kind and opened != subject and opened.name == subject.name
        assert len(opened.answers()) == len(subject.answers())
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(ClientError, match=r"other\.json is not a whole morelike model"):
        collection.apply_model(tmp_path / "other.json")


class Frame:
    """As much of a DataFrame as the client uses."""

    def __init__(self, rows):
        self.to_dict = {"records": rows}.get


def test_classes_are_made_from_a_file_from_dicts_or_from_a_data_frame(collection, tmp_path):
    pictures = collection.pictures()[::50]
    rows = [{"path": p["path"], "class": np.int64(digit_of(p))} for p in pictures]
    lines = "".join(f"{row['path']},{row['class']}\n" for row in rows)
    (tmp_path / "t.csv").write_text(f"path,class\n{lines}")
    unlabelled = {"path": collection.pictures()[1]["path"], "class": math.nan}
    for table in (tmp_path / "t.csv", iter(rows), Frame([*rows, unlabelled])):
        classes = collection.new_classifier_from_table("a & b", table)
        said = {each["image_id"]: each["class"] for each in classes.answers() if each["class"]}
        assert classes.name == "a & b" and said == {p["id"]: class_of(p) for p in pictures}
    assert classes.import_answers([unlabelled | {"class": "0"}])["imported"] == 1

    rows.append({"path": "gone.png", "class": "0"})
    with pytest.raises(ClientError, match=r"gone\.png"):
        collection.new_classifier_from_table("strict", rows)
    with pytest.warns(UserWarning, match="left out: 1"):
        collection.new_classifier_from_table("lenient", rows, skip_unmatched=True)
    with pytest.raises(ValueError, match="a dict for each row"):
        collection.new_classifier_from_table("columns", {"path": ["a.png"], "class": ["0"]})


def test_records_are_flat_and_all_have_the_same_keys(collection, tmp_path):
    scale = collection.new_scale("large")
    pair = scale.ask()[0]
    assert scale.ask().records()[0]["right_path"] == pair["right"]["path"]
    scale.answer([(pair, "left")])
    records = scale.scores().records()
    assert type(records) is list and len({tuple(each) for each in records}) == 1
    assert "votes_only" not in records[0]
    assert sum(each["votes_only_low"] is not None for each in records) == 2
    assert collection.pictures(folder="none").records() == []
    assert 'width="60mm"' in scale.export_figure(tmp_path / "f.svg", width=60, limit=2).read_text()


def test_a_map_takes_the_filters(collection):
    placed = collection.map(folder="3").records()
    assert {*map(digit_of, placed)} == {3} and all(0 <= each["x"] <= 1 for each in placed)
    assert collection.map(folder="3", sort="newest") == placed[::-1]
    with pytest.raises(TypeError, match="flder"):
        collection.map(flder="3")
