"""The speed of a large study: its scores and its next pair, against an ordinary scale's step."""

import re
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np

from morelike.bench.speed.synthetic import Synthetic, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client
from morelike.judges import links
from morelike.judges.tables import Asked
from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.attributes.study import USUAL_PRECISION
from morelike.kinds.registry import reading
from morelike.library import albums
from morelike.library.folder import Folder
from morelike.library.library import Library
from morelike.names import escape
from morelike.teaching import editing
from morelike.teaching.answers import Answer
from morelike.teaching.history import Step

_TIMED = 9
_FEW = 50  # The comparisons of a scale in ordinary use.
_JUDGES = 20
_AT_ONCE = 8
_NOISE = 0.5


@dataclass(frozen=True)
class Scales:
    """The routes of three scales on the same pictures. The last two have the same comparisons."""

    small: str
    ordinary: str
    study: str
    links: list[str]  # The paths of new judges' links to the study.


def studies(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("studies")
    size, count = workspace.size(5000), workspace.size(20_000)
    scales = make_scales(library, synthetic(workspace, library, size), count)
    with workspace.serving(library) as (server, _):
        workspace.say("Timing a study")
        times = time_scales(server, scales)
    baselines = {
        f"An ordinary scale's step at {_FEW} comparisons": times.pop("small step"),
        f"An ordinary scale's step at {count:,} comparisons": times.pop("large step"),
    }
    return [
        Comparison(f"{what} at {size:,} pictures and {count:,} comparisons", seconds, *baseline)
        for baseline in baselines.items()
        for what, seconds in times.items()
    ]


def make_scales(library: Library, data: Synthetic, count: int) -> Scales:
    """As judges leave them: each answer is a step, and the study's were dealt through links."""
    answers, design = _answers(data, count), {"precision": USUAL_PRECISION, "all_pairs": False}
    (folder := library.settings.data_dir / "no pictures").mkdir()
    with reading(library) as snapshot, snapshot.writing() as current:
        current.collection(data.id).folders = [Folder(escape(folder))]  # For its links.
        # The collection is the only one in its library, so its ids count from 1.
        album = albums.create(current.db, data.id, "all", [*range(1, len(data.classes) + 1)])
        made = []
        for given, kind in ((answers[:_FEW], None), (answers, None), (answers, design)):
            settings = {"name": "timed", "filters": {"album_id": album.id}, "study": kind}
            made.append(editing.store_subject(current, Attribute, data.id, settings))
            made[-1].history.add([Step("answer", a.annotator, answers=[a]) for a in given])
    with made[-1].afresh() as study:
        names = sorted({answer.annotator or "" for answer in answers})
        ids = {name: links.make(study, links.Terms(name)).id for name in names}
        new = [links.make(study, links.Terms(f"timed {n}")) for n in range(_AT_ONCE)]
        paths = [f"/answer/{links.secret_of(study, link)}" for link in new]
    with library.database.write() as db:
        db.add_all(
            Asked(link_id=ids[a.annotator or ""], number=n, left_id=a.left_id, right_id=a.right_id)
            for n, a in enumerate(answers, 1)
        )
    small, ordinary, large = (each.path for each in made)
    return Scales(small, ordinary, large, paths)


def time_scales(server: Client, scales: Scales) -> dict[str, float]:
    """Every timed request follows a new answer. They take turns, so a busy moment slows all."""
    routes = (scales.small, scales.ordinary, scales.study)
    next_pairs = {route: server.get(f"{route}/pairs")["items"][0] for route in routes}
    browser = build_opener(ProxyHandler({}))

    def answer(route: str) -> None:
        left, right = (next_pairs[route][side]["id"] for side in ("left", "right"))
        given = {"left_id": left, "right_id": right, "answer": "left"}
        server.post(f"{route}/comparisons", {"comparisons": [given]})
        next_pairs[route] = server.get(f"{route}/pairs")["items"][0]

    def step(route: str) -> None:
        answer(route)
        server.get(f"{route}/ranking?limit=50")

    def question_after(link: str, verb: str, **form: str) -> str:
        with browser.open(f"{server.url}{link}/{verb}", urlencode(form).encode()) as reply:
            return str(re.findall(r'data-question="(\d+)"', reply.read().decode())[0])

    def answer_by(link: str) -> None:
        shown[link] = question_after(link, "answer", question=shown[link], choice="left")

    def answer_at_once() -> None:
        with ThreadPoolExecutor(_AT_ONCE) as judges:
            list(judges.map(answer_by, scales.links))

    shown = {link: question_after(link, "refresh") for link in scales.links}
    work: dict[str, Callable[[], object]] = {
        "small step": partial(step, scales.small),
        "large step": partial(step, scales.ordinary),
        "An ordinary scale's scores": partial(server.get, f"{scales.ordinary}/scores"),
        "A study's answer and next pair over REST": partial(answer, scales.study),
        "A judge's answer and next pair through a link": partial(answer_by, scales.links[0]),
        f"The same for {_AT_ONCE} judges at once, all told,": answer_at_once,
        "A study's scores": partial(server.get, f"{scales.study}/scores"),
    }
    rounds = [{what: seconds_of(each) for what, each in work.items()} for _ in range(_TIMED)]
    return {what: statistics.median(each[what] for each in rounds) for what in work}


def _answers(data: Synthetic, count: int) -> list[Answer]:
    """On random pairs. A picture's level is its class's, plus a part of its own."""
    random, size = np.random.default_rng(0), len(data.classes)
    levels = random.normal(size=data.classes.max() + 1)[data.classes] + random.normal(size=size)
    left = random.integers(size, size=count)
    right = (left + random.integers(1, size, count)) % size
    seen = levels[left] - levels[right] + random.normal(0, _NOISE * levels.std(), count)
    return [
        Answer(a + 1, b + 1, 1 if gap > 0 else -1, f"judge {at % _JUDGES}")
        for at, (a, b, gap) in enumerate(zip(left.tolist(), right.tolist(), seen, strict=True))
    ]
