"""A classifier's exports: the table, the class folders and the keywords."""

import csv
import io
import json
import os
import zipfile
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from morelike.cli import exporting
from morelike.errors import Conflict
from morelike.indexing.manage import folders
from morelike.kinds.classifiers.classifier import Classifier
from morelike.kinds.classifiers.training_sets import TrainingSet
from morelike.kinds.registry import opened
from tests.exchange.support import AWKWARD_CLASSES, sorted_by
from tests.kinds.classifiers.support import classifier, give, teach
from tests.media.support import dng
from tests.support import class_of, encoded, import_array, index, noise, put


def zipped(api, route, **params):
    """The content of each entry but the table, and the table's lines."""
    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="zip", **params)))
    files = {name: archive.read(name) for name in archive.namelist()}
    return files, list(csv.DictReader(io.StringIO(files.pop("morelike.csv").decode(), newline="")))


def write_folders(library, format, out, split=None):
    with opened(library, Classifier, 1) as subject:
        export = TrainingSet(format=format, split=split).of_subject(subject, is_final=True)
    exporting.write(export, format, out)


@pytest.fixture
def pets(api, library, folder):
    """Five cats, five dogs and two that are none of these."""
    for seed, name in enumerate(["cat"] * 5 + ["dog"] * 5 + ["none of these"] * 2):
        put(folder, f"{name}/{seed}.png", seed)
    return sorted_by(api, index(library, folder).id, class_of)


def test_the_table_is_the_list_of_results_and_the_options_narrow_it(api, digits):
    route = teach(api, classifier(api, digits), rounds=3)
    results, lines = api.items(f"{route}/results"), api.table(route)
    assert [list(line.items()) for line in lines] == [
        [
            *(("path", each["path"]), ("class", each["class"])),
            *(("confidence", str(each["confidence"])), ("answered", json.dumps(each["answered"]))),
            ("split", ""),
        ]
        for each in results
    ]
    least = results[150]["confidence"]
    for options, is_wanted in [
        ({"scope": "answered"}, lambda each: each["answered"]),
        ({"min_confidence": least}, lambda each: each["confidence"] >= least),
        ({"class": "3", "first": 5}, [e for e in results if e["class"] == "3"][:5].__contains__),
    ]:
        wanted = [each["path"] for each in results if is_wanted(each)]
        assert [line["path"] for line in api.table(route, **options)] == wanted
        assert api.get(f"{route}/export/count", **options)["total"] == len(wanted) < 300
    both = api.client.get(f"/api/v1{route}/export?format=json&class=3&class=4&split=3:1").json()
    assert {(item["class"], item["split"]) for item in both["items"]} == {
        (name, part) for name in "34" for part in ("train", "test")
    }
    assert both["settings"]["split"] == {"shares": {"train": 3, "test": 1}, "seed": 0}
    assert both["items"][0]["answered"] is True


def test_a_split_follows_its_seed_and_is_the_same_in_every_format_and_order(api, digits):
    route = classifier(api, digits, from_folders=True)

    def parts(lines):
        return {line["path"]: line["split"] for line in lines}

    first = parts(api.table(route, split="80,10,10"))
    assert Counter(first.values()) == {"train": 240, "val": 30, "test": 30}
    assert first == parts(api.table(route, split="8:1:1", reverse=True, seed=0))
    assert first != parts(api.table(route, split="80,10,10", seed=1))
    files, lines = zipped(api, route, split="80,10,10")
    assert parts(lines) == first and set(files) == {f"{p}/{path}" for path, p in first.items()}
    assert api.get(f"{route}/export/count", format="zip", split="80,10,10") == {
        "pictures": 300,
        "total": 300,
        "files": 301,
        "summary": "301 files: 300 pictures in 10 classes, and a table of them.",
        "notes": ["The split has 240 in train, 30 in val, 30 in test."],
    }


def test_copies_and_chains_of_near_duplicates_stay_on_one_side_whatever_their_classes(api, library):
    vectors = np.random.default_rng(0).normal(size=(100, 64)).astype(np.float32)
    angles = np.arange(8)[:, None] * 0.2
    vectors[:8], vectors[9] = np.cos(angles) * vectors[0] + np.sin(angles) * vectors[1], vectors[8]
    route = sorted_by(api, import_array(library, vectors), lambda i: "ab"[int(i["path"]) % 2])
    for seed in range(6):
        lines = api.table(route, split="50,50", seed=seed)
        part = {int(line["path"]): line["split"] for line in lines}
        assert len({part[row] for row in range(8)}) == 1 and part[8] == part[9]
        assert set(Counter((line["class"], line["split"]) for line in lines).values()) == {25}


def test_options_that_cannot_be_met_are_refused(api, library, pets):
    for options, cause in [
        ({"split": "80,30"}, "adds up to 110"),
        ({"split": "80,20", "format": "paths"}, "no place for a split"),
        ({"class": "cow"}, "no class 'cow'"),
        ({"min_confidence": 90}, "Write 90% as 0.9"),
        ({"min_confidence": "nan"}, "between 0 and 1"),
        ({"scope": "answers", "split": "80,20"}, "which takes no split"),
        ({"scope": "answers", "format": "zip"}, "Answers are a table"),
    ]:
        assert cause in api.refusal(422, "GET", f"{pets}/export", **options)
    blank = dict.fromkeys(["class", "min_confidence", "split", "seed"], "")  # As the menu sends it.
    assert api.client.get(f"{pets}/export/count", params=blank).json()["total"] == 12
    folders.request_scan(library, 1)
    with pytest.raises(Conflict, match="could part a burst"):
        write_folders(library, "csv", None, "80,20")


def test_none_of_these_is_in_tables_but_has_a_folder_only_if_asked_for(api, pets):
    def classes(**options):
        return Counter(name.split("/")[0] for name in zipped(api, pets, **options)[0])

    assert len(api.table(pets)) == 12 and classes() == {"cat": 5, "dog": 5}
    count = api.get(f"{pets}/export/count", format="zip")
    assert (count["total"], count["notes"]) == (10, ["Left out: 2 pictures in “none of these”."])
    assert classes(with_none=True) == {"cat": 5, "dog": 5, "none of these": 2}
    assert classes(**{"class": "None of these"}) == {"none of these": 2}


def test_a_class_too_small_for_every_part_keeps_an_empty_folder_there(api, pets):
    options = {"split": "60,20,20", "with_none": True}
    files, _ = zipped(api, pets, **options)
    assert len({name.rpartition("/")[0] for name in files}) == 9
    (empty,) = [name for name in files if name.endswith("/")]
    note = api.get(f"{pets}/export/count", format="zip", **options)["notes"][-1]
    assert f"{empty[:-1]}. ImageFolder then needs allow_empty=True" in note


def test_awkward_classes_get_folders_that_every_system_and_loader_tells_apart(
    api, library, folder, tmp_path
):
    for seed in range(len(AWKWARD_CLASSES)):
        put(folder, f"{seed}.png", seed)
    names = list(AWKWARD_CLASSES)
    route = sorted_by(api, index(library, folder).id, lambda i: names[int(i["path"][:-4])])
    wanted = {f"{name}/{seed}.png" for seed, name in enumerate(AWKWARD_CLASSES.values())}
    assert set(zipped(api, route)[0]) == wanted
    write_folders(library, "copies", out := tmp_path / "out")
    assert {file.relative_to(out).as_posix() for file in out.glob("*/*")} == wanted


def test_every_picture_gets_a_name_and_a_format_that_the_loaders_read(api, library, folder):
    names = {
        "a/x.png": "x.png",
        "b/deep/X.PNG": "X (2).PNG",
        "a/e\u0301.png": "e\u0301.png",
        "b/é.png": "é (2).png",
        "nul.png": "nul_.png",
        "what?.png": "what_.png",
        "no suffix": "no suffix.png",
        "COCO_val2014.png": "COCO_Val2014.png",
    }
    for seed, path in enumerate(names):
        put(folder, path, seed)
    gif = put(folder, "moving.gif", encoded(noise(20, (700, 520)).convert("L"), "GIF"))
    route = sorted_by(api, index(library, folder).id, lambda image: "all")
    files, lines = zipped(api, route)
    assert {line["path"]: line["in_zip"] for line in lines} == {
        path: f"all/{name}" for path, name in (names | {gif.name: "moving.gif.jpg"}).items()
    }
    assert all(files[f"all/{name}"] == (folder / path).read_bytes() for path, name in names.items())
    converted = Image.open(io.BytesIO(files["all/moving.gif.jpg"]))
    assert (converted.format, converted.size) == ("JPEG", (700, 520))
    gif.write_bytes(b"damaged since")
    assert "moving.gif could not be" in api.refusal(409, "GET", f"{route}/export", format="zip")


def test_a_raw_file_stays_beside_its_jpeg_and_one_alone_becomes_a_jpeg(api, library, folder):
    pytest.importorskip("rawpy")
    for seed in range(4):
        put(folder, f"{seed}.dng", dng(picture := noise(seed, (96, 64))))
        if seed:
            put(folder, f"{seed}.jpg", encoded(picture, "JPEG", quality=95))
    route = sorted_by(api, index(library, folder).id, lambda image: "all")
    for seed in range(4):
        parts = {}
        for name in zipped(api, route, split="50,50", seed=seed)[0]:
            parts[name.split("/")[2]] = name.split("/")[0]
        assert all(parts[f"{each}.dng"] == parts[f"{each}.jpg"] for each in (1, 2, 3))
        read = Counter(part for name, part in parts.items() if name.endswith(".jpg"))
        assert "0.dng.jpg" in parts and read == {"train": 2, "test": 2}


def test_a_raw_file_follows_its_jpeg_into_another_class(api, library, folder):
    pytest.importorskip("rawpy")
    put(folder, "cat/1.dng", dng(picture := noise(1, (96, 64))))
    put(folder, "cat/1.jpg", encoded(picture, "JPEG", quality=95))
    put(folder, "cat/2.png", 2), put(folder, "dog/3.png", 3)
    collection = index(library, folder).id
    route = classifier(api, collection, from_folders=True)
    (jpeg,) = api.items(f"/collections/{collection}/images", path="cat/1.jpg")
    give(api, route, {jpeg["id"]: "dog"})
    classes = {line["path"]: (line["class"], line["answered"]) for line in api.table(route)}
    assert classes["cat/1.dng"] == classes["cat/1.jpg"] == ("dog", "true")
    assert "cat/1.dng" not in [image["path"] for image in api.items(f"{route}/at-odds")]


def test_xmp_gives_each_picture_its_own_class(api, pets):
    give(api, pets, {1: "dog"})
    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{pets}/export", format="xmp", keyword="k")))
    for line in api.table(pets):
        sidecar = archive.read(f"{line['path']}.xmp").decode()
        found = {word for word in ("cat", "dog", "none of these", "k") if f">{word}<" in sidecar}
        assert found == {line["class"], "k"} - {"none of these"}


@pytest.mark.parametrize("format", ["copies", "links"])
def test_class_folders_on_disk_are_the_zips_and_no_original_is_opened_for_writing(
    api, library, pets, folder, tmp_path, monkeypatch, format
):
    real_open, writable = os.open, set()

    def noting_open(path, flags, *more, **named):
        writable.update([os.path.realpath(path)] if flags & (os.O_RDWR | os.O_WRONLY) else [])
        return real_open(path, flags, *more, **named)

    monkeypatch.setattr(os, "open", noting_open)
    write_folders(library, format, out := tmp_path / "out", "80,20")
    files = {file.relative_to(out).as_posix(): file for file in out.glob("*/*/*")}
    assert {n: f.read_bytes() for n, f in files.items()} == zipped(api, pets, split="80,20")[0]
    assert {file.is_symlink() for file in files.values()} == {format == "links"}
    assert sorted(os.listdir(out)) == ["morelike.csv", "test", "train"]
    assert not [path for path in writable if path.startswith(str(folder))]


def test_class_folders_are_whole_or_absent_and_lie_among_no_other_files(
    api, library, folder, tmp_path
):
    put(folder, "a.png", 1), put(tmp_path, "other/b.png", 2), put(tmp_path, "used/mine.txt", b"x")
    gif = put(folder, "z.gif", encoded(noise(3), "GIF"))
    sorted_by(api, index(library, folder).id, lambda image: "all")
    index(library, tmp_path / "other")
    gif.write_bytes(b"damaged since")
    before = set(tmp_path.glob("[!d]*/**/*"))
    for out, cause in [
        (folder / "set", "inside the collection's folder"),
        (tmp_path / "other/set", "inside another collection's folder"),
        (tmp_path / "used", "holds mine.txt"),
        (tmp_path / "new", "z.gif could not be made a JPEG"),
    ]:
        with pytest.raises(Conflict, match=cause):
            write_folders(library, "copies", out)
    assert set(tmp_path.glob("[!d]*/**/*")) == before and not (tmp_path / "new").exists()
