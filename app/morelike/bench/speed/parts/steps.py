"""The speed of a step: one answer, then the next batch and the top 50, over HTTP."""

import csv
import io
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from morelike.bench.searches.user import average_precision
from morelike.bench.speed.synthetic import Synthetic, add_looks, start_search, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of, watching
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client
from morelike.errors import Conflict
from morelike.kinds.registry import opened
from morelike.kinds.sessions.session import Session
from morelike.library.library import Library
from morelike.library.vectors import working_set

_ANSWERS = 50
_TIMED = 7  # Steps of each session, around that many answers.
_SESSIONS = 8
_SHORT = 128


def steps(workspace: Workspace, *, million: bool) -> list[Comparison]:
    library = workspace.library("synthetic")
    small = synthetic(workspace, library, workspace.size(100_000))
    large = synthetic(workspace, library, workspace.size(1_000_000)) if million else None
    size = f"{len(small.classes):,}"
    with workspace.serving(library) as (server, process_id):
        workspace.say("Timing steps")
        with watching(process_id) as memory:
            idle, sessions = _search_steps(server, small)
            order = _order_steps(server, small)
        add_looks(library, small)
        with_looks = _order_steps(server, small)
        busy = _while_indexing(workspace, server, small)
        svc = statistics.median(_svc_step(library, small, session) for session in sessions[:3])
    found = [
        Comparison(f"A step at {size}", idle, "SVC on every row", svc, memory),
        Comparison("A step while indexing runs", busy, "The same, idle", idle),
        Comparison(f"An attribute's step at {size}, with looks", with_looks, "Without", order),
    ]
    if large is None:
        return found
    with workspace.serving(library) as (server, process_id), watching(process_id) as memory:
        workspace.say("Timing steps in the large collection")
        step, sessions = _search_steps(server, large)
        large_order, facts = _order_steps(server, large), _export_a_third(server, large)
    scores = np.mean([_precisions(library, large, session) for session in sessions], axis=0)
    names = ("average precision", "with exact scoring", "share of the exact top 1,000")
    accuracy = dict(zip(names, scores.tolist(), strict=True))
    at, ours = f"at {len(large.classes):,}", f"Ours at {size}"
    return [
        *found,
        Comparison(f"A step {at}", step, ours, idle, accuracy | memory),
        Comparison(f"An attribute's step {at}", large_order, ours, order),
        Comparison(
            f"Preparing {at}",
            large.seconds_to_prepare,
            ours,
            small.seconds_to_prepare,
            large.memory,
        ),
        Comparison(f"Exporting a third {at}", facts.pop("seconds"), "A step", step, facts),
    ]


def ten_million(workspace: Workspace) -> list[Comparison]:
    """The vectors are cut down to their first principal components, so that they fit on a disk."""
    centred = workspace.vectors() - workspace.vectors().mean(axis=0)
    short = centred @ np.linalg.svd(centred, full_matrices=False)[2][:_SHORT].T
    workspace, found = replace(workspace, vectors=lambda: short), []
    for size in map(workspace.size, (1_000_000, 10_000_000)):
        library = workspace.library(f"short {size}")
        data = synthetic(workspace, library, size)
        with workspace.serving(library) as (server, process_id), watching(process_id) as memory:
            found.append((f"{size:,}", data, _search_steps(server, data)[0], memory))
    (few, small, baseline, _), (many, large, step, memory) = found
    at, ours = f"{many} vectors of {short.shape[1]} numbers", f"Ours at {few}"
    times = large.seconds_to_prepare, ours, small.seconds_to_prepare
    return [
        Comparison(f"A step at {at}", step, ours, baseline, memory),
        Comparison(f"Preparing {at}", *times, large.memory),
    ]


def _search_steps(server: Client, data: Synthetic) -> tuple[float, list[int]]:
    taken, sessions = [], []
    for index in range(_SESSIONS):
        session, wanted = start_search(server, data, index)
        taken += answer_steps(server, data, session, wanted.__eq__, _ANSWERS + _TIMED // 2)[
            -_TIMED:
        ]
        sessions.append(session)
    return statistics.median(taken), sessions


def answer_steps(
    server: Client, data: Synthetic, session: int, is_wanted: Callable[[int], bool], count: int
) -> list[float]:
    route, taken = f"/sessions/{session}", list[float]()
    batch = server.get(f"{route}/batch")["items"]
    while batch and len(taken) < count:
        label = {"image_id": batch[0]["id"], "relevant": is_wanted(data.class_of(batch[0]))}
        began = time.perf_counter()
        server.post(f"{route}/labels", {"labels": [label]})
        batch = server.get(f"{route}/batch")["items"]
        server.get(f"{route}/results?limit=50")
        taken.append(time.perf_counter() - began)
    return taken


def _order_steps(server: Client, data: Synthetic) -> float:
    taken = []
    for seed in range(2):
        body = {"collection_id": data.id, "name": "test", "seed": seed}
        route = f"/attributes/{server.post('/attributes', body)['id']}"
        pair = server.get(f"{route}/pairs")["items"][0]
        for count in range(_ANSWERS + _TIMED // 2):
            gap = data.class_of(pair["left"]) - data.class_of(pair["right"])
            answer = {"left_id": pair["left"]["id"], "right_id": pair["right"]["id"]}
            answer["answer"] = "left" if gap > 0 else "right" if gap < 0 else "same"
            began = time.perf_counter()
            server.post(f"{route}/comparisons", {"comparisons": [answer]})
            pair = server.get(f"{route}/pairs")["items"][0]
            server.get(f"{route}/ranking?limit=50")
            if count >= _ANSWERS - _TIMED // 2 - 1:
                taken.append(time.perf_counter() - began)
    return statistics.median(taken)


def _while_indexing(workspace: Workspace, server: Client, data: Synthetic) -> float:
    """The server itself indexes, with the default encoder, on every core."""
    folder, _ = workspace.copy_of_sample("busy", 3000)
    route = f"/collections/{server.post('/collections', {'folder': str(folder)})['id']}"
    while (state := server.get(route))["state"] == "indexing" and not state["images"]:
        time.sleep(0.2)
    taken = []
    for index in range(_SESSIONS, _SESSIONS + 3):  # New queries, so that nothing is cached.
        session, wanted = start_search(server, data, index)
        timed = answer_steps(server, data, session, wanted.__eq__, _ANSWERS + _TIMED // 2)[-_TIMED:]
        if server.get(route)["state"] == "indexing":
            taken += timed
    server.request("DELETE", route)
    if not taken:
        raise Conflict(
            "Indexing ended before the steps were timed. Give a folder of more pictures."
        )
    return statistics.median(taken)


def _svc_step(library: Library, data: Synthetic, session: int) -> float:
    from sklearn.svm import SVC

    with opened(library, Session, session) as subject:
        search = subject.fit
        answered = search.images([*search.query_ids, *search.votes][: _ANSWERS + 1])
    examples = data.vectors[np.array([image.row for image in answered])]
    relevant = [search.label_of(image.id) == "relevant" for image in answered]
    return seconds_of(
        lambda: np.argsort(-SVC(C=100).fit(examples, relevant).decision_function(data.vectors))
    )


def _precisions(library: Library, data: Synthetic, session: int) -> list[float]:
    """Of the whole list as it is paged: the working set's head and the rest, and all exactly.

    Past its head the first list is exact too, so the third figure says how good that head is.
    """
    with opened(library, Session, session) as subject:
        search = subject.fit
    exact, first = search.exactly(), search.whole.ids[0] if search.whole else 0
    ranked = exact.ids_at(exact.ranking.first())
    head = search.ids_at(search.ranking.first(working_set.HEAD))
    wanted = data.classes[search.query_ids[0] - first]
    paged = ranked[working_set.after_head(head, ranked)]
    precisions = [average_precision(data.classes[ids - first] == wanted) for ids in (paged, ranked)]
    return [*precisions, float(np.isin(ranked[: len(head)], head).mean())]


def _export_a_third(server: Client, data: Synthetic) -> dict[str, float]:
    wanted = data.classes % 3 == 0
    session, _ = start_search(server, data, int(wanted.argmax()))
    some = server.get(f"/collections/{data.id}/images?limit=400")["items"]
    labels = [
        {"image_id": image["id"], "relevant": data.class_of(image) % 3 == 0} for image in some
    ]
    server.post(f"/sessions/{session}/labels", {"labels": labels})
    began = time.perf_counter()
    table = server.download(f"/sessions/{session}/export", format="csv")
    seconds = time.perf_counter() - began
    matches = server.get(f"/sessions/{session}/results?limit=0&exact=true")["matches"]
    rows = np.unique([int(row["path"]) for row in csv.DictReader(io.StringIO(table.decode()))])
    return {
        "seconds": seconds,
        "rows": len(rows),
        "exact matches": matches,
        "in the concept": int(wanted.sum()),
        "recall": float(wanted[rows].sum() / wanted.sum()),
    }
