"""Each format-N folder holds what that format stored, and what the API then said of it."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import printed, serving

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def holds(value, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        return all(key in value and holds(value[key], part) for key, part in stored.items())
    if isinstance(stored, list):
        return len(value) == len(stored) and all(map(holds, value, stored))
    return value == stored


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_the_data_folder_opens_whole(stored):
    data_dir = stored / "data"
    moved = printed("collections", "move", "pictures", stored / "pictures", data_dir=data_dir)
    assert moved["images"] == 12
    with serving(data_dir) as server:
        for route, said in json.loads((stored / "replies.json").read_text()).items():
            assert holds(server.get(route), said), route
        for route in ("/sessions/1/results", "/sessions/2/results", "/attributes/1/ranking"):
            assert server.get(route)["items"]
        # Imported vectors cannot be rebuilt. Those of one letter lie together.
        assert [i["path"][0] for i in server.items("/sessions/2/results")] == [*"aaaaaabbbbbb"]
        assert server.download("/uploads/1/preview")
        assert server.client.get(server.items("/sessions/1/links")[0]["url"]).status_code == 200


def test_the_saved_models_open_whole(stored, api):
    api.post("/collections", {"folder": str(stored / "pictures"), "encoder": "pixels"})
    api.settled(1)
    said = json.loads((stored / "replies.json").read_text())
    for file in sorted(stored.glob("*.morelike.json"), reverse=True):
        kind = file.name.partition(".")[0]
        loaded = api.send_file("/collections/1/models", file.read_bytes(), 201)
        made = loaded["attributes"][0] if kind == "attribute" else loaded[kind]
        first = next(reply for route, reply in said.items() if route.startswith(f"/{kind}s/"))
        answers = "comparisons" if kind == "attribute" else "labels"
        assert made[answers] == first[answers]
    assert len(api.items("/sessions/1/constraints")) == 1
    assert api.get("/sessions/1/results")["total"] == 12
