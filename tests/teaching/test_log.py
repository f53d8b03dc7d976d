"""What has been read of a history is kept in memory, and each request still sees its own moment."""

import pytest

from morelike.kinds.attributes.attribute import Attribute
from morelike.kinds.registry import opened
from morelike.teaching import editing, history
from morelike.teaching.answers import Answer
from tests.judges.support import Visitor, link

pytestmark = pytest.mark.database


def questions(attribute):
    return [answer.question for answer in attribute.answers]


def stored_questions(library, id=1):
    with opened(library, Attribute, id) as attribute:
        return questions(attribute)


def test_only_new_answers_are_read_from_the_database(api, digits, library, monkeypatch):
    api.compare(scale := api.attribute(digits), (1, 2, "left"), (3, 4, "left"))
    read = []
    monkeypatch.setattr(history, "Answer", lambda *found: read.append(found[:2]) or Answer(*found))
    api.compare(scale, (5, 6, "left"))
    assert stored_questions(library) == [(1, 2), (3, 4), (5, 6)] and read == [(5, 6)]


def test_a_snapshot_does_not_see_what_a_later_one_has_read(api, digits, library):
    api.compare(scale := api.attribute(digits), (1, 2, "left"))
    with opened(library, Attribute, 1) as earlier:
        api.post(f"{scale}/undo")
        assert api.compare(scale, (3, 4, "left"))["comparisons"] == 1
        assert questions(earlier) == [(1, 2)]
    assert stored_questions(library) == [(3, 4)]


def test_a_step_that_was_rolled_back_is_forgotten(api, digits, library):
    api.attribute(digits)
    with opened(library, Attribute, 1) as attribute:
        with pytest.raises(KeyboardInterrupt), editing.writable(attribute) as current:
            editing.store_answers(current, [Answer(1, 2, 1)], None)
            assert questions(Attribute(current.snapshot, current.record)) == [(1, 2)]
            raise KeyboardInterrupt
        with editing.writable(attribute) as current:  # On SQLite, this step gets the same id.
            current.history.add([history.Step("answer", answers=[Answer(3, 4, 1)])])
    assert stored_questions(library) == [(3, 4)]


def test_a_subject_inherits_nothing_from_a_removed_one_whose_ids_it_takes(api, digits, library):
    def answered_by_link(side):
        scale = api.attribute(digits)
        visitor = Visitor(api, link(api, scale, "Ann", questions=1))
        assert api.get(scale)["comparisons"] == 0 and visitor.answer(side).is_done
        with opened(library, Attribute, api.get(scale)["id"]) as attribute:
            found = [answer.value for answer in attribute.answers]
        api("DELETE", scale)
        return found

    assert [answered_by_link(side) for side in ("left", "right")] == [[1], [-1]]
