"""An attribute: a quality, taught by comparing pairs or grading pictures. On pages, a scale."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from morelike.errors import Conflict, TooLarge, UserError
from morelike.kinds.attributes import best, judge_agreement, questions, study
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.schemas import AttributeReply, AttributeSettings, ScaleHint
from morelike.lazy import lazy
from morelike.learning.ordering.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library import lookup
from morelike.library.filters import Filters
from morelike.library.status import reads_words
from morelike.library.tables import Album, Collection
from morelike.library.vectors.catalog import NO_ROW
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Selection, Source
from morelike.teaching import editing
from morelike.teaching.answers import PATH, Answer, Draw, Question, Shape, question_about
from morelike.teaching.backing import Backing
from morelike.teaching.listing import View
from morelike.teaching.subject import AnySubject, Changes, Subject

HIGHEST_LEVEL = 1_000_000
MOST_TOGETHER = 20
MOST_PICKS = 1000
Side = Literal["left", "right", "same", "skip"]
Verdict = Literal["pinned", "thrown_out", "open"]
_VERDICTS = ("pinned", "thrown_out")
SIDES: dict[int | None, Side] = {1: "left", -1: "right", 0: "same", None: "skip"}

COMPARISON = Shape(
    headings=(("left",), ("right",), ("answer",)),
    choices={side: value for value, side in SIDES.items()},
    synonyms={"l": 1, "r": -1, "equal": 0, "tie": 0, "skipped": None},
    written=SIDES.__getitem__,
)
GRADE = Shape(
    headings=(PATH, ("grade", "level")),
    choices={"skip": None},
    synonyms={"skipped": None},
    written=lambda level: level or "skip",
    highest_level=HIGHEST_LEVEL,
    noun="grade",
)


def comparison(
    left_id: int, right_id: int, answer: Side, annotator: str | None = None, check: bool = False
) -> Answer:
    """`check` says that the pair was drawn at random, to test the order."""
    if left_id == right_id:
        raise UserError(f"Image {left_id} is paired with itself. Give two different ones.")
    notes = {"foreseen": None} if check else None
    return Answer(left_id, right_id, COMPARISON.choices[answer], annotator, notes=notes)


def is_check(answer: Answer) -> bool:
    return "foreseen" in (answer.notes or {})


def grade(image_id: int, level: int | None, annotator: str | None = None) -> Answer:
    return Answer(image_id, image_id, level, annotator)


class Attribute(Subject[AttributeSettings, Order]):
    kind, noun, Settings, Reply = "attribute", "scale", AttributeSettings, AttributeReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    shapes, scopes = (COMPARISON, GRADE), ("ranking", "pool", "best")
    defaults: ClassVar[Changes] = {
        "name": "",
        "batch_size": 5,
        **dict.fromkeys(["hint", "session_id", "album_id", "best", "study"]),
        "variety": 0.0,
        "pinned": [],
        "thrown_out": [],
    }
    setting_words: ClassVar[dict[str, str]] = {
        "hint": "the hint",
        "best": "how many are picked",
        "study": "the study's design",
        "variety": "the variety",
        "pinned": "the pinned pictures",
        "thrown_out": "the pictures thrown out",
    }

    @classmethod
    def together(cls, snapshot: Snapshot, ids: Sequence[int]) -> list["Attribute"]:
        """Several attributes of one collection, to be answered for the same pairs."""
        if not ids:
            raise UserError("No scale is chosen. Choose those to answer together.")
        if len(set(ids)) > MOST_TOGETHER:
            raise TooLarge(
                f"Up to {MOST_TOGETHER} attributes can be answered at once. Choose fewer."
            )
        attributes = [cls.open(snapshot, id) for id in dict.fromkeys(ids)]
        if len({attribute.collection.id for attribute in attributes}) > 1:
            raise UserError(
                "These attributes belong to different collections. Choose those of one."
            )
        if studies := [attribute.title for attribute in attributes if attribute.settings.study]:
            raise UserError(
                f"“{studies[0]}” is a study, which chooses its own pairs. Leave it out."
            )
        return attributes

    @classmethod
    def prepare(cls, snapshot: Snapshot, collection: Collection, changes: Changes) -> Changes:
        if changes.get("best") is not None and not 1 <= changes["best"] <= MOST_PICKS:
            raise UserError(f"From 1 to {MOST_PICKS:,} pictures can be picked. Give such a number.")
        if not changes.get("hint"):
            return changes
        return changes | {"hint": _checked_hint(snapshot, collection, **changes["hint"])}

    def consequences(self, changes: Changes) -> tuple[Changes, list[Answer]]:
        self.require_album(changes.get("album_id"))
        if (session_id := changes.get("session_id")) is not None:
            sort = {"attribute_id": self.id, "descending": True}
            editing.store_changes(self.required("session", session_id), {"sort": sort})
        if changes.get("album_id", self.settings.album_id) is None:
            changes = {"study": None} | changes  # A study ends when it leaves its album.
        settings = dict(self.settings) | changes
        if settings["best"] and settings["selector"] != "auto":
            raise UserError(
                "Picking the best needs the auto learner and selector, “Fewest answers” on pages. "
                "Choose those, or order all the pictures."
            )
        if settings["study"]:
            study.check_settings(settings)
        if changes.get("study") and (album := self.snapshot.album(settings["album_id"])):
            study.check_size(len(album.ids), all_pairs=changes["study"]["all_pairs"])
        return changes | self._verdicts(changes), []

    def _verdicts(self, changes: Changes) -> Changes:
        """A picture that is pinned is no longer thrown out, and the other way round."""
        pinned, thrown_out = (changes.get(name, []) for name in _VERDICTS)
        if both := set(pinned) & set(thrown_out):
            raise UserError(f"Image {min(both)} is both pinned and thrown out. Choose one.")
        given = {*pinned, *thrown_out}
        self.images(sorted(given))  # Or it refuses.
        return {
            name: list(dict.fromkeys(changes[name]))
            if name in changes
            else [id for id in getattr(self.settings, name) if id not in given]
            for name in _VERDICTS
        }

    def judge(self, image_id: int, verdict: Verdict) -> None:
        """Pin a picture, throw it out, or leave it to its score again."""
        with editing.writable(self) as current:
            changes = {}
            for name in _VERDICTS:
                ids = getattr(current.settings, name)
                others = [id for id in ids if id != image_id]
                changes[name] = [*ids, image_id] if name == verdict else others
            editing.store_changes(current, changes)

    @property
    def album(self) -> Album | None:
        """The one that it is confined to, unless that has been removed."""
        return self.snapshot.album(self.settings.album_id)

    @property
    def source(self) -> AnySubject | None:
        """The session that it was started from, unless that has been removed."""
        return self.other("session", self.settings.session_id)

    @property
    def hint_unused(self) -> bool:
        """Whether the collection has been given an encoder that cannot read the hint."""
        return self.settings.hint is not None and not reads_words(self.collection)

    def _derived(self) -> dict[str, Any]:
        grades = len(GRADE.among(self.answers))
        counts = {"grades": grades, "comparisons": len(self.answers) - grades}
        return counts | {
            "session_id": self.source and self.source.id,
            "hint_unused": self.hint_unused,
        }

    @property
    def selection(self) -> Selection:
        id, filters = self.settings.session_id, Filters(album_id=self.settings.album_id)
        source = Source(kind="session", id=id) if id else None
        return Selection(collection_id=self.collection.id, source=source, filters=filters)

    def _fit(self) -> Order:
        catalog, hint = self.catalog_within(self.selection.filters), None
        if catalog and (words := self.settings.hint) and not self.hint_unused:
            read = self.snapshot.library.read_words
            more, less = (read(self.collection, end).vector for end in (words.more, words.less))
            hint = more - less
        return Order(
            snapshot=self.snapshot,
            collection=self.collection,
            whole=catalog,
            attribute_id=self.id,
            options=self.settings,
            answers=self.heeded,
            set_aside=self.set_aside,
            hint=hint,
        )

    @lazy
    def pool(self) -> Order:
        """The order of the pictures that it asks about: its session's best results, or all."""
        if (ids := self.source_ids()) is None:
            return self.fit
        # A pin holds even when further answers take its picture out of the session's results.
        return self.fit.only([*ids, *self.settings.pinned])

    def askable(self, questions: set[Question]) -> set[Question]:
        ids = set(pool.ids[pool.listed].tolist()) if (pool := self.pool.whole) else set()
        return {question for question in questions if ids.issuperset(question)}

    def picks(self, count: int | None = None, variety: float | None = None) -> list[int]:
        """The ids of the best few of its pool. Both arguments default to its settings."""
        if (count := count or self.settings.best) is None:
            raise Conflict(f"“{self.title}” does not say how many to pick. Give it a `best`.")
        variety = self.settings.variety if variety is None else variety
        return best.picked(self.pool, count, variety)

    def order_of(self, scope: str) -> Order:
        if scope == "best":
            return self.fit.only(self.picks())
        return self.pool if scope == "pool" else self.fit

    def fresh_questions(self, taken: set[Question], judge: str | None = None) -> list[Question]:
        pairs = questions.pairs(self.pool, sorted(taken), judge)
        return [question_about(left.id, right.id) for left, right in pairs]

    def list_of(self, scope: str) -> tuple[Order, View]:
        if not self.fit.exists:
            raise Conflict(f"“{self.title}” has no order yet. Say of a pair which is more.")
        if scope == "best" and (whole := self.fit.whole):
            picks = self.picks()  # A picked JPEG takes its RAW file along.
            raw_files = whole.ids[np.isin(whole.companion_of, picks)]
            return self.fit.only([*picks, *raw_files]), View()
        return self.order_of(scope), View()

    def questions_for(self, draw: Draw) -> list[Question]:
        if draw.shape is not GRADE:
            return self.fresh_questions(draw.taken, draw.judge)
        pool = self.supposing([grade(id, None) for id, _ in sorted(draw.taken)]).pool
        return [(image.id, image.id) for image in questions.to_grade(pool)]

    def backing(self, shape: Shape) -> Mapping[str | None, Backing]:
        if shape is GRADE:
            return super().backing(shape)
        return judge_agreement.by_annotator(self.fit)

    def result_columns(self, ids: Sequence[int]) -> dict[str, Sequence[Any]]:
        return {"rank": range(1, len(ids) + 1)}

    def annotate(self, answers: Sequence[Answer]) -> None:
        self._note_foreseen([answer for answer in answers if answer.value and is_check(answer)])
        if answers and self.settings.selector.startswith("degal"):
            self._note_backup(answers)

    def _note_foreseen(self, checks: Sequence[Answer]) -> None:
        """Whether the order had each check right. Once it has learnt from one, that is no test."""
        if checks and self.fit.exists:
            order = self.fit.only([id for check in checks for id in check.question])
            scores = order.scores
            for check, (low, high) in zip(checks, order.rows_of(checks), strict=True):
                if NO_ROW not in (low, high):
                    foreseen = bool(check.vote * (scores[low] - scores[high]) > 0)
                    check.notes = (check.notes or {}) | {"foreseen": foreseen}

    def _note_backup(self, answers: Sequence[Answer]) -> None:
        """Keep DEGAL's backup set with the answer that closes a round, so none is replayed."""
        grades, size = not answers[0].is_pair, self.settings.batch_size
        earlier = self.fit.counted(grades=grades)
        answered = {answer.key for answer in earlier}
        new = [each for each in answers if each.value is not None and each.key not in answered]
        for closing in new[size - 1 - len(earlier) % size :][:1]:
            if catalog := self.pool.catalog:
                backup = catalog.images_of(questions.picks(self.pool, grades=grades).set_aside)
                closing.notes = (closing.notes or {}) | {"backup": backup}


def _checked_hint(
    snapshot: Snapshot, collection: Collection, more: str, less: str
) -> ScaleHint | None:
    """The words are read too, so that a hint which cannot be used is never stored."""
    more, less = more.strip(), less.strip()
    if not more and not less:
        return None
    if not more or not less or more.lower() == less.lower():
        raise UserError("A hint needs different words for its two ends, such as sharp and blurry.")
    lookup.require_pictures(collection)
    cuts = [snapshot.library.read_words(collection, words).cut for words in (more, less)]
    return ScaleHint(more=more, less=less, cut=any(cuts))
