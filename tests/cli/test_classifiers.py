import csv
import io

from tests.support import printed, put, run


def test_a_table_becomes_a_classifier_and_its_model_writes_class_folders(
    api, library, digits, digits_folder, tmp_path
):
    def morelike(*arguments):
        done = run(*arguments, data_dir=library.settings.data_dir)
        assert done.returncode == 0, done.stderr
        return done

    lines = [f"{image['path']},n{image['path'][0]}\n" for image in api.images(digits)[::5]]
    first, rest = (
        put(tmp_path, name, "".join(["path,class\n", *own]).encode())
        for name, own in (("first.csv", lines[:30]), ("rest.csv", lines[30:]))
    )
    morelike("answers", first, "--classifier", "Digits", "--create-in", digits_folder.name)
    added = morelike("answers", rest, "--classifier", "digits", "--add-classes")
    assert "Added classes: n5, n6, n7, n8, n9." in added.stderr
    assert "classifier 1: Digits (answers: 60)" in morelike("collections").stdout

    morelike("export", "--classifier", "digits", "--model", "--out", model := tmp_path / "m.json")
    applied = morelike("apply", model, digits_folder.name, "--class", "n3", "--min-confidence", 0.5)
    wanted = api.table("/classifiers/1", min_confidence=0.5, **{"class": "n3"})
    assert list(csv.DictReader(io.StringIO(applied.stdout))) == wanted != []

    options = ("--split", "80/20", "--seed", 3, "--format", "links", "--out", out := tmp_path / "o")
    assert (
        "240 in train, 60 in test" in morelike("apply", model, digits_folder.name, *options).stderr
    )
    assert {file.relative_to(out).parts for file in out.glob("*/*/*")} == {
        (line["split"], line["class"], line["path"][2:])
        for line in api.table("/classifiers/1", split="80,20", seed=3)
    }

    library.vector_file(library.collection(digits)).path.unlink()
    options = ("--classifier", 1, "--scope", "answers")
    assert printed("export", *options, data_dir=library.settings.data_dir)["total"] == 60


def test_a_classifiers_options_are_refused_for_a_search(api, library, digits):
    api.start(1, 1)
    done = run("export", "--session", 1, "--split", "80,20", data_dir=library.settings.data_dir)
    assert done.returncode == 1 and "Only a classifier takes" in done.stderr
