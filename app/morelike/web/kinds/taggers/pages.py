"""Page routes of taggers."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from morelike.errors import UserError
from morelike.kinds.taggers import keywords, values
from morelike.kinds.taggers.table import TagTable
from morelike.kinds.taggers.tagger import Tagger
from morelike.library.status import reads_words
from morelike.names import name_after_file
from morelike.teaching import editing, named
from morelike.teaching.answers import IMPLIED, Answer, Note
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject
from morelike.web.context import TheSnapshot
from morelike.web.filtering import Filtered
from morelike.web.kinds.taggers import TheTagger, questions
from morelike.web.kinds.taggers import workspace as shown
from morelike.web.pages.browsing import ThePlace, within
from morelike.web.pages.covers import subject_card
from morelike.web.pages.named import NamesScreen, NewNames, read_key
from morelike.web.pages.subjects import add_shared_routes, made_up_name, refuse_start
from morelike.web.schemas import Id, Numbers
from morelike.web.templating import go_to, render

router = APIRouter()
_IN_GRID = Note[list[int]]("grid")  # Its tag's id, and 1 if its pictures were guessed to have it.
_SAYS = {"yes": True, "no": False, "forget": None}


class Action(NamesScreen):
    # One by one: the ids of the picture and its ticked tags, and those of all the tags shown.
    ticked: str = ""
    offered: Numbers = Field(default_factory=list)
    # These hold the keys of questions. In a grid, a marked picture is one whose guess is wrong.
    skip: list[str] = []
    wrong: list[str] = []
    unmarked: list[str] = []
    unmarked_skip: list[str] = []
    # Among the results: what is said of the tag `entry_id` on the selected pictures.
    selected: Numbers = Field(default_factory=list)
    says: Literal["yes", "no", "forget"] = "yes"
    percent: float | None = None

    def on_answer(self, tagger: Tagger) -> None:
        skips = [Answer(id, id, None) for id, *_ in map(read_key, self.skip + self.unmarked_skip)]
        answers = [*skips, *self._of_grid(tagger)]
        if self.ticked:
            id, *ticks = read_key(self.ticked)
            # A tag that has been added since was not on the screen, and so stays open.
            known = [each for each in self.offered if tagger.with_id(each) or each in ticks]
            answers.append(tagger.marking(id, {each: each in ticks for each in known}))
        editing.give(tagger, self.in_screen_order(answers))

    def _of_grid(self, tagger: Tagger) -> list[Answer]:
        """A picture with no mark never contradicts an answer that has been given meanwhile."""
        answers, yielded = [], 0
        for key in self.wrong + self.unmarked:
            if len(parts := read_key(key)) != 3:
                raise UserError("The page sent an answer without its tag. Reload it.")
            (id, tag_id, guess), is_marked = parts, key in self.wrong
            has = bool(guess) != is_marked
            said = (values.says(a.value, tag_id) for a in tagger.heeded if a.left_id == id)
            if not is_marked and (not has) in said:
                yielded += 1
                continue
            answer = tagger.marking(id, {tag_id: has}).noting(_IN_GRID, [tag_id, guess])
            answers.append(answer if is_marked else answer.noting(IMPLIED, True))
        self.yielded(yielded)
        return answers

    def on_decide(self, tagger: Tagger) -> None:
        said = {self.entry_id: _SAYS[self.says]}
        editing.decide(tagger, [tagger.marking(id, said) for id in self.selected])

    def on_forget(self, tagger: Tagger) -> None:
        editing.decide(tagger, [Answer(id, id, None, withdrawn=True) for id in self.selected])

    def on_threshold(self, tagger: Tagger) -> None:
        if self.percent is not None and not 1 <= self.percent <= 100:
            raise UserError("The threshold must lie between 1% and 100%.")
        named.change(
            tagger, self.entry_id, {"fixed_threshold": self.percent and self.percent / 100}
        )

    def on_remove_entry(self, tagger: Tagger) -> None:
        named.remove(tagger, self.entry_id)
        if removed := tagger.with_id(self.entry_id):
            self._remark = f"“{removed.name}” is removed. Undo brings it back, with its answers."

    def ask_again(self, subject: AnySubject, answers: Sequence[Answer]) -> None:
        """A picture comes back with the ticks that it was given, and a grid with its marks."""
        grids = [grid for answer in answers if (grid := answer.note(_IN_GRID))]
        if grids:
            tag_id, has = grids[0]
            self.keep = [questions.grid_key(a.left_id, tag_id, bool(has)) for a in answers]
            self._marks = {a.left_id: 1 for a in answers if a.value and not a.note(IMPLIED)}
        else:
            tags = subject.settings.tags
            self.keep = [
                questions.card_key(a.left_id, [t.id for t in tags if values.says(a.value, t.id)])
                if a.value and not a.value & values.REST_SKIPPED
                else str(a.left_id)
                for a in answers
            ]
        self._mode = "grid" if grids else "one"


class NewTags(NewNames, TagTable):
    source: Literal["names", "keywords", "table"] = "names"
    keywords: str = ""


@router.post("/collections/{collection_id}/taggers")
def start_tags(
    request: Request,
    collection_id: Id,
    snapshot: TheSnapshot,
    filters: Filtered,
    form: Annotated[NewTags, Form()],
) -> Response:
    changes: Changes = {"filters": filters}
    made_up = partial(made_up_name, Tagger, snapshot, collection_id)
    if form.source == "table":
        content, file_name = form.table()
        changes["name"] = form.name.strip() or made_up(name_after_file(file_name))
        refuse_start(snapshot, Tagger, collection_id, changes)
        tagger, outcome = form.new_subject(snapshot, collection_id, changes, content, file_name)
        return render("parts/made_from_table.html", outcome=outcome, path=tagger.path, noun="tags")
    if form.source == "keywords":  # A keyword may hold a comma or a colon.
        changes["tags"] = [{"name": line} for line in form.keywords.splitlines() if line.strip()]
    else:
        changes["tags"] = named.typed(form.names)
    changes["name"] = form.name.strip() or made_up(named.title_for(changes["tags"]))
    refuse_start(snapshot, Tagger, collection_id, changes)
    if form.source == "keywords":
        return go_to(request, keywords.new_tagger(snapshot, collection_id, changes).path)
    return go_to(request, editing.create(snapshot, Tagger, collection_id, changes).path)


@router.get("/collections/{collection_id}/taggers")
def taggers_menu(place: ThePlace, snapshot: TheSnapshot) -> Response:
    found = keywords.of_pictures(snapshot, place.collection_id, place.filters)
    return render(
        "parts/collection_taggers.html",
        place=place,
        reads_words=reads_words(snapshot.collection(place.collection_id)),
        cards=[*map(subject_card, within(place, Tagger, snapshot))],
        keywords=[word for word, _ in keywords.commonest(found)],
        with_keywords=len(found),
    )


@router.get("/taggers/{tagger_id}/pictures/{image_id}")
def large_view(tagger: TheTagger, image_id: Id) -> Response:
    is_listed = tagger.askable({(image_id, image_id)})
    return render(
        "parts/tagger_viewer.html",
        image=tagger.images([image_id])[0],
        tagger=tagger,
        guesses=tagger.fit.guesses_of([image_id])[0] if is_listed else [],
        votes=[answer for answer in tagger.answers if answer.left_id == image_id],
    )


add_shared_routes(router, Tagger, Action, shown)
