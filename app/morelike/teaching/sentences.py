"""Says what a step of the history did."""

from morelike.names import counted
from morelike.teaching.history import Step
from morelike.teaching.subject import AnySubject

_SHARED_WORDS = {
    "name": "the name",
    "learner": "the method",
    "selector": "the method",
    "batch_size": "the batch size",
    "seed": "the seed",
    "album_id": "the album",
}


def undone(subject: AnySubject, step: Step) -> str:
    return f"Undid: {_in_words(subject, step)}"


def redone(subject: AnySubject, step: Step) -> str:
    return f"Redid: {_in_words(subject, step)}"


def side_effects(subject: AnySubject, step: Step) -> str | None:
    """What the step did besides that which the user asked for, if anything."""
    if step.action == "change" and (retired := _retired(subject, step)):
        changed = _named(subject, [name for name in step.settings or {} if name not in retired])
        return f"Changing {changed} retired {_named(subject, retired)}. Undo brings all that back."
    rulings = [answer for answer in step.answers if answer.is_ruling]
    if 0 < len(rulings) < len(step.answers):
        names = " and ".join(dict.fromkeys(str(ruling.annotator) for ruling in rulings))
        return f"Your answer overruled {names}. Their votes are kept, and set aside."
    return None


def _in_words(subject: AnySubject, step: Step) -> str:
    if step.settings and step.action == "vet":
        return f"{_ruling(step.settings['set_aside'])} the judge “{step.settings['judge']}”"
    if step.settings and step.action not in ("import", "decide"):
        retired = _retired(subject, step)
        change = f"a change of {_named(subject, [n for n in step.settings if n not in retired])}"
        return f"{change}, which had retired {_named(subject, retired)}" if retired else change
    votes = [answer for answer in step.answers if not answer.is_ruling]
    if not votes:
        return f"{_ruling(step.answers[0].is_set_aside)} {counted(len(step.answers), 'vote')}"
    nouns = {shape.noun for shape in subject.shapes if shape.among(votes)}
    answers = counted(len(votes), nouns.pop() if len(nouns) == 1 else "answer")
    if step.settings:
        answers += f", which changed {_named(subject, [*step.settings])}"
    if step.action == "import":
        return f"an import of {answers}"
    return f"taking back {answers}" if all(vote.withdrawn for vote in votes) else answers


def _ruling(set_aside: bool) -> str:
    return "setting aside" if set_aside else "bringing back"


def _retired(subject: AnySubject, step: Step) -> list[str]:
    settings = step.settings or {}
    emptied = {name for name, value in settings.items() if value is None}
    return sorted(emptied & subject.conclusions) if settings.keys() & subject.premises else []


def _named(subject: AnySubject, settings: list[str]) -> str:
    words = {**_SHARED_WORDS, **subject.setting_words}
    return " and ".join(dict.fromkeys(words[name] for name in settings))
