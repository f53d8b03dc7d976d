"""Finding wrong labels and stray pictures: the figures in docs/benchmarks.md."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from morelike.learning.classes.labels import Labels
from morelike.learning.classes.one_against_rest import learn
from morelike.learning.geometry.outliers import oddness
from morelike.library.library import Library
from morelike.settings import Settings
from tests.kinds.classifiers.support import classifier, give
from tests.slow.conftest import DATA_DIR
from tests.support import class_of, ids, images_of

pytestmark = pytest.mark.slow


def opened(collection_id):
    """A collection's space, and the row and the class of each of its images, in order of id."""
    library = Library(Settings(data_dir=DATA_DIR))
    collection = library.collection(collection_id)
    images = sorted(images_of(library, collection), key=lambda image: image.id)
    with library.database.read() as db:
        catalog = library.catalog(db, collection)
    _, classes = np.unique([class_of(vars(image)) for image in images], return_inverse=True)
    return catalog.space, catalog.rows_of([image.id for image in images]), classes


@pytest.mark.parametrize("name", ["osr", "corel5k"])
def test_changed_labels_lead_the_list_of_those_at_odds(server, collection, name):
    cleanlab = pytest.importorskip("cleanlab.rank")
    space, rows, truth = opened(id := collection(name))
    every, count, found = np.sort(ids(server.images(id))), truth.max() + 1, []
    for seed in range(2027, 2030):
        random, given = np.random.default_rng(seed), truth.copy()
        changed = random.choice(len(truth), round(0.05 * len(truth)), replace=False)
        given[changed] = (given[changed] + random.integers(1, count, len(changed))) % count
        route = classifier(server, id, map(str, range(count)), names_as_words=False)
        give(server, route, dict(zip(every.tolist(), map(str, given), strict=True)))
        ours = ids(server.items(f"{route}/at-odds"))
        server("DELETE", route)
        vectors = space.rows(rows).points.unit
        chances = cross_val_predict(
            LogisticRegression(C=10), vectors, given, method="predict_proba"
        )
        theirs = every[np.argsort(cleanlab.get_label_quality_scores(given, chances))]
        first = round(0.075 * len(truth))
        found.append([np.isin(every[changed], each[:first]).mean() for each in (ours, theirs)])
    ours, theirs = np.mean(found, axis=0)
    print(f"\n{name}: the first 7.5% hold {ours:.3f} of the changed labels; cleanlab {theirs:.3f}")
    assert ours >= 0.85


def test_thousands_of_answers_sort_nearly_as_well_as_logistic_regression(collection):
    """All but 1,000 of Corel's pictures are answered."""
    space, rows, truth = opened(collection("corel5k"))
    is_held = np.isin(rows, np.random.default_rng(2027).permutation(rows)[:1000])
    guesses = learn(space, Labels(50, None, rows[~is_held], truth[~is_held]))
    right = np.mean(guesses.best[rows[is_held]] == truth[is_held])
    vectors = space.rows(rows).points.unit
    baseline = LogisticRegression(C=10).fit(vectors[~is_held], truth[~is_held])
    theirs = baseline.score(vectors[is_held], truth[is_held])
    expected = guesses.confidence[rows[is_held]].mean()
    print(f"\n{right:.3f} are right, and {expected:.3f} were expected. The baseline: {theirs:.3f}")
    assert expected == pytest.approx(right, abs=0.05)
    assert right >= theirs - 0.04


@pytest.mark.parametrize("name", ["osr", "corel5k"])
def test_strays_in_a_class_are_among_its_oddest(collection, name):
    space, rows, truth = opened(collection(name))
    random, found = np.random.default_rng(2027), []
    for each in np.resize(np.unique(truth), 100):
        strays = random.choice(np.unique(rows[truth != each]), 5, replace=False)
        mixed = np.union1d(rows[truth == each], strays)
        found.append(np.isin(strays, mixed[np.argsort(-oddness(space, mixed))[:10]]).mean())
    print(f"\n{name}: {np.mean(found):.3f} of five strays are among the ten oddest")
    assert np.mean(found) >= 0.7


def test_speed_of_classes(bench):
    """Times are reported, and never tested."""
    found = bench("speed", "corel5k", "--only", "classes")
    assert found["comparisons"][0]["facts"]["peak MB"] < 1000
