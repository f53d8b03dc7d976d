"""An attribute: a quality, taught by comparing pairs or grading pictures. On pages, a scale."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from morelike.errors import Conflict, TooLarge, UserError
from morelike.kinds.attributes import best, name_hint, questions, study
from morelike.kinds.attributes.order import Order
from morelike.kinds.attributes.schemas import (
    BACKUP,
    FORESEEN,
    AttributeReply,
    AttributeSettings,
    ScaleHint,
)
from morelike.learning.ordering.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library import lookup
from morelike.library.stacks import exposures
from morelike.library.status import reads_words
from morelike.library.tables import Collection, Image
from morelike.library.vectors.catalog import NO_ROW, Catalog
from morelike.names import plain_words
from morelike.selection.pictures import Pictures
from morelike.selection.resolving import catalog_of
from morelike.selection.snapshot import Snapshot
from morelike.selection.value import Source
from morelike.teaching import editing
from morelike.teaching.agreement import JudgeAgreement
from morelike.teaching.answers import PATH, Answer, Draw, Question, Shape, question_about
from morelike.teaching.history import StepSummary
from morelike.teaching.listing import View
from morelike.teaching.settings import Changes
from morelike.teaching.subject import Form, Narrowing, Subject

HIGHEST_LEVEL = 1_000_000
MOST_TOGETHER = 20
MOST_PICKS = 1000
USUAL_VARIETY = 0.2  # Any variety makes a burst give one pick, which is what people expect.
Side = Literal["left", "right", "same", "skip"]
Verdict = Literal["pinned", "thrown_out", "open"]
_VERDICTS = ("pinned", "thrown_out")
SIDES: dict[int | None, Side] = {1: "left", -1: "right", 0: "same", None: "skip"}

COMPARISON = Shape(
    headings=(("left",), ("right",), ("answer",)),
    choices={side: value for value, side in SIDES.items()},
    synonyms={"l": 1, "r": -1, "equal": 0, "tie": 0, "draw": 0, "skipped": None},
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
    given = Answer(left_id, right_id, COMPARISON.choices[answer], annotator)
    return given.noting(FORESEEN, None) if check else given


def is_check(answer: Answer) -> bool:
    return answer.has(FORESEEN)


def grade(image_id: int, level: int | None, annotator: str | None = None) -> Answer:
    return Answer(image_id, image_id, level, annotator)


class Comparison(Form):
    plural, is_pair = "comparisons", True

    side: Side = Field(alias="answer")
    check: bool = Field(False, description="The pair came from `pairs?check=true`")

    def answer(self, subject: "Attribute", left_id: int, right_id: int) -> Answer:
        return comparison(left_id, right_id, self.side, check=self.check)

    @classmethod
    def fields_of(cls, subject: "Attribute", answer: Answer) -> dict[str, object]:
        return {"answer": SIDES[answer.value], "check": is_check(answer)}


class Grade(Form):
    plural = "grades"

    level: int | None = Field(ge=1, le=HIGHEST_LEVEL, description="Null is a skip")

    def answer(self, subject: "Attribute", left_id: int, right_id: int) -> Answer:
        return grade(left_id, self.level)

    @classmethod
    def fields_of(cls, subject: "Attribute", answer: Answer) -> dict[str, object]:
        return {"level": answer.value}


class Attribute(Subject[AttributeSettings, Order]):
    kind, noun, Settings, Reply = "attribute", "scale", AttributeSettings, AttributeReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    plural, shapes, forms = "scales", (COMPARISON, GRADE), (Comparison, Grade)
    scopes = ("pool", "best", "ranking")
    defaults: ClassVar[Changes] = {
        "name": "",
        "batch_size": 5,
        **dict.fromkeys(["hint", "best", "study"]),
        "variety": USUAL_VARIETY,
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
        settings = dict(self.settings) | changes
        if settings["best"] and settings["selector"] != "auto":
            raise UserError(
                "Picking the best needs the auto learner and selector, “Fewest answers” on pages. "
                "Choose those, or order all the pictures."
            )
        if settings["study"]:
            study.check_settings(settings)
        if changes.get("study"):
            selection = self.selection.model_copy(update={"filters": settings["filters"]})
            size = exposures.count(catalog_of(self.snapshot, selection))
            study.check_size(size, all_pairs=changes["study"]["all_pairs"])
        return changes | self._verdicts(changes), []

    def _verdicts(self, changes: Changes) -> Changes:
        """A picture that is pinned is no longer thrown out, and the other way round."""
        pinned, thrown_out = (changes.get(name, []) for name in _VERDICTS)
        if both := set(pinned) & set(thrown_out):
            raise UserError(f"Image {min(both)} is both pinned and thrown out. Choose one.")
        given = {*pinned, *thrown_out}
        self.images(sorted(given))  # Raises UserError if an id is unknown.
        return {
            name: list(dict.fromkeys(changes[name]))
            if name in changes
            else [id for id in getattr(self.settings, name) if id not in given]
            for name in _VERDICTS
        }

    def judge(self, image_ids: Sequence[int], verdict: Verdict) -> None:
        """Pin pictures, throw them out, or leave them to their scores again."""
        with editing.writable(self) as current:
            changes = {}
            for name in _VERDICTS:
                ids = getattr(current.settings, name)
                others = [id for id in ids if id not in image_ids]
                changes[name] = [*ids, *image_ids] if name == verdict else others
            editing.store_changes(current, changes)

    def burst_of(self, image_id: int) -> list[int]:
        """That picture, and then the other frames of its burst that it could pick."""
        return best.bursts_of(self.fit, [image_id]).get(image_id, [image_id])

    def summary_of(self, before: AttributeSettings, after: AttributeSettings) -> StepSummary | None:
        for verb, these, those in (
            ("pinning", after.pinned, before.pinned),
            ("throwing out", after.thrown_out, before.thrown_out),
            ("unpinning", before.pinned, after.pinned),
            ("bringing back", before.thrown_out, after.thrown_out),
        ):
            known = set(those)
            if ids := [id for id in these if id not in known]:
                return StepSummary(f"{verb} {self.file_names(ids)}", ids)
        if after.best != before.best and not (after.best and before.best):
            return StepSummary(
                f"picking the best {after.best:,}" if after.best else "ordering them all"
            )
        return None

    @property
    def usual_scope(self) -> str:
        return "best" if self.settings.best else "pool"

    @property
    def parts(self) -> list[Source]:
        return [self.part("best")] if self.settings.best else []

    @property
    def held_ids(self) -> list[int]:
        return self.settings.pinned

    @property
    def favourites(self) -> list[int]:
        """Those that have won most often."""
        points = Counter[int]()
        for answer in self.heeded:
            points[answer.left_id] += answer.value or 0
            points[answer.right_id] -= (answer.value or 0) if answer.is_pair else 0
        return [id for id, _ in (+points).most_common()]

    @property
    def hint_unused(self) -> bool:
        """Whether the collection has been given an encoder that cannot read the hint."""
        return self.settings.hint is not None and not reads_words(self.collection)

    def _derived(self) -> dict[str, Any]:
        grades = len(GRADE.among(self.answers))
        counts = {"grades": grades, "comparisons": len(self.answers) - grades}
        return counts | {
            "session_id": source.id
            if (source := self.source) and source.kind == "session"
            else None,
            "hint_unused": self.hint_unused,
        }

    def fit_on(self, catalog: Catalog | None) -> Order:
        hint = name = None
        if catalog and (words := self.settings.hint) and not self.hint_unused:
            read = self.snapshot.library.read_words
            more, less = (read(self.collection, end).vector for end in (words.more, words.less))
            hint = more - less
        elif catalog:
            name = name_hint.vector_of(
                self.snapshot.library, self.collection, catalog, self.settings
            )
        return Order(
            snapshot=self.snapshot,
            collection=self.collection,
            whole=catalog,
            attribute_id=self.id,
            options=self.settings,
            answers=self.heeded,
            set_aside=self.set_aside,
            hint=hint if name is None else name,
            is_name=name is not None,
        )

    def picks(self, count: int | None = None, variety: float | None = None) -> list[int]:
        """The ids of the best few. Both arguments default to its settings."""
        if (count := count or self.settings.best) is None:
            raise Conflict(f"“{self.title}” does not say how many to pick. Give it a `best`.")
        variety = self.settings.variety if variety is None else variety
        return best.picked(self.fit, count, variety)

    def order_of(self, scope: str) -> Order:
        """With only the pictures of that list. "ranking" looks beyond its source."""
        if scope == "best":
            files = exposures.with_raw_files(self.snapshot.db, self.collection_id, self.picks())
            return self.fit.only(files)
        if scope == "ranking":
            everything = self.selection.model_copy(update={"source": None})
            return self.fit_on(catalog_of(self.snapshot, everything))
        return self.fit

    def list_of(self, scope: str, narrowing: Narrowing) -> tuple[Order, View]:
        if not self.fit.exists:
            raise Conflict(f"“{self.title}” has no order yet. Say of a pair which is more.")
        return self.order_of(scope), View(files=True)

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        return questions.to_grade(self.supposing([grade(id, None) for id in unasked]).fit)

    def questions_for(self, draw: Draw) -> list[Question]:
        if draw.shape is GRADE:
            return super().questions_for(draw)
        pairs = questions.pairs(self.fit, sorted(draw.taken), draw.judge)
        return [question_about(left.id, right.id) for left, right in pairs]

    def planned_questions(self, judges: int) -> int | None:
        is_planned = self.settings.study and self.catalog
        return study.questions_each(self.fit, judges) if is_planned else None

    def agreement_by_judge(self, shape: Shape) -> Mapping[str | None, JudgeAgreement]:
        if shape is GRADE:
            return super().agreement_by_judge(shape)
        return self.fit.agreement_by_judge()

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        return {"score": pictures.scores, "rank": pictures.ranks}

    def annotated(self, answers: list[Answer]) -> list[Answer]:
        answers = self._with_foreseen(answers)
        is_degal = answers and self.settings.selector.startswith("degal")
        return self._with_backup(answers) if is_degal else answers

    def _with_foreseen(self, answers: list[Answer]) -> list[Answer]:
        """Whether the order had each check right. Once it has learnt from one, that is no test."""
        checks = [answer for answer in answers if answer.value and is_check(answer)]
        if not checks or not self.fit.exists:
            return answers
        ids = [id for check in checks for id in check.question]
        order = self.fit_on(self.snapshot.catalog(self.collection)).only(ids)
        noted = {
            check.key: check.noting(
                FORESEEN, bool(check.vote * (order.scores[low] - order.scores[high]) > 0)
            )
            for check, (low, high) in zip(checks, order.rows_of(checks), strict=True)
            if NO_ROW not in (low, high)
        }
        return [noted.get(answer.key, answer) for answer in answers]

    def _with_backup(self, answers: list[Answer]) -> list[Answer]:
        """Keep DEGAL's backup set with the answer that closes a round, so none is replayed."""
        grades, size = not answers[0].is_pair, self.settings.batch_size
        earlier = self.fit.counted(grades=grades)
        answered = {answer.key for answer in earlier}
        new = [each for each in answers if each.value is not None and each.key not in answered]
        closing = new[size - 1 - len(earlier) % size :][:1]
        if not closing or (catalog := self.fit.catalog) is None:
            return answers
        backup = catalog.images_of(questions.picks(self.fit, grades=grades).set_aside)
        return [each.noting(BACKUP, backup) if each is closing[0] else each for each in answers]


def _checked_hint(
    snapshot: Snapshot, collection: Collection, more: str, less: str
) -> ScaleHint | None:
    """The words are read too, so that a hint which cannot be used is never stored."""
    more, less = more.strip(), less.strip()
    if not more and not less:
        return None
    if not more or not less or plain_words(more).lower() == plain_words(less).lower():
        raise UserError("A hint needs different words for its two ends, such as sharp and blurry.")
    lookup.require_pictures(collection)
    cuts = [snapshot.library.read_words(collection, words).cut for words in (more, less)]
    return ScaleHint(more=more, less=less, cut=any(cuts))
