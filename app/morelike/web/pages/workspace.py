"""What the pages that ask questions have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar
from urllib.parse import urlencode

from pydantic import BaseModel

from morelike.errors import check_choice
from morelike.library.stacks import exposures
from morelike.library.status import describe_progress, reads_words
from morelike.names import counted
from morelike.storage.database import LARGEST_ID
from morelike.teaching import editing
from morelike.teaching.answers import IMPLIED, Answer, Question
from morelike.teaching.history import Step
from morelike.teaching.subject import AnySubject
from morelike.web.pages import taught_lists
from morelike.web.schemas import Id

TILES = 60
_MOST_TILES = 600

# A page's one choice of method. Each has its words, its learner and its selector.
Methods = Mapping[str, tuple[str, str, str]]


@dataclass(frozen=True)
class Address:
    """A page's state, which its address holds."""

    def query(self, **changes: Any) -> str:
        state = asdict(replace(self, **changes))
        return "?" + urlencode({name: value for name, value in state.items() if value is not None})


@dataclass(frozen=True)
class InSight:
    """The results that lie on the screen or near it. A reply holds no others."""

    skipped: int = 0
    count: int = TILES

    def of(self, tiles: Callable[[int, int], dict[str, Any]], start: int = 0) -> dict[str, Any]:
        """`tiles` takes a limit and an offset. A list that has grown too short starts again."""
        values = tiles(self.count, start + self.skipped)
        if self.skipped and values["end"] == start + self.skipped:
            return InSight().of(tiles, start)
        return values | {"skipped": self.skipped}


THE_TOP = InSight()


class Screen(BaseModel):
    """What the user did, and what was on the screen. The method `on_VERB` carries a verb out."""

    methods: ClassVar[Methods]
    keep: list[Any] = []  # The questions, which must not change under the user's hand.
    marked: list[Any] = []  # Those of them that have a mark which has not been sent yet.
    skipped: Id = 0  # How many results lie too far above the screen to be sent again.
    shown: Id = 0  # How many after them lie on it or near it.
    step_id: Id = LARGEST_ID  # The last step that the page knew of.
    method: str = ""
    image_id: Id = 0
    annotator: str = ""  # The colleague whose vote is being ruled on.
    set_aside: bool = False
    # What an action has to tell the reply.
    _remark: str | None = None
    _mode: str | None = None
    _marks: dict[int, int | None] = {}  # Those of an undone grid: the value for each image.

    def perform(self, verb: str, subject: AnySubject) -> None:
        verbs = [name.removeprefix("on_") for name in dir(type(self)) if name.startswith("on_")]
        getattr(self, f"on_{check_choice('action', verb, verbs)}")(subject)

    def on_refresh(self, subject: AnySubject) -> None:
        """Nothing changes, but the reply shows the pictures that have been indexed since."""

    def on_method(self, subject: AnySubject) -> None:
        _, learner, selector = self.methods[check_choice("method", self.method, self.methods)]
        editing.change(subject, {"learner": learner, "selector": selector})
        self.keep = self.marked

    def on_rule(self, subject: AnySubject) -> None:
        editing.rule_on(subject, self.ruled_on, self.annotator, set_aside=self.set_aside)

    @property
    def ruled_on(self) -> Question:
        return self.image_id, self.image_id

    def on_undo(self, subject: AnySubject) -> None:
        self.undo(subject)

    def on_redo(self, subject: AnySubject) -> None:
        if editing.redo(subject) is None:
            self._remark = "There is nothing to redo, since you have done something else."

    def undo(self, subject: AnySubject, wanted: Callable[[Step], bool] | None = None) -> None:
        step = editing.undo(subject, wanted=wanted)
        given = step.answers if step and step.action == "answer" else []
        if given := [answer for answer in given if not answer.withdrawn]:
            self._marks = {a.left_id: a.value for a in given if not a.note(IMPLIED)}
            self.ask_again(subject, given)

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        """Bring the questions of undone answers back to the screen."""
        raise NotImplementedError

    def reply(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        self.yielded(editing.reply(subject, answers))

    def yielded(self, questions: int) -> None:
        if questions:
            self._remark = (
                f"{counted(questions, 'question')} had been answered elsewhere in the meantime. "
                "Those answers stand."
            )

    def view_after(self, view: Any) -> Any:
        return replace(view, mode=self._mode) if self._mode else view

    @property
    def remark(self) -> str | None:
        return self._remark

    @property
    def marks(self) -> dict[int, int | None]:
        return self._marks

    @property
    def in_sight(self) -> InSight:
        return InSight(self.skipped, min(max(self.shown, TILES), _MOST_TILES))


def implied(answers: Sequence[Answer]) -> list[Answer]:
    """As the answers of pictures that were sent without a mark of their own."""
    return [answer.noting(IMPLIED, True) for answer in answers]


def common_values(subject: AnySubject, methods: Methods) -> dict[str, Any]:
    chosen = (subject.settings.learner, subject.settings.selector)
    return {
        "collection": subject.collection,
        "progress": describe_progress(subject.collection),
        "reads_words": reads_words(subject.collection),
        "methods": methods,
        "step_id": subject.history.last_id,
        "marks": {},
        "subject": subject,
        "among": taught_lists.in_use(subject.snapshot, subject.settings.filters),
        "pictures": exposures.count(subject.catalog),
        "unfiltered": exposures.count(subject.snapshot.catalog(subject.collection)),
        "method": next((key for key, method in methods.items() if method[1:] == chosen), None),
    }
