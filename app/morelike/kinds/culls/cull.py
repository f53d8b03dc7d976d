"""A cull: pictures in stacks, and a verdict for each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import Field

from morelike.errors import UserError
from morelike.kinds.culls import verdicts
from morelike.kinds.culls.culling import Culling
from morelike.kinds.culls.frames import frames_of
from morelike.kinds.culls.schemas import (
    KEEP,
    NO_STARS,
    REJECT,
    SHAPE,
    SPARE,
    VERDICTS,
    CullReply,
    CullSettings,
    Label,
    Verdict,
)
from morelike.lazy import lazy
from morelike.library.filters import MOST_STARS
from morelike.library.stacks import stacks
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import Catalog
from morelike.names import counted
from morelike.selection.pictures import Pictures
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching import editing
from morelike.teaching.answers import Answer, Shape
from morelike.teaching.history import StepSummary
from morelike.teaching.listing import View
from morelike.teaching.settings import Changes
from morelike.teaching.subject import Form, Narrowing, Subject

LISTS = {
    "keepers": (KEEP,),
    "spare": (SPARE,),
    "rejects": (REJECT,),
    "rest": (SPARE, REJECT),
    "all": (KEEP, SPARE, REJECT),
}


class CullLabel(Form):
    plural = "labels"

    verdict: Verdict | None = Field(description="Null is a skip")
    rating: int | None = Field(
        None, ge=0, le=MOST_STARS, description="Stars. Left out, those given here before stay"
    )

    def answer(self, subject: "Cull", left_id: int, right_id: int) -> Answer:
        if self.verdict is None:
            return Answer(left_id, right_id, None)
        stars = NO_STARS if "rating" in self.model_fields_set else None
        return subject.label(left_id, self.verdict, stars if self.rating is None else self.rating)

    @classmethod
    def fields_of(cls, subject: "Cull", answer: Answer) -> dict[str, object]:
        if answer.value is None:
            return {"verdict": None, "rating": None}
        verdict, stars = Label.of(answer.value)
        return {"verdict": VERDICTS[verdict], "rating": None if stars == NO_STARS else stars}


class Cull(Subject[CullSettings, Culling]):
    kind, noun, plural, Settings, Reply = "cull", "cull", "culls", CullSettings, CullReply
    forms, scopes, shares_answers = (CullLabel,), tuple(LISTS), False
    selectors: ClassVar[dict[str, object]] = {"auto": None}
    default_selectors: ClassVar[dict[str, str]] = {"auto": "auto"}
    defaults: ClassVar[Changes] = {
        "name": "",
        "batch_size": 10,
        "stacks": "bursts",
        "by_hand": [],
        "taste": None,
    }
    setting_words: ClassVar[dict[str, str]] = {"by_hand": "the stacks"}

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        if "stacks" in changes and collection.state == "ready":
            stacks.find(snapshot.library, collection.id)  # Imported pictures have none until now.
        return changes

    @property
    def shapes(self) -> Sequence[Shape]:
        return (SHAPE,)

    @property
    def is_of_copies(self) -> bool:
        return self.settings.stacks == "copies"

    @property
    def parts(self) -> list[Source]:
        scopes = ("keepers", "rest") if self.is_of_copies else ("keepers", "spare", "rejects")
        return [*map(self.part, scopes)]

    def label(self, image_id: int, verdict: Verdict, stars: int | None = None) -> Answer:
        """Without `stars`, it keeps those that it was given here before."""
        if stars is None:
            stars = self.labels.get(image_id, Label(KEEP)).stars
        return Answer(image_id, image_id, Label(VERDICTS.index(verdict), stars).value)

    def answers_for_many(self, image_ids: Sequence[int], choice: str) -> list[Answer]:
        verdict = next(each for each in VERDICTS if each == choice)
        return [self.label(id, verdict) for id in image_ids]

    @lazy
    def labels(self) -> dict[int, Label]:
        """By image id, the latest last: the owner's answer, or else the one with the most votes."""
        votes, own = defaultdict[int, list[int]](list), dict[int, int]()
        for answer in self.heeded:
            if answer.value is not None:
                votes[answer.left_id] = [answer.value, *votes.pop(answer.left_id, ())]
                own |= {} if answer.annotator else {answer.left_id: answer.value}
        return {id: Label.of(own.get(id) or max(v, key=v.count)) for id, v in votes.items()}

    @property
    def answer_count(self) -> int:
        return len({answer.left_id for answer in self.heeded})

    @property
    def favourites(self) -> list[int]:
        return [id for id, label in self.labels.items() if label.verdict == KEEP]

    def restack(self, ids: Sequence[int]) -> None:
        """These pictures become one stack, and leave those that they were in."""
        if not ids:
            raise UserError("A stack needs at least one picture. Name some.")
        self.images(ids)  # Raises UserError for a stranger.
        table, listed = self.fit.table, self.askable({(id, id) for id in ids})
        if table is None or (outside := [id for id in ids if (id, id) not in listed]):
            names = self.file_names(ids if table is None else outside)
            raise UserError(f"This cull does not hold {names}. Stack only its own pictures.")
        shown = set(table.frames.ids[table.frames.places(ids)].tolist())
        with editing.writable(self) as current:
            others = ([id for id in s if id not in shown] for s in current.settings.by_hand)
            editing.store_changes(current, {"by_hand": [*filter(None, others), sorted(shown)]})

    def summary_of(self, before: CullSettings, after: CullSettings) -> StepSummary | None:
        if before.by_hand == after.by_hand:
            return None
        stack = after.by_hand[-1]
        return StepSummary(f"making a stack of {counted(len(stack), 'picture')}", stack)

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        skipped = [answer.left_id for answer in self.heeded if answer.value is None]
        return self.fit.batch(self.settings.batch_size, [*unasked, *skipped])

    def list_of(self, scope: str, narrowing: Narrowing) -> tuple[Culling, View]:
        return self.fit.part(*LISTS[scope]), View(files=True)

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        found = self.fit.judged(pictures.ids)
        return {
            "stack": [each.stack for each in found],
            "verdict": [each.verdict for each in found],
            "rating": [each.stars for each in found],
            "faults": [", ".join(each.faults) for each in found],
            "answered": [each.answered for each in found],
        }

    def _derived(self) -> dict[str, Any]:
        return {"labels": self.answer_count, **dict(self.fit.tally())}

    def fit_on(self, catalog: Catalog | None) -> Culling:
        snapshot, collection, settings, table = self.snapshot, self.collection, self.settings, None
        if catalog is not None:
            frames = frames_of(snapshot, collection, catalog, settings.stacks, settings.by_hand)
            table = (
                verdicts.of_copies(snapshot, collection, frames, self.labels)
                if self.is_of_copies
                else verdicts.of_bursts(snapshot, collection, frames, settings, self.labels)
            )
        return Culling(
            snapshot=snapshot,
            collection=collection,
            whole=catalog,
            table=table,
            asks_about_lone_keepers=not self.is_of_copies,
        )
