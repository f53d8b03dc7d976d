"""A tagger: some tags, and which of them single pictures have. Pages call it "tags"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import Field

from morelike.errors import Conflict, UserError
from morelike.exchange.tables.name_cells import OTHERS_UNKNOWN, NameList
from morelike.kinds.taggers import values
from morelike.kinds.taggers.model import TagModel
from morelike.kinds.taggers.schemas import ByTag, Tag, TaggerReply, TaggerSettings
from morelike.kinds.taggers.tagging import Tagging
from morelike.kinds.taggers.values import REST_SKIPPED, TagShape
from morelike.lazy import lazy
from morelike.learning.tags.methods import DEFAULT_SELECTORS, SELECTORS
from morelike.library.tables import Image
from morelike.library.vectors.catalog import Catalog
from morelike.names import folded
from morelike.selection.pictures import Pictures
from morelike.selection.value import Source
from morelike.teaching.answers import SKIPPED, Answer, Shape
from morelike.teaching.listing import View
from morelike.teaching.named import WithNames
from morelike.teaching.settings import Changes
from morelike.teaching.subject import Form

_TagNames = Annotated[list[Annotated[str, Field(min_length=0)]], Field(fail_fast=True)]


class TagLabel(Form):
    plural = "labels"

    tags: _TagNames | None = Field(description="All that it has, or null for a skip")
    not_tags: _TagNames | None = Field(
        None, description="If given, the answer is only about these, which it lacks, and `tags`"
    )

    def answer(self, subject: "Tagger", left_id: int, right_id: int) -> Answer:
        return subject.label(left_id, self.tags, self.not_tags)

    @classmethod
    def fields_of(cls, subject: "Tagger", answer: Answer) -> dict[str, object]:
        said = values.as_names(answer.value, subject.entries)
        has, lacks = ([n for n, has in said.names.items() if has == side] for side in (True, False))
        return {"tags": has if said.names else None, "not_tags": said.others and lacks}


class Tagger(WithNames[TaggerSettings, Tagging, Tag]):
    kind, noun, plural, Settings, Reply = "tagger", "tags", "tags", TaggerSettings, TaggerReply
    selectors, default_selectors = SELECTORS, DEFAULT_SELECTORS
    forms, narrowing, scopes = (TagLabel,), ByTag, ("all", "answered")
    entry, most_entries = "tag", 500
    overrules_whole_votes = False  # A vote that is wrong on one tag may be right on the rest.
    defaults: ClassVar[Changes] = {"name": "", "batch_size": 10, "tags": [], "names_as_words": True}
    setting_words: ClassVar[dict[str, str]] = {
        "tags": "the tags",
        "names_as_words": "the use of names as words",
    }

    @classmethod
    def _check_name(cls, name: str, *, is_taken: bool) -> None:
        if folded(name) == SKIPPED:
            raise UserError(f"“{name}” stands for a skip. Give the tag another name.")
        super()._check_name(name, is_taken=is_taken)

    @property
    def _counter(self) -> str:
        """Each tagger counts from 1, since an answer's value has bits for every id."""
        return f"tag of tagger {self.id}"

    @lazy
    def shape(self) -> TagShape:
        return TagShape.of(self.entries)

    @property
    def shapes(self) -> Sequence[Shape]:
        return (self.shape,)

    def label(
        self, image_id: int, tags: Iterable[str] | None, not_tags: Iterable[str] | None = None
    ) -> Answer:
        """With `not_tags`, it is only about the tags that are named. No `tags` skips the image."""
        has, lacks = ({self.named(name).name for name in each or ()} for each in (tags, not_tags))
        if both := has & lacks:
            raise UserError(f"“{min(both)}” is in both `tags` and `not_tags`. Keep it in one.")
        if tags is None and not lacks:
            return Answer(image_id, image_id, None)
        if not_tags is not None and not (has or lacks):
            raise UserError("With `not_tags`, an answer must name a tag. For none, leave it out.")
        said = dict.fromkeys(has, True) | dict.fromkeys(lacks, False)
        others = None if not_tags is None else OTHERS_UNKNOWN
        return Answer(image_id, image_id, self.shape.from_names(NameList(said, others)))

    def marking(self, image_id: int, said: Mapping[int, bool | None]) -> Answer:
        """An answer on some tags, by their ids. None takes the earlier word on one back."""
        if not all(map(self.with_id, said)):
            raise Conflict("That tag has just been removed. Reload the page.")
        return Answer(image_id, image_id, values.value_of(said))

    def answer_about(self, source: Source, image_id: int, *, belongs: bool) -> Answer | None:
        """Of a list of several tags, it is not known which one a picture has."""
        tags = [*map(self.once_named, ByTag.model_validate(source.options).tags)]
        if not tags or (belongs and len(tags) > 1):
            return None
        return self.marking(image_id, {tag.id: belongs for tag in tags})

    def joined(self, earlier: Answer | None, answer: Answer) -> Answer:
        """An answer leaves the tags that it does not speak of as they were. So does a skip."""
        before = (earlier and earlier.value) or 0
        if answer.withdrawn or (answer.value is None and not before):
            return answer
        value = values.overlaid(before, REST_SKIPPED if answer.value is None else answer.value)
        if self.shape.is_whole(value):
            value &= ~REST_SKIPPED
        elif earlier and earlier.value is None:
            value |= REST_SKIPPED
        if value == REST_SKIPPED:
            return replace(answer, value=None)
        return replace(answer, value=value or None, withdrawn=not value)

    @property
    def answer_count(self) -> int:
        return len({answer.left_id for answer in self.heeded})

    @property
    def favourites(self) -> list[int]:
        """A picture of each of the first few tags."""
        first = (
            next((a.left_id for a in self.heeded if values.says(a.value, tag.id)), None)
            for tag in self.entries[:12]
        )
        return [*dict.fromkeys(filter(None, first))]

    def batch(self, unasked: Sequence[int] = ()) -> list[Image]:
        return self.fit.batch(self.settings, unasked)

    def list_of(self, scope: str, narrowing: ByTag) -> tuple[Tagging, View]:
        wanted = map(self.once_named, narrowing.tags)
        return self.fit.part(*wanted, answered=scope == "answered"), View(files=True)

    def result_columns(self, pictures: Pictures) -> dict[str, Sequence[Any]]:
        tags, answered = self.fit.names_of(pictures.ids)
        return {"tags": tags, "answered": answered}

    def _derived(self) -> dict[str, Any]:
        return {"labels": self.answer_count, "uses_words": self.uses_words}

    def fit_on(self, catalog: Catalog | None) -> Tagging:
        snapshot, collection, words = self.snapshot, self.collection, self.word_vectors(catalog)
        model = None
        if catalog is not None:
            model = TagModel(snapshot, collection, catalog, self.entries, words, self.heeded)
        return Tagging(snapshot=snapshot, collection=collection, whole=catalog, model=model)
