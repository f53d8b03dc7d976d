import json

import pytest

from tests.promises.compatibility import SNAPSHOT, breaks


def snapshot():
    return json.loads(SNAPSHOT.read_text())


def test_the_api_is_its_snapshot(client):
    today = client.get("/openapi.json").json()
    assert list(breaks(snapshot(), today)) == []
    assert list(breaks(today, snapshot())) == [], "Run: python -m tests.promises.renew"


@pytest.mark.parametrize(
    ("schema", "change", "is_a_break"),
    [
        ("ImageReply", lambda s: s["properties"].pop("path"), True),
        ("ImageReply", lambda s: s["properties"]["id"].update(type="string"), True),
        ("ImageReply", lambda s: s["required"].remove("id"), True),
        ("ImageReply", lambda s: s["properties"].update(more={"type": "string"}), False),
        ("NewLabel", lambda s: s["required"].append("annotator"), True),
        ("NewLabel", lambda s: s["properties"]["image_id"].update(maximum=9), True),
        ("NewLabel", lambda s: s["properties"].update(more={"type": "string"}), False),
        ("NewLabel", lambda s: (s["properties"].update(x={}), s["required"].append("x")), True),
        ("NewConstraint", lambda s: s["properties"]["relation"]["enum"].pop(), True),
        ("NewConstraint", lambda s: s["properties"]["relation"]["enum"].append("more so"), False),
    ],
)
def test_the_snapshot_may_only_grow(schema, change, is_a_break):
    changed = snapshot()
    change(changed["components"]["schemas"][schema])
    assert any(breaks(snapshot(), changed)) == is_a_break


def test_a_route_may_not_go():
    changed = snapshot()
    del changed["paths"]["/api/v1/health"]
    assert "get /api/v1/health takes is gone" in breaks(snapshot(), changed)
