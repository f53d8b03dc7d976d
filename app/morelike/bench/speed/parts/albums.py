"""The speed of a large album: opening it, and a step of a search that is confined to it."""

import statistics
from functools import partial

import numpy as np

from morelike.bench.speed.parts.pages import fetch_page
from morelike.bench.speed.parts.steps import answer_steps
from morelike.bench.speed.synthetic import Synthetic, start_search, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client

_SEARCHES = 3
_ANSWERS = 20
_TIMED = 7  # The last steps of each search, and the openings of the album.


def albums(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("albums")
    data = synthetic(workspace, library, workspace.size(110_000))
    with workspace.serving(library) as (server, _):
        workspace.say("Timing an album")
        return time_album(server, data, min(workspace.size(100_000), len(data.classes)))


def time_album(server: Client, data: Synthetic, size: int) -> list[Comparison]:
    # The collection is the only one in its library, so its ids count from 1.
    ids = np.random.default_rng(0).permutation(len(data.classes))[:size] + 1
    body = {"collection_id": data.id, "name": "large", "image_ids": ids.tolist()}
    album_id = server.post("/albums", body)["id"]
    free, confined = list[float](), list[float]()
    # The two take turns, so that a busy moment slows both. Each has its own query, since a search
    # would find the other's kernel columns in the cache.
    for index in range(2 * _SEARCHES):
        taken, filters = (confined, {"album_id": album_id}) if index % 2 else (free, {})
        session, wanted = start_search(server, data, index, filters=filters)
        taken += answer_steps(server, data, session, wanted.__eq__, _ANSWERS)[-_TIMED:]
    route, album = f"/albums/{album_id}", f"an album of {size:,}"
    times = {
        f"A step within {album}": statistics.median(confined),
        f"Opening the page of {album}": seconds_of(
            partial(fetch_page, server.url + route, None), _TIMED
        ),
        f"Listing the start of {album}": seconds_of(partial(server.get, f"{route}/images"), _TIMED),
    }
    baseline = f"A step in all {len(data.classes):,}", statistics.median(free)
    return [Comparison(what, seconds, *baseline) for what, seconds in times.items()]
