"""The speed of a step on a page: one answer, and the reply with the new questions and results."""

import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np

from morelike.bench.speed.synthetic import Synthetic, start_search, synthetic
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client

_STEPS = 15
_RELEVANT_SHARE = 0.25  # Of the answers that are given beforehand.
_FAR = 6000  # Results that have been scrolled past.
_WORDS = ("dog", "beach", "tower", "bridge", "snow", "boat", "forest", "street", "sunset")
Form = dict[str, Any]


@dataclass
class _Page:
    """A subject's page, and someone who answers the question that it shows first."""

    route: str
    form_for: Callable[[str], Form]
    view: str = ""  # The end of its address.
    html: str = ""

    def open(self, server: Client) -> "_Page":
        self.html = fetch_page(server.url + self.route + self.view, None)
        return self

    def step(self, server: Client, **screen: int) -> float:
        question = re.findall(r'data-question="(.+?)"', self.html)[0]
        began = time.perf_counter()
        self.html = fetch_page(
            f"{server.url}{self.route}/answer{self.view}", self.form_for(question) | screen
        )
        return time.perf_counter() - began

    def steps(self, server: Client) -> list[float]:
        return [self.step(server) for _ in range(_STEPS)]


def pages(workspace: Workspace) -> list[Comparison]:
    library = workspace.library("pages")
    data, found = synthetic(workspace, library, workspace.size(100_000)), []
    with workspace.serving(library) as (server, _):
        workspace.say("Timing steps on pages")
        for what, taught, fewest in (("answers", _search, 50), ("comparisons", _scale, 30)):
            counts = [min(times * fewest, len(data.classes) // 2) for times in (1, 10, 100)]
            # Timing begins a little earlier, so that it takes in the step at the round number.
            few, *more = (
                taught(server, data, count - _STEPS // 2).steps(server) for count in counts
            )
            for count, taken in zip(counts[1:], more, strict=True):
                medians = statistics.median(taken), statistics.median(few)
                name, facts = (
                    f"A page's step at {count:,} {what}",
                    {"slowest s": round(max(taken), 2)},
                )
                found.append(Comparison(name, medians[0], f"At {counts[0]}", medians[1], facts))
        page = _search(server, data, 50)
        if server.get(f"/collections/{data.id}")["reads_words"]:
            found.append(_looking_up(server, data, _search(server, data, 49)))
        at_top, top_bytes = page.step(server), len(page.html)
        far = page.step(server, skipped=min(_FAR, len(data.classes) // 2), shown=60)
        sizes = {"kB": len(page.html) // 1000, "kB at the top": top_bytes // 1000}
        found.append(Comparison("A step after scrolling far", far, "At the top", at_top, {**sizes}))
        page = _search(server, data, answers := min(400, len(data.classes) // 2))
    began = time.perf_counter()
    with workspace.serving(library) as (server, _):
        server.get("/health")
        start = {"seconds to start": round(time.perf_counter() - began, 2)}
        first, warm = page.step(server), statistics.median(page.steps(server))
    what = f"The first step after a restart, with {answers} answers"
    return [*found, Comparison(what, first, "A warm one", warm, start)]


def _looking_up(server: Client, data: Synthetic, page: _Page) -> Comparison:
    """The page sends the words ahead at any pause in the typing, so Enter is timed both ways."""

    def type_in(text: str) -> None:
        fetch_page(f"{server.url}/typing", {"collection_id": data.id, "text": text})

    def enter(text: str) -> float:
        url = f"{server.url}/collections/{data.id}/search"
        return seconds_of(lambda: fetch_page(url, {"text": text}))

    loading = seconds_of(lambda: type_in(""))
    paused, hasty, steps = [], [], []
    for word in _WORDS:
        type_in(word)
        paused.append(enter(word))
        hasty.append(enter(f"a small {word}"))
        steps.append(page.step(server))
    step = statistics.median(steps)
    facts = {
        "ratio with no pause before Enter": round(statistics.median(hasty) / step, 2),
        "seconds to load the text model": round(loading, 2),
    }
    return Comparison("From Enter to results", statistics.median(paused), "A step", step, facts)


def _search(server: Client, data: Synthetic, answers: int) -> _Page:
    id, wanted = start_search(server, data, 0)
    is_wanted, random = data.classes[1:] == wanted, np.random.default_rng(answers)
    chances = np.where(is_wanted, _RELEVANT_SHARE / is_wanted.mean(), 1 - _RELEVANT_SHARE)
    chosen = random.choice(len(chances), answers, replace=False, p=chances / chances.sum())
    # The collection is the only one in its library, so its ids count from 1, and 1 is the query.
    labels = [{"image_id": int(at) + 2, "relevant": bool(is_wanted[at])} for at in chosen]
    server.post(f"/sessions/{id}/labels", {"labels": labels})

    def form_for(question: str) -> Form:
        return {"yes" if data.classes[int(question) - 1] == wanted else "no": question}

    return _Page(f"/sessions/{id}", form_for, "?mode=grid").open(server)


def _scale(server: Client, data: Synthetic, comparisons: int) -> _Page:
    def side(left: int, right: int) -> str:
        return ("same", "left", "right")[np.sign(data.classes[left - 1] - data.classes[right - 1])]

    id = server.post("/attributes", {"collection_id": data.id, "name": "test"})["id"]
    random = np.random.default_rng(comparisons)
    pairs = (random.choice(len(data.classes), (comparisons, 2), replace=False) + 1).tolist()
    given = [{"left_id": a, "right_id": b, "answer": side(a, b)} for a, b in pairs]
    server.post(f"/attributes/{id}/comparisons", {"comparisons": given})

    def form_for(question: str) -> Form:
        return {"question": question, "choice": side(*map(int, question.split("-")[1:]))}

    return _Page(f"/attributes/{id}", form_for).open(server)


def fetch_page(url: str, form: Form | None) -> str:
    """The client speaks only REST, and pages take forms."""
    body = None if form is None else urlencode(form).encode()
    with build_opener(ProxyHandler({})).open(url, body) as reply:
        return reply.read().decode()
