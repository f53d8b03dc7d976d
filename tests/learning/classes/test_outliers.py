import numpy as np
import pytest

from morelike.learning.geometry import outliers
from tests.learning.classes.support import Clusters


@pytest.mark.parametrize("size", [150, 3000], ids=["all compared", "a sample compared"])
def test_strays_are_the_oddest_though_they_resemble_each_other(size):
    data = Clusters([size, size, 6], spread=0.5)
    rows = data.space.live[::-1]
    assert set(data.truth[rows[np.argsort(-outliers.oddness(data.space, rows))[:6]]]) == {2}


def test_one_or_two_pictures_are_equally_odd():
    space = Clusters([5]).space
    assert outliers.oddness(space, np.array([3])).tolist() == [0]
    one, other = outliers.oddness(space, np.array([3, 1]))
    assert 0 < one == pytest.approx(other)
