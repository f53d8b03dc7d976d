"""The figures of classes in docs/benchmarks.md."""

import numpy as np
import pytest
from PIL import Image

from tests.slow.conftest import DATA_DIR
from tests.support import encoded, methods, put

pytestmark = pytest.mark.slow

_GARMENTS = "t-shirt,trousers,pullover,dress,coat,sandal,shirt,sneaker,bag,ankle boot".split(",")  # noqa: SIM905
_NAMINGS = ("true", "shuffled", "numbered")
PHOTOGRAPHS = ("corel5k", "osr", "fashion2k")


@pytest.fixture(scope="session")
def garments(fashion):
    """Fashion-MNIST's first 2,000 test pictures, as files that an encoder can read."""
    if not (table := DATA_DIR / "fashion2k/table.csv").exists():
        pixels, lines = np.load(fashion / "vectors.npy")[:2000], ["path,class"]
        labels = np.loadtxt(fashion / "table.csv", int, delimiter=",", skiprows=1, usecols=1)
        for number, (picture, label) in enumerate(zip(pixels, labels, strict=False)):
            path, picture = (
                f"{_GARMENTS[label]}/{number}.png",
                Image.fromarray(picture.reshape(28, 28)),
            )
            put(table.parent / "images", path, encoded(picture))
            lines.append(f"{path},{_GARMENTS[label]}")
        table.write_text("\n".join(lines))
    return table.parent


@pytest.fixture
def sorting(request, bench):
    def measure(name):
        options = [*methods("auto", "logistic-regression", "scikit-activeml")]
        options += ["--seed", 2037 if name in PHOTOGRAPHS else 2027]
        if name in PHOTOGRAPHS:
            options += [part for each in ("none", *_NAMINGS) for part in ("--names", each)]
        options += ["--names-from", "keywords"] * (name == "corel5k")
        data = request.getfixturevalue("garments") if name == "fashion2k" else name
        return bench("classes", data, *options)

    return measure


def test_usps_is_sorted_better_than_by_the_peer(sorting):
    found = sorting("usps")
    for answers, target in ((50, 0.86), (100, 0.925)):
        peer = found("scikit-activeml", "accuracy", answers)
        assert found("auto", "accuracy", answers) >= max(target, peer)


def test_usps_is_sorted_as_well_one_answer_at_a_time(bench):
    found = bench("classes", "usps", *methods("auto"), "--at-once", 1, "--seed", 2027)
    assert found("auto", "accuracy", 50) >= 0.86 and found("auto", "accuracy", 100) >= 0.925


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_names_do_no_harm_after_50_answers(sorting, name):
    found = sorting(name)
    for naming in _NAMINGS:
        named, unnamed = (found(each, "accuracy", 50) for each in (f"auto, {naming} names", "auto"))
        allowed = 0.005 if (name, naming) == ("osr", "shuffled") else 0
        assert round(named, 3) >= round(unnamed, 3) - allowed, naming


@pytest.mark.parametrize("name", ["usps", "fashion", *PHOTOGRAPHS])
def test_sure_guesses_are_right(sorting, name):
    found = sorting(name)
    for method in (each["name"] for each in found["series"] if each["learner"] == "auto"):
        sure, right = (found(method, measure, 100) for measure in ("sure", "sure and right"))
        print(f"{method}: {sure:.3f} are sure, and {right / sure:.3f} of those are right")
        assert right >= 0.88 * sure, method
        assert abs(found(method, "overconfidence", 100)) < 0.1, method
