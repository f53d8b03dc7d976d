"""The speed of a tagger's step: one answer, then the next batch, a tag's top 50 and the counts."""

import statistics
import time

from morelike.bench.speed.parts.steps import answer_steps
from morelike.bench.speed.synthetic import Synthetic, start_search, synthetic
from morelike.bench.speed.timing import Comparison, watching
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client

_TAGS = 50
_TURNS = 2
_ANSWERS = 53
_TIMED = 7  # The last steps, which lie around 50 answers.


def tags(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("taggers")
    data = synthetic(workspace, library, workspace.size(100_000))
    with workspace.serving(library) as (server, process_id):
        workspace.say("Timing tags")
        searching, tagging = list[float](), list[float]()
        with watching(process_id) as memory:
            for turn in range(_TURNS):  # They take turns, so that a busy moment slows both.
                session, wanted = start_search(server, data, turn)
                searching += answer_steps(server, data, session, wanted.__eq__, _ANSWERS)[-_TIMED:]
                tagging += _steps(server, data, turn)[-_TIMED:]
    what, baseline = f"A step with {_TAGS} tags at {len(data.classes):,}", "A search's step"
    return [
        Comparison(what, statistics.median(tagging), baseline, statistics.median(searching), memory)
    ]


def _steps(server: Client, data: Synthetic, turn: int) -> list[float]:
    """Each turn has other names, so that it asks about pictures whose columns are not cached."""
    names = [f"{turn} {number}" for number in range(_TAGS)]
    body = {"collection_id": data.id, "name": "tags", "seed": turn}
    made = server.post("/taggers", body | {"tags": [{"name": name} for name in names]})
    route, taken = f"/taggers/{made['id']}", list[float]()
    batch = server.get(f"{route}/batch")["items"]
    while batch and len(taken) < _ANSWERS:
        number = data.class_of(batch[0])
        own = [names[(number + step) % _TAGS] for step in (0, 17, 31)]
        began = time.perf_counter()
        server.post(f"{route}/labels", {"labels": [{"image_id": batch[0]["id"], "tags": own}]})
        batch = server.get(f"{route}/batch")["items"]
        server.request("GET", f"{route}/results", limit=50, tag=own[0])
        server.get(f"{route}/tags?limit={_TAGS}")
        taken.append(time.perf_counter() - began)
    return taken
