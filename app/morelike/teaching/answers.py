"""One answer, of any kind of subject, and the forms that a question can take."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Generic, TypeVar, cast

from morelike.errors import check_choice
from morelike.storage.database import now

Question = tuple[int, int]  # Two image ids, the lower first. For one picture, its id twice.
PATH = ("path", "file", "filename", "file name", "image", "picture")
SKIPPED = "(skipped)"  # How tables and links name a skip where "skip" could be a user's name.
MOST_SECONDS = 600  # Whoever takes longer over one answer has been doing something else.
_LEVELS_OFFERED = 9  # One for each number key.

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Note(Generic[_Value]):
    """The name and the type of something that can be kept with an answer. Kinds add their own."""

    name: str


SET_ASIDE = Note[bool]("set_aside")
JUDGE_SET_ASIDE = Note[bool]("judge_set_aside")  # It is never stored.
RULING = Note[bool]("ruling")
STACKED = Note[bool]("stacked")  # The left picture lay above the right one, as on a phone.
NO_SIDES = Note[bool]("no_sides")  # It is not known which picture was shown on the left.
IMPLIED = Note[bool]("implied")  # The picture had no mark of its own, like most in a grid.
SECOND_LOOK = Note[bool]("second_look")  # The question was asked again, to confirm the answer.
CARRIED = Note[bool]("carried")  # It was given to another subject, which this one was made from.


def question_about(left_id: int, right_id: int) -> Question:
    return (left_id, right_id) if left_id <= right_id else (right_id, left_id)


@dataclass(slots=True)
class Answer:
    """Those that were read from a history are shared by all requests. Change only a copy."""

    left_id: int
    right_id: int  # The same as left_id, unless the question is about a pair.
    value: int | None  # None is a skip. For a pair, +1 says that the left picture is more.
    annotator: str | None = None  # Whose vote it is. None is the owner.
    withdrawn: bool = False  # It takes the annotator's earlier answer back.
    notes: Mapping[str, object] | None = None  # As they are stored. Use `note` and `noting`.
    created_at: datetime = field(default_factory=now)
    id: int = 0
    seconds: float | None = None  # How long the pictures had been in sight, if that is known.
    # It is from a second showing, which tests the annotator. It neither teaches nor counts.
    is_repeat: bool = False
    # These two follow from the ids. They are read too often to be worked out each time.
    question: Question = field(init=False)
    is_pair: bool = field(init=False)

    def __post_init__(self) -> None:
        self.question = question_about(self.left_id, self.right_id)
        self.is_pair = self.left_id != self.right_id

    @property
    def key(self) -> tuple[Question, str | None]:
        """A later answer with the same key replaces this one. Repeats are kept apart."""
        return self.question, self.annotator

    @property
    def vote(self) -> int | None:
        """The value as if the lower id had been on the left, so that votes can be compared."""
        return -self.value if self.value and self.left_id > self.right_id else self.value

    @property
    def is_set_aside(self) -> bool:
        """The owner has ruled that it does not count, or that none of its annotator's votes do.

        It is kept, listed and exported.
        """
        return bool(self.notes and (self.note(SET_ASIDE) or self.note(JUDGE_SET_ASIDE)))

    @property
    def is_ruling(self) -> bool:
        """It is no vote, but sets the annotator's standing vote aside or brings it back."""
        return bool(self.notes and self.note(RULING))

    def ruling(self, *, set_aside: bool) -> "Answer":
        ruling = Answer(self.left_id, self.right_id, None, self.annotator).noting(RULING, True)
        return ruling.noting(SET_ASIDE, set_aside)

    def as_seen(self, seconds: float | None, *, stacked: bool) -> "Answer":
        timed = replace(self, seconds=seconds)
        return timed.noting(STACKED, True) if stacked and self.is_pair else timed

    def with_stand_ins(self, stand_ins: Mapping[int, int]) -> "Answer":
        """About its pictures' stand-ins, unless that would pair a picture with itself."""
        left, right = (stand_ins.get(id, id) for id in (self.left_id, self.right_id))
        if (left, right) == (self.left_id, self.right_id) or (left != right) != self.is_pair:
            return self
        return replace(self, left_id=left, right_id=right)

    def has(self, note: Note[_Value]) -> bool:
        return self.notes is not None and note.name in self.notes

    def note(self, note: Note[_Value]) -> _Value | None:
        return cast("_Value | None", self.notes.get(note.name)) if self.notes else None

    def noting(self, note: Note[_Value], value: _Value) -> "Answer":
        return replace(self, notes={**(self.notes or {}), note.name: value})


def standing(answers: Iterable[Answer], *, repeats: bool = False) -> list[Answer]:
    """Each annotator's latest answer to each question, or latest repeat. The oldest is first."""
    latest: dict[object, Answer] = {}
    for answer in answers:
        if answer.is_repeat != repeats:
            continue
        key = answer.key
        if not answer.is_ruling:
            latest.pop(key, None)
            if not answer.withdrawn:
                latest[key] = answer
        elif key in latest:
            latest[key] = latest[key].noting(SET_ASIDE, answer.is_set_aside)
    return list(latest.values())


def standing_after(
    earlier: Sequence[Answer], votes: Sequence[Answer], *, repeats: bool = False
) -> list[Answer]:
    """What stands once these votes or withdrawals follow the `earlier` ones, which all stood."""
    keys = {vote.key for vote in votes if vote.is_repeat == repeats}
    names = {name for _, name in keys}
    kept = [answer for answer in earlier if answer.annotator not in names or answer.key not in keys]
    return kept + standing(votes, repeats=repeats)


@dataclass(frozen=True)
class Shape:
    """One form of question. Pages, links, imports and exports all work from it."""

    # The headings of a table: for each picture, and then for the answer. Exports use the first.
    headings: tuple[tuple[str, ...], ...]
    choices: Mapping[str, int | None]  # The value of each button.
    synonyms: Mapping[str, int | None]  # Further words that a table may use.
    written: Callable[[int | None], str | int]  # A value as an export gives it.
    highest_level: int = 0  # Whole numbers from 1 up to this are answers too.
    names_classes: bool = False  # Whether the choices are the user's own names.
    takes_several: bool = False  # Whether an answer names any number of them.
    noun: str = "answer"  # What sentences call one of them.

    @property
    def is_pair(self) -> bool:
        return len(self.headings) == 3

    @property
    def name(self) -> str:
        """What links call its questions: pairs, or labels, grades or classes, by its heading."""
        word = "pair" if self.is_pair else self.headings[-1][0]
        if self.takes_several:
            return word
        return f"{word}es" if word.endswith("s") else f"{word}s"

    @property
    def offered(self) -> dict[str, int | None]:
        """The value of each button of a link's page, with the first few levels among them."""
        levels = range(1, min(self.highest_level, _LEVELS_OFFERED) + 1)
        return {**{str(level): level for level in levels}, **self.choices}

    def value_of(self, choice: str) -> int | None:
        """What a link's page has sent."""
        return self.offered[check_choice("answer", choice, self.offered)]

    def choice_of(self, value: int | None) -> str | None:
        """The words on its button, if it has one. A class may have been removed since."""
        return next((word for word, offered in self.offered.items() if offered == value), None)

    def among(self, answers: Iterable[Answer]) -> list[Answer]:
        is_pair = self.is_pair
        return [answer for answer in answers if answer.is_pair == is_pair]

    def agree(self, vote: int, other: int) -> bool:
        """People seldom give the very same level, so neighbouring levels agree too."""
        return abs(vote - other) <= (1 if self.highest_level else 0)


@dataclass(frozen=True)
class Brief:
    """What a colleague is told of a subject, as part of every question."""

    words: str | None
    not_words: str | None = None
    image_ids: Sequence[int] = ()  # Examples of what is wanted.
    upload_ids: Sequence[int] = ()


@dataclass(frozen=True)
class Draw:
    """A judge's request for more questions."""

    judge: str
    shape: Shape
    taken: set[Question]  # Those that await anyone's answer, and this judge's that are set aside.
