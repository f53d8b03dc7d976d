import itertools

from tests.judges.support import trials
from tests.support import ROOT
from tests.test_docs import blocks


def test_a_line_has_the_sides_as_shown_and_the_winner(api, digits):
    given = [(2, 1, "left"), (1, 3, "right"), (2, 3, "same"), (3, 4, "skip")]
    api.compare(scale := api.attribute(1), *given, annotator="=ann")
    one, two, three, four = (image["path"] for image in api.images(1)[:4])
    assert [[*line.values()][:10] for line in trials(api, scale)] == [
        ["'=ann", two, one, "left", two, one, "1", "0", "1", "0"],
        ["'=ann", one, three, "right", three, one, "2", "0", "0", "1"],
        ["'=ann", two, three, "same", "", "", "", "", "0.5", "0.5"],
        ["'=ann", three, four, "skip", "", "", "", "", "", ""],
    ]


def test_the_recipe_in_the_docs_finds_the_order_with_choix(api, digits, tmp_path, monkeypatch):
    order, scale = [40, 7, 250, 120], api.attribute(1)
    pairs = [*itertools.combinations(order, 2)]
    api.compare(scale, *((low, high, "right") for high, low in pairs), (7, 9, "same"))
    for name in ("odd", "odder"):
        api.compare(scale, *((low, high, "left") for high, low in pairs), annotator=name)
        api("PATCH", f"{scale}/judges", {"name": name, "set_aside": True})
    (tmp_path / "trials.csv").write_bytes(api.download(f"{scale}/trials"))
    monkeypatch.chdir(tmp_path)
    exec(blocks((ROOT / "docs/guide.md").read_text(), "python")[0], found := {})
    paths = {image["id"]: image["path"] for image in api.images(1)}
    scores = found["scores"]
    assert sorted(scores, key=scores.get, reverse=True) == [paths[id] for id in order]
