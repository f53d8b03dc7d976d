import os
import sys

import pytest

from morelike.encoders.pixels import Pixels
from tests.support import put


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_the_servers_workers_lower_their_priority_once(api, folder, monkeypatch):
    nicenesses, encode = set(), Pixels.encode

    def encode_and_note(encoder, picture):
        nicenesses.add(os.nice(0))
        return encode(encoder, picture)

    monkeypatch.setattr(Pixels, "encode", encode_and_note)
    put(folder, "a.png", 1)
    api.settled(api.post("/collections", {"folder": str(folder), "encoder": "pixels"})["id"])
    assert nicenesses == {min(os.nice(0) + 10, 19)}
