from types import SimpleNamespace

import pytest

from morelike.indexing import progress
from morelike.indexing.background import Background
from morelike.indexing.manage import folders
from tests.support import put


def test_background_work_that_never_started_can_be_stopped(library, folder):
    put(folder, "a.png", 1)
    id, background = folders.add_folder(library, folder, encoder="pixels").id, Background(library)
    background.stop()
    background.index(id)
    assert library.collection(id).activity is None


@pytest.mark.parametrize(("total", "is_known"), [(0, False), (10, True)])
def test_no_time_is_estimated_while_the_total_is_unknown(
    library, folder, monkeypatch, total, is_known
):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_WRITES", 0)
    id = folders.add_folder(library, folder, encoder="pixels").id
    reporter = progress.Progress(library, id)
    for done in (0, 1, 5):
        reporter.report("Downloading", done, total)
    left = library.collection(id).seconds_left
    assert left > 0 if is_known else left is None


def test_the_time_left_ignores_a_slow_start(library, folder, monkeypatch):
    id = folders.add_folder(library, folder, encoder="pixels").id
    reporter, seconds = progress.Progress(library, id), iter([0, 30, 32])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    for done in (0, 1, 3):
        reporter.report("Reading pictures", done, 103)
    assert library.collection(id).seconds_left == 100
