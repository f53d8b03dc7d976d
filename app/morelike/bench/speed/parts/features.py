"""Every feature through each interface that has it, at a usual size and at ten times that."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from morelike.bench.speed.parts.pages import fetch_page
from morelike.bench.speed.synthetic import Synthetic, synthetic
from morelike.bench.speed.timing import COMMAND, Comparison, run, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client, Collection
from morelike.kinds.registry import KINDS

_USUAL = 10_000  # Pictures.
_PICTURES_AN_ANSWER = 200
_NAMES = [str(number) for number in range(10)]
_TIMES = 3
Calls = dict[str, Callable[[], object]]  # By interface.


def features(workspace: Workspace) -> list[Comparison]:
    sizes = workspace.size(_USUAL), 10 * workspace.size(_USUAL)
    usual, large = (dict(_times(workspace, size)) for size in sizes)
    return [
        Comparison(f"{what}, at {sizes[1]:,}", seconds, f"At {sizes[0]:,}", usual[what])
        for what, seconds in large.items()
    ]


def _times(workspace: Workspace, size: int) -> Iterator[tuple[str, float]]:
    library = workspace.library(f"features {size}")
    data = synthetic(workspace, library, size)
    env, folder = workspace.env(library.settings.data_dir), library.settings.data_dir
    files = (folder / f"file {number}" for number in itertools.count())
    with workspace.serving(library) as (server, _):
        workspace.say(f"Timing every feature at {size:,}")
        user = _User(server, data, partial(run, *COMMAND, env=env), files)
        for feature, calls in user.browsing().items():
            for interface, call in calls.items():
                yield f"{feature}: {interface}", seconds_of(call, _TIMES)
        for kind in KINDS:
            subject, answer = user.taught(kind, max(size // _PICTURES_AN_ANSWER, 8))
            for feature, calls in user.features_of(kind, subject).items():
                for interface, call in calls.items():
                    taken = []
                    for _ in range(1 if interface == "command" else _TIMES):
                        answer()  # So that each time includes learning from an answer.
                        taken.append(seconds_of(call))
                    yield f"{kind.capitalize()}, {feature}: {interface}", float(np.median(taken))


class _User:
    def __init__(
        self, server: Client, data: Synthetic, command: Callable[..., None], files: Iterator[Path]
    ) -> None:
        self.server, self.data, self.command, self.files = server, data, command, files
        self.collection: Collection = server.collection(data.id)

    def page(self, route: str) -> Callable[[], object]:
        return partial(fetch_page, self.server.url + route, None)

    def browsing(self) -> dict[str, Calls]:
        route, get, here = f"/collections/{self.data.id}", self.server.get, self.collection
        return {
            "Collections": {
                "page": self.page("/"),
                "REST": partial(get, "/collections"),
                "client": self.server.collections,
                "command": partial(self.command, "collections", "list"),
            },
            "Browsing": {
                "page": self.page(route),
                "REST": partial(get, f"{route}/images"),
                "client": lambda: here.pictures()[0],
            },
            "Filtering and sorting": {
                "page": self.page(f"{route}?file_name=7&sort=name"),
                "REST": partial(get, f"{route}/images?file_name=7&sort=name"),
                "client": lambda: here.pictures(file_name="7", sort="name")[0],
            },
            "Odd ones out": {
                "page": self.page(f"{route}?sort=odd"),
                "REST": partial(get, f"{route}/odd-ones-out"),
                "client": lambda: here.odd_ones_out()[0],
            },
            "Exporting vectors": {
                "REST": partial(self.server.download, f"{route}/vectors"),
                "client": lambda: here.export_vectors(next(self.files)).unlink(),
            },
        }

    def taught(self, kind: str, count: int) -> tuple[Any, Callable[[], None]]:
        """A subject with that many answers, and a function that gives it one more."""
        here, classes = self.collection, self.data.classes
        ids = itertools.cycle((np.random.default_rng(0).permutation(len(classes)) + 1).tolist())

        def name(id: int) -> str:  # The collection is alone in its library, so ids count from 1.
            return _NAMES[classes[id - 1] % len(_NAMES)]

        def compared(left: int) -> tuple[tuple[int, int], str]:
            right = next(ids)
            return (left, right), "left" if name(left) > name(right) else "right"

        ways: dict[str, tuple[Callable[[], Any], Callable[[int], object]]] = {
            "session": (partial(here.new_search, like=1), lambda id: (id, name(id) == name(1))),
            "attribute": (partial(here.new_scale, kind), compared),
            "classifier": (partial(here.new_classifier, kind, _NAMES), lambda id: (id, name(id))),
            "tagger": (partial(here.new_tagger, kind, _NAMES), lambda id: (id, [name(id)])),
            "cull": (partial(here.new_cull, kind), lambda id: (id, ("keep", "reject")[id % 2])),
        }
        make, answer_to = ways[kind]
        subject = make()
        subject.answer([answer_to(next(ids)) for _ in range(count)])
        return subject, lambda: subject.answer([answer_to(next(ids))])

    def features_of(self, kind: str, subject: Any) -> dict[str, Calls]:
        server, route, flag = self.server, f"/{kind}s/{subject.id}", (f"--{kind}", subject.id)
        results = f"{route}/{'ranking' if kind == 'attribute' else 'results'}"
        questions = f"{route}/{'pairs' if kind == 'attribute' else 'batch'}"
        source = {"collection_id": self.data.id, "name": "kept", f"{kind}_id": subject.id}
        model, table = subject.save_model(next(self.files)), next(self.files)
        subject.export(table, scope="answers", format="csv")

        def export(*options: str) -> None:
            self.command("export", *flag, *options, "--out", next(self.files))

        return {
            "questions and results": {
                "page": self.page(route),
                "REST": lambda: (server.get(questions), server.get(results)),
                "client": lambda: (list(subject.ask()), subject.results()[0]),
            },
            "undo": {"REST": partial(server.request, "POST", f"{route}/undo")},
            "keeping an album": {"REST": partial(server.post, "/albums", source)},
            "counting an export": {"REST": partial(server.get, f"{route}/export/count")},
            "exporting": {
                "REST": partial(server.download, f"{route}/export"),
                "client": lambda: subject.export(next(self.files), format="csv"),
                "command": partial(export, "--format", "csv"),
            },
            "importing its answers": {
                "client": partial(subject.import_answers, table),
                "command": partial(self.command, "answers", table, *flag),
            },
            "saving the model": {
                "REST": partial(server.download, f"{route}/model"),
                "command": partial(export, "--model"),
            },
            "applying the model": {
                "client": partial(self.collection.apply_model, model),
                "command": lambda: self.command(
                    "apply", model, self.collection.name, "--out", f"{next(self.files)}.csv"
                ),
            },
        }
