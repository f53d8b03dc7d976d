import pytest

from morelike.ingest import folders, progress
from morelike.ingest.background import Background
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
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_WRITES", 0)
    id = folders.add_folder(library, folder, encoder="pixels").id
    reporter = progress.Progress(library, id)
    for done in (0, 5):
        reporter.report("Downloading", done, total)
    left = library.collection(id).seconds_left
    assert left > 0 if is_known else left is None
