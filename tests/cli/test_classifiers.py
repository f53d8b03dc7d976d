import csv
import io
import json
import zipfile

import pytest

from morelike import cli
from morelike.errors import UserError
from tests.support import env_of, put


@pytest.fixture
def morelike(library, capsys, monkeypatch):
    """Runs a command in this process, which is far quicker, and gives its `out` and `err`."""
    data_dir = library.settings.data_dir
    monkeypatch.setattr("os.environ", env_of(data_dir))

    def run(command, *arguments):
        words = [command, *map(str, arguments), "--data-dir", str(data_dir)]
        cli.command_tree([command])(words, standalone_mode=False)
        return capsys.readouterr()

    return run


def test_a_table_becomes_a_classifier_and_its_model_writes_class_folders(
    api, library, digits, digits_folder, tmp_path, morelike
):
    lines = [f"{image['path']},n{image['path'][0]}\n" for image in api.images(digits)[::5]]
    first, rest = (
        put(tmp_path, name, "".join(["path,class\n", *own]).encode())
        for name, own in (("first.csv", lines[:30]), ("rest.csv", lines[30:]))
    )
    morelike("answers", first, "--classifier", "Digits", "--create-in", digits_folder.name)
    added = morelike("answers", rest, "--classifier", "digits", "--add-classes")
    assert "5 classes added: “n5”, “n6”, “n7”, “n8”, “n9”." in added.err
    assert "classifier 1: Digits (answers: 60)" in morelike("collections").out

    morelike("export", "--classifier", "digits", "--model", "--out", model := tmp_path / "m.json")
    applied = morelike("apply", model, digits_folder.name, "--class", "n3", "--min-confidence", 0.5)
    wanted = api.table("/classifiers/1", min_confidence=0.5, **{"class": "n3"})
    assert list(csv.DictReader(io.StringIO(applied.out))) == wanted != []

    options = ("--split", "80/20", "--seed", 3, "--format", "links", "--out", out := tmp_path / "o")
    assert "240 in train, 60 in test" in morelike("apply", model, digits_folder.name, *options).err
    assert {file.relative_to(out).parts for file in out.glob("*/*/*")} == {
        (line["split"], line["class"], line["path"][2:])
        for line in api.table("/classifiers/1", split="80,20", seed=3)
    }

    library.vector_file(library.collection(digits)).path.unlink()
    answers = morelike("export", "--classifier", 1, "--scope", "answers", "--json")
    assert json.loads(answers.out)["total"] == 60 and "No answer is lost" in answers.err


def test_a_classifiers_options_are_refused_for_a_search(api, digits, tmp_path, morelike):
    api.start(1, 1)
    with pytest.raises(UserError, match="--split goes only with --classifier"):
        morelike("export", "--session", 1, "--split", "80,20")
    with pytest.raises(UserError, match="--add-classes goes only with --classifier"):
        morelike("answers", put(tmp_path, "t.csv", b""), "--session", 1, "--add-classes")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("x.xlsx", (), "There is no format"),
        ("x.xlsx", ("--format", "csv"), "would not hold what its name says"),
        ("x.xmp.zip", ("--format", "zip"), "would be taken for xmp"),
        ("x.csv", ("--model",), "would not hold what its name says"),
    ],
)
def test_a_file_that_would_not_be_what_its_name_says_is_refused(
    api, digits, tmp_path, morelike, name, options, cause
):
    api.taught(1, api.images(1)[0])
    with pytest.raises(UserError, match=cause):
        morelike("export", "--session", 1, "--out", tmp_path / name, *options)
    assert not (tmp_path / name).exists()


def test_the_longest_ending_names_the_format(api, digits, tmp_path, morelike):
    api.taught(1, api.images(1)[0])
    morelike("export", "--session", 1, "--out", tmp_path / "x.XMP.zip")
    assert not [n for n in zipfile.ZipFile(tmp_path / "x.XMP.zip").namelist() if n.endswith(".png")]
