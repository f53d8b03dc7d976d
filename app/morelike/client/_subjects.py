"""The things that answers teach, such as searches and scales."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar

from morelike.client._album import Album
from morelike.client._listing import Item, Listing, listing_of, pages_at
from morelike.client._resource import (
    File,
    Picture,
    WithHistory,
    id_named,
)
from morelike.client._tables import Table, table_and_name
from morelike.client._transport import ClientError, without_none
from morelike.suffixes import check_ending

# An item of a scale's questions, or the left and the right picture.
Pair = Mapping[str, Any] | tuple[Picture, Picture]
Measure = Literal["sharpness", "brightness", "colourfulness"]
SortKey = Literal[Measure, "date"]
_Question = TypeVar("_Question")
_Answer = TypeVar("_Answer")
Answers = Iterable[tuple[_Question, _Answer]] | Mapping[Any, _Answer]


class Subject(WithHistory, Generic[_Question, _Answer]):
    """What all kinds share. Each names its own routes, and the field of its answer."""

    _questions: ClassVar[str] = "batch"
    _answers: ClassVar[str] = "labels"
    _answer_field: ClassVar[str]
    _kinds: ClassVar[dict[str, type["Subject[Any, Any]"]]] = {}  # By the API's word.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_kind" in vars(cls):
            cls._kinds.setdefault(cls._kind, cls)

    def results(self) -> Listing:
        """What it says of each picture."""
        raise NotImplementedError

    def ask(self) -> Listing:
        """The next questions, the most useful first. Asking changes nothing."""
        return self._list(self._questions)

    def answer(self, answers: Answers[_Question, _Answer], *, annotator: str | None = None) -> None:
        """Give a dict of answers by question, or (question, answer) pairs. All or nothing."""
        self._give(self._answers, self._as_sent(answers), annotator)

    def answers(self) -> Listing:
        """Those that stand, the oldest first."""
        return self._list(self._answers)

    def take_back(self, question: _Question, *, annotator: str | None = None) -> None:
        """Leave that question unanswered again."""
        ids = "/".join(map(str, self._asked(question).values()))
        route = f"{self._route}/{self._answers}/{ids}"
        self._transport.request("DELETE", route, annotator=annotator)

    def import_answers(
        self, file: Table, *, skip_unmatched: bool = False, encoding: str | None = None
    ) -> Item:
        """From a CSV, .xlsx or JSON file, a DataFrame or dicts. Gives the counts of its rows."""
        return self._import(file, skip_unmatched=skip_unmatched, encoding=encoding)

    def keep(
        self,
        name: str,
        *,
        scope: str | None = None,
        first: int | None = None,
        reverse: bool = False,
        live: bool = False,
        **more: Any,
    ) -> Album:
        """Keep as an album the pictures that an export with the same options would hold.

        A `live` one follows later answers, and gains new pictures.
        """
        source = {"collection_id": self._collection_id, f"{self._kind}_id": self.id}
        options = self._options(scope=scope, first=first, reverse=reverse, **more)
        return Album._create(self._transport, {"name": name, "live": live, **source, **options})

    def export(
        self,
        file: File,
        *,
        format: str | None = None,
        scope: str | None = None,
        first: int | None = None,
        reverse: bool = False,
        keyword: str | Sequence[str] | None = None,
        rating: int | None = None,
        overwrite: bool = False,
        **more: Any,
    ) -> Path:
        """Write the results to a .csv, .json, .zip or .txt file. `scope="answers"` writes those.

        `keyword` and `rating` are for XMP. A classifier's own options are in its docstring.
        """
        options = self._options(scope=scope, first=first, reverse=reverse, **more)
        return self._export(file, overwrite, format, keyword=keyword, rating=rating, **options)

    def write_sidecars(
        self,
        *,
        scope: str | None = None,
        first: int | None = None,
        reverse: bool = False,
        keyword: str | Sequence[str] | None = None,
        rating: int | None = None,
        **more: Any,
    ) -> Item:
        """Write keywords and stars into the sidecars beside the pictures, on the server.

        The reply has what was `written` and `left_alone`. The collection can `undo_sidecars`.
        """
        options = self._options(scope=scope, first=first, reverse=reverse, **more)
        return self._write_sidecars(keyword, rating=rating, **options)

    def save_model(self, file: File, *, overwrite: bool = False) -> Path:
        """Save it for a collection's `apply_model` or `open_model`, or for “morelike apply”."""
        check_ending(str(file), ".json")
        return self._save("model", file, overwrite)

    def _asked(self, question: Any) -> dict[str, int]:
        """The fields that name the question in an answer."""
        return {"image_id": self._id_of(question)}

    def _as_sent(self, answers: Answers[_Question, _Answer]) -> list[Item]:
        return [self._asked(q) | {self._answer_field: said} for q, said in _pairs(answers)]

    def _options(self, *, scope: str | None, first: int | None, reverse: bool) -> Item:
        """By the API's names. The signature refuses a misspelt one, which a query would ignore."""
        return without_none({"scope": scope, "first": first, "reverse": reverse})

    def _import(self, file: Table, **query: Any) -> Item:
        return self._transport.send_file(f"{self._route}/import", *table_and_name(file), **query)

    def _give(self, part: str, answers: list[Item], annotator: str | None) -> None:
        self._transport.post(f"{self._route}/{part}", {part: answers, "annotator": annotator})


def _pairs(answers: Any) -> Iterable[tuple[Any, Any]]:
    return answers.items() if hasattr(answers, "items") else answers  # A pandas Series has it too.


def _quality(scale: "Scale | SortKey") -> Item:
    return {"measure": scale} if isinstance(scale, str) else {"attribute_id": scale.id}


class Checkable(Subject[Picture, _Answer]):
    """A subject whose quality can be measured on pictures that are drawn at random."""

    def begin_check(self) -> Listing:
        """Draw the pictures. Answer them as any others, and then call `check`."""
        drawn = self._transport.post(f"{self._route}/check")["questions"]
        return listing_of(self._transport, drawn)

    def check(self) -> Item:
        """How good the results are by the check's answers so far, with intervals."""
        return self._transport.get(f"{self._route}/check")


class Search(Checkable[bool | None]):
    """Finds every picture of some kind. Answer with True, False, or None to skip."""

    _kind, _answer_field = "session", "relevant"

    def results(self, *, hide_answered: bool = False) -> Listing:
        """All the pictures, the best first, each with `score` and `label`."""
        # In a huge collection, the length of a folded list is otherwise an estimate.
        return self._list("results", hide_answered=hide_answered, exact=self.info()["fold"])

    def matches(self) -> Listing:
        """The results that are thought relevant."""
        pages = pages_at(self._transport, f"{self._route}/results", {"exact": True})
        if (count := pages.first["matches"]) is None:
            raise ClientError("The matches are not known yet. Answer some questions first.")
        return Listing(self._transport, pages)[:count]

    def suggestions(self) -> list[str]:
        """Words that fit the answers so far, the best first."""
        return [each["text"] for each in self._list("suggestions")]

    def judge_word(self, word: str, accepted: bool | None = True) -> None:
        """Accept one of the suggestions, refuse it with False, or take either back with None."""
        self._transport.post(f"{self._route}/suggestions", {"text": word, "accepted": accepted})

    def mark_part(self, picture: Picture, box: Sequence[float]) -> None:
        """Say “this part” of a relevant picture: left, top, right and bottom, from 0 to 1."""
        body = {"image_id": self._id_of(picture), "box": list(box)}
        self._transport.post(f"{self._route}/boxes", body)

    def second_looks(self, *, annotator: str | None = None) -> Listing:
        """The pictures whose answer, `relevant`, the others strongly contradict."""
        return self._list("second-looks", annotator=annotator)

    def answer_again(
        self, answers: Answers[Picture, bool | None], *, annotator: str | None = None
    ) -> None:
        """Answer second looks, so that they are not asked again. None keeps the first answer."""
        body = {"labels": self._as_sent(answers), "annotator": annotator}
        self._transport.post(f"{self._route}/second-looks", body)

    def sort_by(self, scale: "Scale | SortKey | None", *, descending: bool = True) -> None:
        """Sort the matches by a scale, a measure or "date". None sorts them by relevance again."""
        self.change(sort=None if scale is None else _quality(scale) | {"descending": descending})

    def constrain(
        self, scale: "Scale | Measure", relation: Literal["more", "less", "same"], picture: Picture
    ) -> None:
        """Prefer results that have more, less or as much of a scale or measure as that picture."""
        body = _quality(scale) | {"image_id": self._id_of(picture), "relation": relation}
        self._transport.post(f"{self._route}/constraints", body)

    @classmethod
    def _name_in(cls, info: Item) -> str:
        return info["name"] or info["query"]["text"] or f"Search {info['id']}"


class Scale(Subject[Pair, str]):
    """Puts pictures in an order. Say which of a pair has more: left, right, same, or skip."""

    _kind, _questions, _answers, _answer_field = "attribute", "pairs", "comparisons", "answer"

    def results(self, *, scope: str | None = None, reverse: bool = False) -> Listing:
        """The pictures with their `score`, the strongest first."""
        return self._list("ranking", scope=scope, reverse=reverse)

    def best(self, count: int | None = None, *, variety: float | None = None) -> Listing:
        """The top few. `variety` goes from 0, the plain top, to 1."""
        return self._list("best", count=count, variety=variety)

    def scores(self, *, interval: Literal[90, 95] = 90) -> Listing:
        """As `results`, with an interval (`low`, `high`), `comparisons` and `votes_only`."""
        return self._list("scores", interval=interval)

    def export_figure(
        self,
        file: File,
        *,
        series: Literal["votes", "learned", "both"] | None = None,
        names: bool | None = None,
        width: float | None = None,
        interval: Literal[90, 95] | None = None,
        limit: int | None = None,
        overwrite: bool = False,
    ) -> Path:
        """Write the scores as an .svg figure for a paper, `width` millimetres wide."""
        if Path(file).suffix.lower() != ".svg":
            raise ValueError("The figure is an SVG file. End its name in .svg.")
        look = {"series": series, "names": names, "width": width}
        return self._save("figure.svg", file, overwrite, interval=interval, limit=limit, **look)

    def at_odds(self) -> Listing:
        """The answers that the others contradict, the worst first."""
        return self._list("at-odds")

    def ask_grades(self) -> Listing:
        """Single pictures to grade, the most useful first."""
        return self._list("batch")

    def grade(self, levels: Answers[Picture, int | None], *, annotator: str | None = None) -> None:
        """Give each picture a level from 1 up, or None to skip it."""
        given = [{"image_id": self._id_of(each), "level": level} for each, level in _pairs(levels)]
        self._give("grades", given, annotator)

    def _asked(self, question: Pair) -> dict[str, int]:
        pair = (question["left"], question["right"]) if isinstance(question, Mapping) else question
        return dict(zip(("left_id", "right_id"), map(self._id_of, pair), strict=True))


class Classifier(Checkable[str | None]):
    """Sorts every picture into a class. Answer with a class's name, or None to skip.

    `keep` and `export` also take `class_name` (one or several) and `min_confidence`. `export` takes
    a `split` such as (80, 10, 10) with its `seed`, and `with_none` for a folder of “none of these”.
    """

    _kind, _answer_field = "classifier", "class"

    def results(
        self, class_name: str | None = None, *, hide_answered: bool = False, reverse: bool = False
    ) -> Listing:
        """The pictures with `class`, `confidence` and `answered`, the surest first."""
        query = {"class": class_name, "hide_answered": hide_answered, "reverse": reverse}
        return self._list("results", **query)

    def at_odds(self) -> Listing:
        """Answered pictures whose class the other answers contradict, the worst first."""
        return self._list("at-odds")

    def confirm(self, picture: Picture) -> None:
        """Its class is right, so it leaves `at_odds` until it gets another."""
        self._transport.post(f"{self._route}/labels/{self._id_of(picture)}/confirm")

    def confusions(self) -> Listing:
        """The pairs of classes between which the most pictures are in doubt."""
        return self._list("confusions")

    def import_answers(
        self,
        file: Table,
        *,
        skip_unmatched: bool = False,
        encoding: str | None = None,
        add_classes: bool = False,
        with_guesses: bool = False,
    ) -> Item:
        """From a table with `path` and `class`. Without `add_classes`, a new class is refused.

        Rows whose `answered` is false are left out, unless you give `with_guesses`.
        """
        own = {"add_classes": add_classes, "with_guesses": with_guesses}
        return self._import(file, skip_unmatched=skip_unmatched, encoding=encoding, **own)

    def classes(self) -> Listing:
        """Each with its `name` and its counts. The last is “none of these”."""
        return self._list("classes")

    def add_class(self, name: str, text: str | None = None) -> None:
        """`text` has words that describe the class better than its name does."""
        self._transport.post(f"{self._route}/classes", {"name": name, "text": text})

    def rename_class(self, name: str, new_name: str) -> None:
        """Its answers are kept."""
        self._transport.request("PATCH", self._class_route(name), {"name": new_name})

    def merge_class(self, name: str, into: str) -> None:
        """Give its answers to the other class, and remove it."""
        self._transport.post(f"{self._class_route(name)}/merge", {"into": self._class_id(into)})

    def remove_class(self, name: str) -> None:
        """Its pictures count as unanswered again."""
        self._transport.request("DELETE", self._class_route(name))

    def _class_id(self, name: str) -> int:
        return id_named(name, {each["id"]: each["name"] for each in self.classes()}, "class")

    def _class_route(self, name: str) -> str:
        return f"{self._route}/classes/{self._class_id(name)}"

    def _options(
        self,
        *,
        class_name: str | Sequence[str] | None = None,
        min_confidence: float | None = None,
        split: str | Sequence[float] | None = None,
        seed: int | None = None,
        with_none: bool | None = None,
        **shared: Any,
    ) -> Item:
        if split is not None and not isinstance(split, str):
            split = ",".join(f"{share:g}" for share in split)  # 1 - 0.9 is not quite 0.1.
        own = {"class": class_name, "min_confidence": min_confidence, "split": split, "seed": seed}
        return super()._options(**shared) | without_none(own | {"with_none": with_none})


class Tagger(Subject[Picture, str | Iterable[str] | None]):
    """Gives every picture its tags. Answer with all the tags that it has, or None to skip.

    `keep` and `export` also take `tag`: one, or several of which a picture needs any.
    """

    _kind, _answer_field = "tagger", "tags"

    def results(
        self, tag: str | None = None, *, hide_answered: bool = False, reverse: bool = False
    ) -> Listing:
        """The pictures with `tags`, `chances` and `answered`, the surest first."""
        return self._list("results", tag=tag, hide_answered=hide_answered, reverse=reverse)

    def least_sure(self, tag: str | None = None) -> Listing:
        """Unanswered pictures. With `tag`, those nearest its threshold first, on either side."""
        return self._list("least-sure", tag=tag)

    def answer_tag(
        self, tag: str, answers: Answers[Picture, bool], *, annotator: str | None = None
    ) -> None:
        """Say whether each picture has this tag. Its other tags stay as they are."""
        given = []
        for picture, has in _pairs(answers):
            # As text, so that NumPy's and pandas' values count too.
            if str(has) not in ("True", "False", "1", "0", "1.0", "0.0"):
                raise ClientError(f"An answer is {has!r}. Give True or False, or leave it out.")
            given.append(
                self._asked(picture) | {"tags": [tag] * bool(has), "not_tags": [tag] * (not has)}
            )
        self._give(self._answers, given, annotator)

    def import_answers(
        self,
        file: Table,
        *,
        skip_unmatched: bool = False,
        encoding: str | None = None,
        add_tags: bool = False,
        split_at_spaces: bool = False,
        with_guesses: bool = False,
    ) -> Item:
        """From a table with `path` and `tags`, or a column for each tag.

        Rows whose `answered` is false are left out, unless you give `with_guesses`.
        """
        own = {"add_tags": add_tags, "split_at_spaces": split_at_spaces}
        own |= {"skip_unmatched": skip_unmatched, "with_guesses": with_guesses}
        return self._import(file, encoding=encoding, **own)

    def tags(self) -> Listing:
        """Each with its `name`, its `threshold` and its counts."""
        return self._list("tags")

    def add_tag(self, name: str, text: str | None = None) -> None:
        """Earlier answers say nothing of it. `text` describes it, if its name does not."""
        self._transport.post(f"{self._route}/tags", {"name": name, "text": text})

    def rename_tag(self, name: str, new_name: str) -> None:
        """Its answers are kept."""
        self._transport.request("PATCH", self._tag_route(name), {"name": new_name})

    def set_threshold(self, name: str, chance: float | None) -> None:
        """The least chance at which a picture gets the tag. None lets it follow the answers."""
        self._transport.request("PATCH", self._tag_route(name), {"fixed_threshold": chance})

    def remove_tag(self, name: str) -> None:
        """The answers on the other tags are kept."""
        self._transport.request("DELETE", self._tag_route(name))

    def _tag_route(self, name: str) -> str:
        names = {each["id"]: each["name"] for each in self.tags()}
        return f"{self._route}/tags/{id_named(name, names, 'tag')}"

    def _as_sent(self, answers: Answers[Picture, str | Iterable[str] | None]) -> list[Item]:
        return super()._as_sent(
            (picture, [tags] if isinstance(tags, str) else None if tags is None else [*tags])
            for picture, tags in _pairs(answers)
        )

    def _options(self, *, tag: str | Sequence[str] | None = None, **shared: Any) -> Item:
        return super()._options(**shared) | without_none({"tag": tag})


class Cull(Subject[Picture, str | None]):
    """Keeps one frame of each burst, or one of each set of copies. Answer keep, spare or reject.

    `export` and `write_sidecars` also take `best`, `best_rating` and `best_by`, which is a scale.
    """

    _kind, _answer_field = "cull", "verdict"

    def results(self, verdict: str | None = None, *, hide_answered: bool = False) -> Listing:
        """The pictures with `stack`, `verdict`, `faults` and `answered`, stack by stack."""
        return self._list("results", verdict=verdict, hide_answered=hide_answered)

    def rate(self, stars: Answers[Picture, int], *, annotator: str | None = None) -> None:
        """Keep these pictures, each with 0 to 5 stars."""
        given = [self._asked(p) | {"verdict": "keep", "rating": n} for p, n in _pairs(stars)]
        self._give(self._answers, given, annotator)

    def stack(self, pictures: Picture | Iterable[Picture]) -> None:
        """They become one stack. So a part of a stack splits it, and two whole ones join."""
        self._transport.post(f"{self._route}/stacks", {"image_ids": self._ids_of(pictures)})

    def import_answers(
        self,
        file: Table,
        *,
        skip_unmatched: bool = False,
        encoding: str | None = None,
        with_guesses: bool = False,
    ) -> Item:
        """From a table with `path` and `verdict`, and perhaps `rating`.

        Rows whose `answered` is false are left out, unless you give `with_guesses`.
        """
        options = {"skip_unmatched": skip_unmatched, "with_guesses": with_guesses}
        return self._import(file, encoding=encoding, **options)

    def _options(
        self,
        *,
        best: int | None = None,
        best_rating: int | None = None,
        best_by: Scale | None = None,
        **shared: Any,
    ) -> Item:
        scale = best_by and f"attributes/{best_by.id}"
        own = {"best": best, "best_rating": best_rating, "best_by": scale}
        return super()._options(**shared) | without_none(own)
