"""Says what a step of a subject's history did."""

from morelike.names import counted
from morelike.teaching.answers import Answer
from morelike.teaching.history import Step, StepSummary
from morelike.teaching.subject import AnySubject

_SHARED_WORDS = {
    "name": "the name",
    "learner": "the method",
    "selector": "the method",
    "batch_size": "the batch size",
    "seed": "the seed",
    "filters": "the filter",
    "source": "the list that it works on",
}


def summary_of(subject: AnySubject, step: Step) -> StepSummary:
    if step.settings and step.action == "vet":
        return StepSummary(
            f"{_ruling(step.settings['set_aside'])} the judge “{step.settings['judge']}”"
        )
    if step.settings and step.action != "import":
        return _of_change(subject, step)
    given = [answer.with_stand_ins(subject.history.stand_ins) for answer in step.answers]
    ids = [*dict.fromkeys(id for each in given for id in (each.left_id, each.right_id))]
    votes = [*{answer.key: answer for answer in given if not answer.is_ruling}.values()]
    if not votes:
        ruling, whose = _ruling(step.answers[0].is_set_aside), step.answers[0].annotator
        return StepSummary(f"{ruling} the vote of {whose} on {subject.file_names(ids)}", ids)
    nouns = {shape.noun for shape in subject.shapes if shape.among(votes)}
    answers = counted(len(votes), nouns.pop() if len(nouns) == 1 else "answer")
    if step.action == "import":
        changed = f", which changed {_named(subject, [*step.settings])}" if step.settings else ""
        return StepSummary(f"an import of {answers}{changed}", ids)
    if all(vote.withdrawn for vote in votes):
        return StepSummary(f"taking back {answers} on {subject.file_names(ids)}", ids)
    said = _said(subject, votes[0]) if len(votes) == 1 else None
    return StepSummary(
        f"{answers}, “{said}” on {subject.file_names(ids)}" if said else answers, ids
    )


def side_effects(subject: AnySubject, step: Step) -> str | None:
    """What the step did besides that which the user asked for, if anything."""
    if step.action == "change" and (cleared := _cleared(subject, step)):
        changed = _named(subject, [name for name in step.settings or {} if name not in cleared])
        return f"Changing {changed} cleared {_named(subject, cleared)}. Undo brings all that back."
    rulings = [answer for answer in step.answers if answer.is_ruling]
    if 0 < len(rulings) < len(step.answers):
        names = " and ".join(dict.fromkeys(str(ruling.annotator) for ruling in rulings))
        return f"Your answer overruled {names}. Their votes are kept, and set aside."
    return None


def _of_change(subject: AnySubject, step: Step) -> StepSummary:
    earlier, changes = subject.history.settings_before(step.id), step.settings or {}
    before, after = subject.settings_from(earlier), subject.settings_from(earlier | changes)
    cleared = _cleared(subject, step)
    changed = [name for name in changes if name not in cleared]
    words = f"a change of {_named(subject, changed)}"
    summary = None
    if len({_named(subject, [name]) for name in changed}) == 1:
        summary = subject.summary_of(before, after)
        if len(changed) == 1:
            words += _values(getattr(before, changed[0]), getattr(after, changed[0]))
    summary = summary or StepSummary(words)
    if cleared:
        return StepSummary(
            f"{summary.words}, which had cleared {_named(subject, cleared)}", summary.image_ids
        )
    return summary


def _values(old: object, new: object) -> str:
    if isinstance(old, str) and isinstance(new, str):
        return f" from “{old}” to “{new}”"
    return f" from {old:,} to {new:,}" if {type(old), type(new)} <= {int, float} else ""


def _said(subject: AnySubject, answer: Answer) -> str | None:
    shape = next(shape for shape in subject.shapes if shape.is_pair == answer.is_pair)
    return shape.choice_of(answer.value)


def _ruling(set_aside: bool) -> str:
    return "setting aside" if set_aside else "bringing back"


def _cleared(subject: AnySubject, step: Step) -> list[str]:
    settings = step.settings or {}
    emptied = {name for name, value in settings.items() if value is None}
    return (
        sorted(emptied & subject.cleared_settings)
        if settings.keys() & subject.clearing_settings
        else []
    )


def _named(subject: AnySubject, settings: list[str]) -> str:
    words = {**_SHARED_WORDS, **subject.setting_words}
    return " and ".join(dict.fromkeys(words[name] for name in settings))
