"""The speed of a classifier's step: one answer, then the next batch, the top 50 and the counts."""

import statistics
import time

import numpy as np

from morelike.bench.speed.parts.steps import answer_steps
from morelike.bench.speed.synthetic import Synthetic, start_search, synthetic
from morelike.bench.speed.timing import Comparison, watching
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client

CLASSES = 50
_TURNS = 2
_ANSWERS = 53
_TIMED = 7  # The last steps, which lie around 50 answers.
_ALBUM = 2000


def classifiers(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("classifiers")
    data = synthetic(workspace, library, workspace.size(100_000))
    with workspace.serving(library) as (server, process_id):
        workspace.say("Timing classes")
        # The collection is the only one in its library, so its ids count from 1.
        ids = np.random.default_rng(0).permutation(len(data.classes))[: workspace.size(_ALBUM)] + 1
        body = {"collection_id": data.id, "name": "small", "image_ids": ids.tolist()}
        album_id = server.post("/albums", body)["id"]
        searching, sorting, confined = list[float](), list[float](), list[float]()
        with watching(process_id) as memory:
            for turn in range(_TURNS):  # They take turns, so that a busy moment slows them all.
                session, wanted = start_search(server, data, turn)
                searching += answer_steps(server, data, session, wanted.__eq__, _ANSWERS)[-_TIMED:]
                sorting += class_steps(server, data, seed=turn)[-_TIMED:]
                confined += class_steps(server, data, seed=turn, album_id=album_id)[-_TIMED:]
    what = f"A step with {CLASSES} classes at {len(data.classes):,}"
    within = f"The same within an album of {len(ids):,}"
    baseline = "A search's step", statistics.median(searching)
    return [
        Comparison(what, statistics.median(sorting), *baseline, memory),
        Comparison(within, statistics.median(confined), *baseline),
    ]


def start_classes(server: Client, data: Synthetic, **settings: object) -> str:
    """The route of new classes, which are named by their numbers."""
    classes = [{"name": str(number)} for number in range(CLASSES)]
    body = {"collection_id": data.id, "name": "classes", "classes": classes, **settings}
    return f"/classifiers/{server.post('/classifiers', body)['id']}"


def class_steps(server: Client, data: Synthetic, **settings: object) -> list[float]:
    route, taken = start_classes(server, data, **settings), list[float]()
    batch = server.get(f"{route}/batch")["items"]
    while batch and len(taken) < _ANSWERS:
        label = {"image_id": batch[0]["id"], "class": str(data.class_of(batch[0]) % CLASSES)}
        began = time.perf_counter()
        server.post(f"{route}/labels", {"labels": [label]})
        batch = server.get(f"{route}/batch")["items"]
        server.get(f"{route}/results?limit=50")
        server.get(f"{route}/classes?limit={CLASSES + 1}")
        taken.append(time.perf_counter() - began)
    return taken
