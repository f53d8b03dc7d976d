"""An answer on a page is prepared in one reading, stored in one write, and shown by one reading."""

import re
import threading
from collections import Counter

import pytest

from morelike.storage.connection import Database

pytestmark = pytest.mark.database


@pytest.fixture
def transactions(api, digits, monkeypatch):
    """Posts a form, and counts the transactions that the request makes."""

    def count(url, **form):
        counts = Counter()

        def counting(name, opened):
            def counted(database):
                if threading.current_thread().name.startswith("AnyIO"):  # Not the background's.
                    counts[name] += 1
                return opened(database)

            return counted

        with monkeypatch.context() as patch:
            for name in ("read", "write"):
                patch.setattr(Database, name, counting(name, getattr(Database, name)))
            assert api.client.post(url, data=form).status_code == 200
        return counts

    return count


def question_on(api, page):
    return re.search(r'data-question="(.+?)"', api.client.get(page).text)[1]


@pytest.mark.parametrize("mode", ["grid", "one"])
def test_a_search_with_filters_and_a_scale(api, transactions, mode):
    session = api.start(1, 1, fold=True, filters={"folder": "0"})
    api.compare(api.attribute(1, session_id=1), (2, 3, "left"))
    api.post(f"{session}/constraints", {"attribute_id": 1, "image_id": 2, "relation": "more"})
    counts = transactions(f"{session}/answer?mode={mode}", yes=[2, 3], no=[40, 41])
    assert counts == {"read": 2, "write": 1}
    assert api.get(session)["labels"]["total"] == 4


@pytest.mark.parametrize("learner", ["auto", "paper"])
@pytest.mark.parametrize(("mode", "choice"), [("pairs", "left"), ("grades", "3")])
def test_a_scale_that_was_started_from_a_search(api, transactions, learner, mode, choice):
    api.start(1, 1)
    attribute = api.attribute(1, session_id=1, learner=learner, batch_size=1)
    question = question_on(api, f"{attribute}?mode={mode}")
    counts = transactions(f"{attribute}/answer?mode={mode}", question=question, choice=choice)
    assert counts == {"read": 2, "write": 1}
    assert len(api.table(attribute, scope="answers")) == 1


def test_several_scales_together(api, transactions):
    api.attribute(1), api.attribute(1, name="bold")
    question = question_on(api, "/together?id=1&id=2")
    counts = transactions("/together/answer?id=1&id=2", question=question, choice="left")
    assert counts == {"read": 2, "write": 1}
    assert api.get("/attributes/1")["comparisons"] == 1


def test_a_colleagues_link(api, transactions):
    url = api.post(f"{api.start(1, 1)}/links", {"name": "one"})["url"]
    counts = transactions(f"{url}/answer", question=question_on(api, url), choice="yes")
    assert counts == {"read": 2, "write": 1}
    assert api.get("/sessions/1")["labels"]["relevant"] == 1
