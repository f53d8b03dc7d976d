"""Says what a change of a search's settings did, for undo and redo."""

from collections.abc import Callable, Sequence

from morelike.kinds.sessions.schemas import SessionSettings
from morelike.library.plain_measures import WORDS
from morelike.teaching.history import StepSummary


def of_change(
    before: SessionSettings, after: SessionSettings, file_names: Callable[[Sequence[int]], str]
) -> StepSummary | None:
    if after.query != before.query:
        return StepSummary("a change of the query", after.query.image_ids)
    if after.filters != before.filters:
        return None
    for words, these, those in (
        ("drawing a box on", after.boxes, before.boxes),
        ("removing the box from", before.boxes, after.boxes),
    ):
        if ids := [each.image_id for each in these if each not in those][:1]:
            return StepSummary(f"{words} {file_names(ids)}", ids)
    for verb, some, others in (
        ("", after.constraints, before.constraints),
        ("removing ", before.constraints, after.constraints),
    ):
        if changed := next((each for each in some if each not in others), None):
            name = file_names(ids := [changed.image_id])
            words = f"{'the' if verb else 'a'} constraint by {name}"
            if changed.measure:
                relation = WORDS[changed.measure].before_a_picture(changed.relation)
                words = f"the constraint “{relation} {name}”"
            return StepSummary(verb + words, ids)
    old, new = before.words or {}, after.words or {}
    for word in old | new:
        if (said := new.get(word)) != old.get(word):
            verb = {True: "accepting", False: "refusing", None: "taking back"}[said]
            return StepSummary(f"{verb} the word “{word}”")
    if after.check != before.check:
        return StepSummary("starting a check")
    if (after.cutoff, after.kept_ids) != (before.cutoff, before.kept_ids):
        placed = f"placing the cut-off after {after.cutoff or 0:,}"
        return StepSummary("leaving the cut-off to morelike" if after.cutoff is None else placed)
    return None
