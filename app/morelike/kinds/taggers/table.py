"""Reads a table of tags: a list in one cell, a row for each tag, or a column for each."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from pydantic import Field

from morelike.errors import UserError
from morelike.exchange.tables import answer_import, name_cells
from morelike.exchange.tables.answer_rows import ANNOTATOR, REPEAT, REPLACED, Sheet
from morelike.exchange.tables.guesses import ImportedWithoutGuesses, TableWithGuesses
from morelike.exchange.tables.layouts import Row
from morelike.exchange.tables.name_cells import NameList, likeness
from morelike.kinds.taggers.tagger import Tagger
from morelike.library import lookup
from morelike.names import checked_name, counted, in_a_list, name_after_file, natural_order
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing
from morelike.teaching.settings import Changes
from morelike.teaching.tables import SubjectRecord


class ImportedTags(ImportedWithoutGuesses):
    added_tags: list[str]

    @property
    def remarks(self) -> list[str]:
        added = f"{counted(len(self.added_tags), 'tag')} added: {in_a_list(self.added_tags)}."
        return [added] * bool(self.added_tags) + super().remarks


class TagTable(TableWithGuesses):
    """A table with the columns `path` and `tags`."""

    outcome = ImportedTags

    add_tags: bool = Field(False, description="Add the tags that it lacks, and do not refuse")
    split_at_spaces: bool = Field(False, description="Spaces part the tags in a cell")

    def into(self, subject: Tagger, content: bytes, name: str) -> ImportedTags:
        """One step, so that one undo takes back the answers and the tags that came with them."""
        lists = _Lists(subject, self.sheet(subject, content, name), self.split_at_spaces)
        if lists.new and not self.add_tags:
            raise UserError(
                f"Nothing was imported: {name} names {counted(len(lists.new), 'tag')} that "
                f"“{subject.title}” lacks: {in_a_list(lists.new)}. Mend the table, or add them: "
                "with --add-tags, the API's “add_tags”, or “Add new tags” on the page."
            )
        with editing.writable(subject) as current:
            changes = Changes()
            if new := [{"name": each} for each in lists.new if not current.find_named(each)]:
                tags = {"tags": current.settings.model_dump()["tags"] + new}
                tags = current.prepare(current.snapshot, current.collection, tags)
                changes, _ = current.consequences(tags)
            return self._store(current, lists, changes)

    def new_subject(
        self, snapshot: Snapshot, collection_id: int, changes: Changes, content: bytes, name: str
    ) -> tuple[Tagger, ImportedTags]:
        lookup.named_in_body(snapshot.db, collection_id)
        unsaved = Tagger(snapshot, SubjectRecord(number=0, collection_id=collection_id))
        lists = _Lists(unsaved, self.sheet(unsaved, content, name), self.split_at_spaces)
        if not lists.new:
            answer_import.take(unsaved, lists.sheet, self.skip_unmatched, lambda _: None)
            raise UserError(f"No row of {name} gives a picture of this collection a tag. Add some.")
        own = {"name": name_after_file(name), "tags": [{"name": each} for each in lists.new]}
        changes = editing.prepare_changes(snapshot, Tagger, collection_id, own | changes)
        with snapshot.writing() as current:
            tagger = editing.store_subject(current, Tagger, collection_id, changes)
            return tagger, self._store(tagger, lists, {})

    def _store(self, tagger: Tagger, lists: "_Lists", changes: Changes) -> ImportedTags:
        """Values hold the ids of tags, so they are made only once the new ones have theirs."""
        shape = editing.with_changes(tagger, changes).shape
        taken = answer_import.take(
            tagger, lists.sheet, self.skip_unmatched, lambda row: shape.from_names(lists.of(row))
        )
        taken.merged += lists.merged
        answers = editing.checked_answers(tagger, taken.answers)
        return ImportedTags(
            **taken.counts,
            replaced=answer_import.store(tagger, answers, changes),
            guesses=lists.sheet.left_out,
            added_tags=lists.new,
        )


class _Lists:
    """What the rows say, with one spelling for each tag, and one row for each picture and judge."""

    def __init__(self, tagger: Tagger, sheet: Sheet, split_at_spaces: bool) -> None:
        self._tagger, self._name = tagger, sheet.name
        self._spellings = {likeness(tag.name): tag.name for tag in tagger.entries}
        self._by_line: dict[int, NameList] = {}
        matched = [
            row
            for row in sheet.rows
            if isinstance(sheet.found[row.pictures[0]], int) and not sheet.says(row, REPLACED)
        ]
        cells = self._cells(matched, split_at_spaces)
        firsts: dict[object, Row] = {}
        for row in matched:
            key = sheet.found[row.pictures[0]], row.about.get(ANNOTATOR), sheet.says(row, REPEAT)
            line, said = firsts.setdefault(key, row).line, cells[row.said]
            with self._blaming(row):
                self._by_line[line] = _united(self._by_line.get(line, said), said)
        later = {row.line for row in matched} - self._by_line.keys()
        self.merged = len(later)
        self.sheet = replace(sheet, rows=[row for row in sheet.rows if row.line not in later])
        new = {name for name in self._spellings.values() if not tagger.find_named(name)}
        self.new = sorted(new, key=natural_order)

    def of(self, row: Row) -> NameList:
        return self._by_line[row.line]

    def _cells(self, rows: list[Row], split_at_spaces: bool) -> dict[str, NameList]:
        """Each different cell is read once."""
        firsts, read = {row.said: row for row in reversed(rows)}, dict[str, NameList]()
        for cell, row in reversed(firsts.items()):
            with self._blaming(row):
                read[cell], find = name_cells.read(cell), self._tagger.find_named
                if find(cell) and not all(map(find, read[cell].names)):  # Its quotes are left out.
                    read[cell] = NameList({cell: True})
        alone = {likeness(cell) for cell in read} | self._spellings.keys()
        is_plain = all(said.is_one_item or len(said.names) < 2 for said in read.values())
        for cell, said in read.items():
            names, words = said.names, cell.split()
            with self._blaming(firsts[cell]):
                if said.is_one_item and all(map(self._tagger.find_named, words)):
                    names = dict.fromkeys(words, True)
                elif split_at_spaces:
                    names = {word: has for name, has in names.items() for word in name.split()}
                elif is_plain and said.is_one_item and words[1:]:
                    _refuse_if_several(words, alone)
                spelt = {self._spelt(name): has for name, has in names.items()}
                read[cell] = replace(said, names=spelt)
        return read

    def _spelt(self, name: str) -> str:
        if tag := self._tagger.find_named(name):
            return tag.name
        name = checked_name(" ".join(name.split()), "tag's name")
        return self._spellings.setdefault(likeness(name), name)

    @contextmanager
    def _blaming(self, row: Row) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise UserError(
                f"Line {row.line} of {self._name} has the tags {row.said[:100]!r}. {error}"
            ) from None


def _refuse_if_several(words: list[str], alone: set[str]) -> None:
    if any(likeness(word) in alone for word in words):
        raise UserError(
            "That could be one tag or several. If spaces part the tags, say so: with "
            "--split-at-spaces, the API's “split_at_spaces”, or “Spaces part the tags” on the "
            "page. If it is one, put a comma after it."
        )


def _united(one: NameList, other: NameList) -> NameList:
    """Some tables have a row for each tag of a picture."""
    names: Mapping[str, bool] = {**one.names, **other.names}
    if differing := [name for name, has in one.names.items() if names[name] != has]:
        raise UserError(f"An earlier row says the opposite of “{differing[0]}”. Remove one.")
    return NameList(names, one.others and other.others)
