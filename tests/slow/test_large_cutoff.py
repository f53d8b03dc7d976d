"""A placed cut-off and its export, in a collection so large that steps use a working set."""

import numpy as np
import pytest

from morelike.library.vectors.working_set import EXACT_UP_TO
from tests.support import ids, printed, serving

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("cutoff", [300, 7000])  # Within the working set's head, and far past it.
def test_the_export_holds_what_the_page_showed_above_the_line(large, cutoff):
    api, classes = large
    session = api.start(1, 1)
    for _ in range(2):
        api.answer_batch(session, lambda image: classes[int(image["path"])] == classes[0])
    assert not api.get(f"{session}/results", limit=1)["matches_exact"]
    shown = api.get(f"{session}/results", limit=cutoff)["items"]
    api.client.post(
        f"{session}/line_after", data={"line_after": shown[-1]["id"]}
    ).raise_for_status()

    paths = [line["path"] for line in api.table(session)]
    assert api.get(f"{session}/results", limit=0)["matches"] == cutoff == len(paths)
    assert api.get(f"{session}/export/count")["total"] == cutoff
    assert {*paths} == {image["path"] for image in shown}
    source = {"collection_id": 1, "name": "kept", "session_id": int(session.rpartition("/")[2])}
    album = api.post("/albums", source)["id"]
    assert {*ids(api.items(f"/albums/{album}/images"))} == {*ids(shown)}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("large"), np.random.default_rng(0)
    classes = random.integers(20, size=EXACT_UP_TO + 30_000)
    vectors = random.normal(size=(20, 32))[classes] + 1.5 * random.normal(size=(len(classes), 32))
    np.save(folder / "large.npy", vectors.astype(np.float32))
    printed("import", folder / "large.npy", "--name", "large", data_dir=folder / "data")
    with serving(folder / "data") as api:
        api.settled(1)
        yield api, classes
