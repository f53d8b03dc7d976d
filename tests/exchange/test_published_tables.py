"""Tables as other tools and data sets publish them, and every table of answers that we write."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exchange.support import labels_of, workbook
from tests.judges.support import Visitor, link
from tests.kinds.classifiers.support import classifier, give
from tests.support import index, printed, put, run

A, B, C = "0/0000.png", "1/0001.png", "2/0002.png"


def table(text):
    return text.format(A=A, B=B, C=C).replace("|", "\n").encode()


def votes(api, scale):
    """Each judge, winner and loser. A tie has "same" after its two pictures."""
    found = []
    for row in api.table(scale, scope="answers"):
        pair = [row["left"], row["right"]][:: -1 if row["answer"] == "right" else 1]
        found.append((row["annotator"], *pair, *[row["answer"]] * (row["answer"] == "same")))
    return found


def classes(api, route):
    return {row["path"]: row["class"] for row in api.table(route, scope="answers")}


def started(api, content, collection=1, **options):
    made = api.send_file(f"/collections/{collection}/classifiers", content, 201, **options)
    return f"/classifiers/{made['id']}", made


def refusal(api, route, content):
    return api.send_file(route, content, 422)["error"]["message"]


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser|{A},{B}|{C},{B}",
        "Loser_ID;Winner_ID|0001;0000|0001;0002",
        "winner,loser,tie|{A},{B},NA|{C},{B},0",
        "a,b,winner_a,winner_b,tie|{A},{B},1,0,0|{B},{C},,1,",
        "better,worse|{A},{B}|{C},{B}",
        "condition_A,condition_B,is_A_selected|{A},{B},1|{B},{C},0",
        "a,b,a_wins|{A},{B},1.000000e+00|{B},{C},0E+00",
        "a,b,b_wins|{A},{B},FALSE|{B},{C},TRUE",
        "image_0,image_1,label_0,label_1|{A},{B},1.0,0.0|{B},{C},0.0,1.0",
        "left_image,right_image,left_wins|{A},{B},1|{B},{C},0",
        "Image A,Image B,Choice|{A},{B},A|{B},{C},b",
        "image_a,image_b,choice|{A},{B},1|{B},{C},2",
        "img1,img2,selection|{A},{B},1|{B},{C},2",
        "image_0,image_1,preference|{A},{B},0|{B},{C},1",
        "image_a,image_b,winner|{A},{B},image_a|{B},{C},image_b",
        "left,right,choice|{A},{B},{A}|{B},{C},0002.PNG",
        "left_id,right_id,winner|0000,0001,left|0001,0002,right",
        "left,right,winner,loser|{A},{B},{A},{B}|{B},{C},{C},{B}",
        "{A},{B},left|{B},{C},right",
        "{A} {B} {A}|{B} {C} {C}",
        '{{"chosen": "{A}", "rejected": "{B}"}}|{{"chosen": "{C}", "rejected": "{B}"}}',
    ],
)
def test_comparisons_in_any_layout(api, digits, text):
    assert api.send_file(f"{(scale := api.attribute(1))}/import", table(text))["imported"] == 2
    assert votes(api, scale) == [("", A, B), ("", C, B)]


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,tie|{A},{B},yes",
        "a,b,a_wins|{A},{B},0.5",
        "a,b,result|{A},{B},Draw",
        "winner,loser,result|{A},{B},tie",
        "a,b,winner_a,winner_b,tie|{A},{B},0,0,1",
        "a,b,is_a_selected,is_b_selected|{A},{B},0,0",
    ],
)
def test_a_tie_in_any_layout(api, digits, text):
    api.send_file(f"{(scale := api.attribute(1))}/import", table(text))
    assert votes(api, scale) == [("", A, B, "same")]


def test_a_choice_names_the_picture_even_if_that_is_called_like_a_side(api, library, folder):
    for number in (1, 2, 3):
        put(folder, f"{number}.png", number)
    scale = api.attribute(index(library, folder).id)
    api.send_file(f"{scale}/import", table("image1,image2,choice|2,1,2|3,1,1"))
    assert votes(api, scale) == [("", "2.png", "1.png"), ("", "1.png", "3.png")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,choice|{A},{B},1|{B},{C},0", "Line 2"),
        ("a,b,a_wins|{A},{B},1|{B},{C},7", "Line 3"),
        ("left,right,choice|{A},{B},{C}", "one of the two pictures"),
        ("{A},{B}|{C},{B}", "no column named"),
        ("winner,loser|{A},{A}", "Line 2"),
        ("judge,image_a,image_b|Ann,{A},{B}", "needs the columns"),
    ],
)
def test_comparisons_that_could_mean_two_things_are_refused(api, digits, text, cause):
    assert cause in refusal(api, f"{api.attribute(1)}/import", table(text))


def test_winners_do_not_make_a_judge_seem_to_favour_a_side(api, digits):
    rows = "|".join(f"Ann,0000,{number:04}" for number in range(1, 20))
    api.send_file(f"{(scale := api.attribute(1))}/import", table(f"judge,winner,loser|{rows}"))
    assert api.items(f"{scale}/judges")[0]["sides"] is None


@pytest.mark.parametrize("heading", ["judge", "Rater", "WorkerId", "participant_id", "subject"])
def test_judges_who_agree_each_keep_their_vote(api, digits, heading):
    text = f"{heading},left,right,answer" + "|j1,{A},{B},left|j2,{B},{A},right|j3,{B},{A},left"
    outcome = api.send_file(f"{(scale := api.attribute(1))}/import", table(text))
    assert votes(api, scale) == [("j1", A, B), ("j2", A, B), ("j3", B, A)]
    assert outcome["judge_column"] == heading.lower()


def test_votes_with_no_judges_all_count_and_a_second_import_adds_none(api, digits):
    scale, content = api.attribute(1), table("winner,loser|{A},{B}|{A},{B}|{B},{A}")
    for _ in range(2):
        assert api.send_file(f"{scale}/import", content)["unnamed_votes"] == 2
        assert votes(api, scale) == [
            ("", A, B),
            ("unnamed judge 2", A, B),
            ("unnamed judge 3", B, A),
        ]


def test_a_row_with_a_count_is_that_many_votes(api, digits):
    scale = api.attribute(1)
    api.send_file(f"{scale}/import", table("winner,loser,count|{A},{B},3|{B},{A},1|{A},{C},0"))
    assert [winner for _, winner, _ in votes(api, scale)] == [A, A, A, B]


def test_judges_keep_their_names_through_pandas_and_r(api, digits):
    text = "evaluator,winner,loser|1,{A},{B}|1.0,{A},{C}|NA,{B},{C}"
    api.send_file(f"{(scale := api.attribute(1))}/import", table(text))
    assert [judge for judge, *_ in votes(api, scale)] == ["1", "1", ""]


def test_a_column_for_a_class_may_have_any_name_but_mere_flags_are_no_classes(api, digits):
    route, _ = started(api, table("file,valid,worker,rater|{A},1,0,Bo|{B},0,1,Bo"))
    assert classes(api, route) == {A: "valid", B: "worker"}
    flags = table("file,animal,blurry,cropped|{A},cat,1,0|{B},dog,0,0|{C},cat,0,0")
    assert "needs the columns" in refusal(api, "/collections/1/classifiers", flags)


ROWS = st.tuples(
    st.sampled_from(["", "Ann", "Bo"]),
    st.permutations([A, B, C, "absent.png"]),
    st.sampled_from(["left", "right", "same", "skip", "", "NA"]),
)


@given(st.lists(ROWS, max_size=12), st.booleans())
def test_every_row_is_counted_once(api, digits, rows, has_judges):
    lines = [f"{judge or 'Cy'},{paths[0]},{paths[1]},{said}" for judge, paths, said in rows]
    header = ("judge" if has_judges else "note") + ",left,right,answer|Di,{A},{B},left"
    scale = api.attribute(1)
    outcome = api.send_file(
        f"{scale}/import", table("|".join([header, *lines])), skip_unmatched=True
    )
    counts = outcome["imported"], outcome["blank"], outcome["merged"], len(outcome["unmatched"])
    assert sum(counts) == len(rows) + 1
    assert api.download(f"{scale}/trials").count(b"\n") - 1 == outcome["imported"]


def test_an_import_names_the_answers_that_it_replaced(api, library, digits, tmp_path):
    scale, content = api.attribute(1), table("left,right,answer|{B},{A},left|{B},{C},same")
    api.send_file(f"{scale}/import", table("left,right,answer|{A},{B},left|{C},{B},same"))
    replaced = {"paths": [A, B], "annotator": None, "was": "left", "now": "right"}
    assert api.send_file(f"{scale}/import", content)["replaced"] == [replaced]
    sentence = f"{A} and {B}: “left” is now “right”"
    api.post(f"{scale}/undo")
    assert sentence in api.client.post(f"{scale}/import", files={"file": ("t", content)}).text
    api.post(f"{scale}/undo")
    file, data_dir = put(tmp_path, "t.csv", content), library.settings.data_dir
    assert sentence in run("answers", file, "--attribute", 1, data_dir=data_dir).stderr


def test_a_replaced_class_is_named_even_if_its_successor_is_new(api, digits):
    give(api, route := classifier(api, digits, ["cat"]), {1: "cat"})
    outcome = api.send_file(
        f"{route}/import", table("path,class|{A},dog|{A},dog"), add_classes=True
    )
    assert [(each["was"], each["now"]) for each in outcome["replaced"]] == [("cat", "dog")]
    assert (outcome["imported"], outcome["merged"]) == (1, 1)


@pytest.mark.parametrize("kind", ["session", "attribute", "classifier"])
def test_our_own_trials_come_back_whole(api, digits, kind):
    make = {
        "session": lambda: api.start(1, 1),
        "attribute": lambda: api.attribute(1),
        "classifier": lambda: classifier(api, digits),
    }[kind]
    first, second = make(), make()
    choices = {"session": ["yes", "no"], "attribute": ["left", "same"]}.get(kind, ["0", "1"])
    for name in ("Ann", "=Bo"):
        Visitor(api, link(api, first, name, questions=8, repeats=2, overlap=1)).answer(
            *choices * 5, seconds=1.5, stacked=name == "Ann"
        )
    api("PATCH", f"{first}/judges", {"name": "Ann", "set_aside": True}, status=204)
    trials = api.download(f"{first}/trials")
    assert api.send_file(f"{second}/import", trials)["repeats"] == 4
    assert api.download(f"{second}/trials") == trials


@pytest.mark.parametrize("scope", ["answers", "all"])
def test_our_own_json_comes_back(api, digits, scope):
    first, second = api.start(1, 1), api.start(1, 1)
    api.label(first, {2: True, 50: False})
    api.send_file(f"{second}/import", api.download(f"{first}/export", scope=scope, format="json"))
    assert labels_of(api, second) == labels_of(api, first)


def test_the_table_in_our_class_folders_serves_for_the_copies_too(api, library, folder, tmp_path):
    put(folder, "x/a.png", 1), put(folder, "y/a.png", 2), put(folder, "b.png", 3)
    index(library, folder)
    route, _ = started(api, table("path,class|x/a.png,cat|y/a.png,cat|b.png,dog"))
    zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="zip"))).extractall(
        tmp_path / "out"
    )
    content = (tmp_path / "out/morelike.csv").read_bytes()
    assert classes(api, started(api, content)[0]) == classes(api, route)
    copies, _ = started(api, content, index(library, tmp_path / "out").id)
    assert classes(api, copies) == {"cat/a.png": "cat", "cat/a (2).png": "cat", "dog/b.png": "dog"}


WANTED = {A: "red fox", B: "Dog", C: "red fox"}


@pytest.mark.parametrize(
    "text",
    [
        "id,label|0000,red fox|0001,Dog|2/0002,red fox",
        "filename, red fox, Dog|{A}, 1, 0|{B}, 0, 1|{C}, 1, 0",
        "id,image,width,class_Dog,class_red fox|0,{A},8,False,True"
        "|1,{B},8,True,False|2,{C},8,False,True",
        "Title|file;Dog;red fox;note|{A};;x;a|{B};X;;b|{C};-1;1.0;c",
        '{{"file_name": "{A}", "label": "red fox"}}|'
        '|{{"file_name": "{B}", "label": ["Dog"]}}'
        '|{{"file_name": "{C}", "label": "red fox"}}',
        '[|{{"image": "{A}", "choice": "red fox"}},|{{"image": "{B}", "choice": "Dog"}},'
        '|{{"image": "{C}", "choice": "red fox"}}|]',
        '{{"{A}": "red fox", "{B}": "Dog", "{C}": "red fox"}}',
        "{A} red fox|{B}  Dog||{C} red fox",
        "Labels|{A}\tred fox|{B}\tDog|{C}\tred fox",
        "file,species,blurry,cropped|{A},red fox,1,0|{B},Dog,0,1|{C},red fox,1,0",
        "file,is_train,Dog,red fox|{A},1,0,1|{B},0,1,0|{C},1,0,1",
        "path,class|{A},[red fox]|{B},Dog|{C},red fox",
        "red fox,{A}|Dog,{B}|red fox,{C}",
        "[Draft] labels|path,class|{A},red fox|{B},Dog|{C},red fox",
        "path,class|{A},red\xa0fox|{B},Dog|{C},red  fox\u200b",
        'path,class|{A},[\'red fox\']|{B},"{{""choices"": [""Dog""]}}"|{C},red fox|0003.png,[]',
        "path,class|{A},red fox|{B},Dog|{C},red fox"
        "|0003.png,NA|0004.png,nan|0005.png,#N/A|0006.png,None",
    ],
)
def test_classes_in_any_layout(api, digits, text):
    route, made = started(api, table(text))
    assert classes(api, route) == WANTED and made["added_classes"] == ["Dog", "red fox"]


def test_a_workbook_needs_no_header_and_a_class_may_be_called_like_one(api, digits):
    route, _ = started(api, workbook([A, "picture"], [B, 7]))
    assert classes(api, route) == {A: "picture", B: "7"}


def test_a_number_is_one_class_however_it_is_written(api, digits):
    route, _ = started(api, table("path;class|{A};1.0|{B};1|{C};1.000000e+00"))
    assert classes(api, route) == {A: "1", B: "1", C: "1"}


def test_na_is_a_class_only_if_the_classifier_has_it(api, digits):
    content, route = table("path,class|{A},NA|{B},EU"), classifier(api, digits, ["NA", "EU"])
    api.send_file(f"{route}/import", content)
    assert classes(api, route) == {A: "NA", B: "EU"}
    made = started(api, content)[1]
    assert (made["blank"], made["read_as_blank"]) == (1, ["NA"])


@pytest.mark.parametrize(
    "text",
    [
        'path,class|{A},cat|{B},dog|{C},"[""cat"", ""dog""]"',
        "path,class|{A},cat|{B},dog|{C},cat; dog",
        "path,class|{A},cat|{B},dog|{C},#REF!",
        "path,cat,dog|{A},1,0|{B},0,1|{C},1,1",
        "path,cat,dog|{A},1,0|{B},0,1|{C},0.4,0.6",
        '{{"path": "{A}", "class": "cat"}}|||{{"path": "{B}", "class": }}',
        "{A},cat|{B},dog||{C},cat,dog",
    ],
)
def test_a_cell_that_is_not_one_class_is_refused_by_its_line(api, digits, text):
    assert "Line 4" in refusal(api, "/collections/1/classifiers", table(text))


def test_a_name_without_its_extension_must_fit_one_picture(api, library, folder):
    put(folder, "a.png", 1), put(folder, "a.jpg", 2), put(folder, "b.1.png", 3)
    index(library, folder)
    route, made = started(api, table("image,label|a,cat|b.1,dog"), skip_unmatched=True)
    assert (
        classes(api, route) == {"b.1.png": "dog"} and "it fits a." in made["unmatched"][0]["reason"]
    )


def test_a_table_among_the_pictures_names_them_from_its_own_folder(api, library, folder):
    for seed, path in enumerate(
        ["train/a.png", "train/b.png", "test/a.png", "test/c.png", "a.png"]
    ):
        put(folder, path, seed)
    content = table("file_name,label|a.png,cat|./b.png,dog|c.png,dog")
    file = put(folder, "train/metadata.csv", content)
    index(library, folder)
    reply = api.client.post(
        "/api/v1/collections/1/classifiers?skip_unmatched=true",
        files={"file": (file.name, content)},
    )
    assert classes(api, "/classifiers/1") == {"train/a.png": "cat", "train/b.png": "dog"}
    assert [row["path"] for row in reply.json()["unmatched"]] == ["c.png"]
    # Of two tables with the same content, the command knows which one it was given.
    twin, options = put(folder, "test/metadata.csv", content), ["--skip-unmatched", "--create-in"]
    printed("answers", twin, *options, folder.name, data_dir=library.settings.data_dir)
    assert classes(api, "/classifiers/2") == {"test/a.png": "cat", "test/c.png": "dog"}


def test_a_class_may_be_called_like_its_part_and_lie_beside_the_split(api, library, folder):
    paths = ["train/car", "train/train", "val/car", "val/train", "extra/car", "notes/old"]
    for seed, path in enumerate(paths):
        put(folder, f"{path}/a.png", seed)
    body = {"collection_id": index(library, folder).id, "name": "vehicles", "from_folders": True}
    api.post("/classifiers", body)
    assert classes(api, "/classifiers/1") == {f"{p}/a.png": p.split("/")[1] for p in paths[:-1]}


def sides(api, route, **options):
    return {row["path"]: row["split"] for row in api.table(route, **options)}


@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("{part}/{name}", ["train", "val", "test"]),
        ("pets/{part}/{name}", ["Training Set", "valid", "Testing"]),
        ("{part}/{part}/{name}/2024", ["seg_train", "seg_dev", "seg_test"]),
        ("{name}/{part}", ["train2017", "validation", "test"]),
    ],
)
def test_split_folders_give_the_classes_and_keep_their_split(api, library, folder, layout, names):
    wanted, parts = {}, {}
    for part, written in zip(["train", "val", "test"], names, strict=True):
        for name in ("cat", "dog", "dog"):
            path = f"{layout.format(part=written, name=name)}/{len(wanted)}.png"
            put(folder, path, len(wanted))
            wanted[path], parts[path] = name, part
    body = {"collection_id": index(library, folder).id, "name": "pets", "from_folders": True}
    route = f"/classifiers/{api.post('/classifiers', body)['id']}"
    assert classes(api, route) == wanted
    assert sides(api, route) == sides(api, route, split="34,33,33") == parts
    held_out = {path: part.replace("val", "test") for path, part in parts.items()}
    assert sides(api, route, split="80,20") == held_out != sides(api, route, split="80,20", seed=5)
    archive = zipfile.ZipFile(io.BytesIO(api.download(f"{route}/export", format="zip")))
    assert {"val/cat/3.png", "test/dog/8.png"} < set(archive.namelist())
    assert sides(api, started(api, api.download(f"{route}/export"))[0]) == parts


@pytest.mark.parametrize(
    "folders", [["train", "car"], ["train/steam", "car/van"], ["old_train/1", "new_train/2"]]
)
def test_a_folder_of_trains_is_a_class(api, library, folder, folders):
    for seed, name in enumerate(folders):
        put(folder, f"{name}/a.png", seed)
    body = {"collection_id": index(library, folder).id, "name": "vehicles", "from_folders": True}
    api.post("/classifiers", body)
    assert classes(api, "/classifiers/1") == {f"{n}/a.png": n.partition("/")[0] for n in folders}
    assert not any(sides(api, "/classifiers/1").values())
