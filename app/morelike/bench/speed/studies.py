"""The speed of a large study: its scores and its next pair, against an ordinary scale's step."""

import statistics
from collections.abc import Callable
from functools import partial

import numpy as np

from morelike.bench.speed.bench import Bench
from morelike.bench.speed.server import serving
from morelike.bench.speed.synthetic import Synthetic, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.client import Client
from morelike.index.library import Library

_TIMED = 5
_ANSWERS_A_REQUEST = 1000
_NOISE = 0.5


def studies(bench: Bench) -> list[Comparison]:
    library = Library(bench.settings.apart(bench.settings.data_dir / "studies"))
    data = synthetic(bench, library, bench.size(5000))
    with serving(bench.env(library.settings.data_dir)) as (server, _):
        bench.say("Timing a study")
        return time_study(server, data, bench.size(20_000))


def time_study(server: Client, data: Synthetic, count: int) -> list[Comparison]:
    """Both scales have the same comparisons, and every timed request follows a new answer."""
    # The collection is the only one in its library, so its ids count from 1.
    size, body = len(data.classes), {"collection_id": data.id, "name": "large"}
    album = server.post("/albums", body | {"image_ids": [*range(1, size + 1)]})
    body["album_id"] = album["id"]
    ordinary = f"/attributes/{server.post('/attributes', body)['id']}"
    study = f"/attributes/{server.post('/attributes', body | {'study': {}})['id']}"
    answers = _answers(data, count)
    for route in (ordinary, study):
        for start in range(0, count, _ANSWERS_A_REQUEST):
            some = answers[start : start + _ANSWERS_A_REQUEST]
            server.post(f"{route}/comparisons", {"comparisons": some})
    # The scales take turns, so that a busy moment slows both.
    next_pairs = {route: server.get(f"{route}/pairs")["items"][0] for route in (ordinary, study)}

    def answer(route: str) -> None:
        left, right = (next_pairs[route][side]["id"] for side in ("left", "right"))
        given = {"left_id": left, "right_id": right, "answer": "left"}
        server.post(f"{route}/comparisons", {"comparisons": [given]})
        next_pairs[route] = server.get(f"{route}/pairs")["items"][0]

    def step() -> None:
        answer(ordinary)
        server.get(f"{ordinary}/ranking?limit=50")

    work: dict[str, Callable[[], object]] = {
        "step": step,
        "An ordinary scale's scores": partial(server.get, f"{ordinary}/scores"),
        "A study's answer and next pair": partial(answer, study),
        "A study's scores": partial(server.get, f"{study}/scores"),
    }
    rounds = [{what: seconds_of(each) for what, each in work.items()} for _ in range(_TIMED)]
    times = {what: statistics.median(each[what] for each in rounds) for what in work}
    baseline = "An ordinary scale's step", times.pop("step")
    at = f"at {size:,} pictures and {count:,} comparisons"
    return [Comparison(f"{what} {at}", seconds, *baseline) for what, seconds in times.items()]


def _answers(data: Synthetic, count: int) -> list[dict[str, object]]:
    """On random pairs. A picture's level is its class's, plus a part of its own."""
    random, size = np.random.default_rng(0), len(data.classes)
    levels = random.normal(size=data.classes.max() + 1)[data.classes] + random.normal(size=size)
    left = random.integers(size, size=count)
    right = (left + random.integers(1, size, count)) % size
    seen = levels[left] - levels[right] + random.normal(0, _NOISE * levels.std(), count)
    sides = np.where(seen > 0, "left", "right")
    return [
        {"left_id": a + 1, "right_id": b + 1, "answer": side, "annotator": f"judge {at % 20}"}
        for at, (a, b, side) in enumerate(zip(left.tolist(), right.tolist(), sides, strict=True))
    ]
