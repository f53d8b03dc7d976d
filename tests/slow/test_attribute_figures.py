"""The figures of attributes in docs/benchmarks.md, over REST."""

import csv

import numpy as np
import pytest

from tests.support import class_of, ids

pytestmark = pytest.mark.slow


def rows_of(file):
    with file.open() as table:
        return list(csv.DictReader(table))


def scales_of(folder):
    """For each attribute, a function from an image to its level."""
    classes = {row["path"]: row["class"] for row in rows_of(folder / "table.csv")}
    levels = {row.pop("class"): row for row in rows_of(folder / "levels.csv")}
    return [
        lambda image, name=name: int(levels[classes[image["path"]]][name])
        for name in next(iter(levels.values()))
    ]


def taught(server, collection, level, seed):
    attribute = server.attribute(collection, seed=seed)
    for _ in range(30):
        server.answer_pairs(attribute, level, first=1)
    return attribute


def test_the_paper_learner_on_pubfigs_own_split(server, collection, data_sets):
    pubfig, accuracies = collection("pubfig"), []
    train = {r["path"] for r in rows_of(data_sets / "pubfig/table.csv") if r["train"] == "1"}
    for level in scales_of(data_sets / "pubfig"):
        attribute = server.attribute(pubfig, learner="paper")
        server.grade(
            attribute, {i["id"]: level(i) for i in server.images(pubfig) if i["path"] in train}
        )
        accuracies.append(server.accuracy(attribute, level, lambda i: i["path"] not in train))
    print(f"\nThe paper learner on PubFig's split: {np.mean(accuracies):.4f}")
    assert np.mean(accuracies) >= 0.805


@pytest.mark.parametrize(("name", "target"), [("osr", 0.95), ("pubfig", 0.70)])
def test_the_defaults_after_30_comparisons(server, collection, data_sets, name, target):
    id, accuracies = collection(name), []
    for level in scales_of(data_sets / name):
        for seed in range(2026, 2031):
            attribute = taught(server, id, level, seed)
            accuracies.append(server.accuracy(attribute, level))
            server("DELETE", attribute)
    print(f"\nDefaults on {name}, {len(accuracies)} runs: accuracy {np.mean(accuracies):.4f}")
    assert np.mean(accuracies) >= target


def test_constraints_find_one_picture_sooner_than_yes_and_no(server, collection, data_sets):
    """Both users start from a random picture of the wanted one's class, and give 10 answers.

    One says whether each picture asked about is of that class. The other looks at the best
    result not yet used, and says how the wanted picture differs on one attribute. OSR's levels are
    those of whole classes, so within a class that user needs a finer eye: rankers that 400 true
    grades have taught, with the `paper` learner. The session's own attributes have had only 30
    comparisons, so the two often disagree.
    """
    osr, random = collection("osr"), np.random.default_rng(2026)
    images, scales = server.images(osr), []
    for level in scales_of(data_sets / "osr"):
        eye = server.attribute(osr, learner="paper")
        server.grade(eye, {i["id"]: level(i) for i in random.choice(images, 400, replace=False)})
        seen = {image["id"]: image["score"] for image in server.items(f"{eye}/ranking")}
        scales.append((server.get(taught(server, osr, level, 2026))["id"], seen))
        server("DELETE", eye)

    def with_labels(session, wanted):
        for _ in range(10):
            server.answer_batch(session, lambda i: class_of(i) == class_of(wanted), first=1)

    def with_constraints(session, wanted):
        used = {wanted["id"]}
        for turn in range(10):
            shown = next(
                id
                for id in ids(server.get(f"{session}/results", limit=12)["items"])
                if id not in used
            )
            used.add(shown)
            attribute_id, seen = scales[turn % len(scales)]
            gap = (seen[wanted["id"]] - seen[shown]) / np.std(list(seen.values()))
            relation = "same" if abs(gap) < 0.1 else "more" if gap > 0 else "less"
            body = {"attribute_id": attribute_id, "image_id": shown, "relation": relation}
            server.post(f"{session}/constraints", body)

    ranks = {with_labels: [], with_constraints: []}
    for wanted in random.choice(images, 100, replace=False):
        start = random.choice(
            [i for i in images if class_of(i) == class_of(wanted) and i != wanted]
        )
        for user, found in ranks.items():
            session = server.start(osr, start["id"])
            user(session, wanted)
            found.append(1 + ids(server.items(f"{session}/results")).index(wanted["id"]))
            server("DELETE", session)
    for attribute_id, _ in scales:
        server("DELETE", f"/attributes/{attribute_id}")
    for user, found in ranks.items():
        print(f"\nRank {user.__name__}: median {np.median(found)}, mean {np.mean(found):.1f}")
    assert np.median(ranks[with_constraints]) < np.median(ranks[with_labels])
