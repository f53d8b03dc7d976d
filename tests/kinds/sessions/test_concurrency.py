import threading
from concurrent.futures import ThreadPoolExecutor

from morelike.learning.relevance.methods import LEARNERS


def test_a_slow_search_does_not_hold_up_another(api, digits, monkeypatch):
    slow, quick = api.start(digits, 1, learner="paper"), api.start(digits, 2)
    began, may_end, learn = threading.Event(), threading.Event(), LEARNERS["paper"]

    def learn_when_allowed(*arguments):
        began.set()
        may_end.wait()
        return learn(*arguments)

    monkeypatch.setitem(LEARNERS, "paper", learn_when_allowed)
    with ThreadPoolExecutor() as pool:
        try:
            waiting = pool.submit(api.get, f"{slow}/results")
            assert began.wait(30)
            assert pool.submit(api.get, f"{quick}/results").result(30)["total"] == 300
        finally:
            may_end.set()
        assert waiting.result()["total"] == 300
