"""The export of a tagger: its pictures' tags, as cells, as keywords or as a data set."""

from dataclasses import replace

from morelike.exchange.export import trees
from morelike.exchange.export.contents import WITH_MARKS, Export, ExportOptions, Marks
from morelike.kinds.taggers.schemas import ByTag
from morelike.kinds.taggers.tagger import Tagger
from morelike.selection.pictures import Pictures

_FOLDER = "images"


class TagExport(ExportOptions, ByTag):
    def finished(
        self, export: Export, subject: Tagger, pictures: Pictures, *, is_final: bool
    ) -> Export:
        lines = zip(export.columns["answered"], export.is_shown, strict=True)
        guessed = sum(is_shown and not is_answered for is_answered, is_shown in lines)
        note = f"Some or all tags are only guessed on {guessed:,} of {export.pictures:,}."
        export = replace(
            export,
            own_marks=_marks(export, subject, pictures) if self.format in WITH_MARKS else (),
            own_marks_are="their tags as keywords",
            notes=[note] * bool(guessed),
        )
        if self.format not in trees.FORMATS:
            return export
        export, size = replace(export, has_metadata=True), export.total
        return trees.laid_out(export, subject.snapshot, [_FOLDER], [_FOLDER] * size, [None] * size)


def _marks(export: Export, tagger: Tagger, pictures: Pictures) -> list[Marks]:
    lines = zip(export.columns["tags"], tagger.fit.refused_by(pictures.ids), strict=True)
    return [Marks(tags, not_keywords=refused) for tags, refused in lines]
