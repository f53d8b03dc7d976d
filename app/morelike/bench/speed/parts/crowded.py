"""A collection that has been used for long: many answers, and many scales."""

import statistics
from functools import partial

import numpy as np

from morelike.bench.speed.parts.classes import CLASSES, class_steps, start_classes
from morelike.bench.speed.parts.pages import fetch_page
from morelike.bench.speed.synthetic import Synthetic, start_search, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of, watching
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client

_TIMES = 7
_WRONG = 0.05
_A_REQUEST = 5000


def crowded(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("crowded")
    data = synthetic(workspace, library, workspace.size(100_000))
    with workspace.serving(library) as (server, process_id):
        workspace.say("Timing many scales and many answers")
        return [
            _many_scales(server, data, workspace.size(200)),
            *_exports(server, data),
            *_correcting(server, data, workspace.size(13_000), process_id),
        ]


def _compared(server: Client, data: Synthetic, name: str, count: int) -> str:
    """The route of a new scale. The collection is alone in its library, so ids count from 1."""
    id = server.post("/attributes", {"collection_id": data.id, "name": name})["id"]
    rows = np.random.default_rng(id).choice(len(data.classes), (count, 2), replace=False)
    given = [
        {"left_id": a + 1, "right_id": b + 1, "answer": "left" if more else "right"}
        for a, b in rows.tolist()
        for more in [data.classes[a] > data.classes[b]]
    ]
    server.post(f"/attributes/{id}/comparisons", {"comparisons": given})
    return f"/attributes/{id}"


def _many_scales(server: Client, data: Synthetic, count: int) -> Comparison:
    page = partial(fetch_page, f"{server.url}/sessions/{start_search(server, data, 0)[0]}", None)
    alone = seconds_of(page, _TIMES)
    for number in range(count):
        _compared(server, data, f"scale {number}", 10)
    what = f"A search's page, with {count} scales"
    return Comparison(what, seconds_of(page, _TIMES), "With none", alone)


def _exports(server: Client, data: Synthetic) -> list[Comparison]:
    route = _compared(server, data, "exported", 50)
    count, export, scores = (
        seconds_of(partial(server.download, f"{route}/{part}"), 3)
        for part in ("export/count", "export", "scores.csv")
    )
    return [
        Comparison(f"Counting an export of {len(data.classes):,}", count, "Making it", export),
        Comparison("Its scores.csv", scores, "The ranking's CSV", export),
    ]


def _correcting(server: Client, data: Synthetic, count: int, process_id: int) -> list[Comparison]:
    ordinary = statistics.median(class_steps(server, data)[-_TIMES:])
    random, route = np.random.default_rng(0), start_classes(server, data, name="labelled")
    rows = random.permutation(len(data.classes))[:count]
    given = (data.classes[rows] + (random.random(count) < _WRONG)) % CLASSES
    labels = [{"image_id": int(r) + 1, "class": str(c)} for r, c in zip(rows, given, strict=True)]
    for start in range(0, count, _A_REQUEST):
        server.post(f"{route}/labels", {"labels": labels[start : start + _A_REQUEST]})
    odd = server.get(f"{route}/at-odds")["items"]

    def correct(*, on_the_page: bool) -> None:
        worst = odd.pop(0)
        label = {"image_id": worst["id"], "class": worst["likeliest"]}
        server.post(f"{route}/labels", {"labels": [label]})
        if on_the_page:
            fetch_page(f"{server.url}{route}?show=odds", None)
        else:
            server.get(f"{route}/at-odds")

    found, times = [], min(_TIMES, len(odd) // 2)
    for interface in ("REST", "page"):
        with watching(process_id) as memory:
            taken = seconds_of(partial(correct, on_the_page=interface == "page"), times)
        what = f"A correction in “At odds”, with {count:,} answers: {interface}"
        found.append(Comparison(what, taken, f"A step with {CLASSES} classes", ordinary, memory))
    return found
